// The part of the zoomed box that is in the window, as fractions of its width.
import type { Range } from "./scene";

export const WHOLE: Range = { from: 0, to: 1 };
const NARROWEST = 1e-8;

function placed(from: number, width: number): Range {
    const kept = Math.min(Math.max(width, NARROWEST), 1);
    const start = Math.min(Math.max(from, 0), 1 - kept);
    return { from: start, to: start + kept };
}

export function readSpan(text: string | null): Range {
    const [from = NaN, to = NaN] = (text ?? "").split(":").map(Number);
    return from < to && Number.isFinite(to - from) ? placed(from, to - from) : WHOLE;
}

export function writeSpan({ from, to }: Range): string | null {
    const digits = Math.ceil(4 - Math.log10(to - from));
    return to - from >= 1 ? null : `${from.toFixed(digits)}:${to.toFixed(digits)}`;
}

/** `pivot`, a fraction of the window, stays where it is. */
export function magnified({ from, to }: Range, times: number, pivot: number): Range {
    const width = Math.max((to - from) / times, NARROWEST);
    return placed(from + (to - from - width) * pivot, width);
}

export function moved({ from, to }: Range, windows: number): Range {
    return placed(from + (to - from) * windows, to - from);
}

/** The point that is that fraction of the way along. */
export function along({ from, to }: Range, fraction: number): number {
    return from + (to - from) * fraction;
}

export function partOf(range: Range, span: Range): Range {
    return { from: along(range, span.from), to: along(range, span.to) };
}
