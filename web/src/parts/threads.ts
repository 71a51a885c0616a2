// A row for each thread or rank, under the chart of the metric. A click on a band of several opens it.
import type { Reply } from "../engine/engine";
import type { View } from "../shell/screen";
import { fill, h } from "./dom";
import { link } from "./links";

interface Row {
    label: string;
    first: number;
    count: number;
    /** What each cell shows, in words. */
    texts: string[];
}

export type Threads = Reply<{ of_ranks: boolean; member_count: number; causes: string[]; rows: Row[] }>;

/** As web/engine/threads.c writes a cell. */
const NUMBERS_IN_A_CELL = 5;
/** In pixels. */
const USUAL_HEIGHT = 18;
const LEAST_HEIGHT = 6;
const USUAL_CHART = 300;
const LABEL_HEIGHT = 14;
const STRAGGLER_HEIGHT = 3;

const WAITING_OPACITY = 0.28;

export function askThreads(view: View, columns: number): Promise<Threads> {
    const [first = "", count = ""] = (view.state.get("band") ?? "").split(":");
    return view.ask<Threads>("threads", { columns, first: Number(first) || 0, count: Number(count) || 0 });
}

/** A column is one pixel of the canvas, which the style sheet stretches. Work stands on the row's floor, with waiting on top. */
function paint({ rows, causes, bytes }: Threads, height: number): HTMLCanvasElement {
    const columns = rows[0]?.texts.length ?? 0;
    const canvas = h("canvas", { width: columns, height: rows.length * height });
    const context = canvas.getContext("2d");
    if (!context) return canvas;
    const style = getComputedStyle(document.documentElement);
    const colours = causes.map((cause) => style.getPropertyValue(`--cause-${cause}`));
    const numbers = new Float32Array(bytes);
    const room = height - 1;
    for (let cell = 0; cell < rows.length * columns; cell++) {
        const at = cell * NUMBERS_IN_A_CELL;
        const [work = 0, wait = 0, workCause = 0, waitCause = 0, showsWork = 0] = numbers.subarray(at, at + NUMBERS_IN_A_CELL);
        const least = !showsWork ? 0 : (rows[0]?.count ?? 0) > 1 ? STRAGGLER_HEIGHT : 1;
        const [worked, all] = [Math.max(Math.round(work * room), least), Math.round((work + wait) * room)];
        const [x, floor] = [cell % columns, Math.floor(cell / columns) * height + room];
        context.globalAlpha = WAITING_OPACITY;
        context.fillStyle = colours[waitCause] ?? "";
        context.fillRect(x, floor - all, 1, Math.max(all - worked, 0));
        context.globalAlpha = 1;
        context.fillStyle = colours[workCause] ?? "";
        context.fillRect(x, floor - worked, 1, worked);
    }
    return canvas;
}

export function threadChart(view: View, threads: Threads): HTMLElement {
    const { rows } = threads;
    const height = Math.max(Math.min(USUAL_HEIGHT, Math.floor(USUAL_CHART / rows.length)), LEAST_HEIGHT);
    const hasBands = (rows[0]?.count ?? 0) > 1;
    const canvas = paint(threads, height);
    const opened = (row: Row) => view.state.with({ band: `${String(row.first)}:${String(row.count)}` });
    const labelEvery = Math.ceil(LABEL_HEIGHT / height);
    const labels = rows.map((row, index) => {
        const attributes = { style: `top:${String(index * height)}px`, title: row.label };
        if (index % labelEvery) return null;
        return row.count > 1 ? link(opened(row), attributes, row.label) : h("span", attributes, row.label);
    });
    const all = `${threads.member_count.toLocaleString("en")} ${threads.of_ranks ? "ranks" : "threads"}`;
    const usual = `${all}. Solid is work, and pale is waiting.${hasBands ? " Click a row to open it." : ""}`;
    const words = h("span", {}, usual);
    const cellAt = ({ clientX, clientY }: MouseEvent) => {
        const box = canvas.getBoundingClientRect();
        const row = rows[Math.floor((clientY - box.top) / height)];
        return { row, text: row?.texts[Math.floor(((clientX - box.left) / box.width) * row.texts.length)] };
    };
    canvas.onpointermove = (event) => {
        fill(words, cellAt(event).text ?? usual);
    };
    canvas.onpointerleave = () => {
        fill(words, usual);
    };
    canvas.onclick = (event) => {
        const { row } = cellAt(event);
        if (row && row.count > 1) view.go(opened(row));
    };
    canvas.style.height = `${String(canvas.height)}px`;
    canvas.setAttribute("role", "img");
    canvas.setAttribute("aria-label", `${all} over time`);
    const back = view.state.get("band") !== null && link(view.state.with({ band: null }), {}, "Show all");
    return h(
        "div",
        { class: hasBands ? "threads bands" : "threads" },
        canvas,
        h("div", { class: "names" }, ...labels),
        h("p", { class: "dim" }, back, words),
    );
}
