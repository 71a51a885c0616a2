// Costs as bars, split by cause, and causes in words.
import type { Causes, Explained, Summary } from "../engine/views";
import { h } from "./dom";
import { formatShare, formatValue } from "./units";

function percent(part: number, whole: number): string {
    return `${(whole ? Math.min(Math.abs((100 * part) / whole), 100) : 0).toFixed(2)}%`;
}

/** As long as `value` is of `longest`. What no cause explains is the code's own work. */
export function bar(value: number, longest: number, causes: Causes = {}): HTMLElement {
    const parts = Object.entries(causes).map(([cause, part]) =>
        h("i", { style: `width:${percent(part, value)};background:var(--cause-${cause})` }),
    );
    return h(
        "span",
        { class: "bar" },
        value !== 0 && h("span", { style: `width:${percent(value, longest)}` }, ...parts),
    );
}

export function swatch(cause: string): HTMLElement {
    return h("i", { class: "swatch", style: `background:var(--cause-${cause})` });
}

/** The one or two causes that explain most of a cost. */
export function causeTags(summary: Summary, { causes, main_causes: named }: Explained, whole: number): HTMLElement[] {
    return named.map((cause) => {
        const part = causes[cause] ?? 0;
        const { name = cause, label = cause, advice = "" } = summary.cause_words[cause] ?? {};
        const title = `${label}: ${formatValue(part, summary)}. ${advice}`;
        return h("span", { class: "tag", title }, swatch(cause), `${name} ${formatShare(part, whole)}`);
    });
}
