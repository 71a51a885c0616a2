// All that is known of one box.
import type { Summary } from "../engine/views";
import { fill, h, type Child } from "../parts/dom";
import { formatCost, formatPart } from "../parts/precision";
import { formatCount } from "../parts/units";
import { tintOf } from "./palette";
import type { Detail, Scene } from "./scene";

const OFFSET = 14;
const MOST_FINDINGS = 3;

function row(title: Child, value: string, remark = ""): HTMLElement {
    return h("tr", {}, h("th", {}, title), h("td", {}, value), h("td", {}, remark));
}

export function swatch(colour: string): HTMLElement {
    return h("i", {
        class: "flame-swatch",
        style: `--colour: var(--${colour}); --tint: ${String(100 * tintOf(colour))}%`,
    });
}

function figures(box: Detail, { zoom, total, order }: Scene, summary: Summary): Child[] {
    const value = (cost: number) => formatCost(cost, summary);
    const share = (part: number, of: number) => formatPart(part, of, summary);
    const isWithin = !zoom.is_whole && box.row >= zoom.row;
    const ofAll = `${share(box.total, total)} of all`;
    const causes = Object.entries(box.causes).map(([cause, cost]) => {
        const title = h("span", {}, swatch(`cause-${cause}`), summary.cause_words[cause]?.label);
        return row(title, value(cost), share(cost, box.total));
    });
    const seconds = (time: number) => `${(time / 1e9).toFixed(3)} s`;
    return [
        row(
            "Total",
            value(box.total),
            isWithin ? `${share(box.total, zoom.cost)} of ${zoom.label[0]}, ${ofAll}` : ofAll,
        ),
        order !== "inverted" && box.row > 0 && row("Self", value(box.self), share(box.self, box.total)),
        summary.unit !== "samples" && row("Samples", formatCount(box.samples)),
        box.recursion > 1 && row("Recursion", `${formatCount(box.recursion)} deep`),
        box.first_time !== null && row("When", seconds(box.first_time), `to ${seconds(box.last_time ?? 0)}`),
        ...causes,
    ];
}

export class Tooltip {
    readonly element = h("div", { class: "flame-tip", role: "tooltip", "aria-live": "polite", hidden: true });

    show(box: Detail, scene: Scene, summary: Summary): void {
        const title = box.is_line ? (box.function ?? box.name) : box.name;
        const place = box.file && (box.line ? `${box.file}:${String(box.line)}` : box.file);
        const more = box.findings.length - MOST_FINDINGS;
        fill(
            this.element,
            h("p", { class: "tip-title" }, h("b", {}, title), box.signature),
            h("p", { class: "tip-place" }, [place, box.module].filter(Boolean).join(" · ")),
            box.chain.length > 0 &&
                h(
                    "p",
                    { class: "tip-chain" },
                    [...box.chain]
                        .reverse()
                        .map((name) => `› ${name}`)
                        .join(" "),
                ),
            box.source && h("code", {}, box.source),
            box.change ? h("p", { class: "tip-change" }, box.change) : h("table", {}, ...figures(box, scene, summary)),
            ...box.findings
                .slice(0, MOST_FINDINGS)
                .map(({ message }) => h("p", { class: "tip-finding" }, `⚠ ${message}`)),
            more > 0 && h("p", { class: "tip-finding" }, `and ${String(more)} more`),
            box.file &&
                h(
                    "p",
                    { class: "tip-hint" },
                    "Click zooms · Ctrl-click opens your editor · Shift-click shows the file",
                ),
        );
        this.element.hidden = false;
    }

    /** Below the point and to its right, where there is room. */
    moveTo({ x, y }: { x: number; y: number }): void {
        const { offsetWidth: width, offsetHeight: height, style } = this.element;
        const top = y + OFFSET + height > innerHeight ? y - OFFSET - height : y + OFFSET;
        style.left = `${String(Math.max(Math.min(x + OFFSET, innerWidth - width - OFFSET), 0))}px`;
        style.top = `${String(Math.max(top, 0))}px`;
    }

    hide(): void {
        this.element.hidden = true;
    }
}
