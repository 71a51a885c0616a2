// Shortens a long name for its box, so that what tells it from the others stays.

/** The most characters, up to `most`, for which `holds`; or 0. */
function mostThat(most: number, holds: (count: number) => boolean): number {
    let least = 0;
    while (least < most) {
        const middle = Math.ceil((least + most) / 2);
        if (holds(middle)) least = middle;
        else most = middle - 1;
    }
    return least;
}

/** Of its three parts, the first loses its start, and then the second its end. The result may still be too long. */
export function shortenName(name: string, parts: readonly string[] | null, fits: (text: string) => boolean): string {
    if (!parts || fits(name)) return name;
    const [qualifier = [], middle = [], ending = []] = parts.map((part) => Array.from(part));
    const dots = qualifier.length ? "…" : "";
    const withQualifier = (count: number) => [dots, ...qualifier.slice(qualifier.length - count), ...middle, ...ending].join("");
    if (fits(withQualifier(0))) return withQualifier(mostThat(qualifier.length, (count) => fits(withQualifier(count))));
    const withMiddle = (count: number) => [dots, ...middle.slice(0, count), "…", ...ending].join("");
    const kept = mostThat(middle.length, (count) => fits(withMiddle(count)));
    return kept ? withMiddle(kept) : [...middle, ...ending].join("");
}
