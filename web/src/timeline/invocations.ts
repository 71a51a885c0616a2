// The first invocations of a zone, a tracked call or a kernel, and a scatterplot of them all.
import "./timeline.css";
import { type Child, h } from "../parts/dom";
import { link } from "../parts/links";
import { formatCount, formatValue } from "../parts/units";
import type { View } from "../shell/screen";
import type { Changes } from "../shell/state";

interface Scatter {
    columns: number;
    rows: number;
    by_size: boolean;
    logarithmic_x: boolean;
    logarithmic_y: boolean;
    x: string[];
    y: number[];
    fitted: number[];
}

interface Invocation {
    name: string;
    start: number;
    duration: number;
    size: number | null;
    cpu: number | null;
    gpu: number | null;
    text: string;
}

interface Invocations {
    count: number;
    total: number;
    median: number;
    p99: number;
    growth_text: string;
    first: Invocation[];
    scatter?: Scatter;
}

const [LEFT, TOP, CELL] = [58, 8, 2.5];

function svg(tag: string, attributes: Record<string, string | number>, ...children: (Node | string)[]): Element {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
    element.append(...children);
    return element;
}

function plot(scatter: Scatter, counts: Uint32Array): HTMLElement {
    const { columns, rows } = scatter;
    const x = (column: number) => LEFT + column * CELL;
    const y = (row: number) => TOP + (rows - 1 - row) * CELL;
    const log = (is: boolean) => (is ? " (log)" : "");
    const title = `Time${log(scatter.logarithmic_y)} against ${scatter.by_size ? "size" : "when each began"}${log(scatter.logarithmic_x)}`;
    const parts = scatter.y.flatMap((time, i) => {
        const at = y(((rows - 1) * i) / (scatter.y.length - 1));
        return [svg("line", { x1: LEFT, x2: x(columns - 1), y1: at, y2: at }), svg("text", { x: LEFT - 6, y: at + 4, "text-anchor": "end" }, formatValue(time, { unit: "ns" }))];
    });
    scatter.x.forEach((label, i) => parts.push(svg("text", { x: x(((columns - 1) * i) / (scatter.x.length - 1)), y: y(0) + 16, "text-anchor": "middle" }, label)));
    parts.push(svg("polyline", { points: scatter.fitted.flatMap((row, column) => (row < 0 || column % 7 ? [] : [x(column), y(row)])).join(" ") }));
    counts.forEach((count, cell) => count && parts.push(svg("circle", { cx: x(cell % columns), cy: y(Math.floor(cell / columns)), r: 2.5, opacity: 1 - 0.45 / count })));
    const picture = svg("svg", { width: x(columns) + 40, height: y(0) + 22, role: "img", "aria-label": title }, ...parts);
    return h("figure", {}, h("figcaption", { class: "dim" }, title), picture);
}

const time = (value: number) => formatValue(value, { unit: "ns" });

/** A column that no row fills is left out. */
function tableOfFirst(view: View, first: Invocation[]): HTMLElement {
    const began = ({ start, duration }: Invocation) => {
        const there = view.state.on("timeline", { window: `${String(start - duration)}:${String(start + 2 * duration)}` });
        return link(there, { title: "Show it in the timeline" }, time(start));
    };
    const columns = [
        { heading: "Name", kind: "", cells: first.map(({ name }) => name) },
        { heading: "Began", kind: "figure", cells: first.map(began) },
        { heading: "Size", kind: "figure", cells: first.map(({ size }) => size !== null && formatCount(size)) },
        { heading: "Time", kind: "figure", cells: first.map(({ cpu }) => cpu !== null && time(cpu)) },
        { heading: "GPU", kind: "figure", cells: first.map(({ gpu }) => gpu !== null && time(gpu)) },
        { heading: "Text", kind: "said", cells: first.map(({ text }) => text) },
    ].filter(({ cells }) => cells.some(Boolean));
    const head = h("tr", {}, ...columns.map(({ heading, kind }) => h("th", { class: kind }, heading)));
    const rows = first.map(({ text }, row) => h("tr", {}, ...columns.map(({ kind, cells }) => h("td", { class: kind, title: kind === "said" && text }, cells[row]))));
    return h("table", { "aria-label": "First invocations" }, h("thead", {}, head), h("tbody", {}, ...rows));
}

/** The subject is a `file` and a `line`, a `function`, or a `kind` from the timeline. Null if it has no invocation. */
export async function invocationsOf(view: View, subject: Changes): Promise<Child> {
    if (!view.summary.spans) return null;
    const found = await view.ask<Invocations>("invocations", subject);
    if (!found.count) return null;
    const figures = `${formatCount(found.count)} ${found.count === 1 ? "call" : "calls"} took ${time(found.total)}: median ${time(found.median)}, 99th percentile ${time(found.p99)}. `;
    return h(
        "section",
        { class: "invocations" },
        h("div", {}, h("h2", {}, "Invocations"), h("p", {}, figures, h("b", {}, found.growth_text)), tableOfFirst(view, found.first)),
        found.scatter && plot(found.scatter, new Uint32Array(found.bytes)),
    );
}
