// One file: its functions and findings, beside its source.
import type { SourceFile, Table } from "../engine/views";
import { bar } from "../parts/causes";
import { type Child, fill, h, menu } from "../parts/dom";
import { baseName, fileState, link, nameLink } from "../parts/links";
import { drawListing } from "../parts/listing";
import { card, empty, facts, figure, lintTag, SELF_MEANS, TOTAL_MEANS } from "../parts/tables";
import type { ScreenKind, View } from "../shell/screen";
import { linePanel } from "./line_panels";
import "./file.css";

const MOST_FILES = 200;
const ROOM_FOR_PANEL = 160;

function sideTable(view: View, heading: string, { rows }: Table, current?: string): HTMLElement {
    const longest = rows.reduce((most, row) => Math.max(most, Math.abs(row.self)), 0);
    const self = h("th", { class: "figure", title: SELF_MEANS }, "Self");
    const head = h(
        "tr",
        {},
        h("th", { class: "what" }, `${heading}s`),
        h("th"),
        self,
        h("th", { class: "figure", title: TOTAL_MEANS }, "Total"),
    );
    const body = rows.map((row) => {
        const name = nameLink(view, row);
        name.removeAttribute("data-step"); // j and k are for the source
        return h(
            "tr",
            { "aria-current": row.file === current && "true" },
            h("td", { class: "what" }, h("div", {}, name)),
            h("td", { class: "length" }, bar(row.self, longest, row.causes)),
            figure(row.self, view.summary, "self"),
            figure(row.total, view.summary, "total"),
        );
    });
    return h(
        "section",
        { class: "card" },
        h("table", { "aria-label": heading }, h("thead", {}, head), h("tbody", {}, ...body)),
    );
}

function lintCard(view: View, path: string, { findings }: SourceFile): Child {
    const items = findings.map((finding) =>
        link(
            view.state.with({ file: path, line: finding.line }),
            { class: "lint-item" },
            h("b", {}, String(finding.line)),
            h("span", {}, lintTag(finding), finding.message),
        ),
    );
    return items.length > 0 && card(findings.some(({ stake }) => stake) ? "Findings" : "Lint", null, ...items);
}

function editorMenu({ host }: View): Child {
    const choices = host.editors.map(([name, text]) => [name, `Line numbers open ${text}`] as const);
    const editors = menu("Editor", choices, host.recall("editor") ?? "", (editor) => {
        host.remember("editor", editor);
    });
    return choices.length > 0 && editors;
}

function title(view: View, path: string, { whole }: SourceFile): HTMLElement {
    const names = h("div", { class: "names" }, h("h1", {}, baseName(path)), h("p", { class: "dim" }, path));
    return h("div", { class: "title" }, names, facts(view, whole.columns, whole.rows[0] ?? {}));
}

function warnings(view: View, file: SourceFile): Child[] {
    const uncharged =
        view.summary.only_mine &&
        !file.lines.rows.length &&
        "No line of yours here has a cost. If it is library code, choose All code.";
    const missing =
        !file.text.length && "The page does not hold this file's text, so only its costly lines are listed.";
    return [file.warning, missing, uncharged].map((text) => text && h("p", { class: "caution" }, text));
}

function reveal(element: Element | null | undefined, within: Element): void {
    const [box, frame] = [element?.getBoundingClientRect(), within.getBoundingClientRect()];
    if (box && (box.top < frame.top + 24 || box.bottom > frame.bottom - ROOM_FOR_PANEL))
        within.scrollTop += box.top - frame.top - frame.height / 3;
}

export const file: ScreenKind = {
    name: "file",
    title: "Source",
    create() {
        const [side, head, source] = [h("aside"), h("div"), h("div", { class: "source" })];
        let shown: { key: string; path: string; line: number; file: SourceFile } | undefined;
        return {
            element: h("div", { class: "file" }, side, h("section", { class: "card" }, head, source)),
            scroller: source,
            async show(view, hasArrived) {
                const files = await view.ask<Table>("top", { by: "file", limit: MOST_FILES });
                files.rows = files.rows.filter((row) => row.file);
                const path = view.state.get("file") ?? files.rows[0]?.file;
                if (!path) {
                    fill(side);
                    fill(source);
                    fill(head, empty("No sample has a line of source. Compile with -g, or remove a filter."));
                    return;
                }
                const key = JSON.stringify([path, view.edition, view.state.query()]);
                const file = shown?.key === key ? shown.file : await view.ask<SourceFile>("file", { file: path });
                const line = Number(view.state.get("line"));
                const chosen = line ? { line, panel: await linePanel(view, path, line) } : undefined;
                const stateFor = (clicked: number) =>
                    fileState(view, { file: path, line: clicked === line ? null : clicked, mine: true });
                fill(
                    side,
                    sideTable(view, "function", file.functions),
                    lintCard(view, path, file),
                    sideTable(view, "file", files, path),
                    editorMenu(view),
                );
                fill(head, title(view, path, file), ...warnings(view, file));
                fill(source, drawListing(view, file, { path, stateFor, chosen }));

                const moved = shown?.path !== path;
                if (moved) source.scrollTo(0, 0);
                const isNew = moved || hasArrived || (line && line !== shown?.line);
                if (isNew) source.querySelector<HTMLElement>(".line[aria-current]")?.focus({ preventScroll: true });
                const target = line || file.lines.rows[0]?.line;
                if (target && isNew) reveal(source.querySelector(`[data-line="${String(target)}"]`), source);
                shown = { key, path, line, file };
            },
        };
    },
};
