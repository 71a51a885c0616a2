// Costs with only the digits that their sampling error allows.
import { figures } from "../engine/figures";
import type { Measure } from "../engine/views";

/** For a value whose samples are taken to weigh what the others do. */
function typicalMargin(value: number, { sampling }: Measure): number {
    return figures().margin(value, sampling?.weight ?? 0, sampling?.whole ?? 0);
}

/** It ends at the first digit that the margin can change: 1.38 s within 0.2 s is `1.4 s`. */
export function formatCost(value: number, measure: Measure, margin = typicalMargin(value, measure)): string {
    return figures().amount(value, margin, measure.unit, measure.estimated);
}

export function formatPart(part: number, whole: number, measure: Measure, margin = typicalMargin(part, measure)): string {
    return figures().share(part, margin, whole);
}
