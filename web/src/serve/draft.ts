// What the box holds, kept for as long as the tab so that a reload does not clear it.

export interface Draft {
    kind: string;
    text: string;
    extras: string[];
    /** What was run, then what was being typed when the user went back to that. */
    past: [kind: string, text: string][];
}

const KEY = "linecost.box";

// A browser that blocks site data throws at any use of sessionStorage.
export function recallDraft(): Draft | undefined {
    try {
        return (JSON.parse(sessionStorage.getItem(KEY) ?? "null") as Draft | null) ?? undefined;
    } catch {
        return undefined;
    }
}

export function rememberDraft(draft: Draft): void {
    try {
        sessionStorage.setItem(KEY, JSON.stringify(draft));
    } catch {
        // After a reload the box then holds the last run.
    }
}
