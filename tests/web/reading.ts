// Reads the page's tables, and the command line's to compare them with.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { ask, settled, urlOf } from "./harness";

const SCALES: Record<string, number> = { ns: 1, us: 1e3, ms: 1e6, s: 1e9, B: 1, kB: 1e3, MB: 1e6, GB: 1e9, M: 1e6 };

/** `1.38 s` as ns, and nothing as 0. */
export function valueOf(text: string): number {
    const [number = "", unit = ""] = text.replace(/[~,+]/g, "").split(" ");
    return Number(number) * (SCALES[unit] ?? 1);
}

/** Each row's name, and then the text of these columns. */
export async function tableOf(page: Page, label: string, ...columns: string[]): Promise<string[][]> {
    await settled(page);
    return page
        .locator(`table[aria-label="${label}"] tbody tr`)
        .evaluateAll(
            (rows, kinds) => rows.map((row) => kinds.map((kind) => row.querySelector(`.${kind}`)?.textContent ?? "")),
            ["name", ...columns],
        );
}

/** The table of first invocations, with its headings as the first row. */
export async function invocationsIn(page: Page): Promise<string[][]> {
    const table = page.getByRole("table", { name: "First invocations" });
    await table.waitFor();
    return table
        .locator("tr")
        .evaluateAll((rows) => rows.map((row) => [...row.children].map((cell) => cell.textContent ?? "")));
}

interface TopRow {
    name: string;
    self: number;
    total: number;
    samples: number;
    margin: number | null;
}

/** The page shows three digits or fewer, as the margins allow, and a mark in place of a control character. */
export async function assertAgreesWithTop(
    page: Page,
    profile: string,
    by: string,
    ...options: string[]
): Promise<void> {
    const { rows } = ask<{ rows: TopRow[] }>("top", profile, "--by", by, "--limit", "10", ...options);
    const isRest = ({ name }: TopRow) => Number(/^\((code that|no frame|no thread)/.test(name));
    rows.sort((a, b) => isRest(a) - isRest(b));
    const shown = await tableOf(page, by, "self", "total");
    assert.ok(rows.length > 0);
    assert.deepEqual(
        shown.map(([name]) => name),
        rows.map(({ name }) => name.replace(/\p{Cc}/gu, "\ufffd")),
    );
    // A total has no margin in JSON. Those of the rows that it sums are together no smaller.
    const margins = rows.reduce((sum, { margin }) => sum + (margin ?? 0), 0);
    for (const [index, row] of rows.entries()) {
        const [, self = "", total = ""] = shown[index] ?? [];
        assert.ok(
            Math.abs(valueOf(self) - row.self) <= Math.max(0.0051 * row.self, (row.margin ?? 0) / 2),
            `${row.name}: ${self} for ${String(row.self)}`,
        );
        assert.ok(
            Math.abs(valueOf(total) - row.total) <= Math.max(0.0051 * row.total, margins),
            `${row.name}: ${total} for ${String(row.total)}`,
        );
    }
}

export async function fieldOf(page: Page, name: string): Promise<string | null> {
    return new URLSearchParams(new URL(await urlOf(page)).hash.slice(1)).get(name);
}
