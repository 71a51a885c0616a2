// Costs with no more digits than the samples bear out, by the rules of src/query/margin.c and src/view/wording/units.c.
import type { Measure } from "../engine/views";
import { formatShare, formatValue } from "./units";

const STANDARD_ERRORS = 1.96;
const ADDED_SAMPLES = 2;

/** For a value whose samples are taken to weigh what the others do. */
function typicalMargin(value: number, { sampling }: Measure): number {
    if (!sampling?.weight) return 0;
    const { weight, whole } = sampling;
    const inside = Math.abs(value) + ADDED_SAMPLES * weight;
    const outside = whole ? Math.max(whole - Math.abs(value), 0) + ADDED_SAMPLES * weight : Infinity;
    return STANDARD_ERRORS * Math.sqrt(weight / (1 / inside + 1 / outside));
}

/** It ends at the first digit that the margin can change: 1.38 s within 0.2 s is `1.4 s`. */
export function formatCost(value: number, measure: Measure, margin = typicalMargin(value, measure)): string {
    if (!margin || !value || measure.unit === "samples") return formatValue(value, measure);
    const step = 10 ** Math.floor(Math.log10(Math.min(margin, Math.abs(value))));
    const rounded = Math.round(value / step) * step;
    return formatValue(rounded, measure).replace(/\d+\.(\d+)/, (digits: string, decimals: string) => {
        const sure = Math.max(Math.round(Math.log10(Math.abs(rounded) / Number(digits) / step)), 0);
        return Number(digits).toFixed(Math.min(sure, decimals.length));
    });
}

export function formatPart(part: number, whole: number, measure: Measure, margin = typicalMargin(part, measure)): string {
    const percent = whole ? (100 * part) / whole : 0;
    if (100 * margin < Math.abs(whole) || !percent || Math.abs(percent) >= 9.95) return formatShare(part, whole);
    return percent > 0 && percent < 0.5 ? "<1%" : `${String(Math.round(percent))}%`;
}
