// Source text, with each line's cost to the left of its number.
import type { Finding, Loop, Measure, Row, SourceFile } from "../engine/views";
import type { View } from "../shell/screen";
import type { State } from "../shell/state";
import { bar, causeTags } from "./causes";
import { type Child, fill, h } from "./dom";
import { openInEditor } from "./editor";
import { drawTokens, type Token, tokenise } from "./highlight";
import { baseName, placeOf } from "./links";
import { formatCost } from "./precision";
import { drawRankStats } from "./rank_stats";
import { columnHeading, lintTag, SELF_MEANS, TOTAL_MEANS } from "./tables";

/** A line is hot if it has this share of the whole profile, or of the file's costliest line. */
const HOT_IN_PROFILE = 0.05;
const HOT_IN_FILE = 0.5;
const LINE_HEIGHT = 20;
const BLOCK_LINES = 100;
/** Beyond this, a block is drawn when it comes near. Until then the browser's own search finds every line. */
const MOST_LINES_AT_ONCE = 3000;

export interface ListingOptions {
    path: string;
    first?: number;
    last?: number;
    /** Where a click on a line leads. */
    stateFor(line: number): State;
    /** The line that is chosen, and what to show under it. */
    chosen?: { line: number; panel: Child };
}

const tokensOf = new WeakMap<SourceFile, Token[][]>();

class Listing {
    private readonly costs: Map<number | null, Row>;
    private readonly loops: Map<number, Loop>;
    private readonly findings = new Map<number, Finding[]>();
    private readonly tokens: Token[][];
    private readonly costliest: number;
    /** Those in which some line has a cost. */
    private readonly columns: Measure[];

    constructor(
        private readonly view: View,
        private readonly file: SourceFile,
        private readonly options: ListingOptions,
    ) {
        this.costs = new Map(file.lines.rows.map((row) => [row.line, row]));
        this.loops = new Map(file.loops.map((loop) => [loop.line, loop]));
        for (const finding of file.findings)
            this.findings.set(finding.line, [...(this.findings.get(finding.line) ?? []), finding]);
        this.tokens = tokensOf.get(file) ?? tokenise(baseName(options.path), file.text);
        tokensOf.set(file, this.tokens);
        this.columns = file.lines.columns.filter(({ metric }) => file.lines.rows.some((row) => row.beside[metric]));
        this.costliest = file.lines.rows.reduce((most, row) => Math.max(most, Math.abs(row.self)), 0);
    }

    /** Those of the text, and those with a cost or a finding that the text lacks. */
    private numbers(): number[] {
        const { first = 1, last = Infinity } = this.options;
        const known = new Set([...this.costs.keys(), ...this.findings.keys(), ...this.loops.keys()]);
        const beyond = [...known].map(Number).filter((line) => line > this.file.text.length);
        const all = [...this.file.text.map((_, index) => index + 1), ...beyond.sort((a, b) => a - b)];
        return all.filter((line) => line >= first && line <= last);
    }

    private gutter(row: Row | undefined, loop: Loop | undefined): HTMLElement[] {
        const { summary } = this.view;
        const cell = (kind: string, value: number | undefined, measure: Parameters<typeof formatCost>[1]) =>
            h("span", { class: `figure ${kind}` }, value ? formatCost(value, measure) : "");
        return [
            ...this.columns.map((column) => cell(`beside ${column.metric}`, row?.beside[column.metric], column)),
            cell("total", (loop ?? row)?.total, summary),
            cell("self", row?.self, summary),
            bar(row?.self ?? 0, this.costliest, row?.causes),
        ];
    }

    private drawLine(line: number): Child[] {
        const { view, options } = this;
        const row = this.costs.get(line);
        const isChosen = options.chosen?.line === line;
        const isHot =
            row &&
            row.self > 0 &&
            (row.self >= HOT_IN_PROFILE * view.summary.total || row.self >= HOT_IN_FILE * this.costliest);
        const place = { file: options.path, line, mine: true };
        const number = h("button", { class: "line-number", title: "Open in the editor", tabindex: -1 }, String(line));
        number.onclick = (event) => {
            event.stopPropagation();
            void openInEditor(view, place);
        };
        const tokens =
            line > this.file.text.length ? [[row?.function ?? "", "comment"] as const] : (this.tokens[line - 1] ?? []);
        const tags = row ? causeTags(view.summary, row, row.self) : [];
        const loop = this.loops.get(line);
        if (loop) {
            const title = `Its total is that of the whole loop, to line ${String(loop.last_line)}`;
            tags.unshift(h("span", { class: "tag loop", title }, loop.words));
        }
        const spread = (isHot || isChosen) && row?.ranks && drawRankStats(row.ranks, view.summary);
        const attributes = {
            class: isHot ? "line hot" : "line",
            "data-line": line,
            "aria-current": isChosen && "true",
            tabindex: isChosen && -1,
        };
        const stop = (row ?? loop) && { "data-step": true, "data-focus": `line ${String(line)}`, tabindex: 0 };
        const remarks = tags.length > 0 && h("span", { class: "remarks" }, ...tags);
        const parts = [...this.gutter(row, loop), number, drawTokens(tokens), remarks, spread];
        const element = h("div", { ...attributes, ...stop }, ...parts);
        placeOf.set(element, place);
        element.onclick = () => {
            if (getSelection()?.isCollapsed !== false) view.go(options.stateFor(line));
        };
        element.onkeydown = ({ key }) => {
            if (key === "Enter") view.go(options.stateFor(line));
        };
        const findings = this.findings.get(line) ?? [];
        const notes = findings.map((finding) => h("div", { class: "finding" }, lintTag(finding), finding.message));
        return [element, ...notes, isChosen && options.chosen?.panel];
    }

    private heading(): HTMLElement {
        const columns = this.columns.map((column) =>
            h("span", { class: "figure beside" }, columnHeading(this.view, column)),
        );
        const total = h("span", { class: "figure total", title: TOTAL_MEANS }, "Total");
        return h(
            "div",
            { class: "line heading" },
            ...columns,
            total,
            h("span", { class: "figure", title: SELF_MEANS }, "Self"),
        );
    }

    draw(): HTMLElement {
        const numbers = this.numbers();
        const element = h(
            "div",
            { class: "listing", style: `--beside:${String(this.columns.length)}` },
            this.heading(),
        );
        for (let at = 0; at < numbers.length; at += BLOCK_LINES) {
            const lines = numbers.slice(at, at + BLOCK_LINES);
            const block = element.appendChild(
                h("div", { style: `min-height:${String(lines.length * LINE_HEIGHT)}px` }),
            );
            const drawBlock = () => {
                fill(block, ...lines.flatMap((line) => this.drawLine(line)));
            };
            const isWanted = [this.options.chosen?.line, this.file.lines.rows[0]?.line].some((line) =>
                lines.includes(line ?? 0),
            );
            if (numbers.length <= MOST_LINES_AT_ONCE || isWanted) drawBlock();
            else whenSeen(block, drawBlock);
        }
        return element;
    }
}

function whenSeen(element: Element, act: () => void): void {
    new IntersectionObserver((entries, observer) => {
        if (!entries.some((entry) => entry.isIntersecting)) return;
        observer.disconnect();
        act();
    }).observe(element);
}

export function drawListing(view: View, file: SourceFile, options: ListingOptions): HTMLElement {
    return new Listing(view, file, options).draw();
}
