// The chart of a metric over time. Dragging on it sets the query's times.
import type { Causes } from "../engine/views";
import type { View } from "../shell/screen";
import { fill, h } from "./dom";
import { formatValue } from "./units";

export interface Activity {
    /** ns */
    to: number;
    highest: number;
    slices: { value: number; causes: Causes }[];
}

const SMALLEST_DRAG = 4;

function ticks(seconds: number): HTMLElement[] {
    const magnitude = 10 ** Math.floor(Math.log10(seconds / 8));
    const step = magnitude * ([1, 2, 5].find((factor) => seconds / (magnitude * factor) <= 10) ?? 10);
    return Array.from({ length: Math.ceil((0.97 * seconds) / step) }, (_, index) =>
        h(
            "span",
            { style: `left:${String((100 * index * step) / seconds)}%` },
            `${String(Number((index * step).toPrecision(6)))} s`,
        ),
    );
}

function drawSlice({ value, causes }: Activity["slices"][number], highest: number): HTMLElement {
    const parts = Object.entries(causes).map(([cause, part]) =>
        h("i", { style: `height:${String((100 * part) / value)}%;background:var(--cause-${cause})` }),
    );
    return h("span", { style: `height:${String(Math.max((100 * value) / highest, 0))}%` }, ...parts);
}

export function activityChart(view: View, { to, highest, slices }: Activity): HTMLElement {
    const seconds = to / 1e9;
    const [before, after] = [h("div", { class: "shade before" }), h("div", { class: "shade after" })];
    const isLevel = view.summary.metric === "leaked-bytes";
    const peak = isLevel ? highest : (highest * slices.length) / seconds;
    const scale = `up to ${formatValue(peak, view.summary)}${isLevel ? "" : " a second"}`;
    const reading = h("div", { class: "reading" }, scale);
    const plot = h("div", { class: "plot" }, ...slices.map((slice) => drawSlice(slice, highest)), before, after);
    const shade = (from: number, until: number) => {
        before.style.width = `${String(100 * Math.min(from / seconds, 1))}%`;
        after.style.width = `${String(100 * Math.max(1 - until / seconds, 0))}%`;
        before.hidden = after.hidden = from <= 0 && until >= seconds;
    };
    const shadeAsChosen = () => {
        const [from, until] = (view.state.get("time") ?? ":").split(":");
        shade(Number(from), until ? Number(until) : seconds);
    };
    const decimals = Math.min(Math.max(0, 3 - Math.floor(Math.log10(seconds))), 9);
    const timeAt = (x: number) => {
        const { left, width } = plot.getBoundingClientRect();
        return Number((seconds * Math.min(Math.max((x - left) / width, 0), 1)).toFixed(decimals));
    };
    let startX: number | undefined;
    const span = (from: number, x: number) => [timeAt(Math.min(from, x)), timeAt(Math.max(from, x))] as const;

    plot.onpointerdown = (event) => {
        if (event.button !== 0) return;
        startX = event.clientX;
        plot.setPointerCapture(event.pointerId);
    };
    plot.onpointermove = ({ clientX }) => {
        const time = timeAt(clientX);
        const slice = slices[Math.min(Math.floor((time / seconds) * slices.length), slices.length - 1)];
        const during = isLevel ? "" : ` in ${formatValue(to / slices.length, { unit: "ns" })}`;
        fill(reading, `at ${String(time)} s: ${formatValue(slice?.value ?? 0, view.summary)}${during}`);
        if (startX !== undefined) shade(...span(startX, clientX));
    };
    plot.onpointerleave = () => {
        fill(reading, scale);
    };
    plot.onpointercancel = () => {
        startX = undefined;
        shadeAsChosen();
    };
    plot.onpointerup = ({ clientX }) => {
        if (startX === undefined) return;
        const [from, until] = span(startX, clientX);
        const dragged = Math.abs(clientX - startX) >= SMALLEST_DRAG && from < until;
        const end = until >= timeAt(Infinity) ? "" : String(until);
        startX = undefined;
        view.go(view.state.with({ time: dragged && `${String(from)}:${end}` }));
    };
    shadeAsChosen();
    return h("div", { class: "activity" }, reading, plot, h("div", { class: "ticks" }, ...ticks(seconds)));
}
