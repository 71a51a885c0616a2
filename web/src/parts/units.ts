// Numbers as people read them, spelled as src/view/wording/units.c spells them.

const TIMES = ["ns", "us", "ms", "s"];
const SIZES = ["B", "kB", "MB", "GB", "TB"];

export function formatCount(count: number): string {
    if (Math.abs(count) < 100 && !Number.isInteger(count)) return String(Number(count.toPrecision(3)));
    return count.toFixed(0).replace(/\B(?=(\d{3})+$)/g, ",");
}

function scaled(value: number, units: string[]): string {
    let step = 0;
    for (; step + 1 < units.length && Math.abs(value) >= 999.5; step++) value /= 1000;
    const size = Math.abs(value);
    const decimals = step === 0 && Number.isInteger(value) ? 0 : size >= 9.995 ? 1 : 2;
    return `${size >= 99.95 ? formatCount(Math.round(value)) : value.toFixed(decimals)} ${units[step] ?? ""}`;
}

/** `1.38 s`, `610 kB` or `2,410`. An estimate reads `~1.38 MB` or `~5.51 M`. */
export function formatValue(value: number, { unit, estimated }: { unit: string; estimated?: boolean }): string {
    const about = estimated && value !== 0 ? "~" : "";
    if (TIMES.includes(unit)) return value === 0 ? "0 s" : about + scaled(value, TIMES.slice(TIMES.indexOf(unit)));
    if (unit === "bytes") return about + scaled(value, SIZES);
    if (!about || unit !== "count") return about + formatCount(value);
    if (Math.abs(value) >= 999500) return about + scaled(value / 1e6, ["M", "G", "T"]);
    return about + formatCount(Number(Math.round(value).toPrecision(3)));
}

/** `57%` and `0.4%`. A part that is not nothing, or not everything, never reads as if it were. */
export function formatShare(part: number, whole: number): string {
    if (whole === 0) return "-";
    const percent = (100 * part) / whole;
    if (percent === 0) return "0%";
    if (percent > 0 && percent < 0.05) return "<0.1%";
    if (percent >= 99.5 && percent < 100 - 1e-9) return ">99%";
    return `${percent.toFixed(Math.abs(percent) < 9.95 ? 1 : 0)}%`;
}

const METRIC_TITLES = new Map([
    ["cpu", "CPU time"],
    ["wall", "Wall time"],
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
