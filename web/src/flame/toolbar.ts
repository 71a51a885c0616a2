// What lies above the graph: its order, the search and the way back. And what lies below it: the legend.
import { fill, h } from "../parts/dom";
import { formatCost, formatPart } from "../parts/precision";
import { formatShare } from "../parts/units";
import { withFilter } from "../shell/controls";
import type { View } from "../shell/screen";
import type { State } from "../shell/state";
import type { Scene } from "./scene";
import { swatch } from "./tooltip";

const ORDERS = [
    ["cost", "Costliest first", "Equal calls are merged, and callees lie below their callers"],
    ["time", "Time order", "Each thread's samples from left to right, as they were taken (o)"],
    ["inverted", "Inverted", "Where the cost arises on top, and its callers below (i)"],
] as const;

export const UNZOOMED = { zoom: null, span: null };

export function inOrder(state: State, order: string): State {
    return state.with({ ...UNZOOMED, order: order !== "cost" && order });
}

export class Toolbar {
    readonly search = h("input", {
        type: "search",
        "aria-label": "Search",
        placeholder: "Search (/)",
        spellcheck: "false",
    });
    readonly reset = h("button", { title: "Show the whole graph (0)" }, "Reset view");
    private readonly orders = h("span", { class: "switch" });
    private readonly found = h("span", { class: "flame-found", role: "status" });
    private readonly zoomed = h("span", { class: "flame-zoomed" });
    readonly element = h(
        "div",
        { class: "flame-tools" },
        this.orders,
        this.search,
        this.found,
        this.zoomed,
        this.reset,
    );
    readonly legend = h("div", { class: "flame-legend" });
    /** The legend changes only with the query, but its links keep the order and the search, and so follow each view. */
    private readonly causeLinks = new Map<HTMLAnchorElement, string>();

    show(view: View, scene: Scene): void {
        const { state, summary } = view;
        const { zoom, matched, total } = scene;
        const isDiff = summary.old_total !== null;
        const links = ORDERS.filter(([name]) => name !== "time" || scene.has_time_order).map(([name, text, title]) =>
            h(
                "a",
                {
                    href: inOrder(state, name).href,
                    title,
                    "aria-current": name === scene.order && "true",
                    "data-focus": text,
                },
                text,
            ),
        );
        fill(this.orders, ...links);
        this.orders.hidden = isDiff;
        if (document.activeElement !== this.search) this.search.value = state.get("find") ?? "";
        const part = (cost: number) =>
            isDiff
                ? `${formatShare(cost, total)} of both runs`
                : `${formatCost(cost, summary)}, ${formatPart(cost, total, summary)} of all`;
        fill(
            this.found,
            scene.search_fault || (matched !== null && (matched ? `Matches: ${part(matched)}` : "No match")),
        );
        fill(this.zoomed, ...(zoom.is_whole ? [] : [h("b", {}, zoom.label[0]), ` ${part(zoom.cost)}`]));
        for (const [link, cause] of this.causeLinks) link.href = withFilter(state, "under", `cause:${cause}`).href;
        this.reset.disabled = zoom.is_whole && state.get("span") === null;
    }

    showLegend({ summary }: View): void {
        this.causeLinks.clear();
        const key = (colour: string, text: string) => h("span", {}, swatch(colour), text);
        if (summary.old_total !== null) {
            const keys = [key("grew", "Grew"), key("shrank", "Shrank"), key("flame-library", "Within noise")];
            fill(this.legend, ...keys, h("span", {}, "A box is as wide as both runs together."));
            return;
        }
        const causes = Object.entries(summary.causes).map(([cause, cost]) => {
            const words = summary.cause_words[cause];
            const share = formatPart(cost, summary.total, summary);
            const link = h("a", { title: words?.advice }, swatch(`cause-${cause}`), words?.label, h("b", {}, share));
            this.causeLinks.set(link, cause);
            return link;
        });
        const mine = !summary.nothing_mine && key("flame-mine", "My code");
        fill(this.legend, mine, key("flame-library", mine ? "Libraries" : "Code"), ...causes);
    }
}
