// Numbers as people read them. The rules are those of src/view/wording/units.h.
import { figures } from "../engine/figures";

export function formatCount(count: number): string {
    return figures().count(count);
}

/** `1.38 s`, `610 kB` or `2,410`. An estimate reads `~1.38 MB` or `~5.51 M`. */
export function formatValue(value: number, { unit, estimated }: { unit: string; estimated?: boolean }): string {
    return figures().amount(value, NaN, unit, estimated ?? false);
}

/** `57%` and `0.4%`. */
export function formatShare(part: number, whole: number): string {
    return figures().share(part, NaN, whole);
}

const METRIC_TITLES = new Map([
    ["cpu", "CPU time"],
    ["wall", "Wall time"],
    ["elapsed", "Elapsed time"],
    ["blocking", "Blocking others"],
    ["gpu", "GPU time"],
    ["zone", "Zone time"],
    ["alloc-bytes", "Allocated"],
    ["alloc-count", "Allocations"],
    ["leaked-bytes", "Leaked"],
    ["peak-bytes", "At the peak"],
]);

export function metricTitle(metric: string): string {
    return METRIC_TITLES.get(metric) ?? metric;
}
