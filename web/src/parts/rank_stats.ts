// The minimum, mean and maximum of a row's own cost over the ranks of a job.
import type { Measure, RankStats } from "../engine/views";
import { h } from "./dom";
import { formatValue } from "./units";

export const RANK_STATS_MEANS = "Its own cost in the fastest and the slowest rank. The dot is the mean.";

function describe({ min, mean, max, slowest }: RankStats, measure: Measure): string {
    const text = (value: number) => formatValue(value, measure);
    return `min ${text(min)}, mean ${text(mean)}, max ${text(max)} on rank ${String(slowest)}`;
}

/** A range on a scale from 0 to its own end, so that a long one means imbalance whatever the cost. */
export function drawRankStats(stats: RankStats, measure: Measure): HTMLElement {
    const { min, mean, max, slowest } = stats;
    const style = `--min:${String((100 * Math.max(min, 0)) / max)}%;--mean:${String((100 * Math.max(mean, 0)) / max)}%`;
    return h(
        "span",
        { class: "spread", title: describe(stats, measure) },
        h("span", { class: "min" }, formatValue(min, measure)),
        h("span", { class: "range", style }),
        h("span", { class: "max" }, formatValue(max, measure)),
        h("span", { class: "slowest" }, `rank ${String(slowest)}`),
    );
}
