// Points at the boxes of the flame graph, which are only paint on a canvas.
import assert from "node:assert/strict";
import type { Page } from "playwright-core";
import { IS_FIREFOX } from "./browsers";
import { settled, visit } from "./harness";

export const ROW = 22;

export async function openFlame(page: Page, url: string): Promise<void> {
    await page.emulateMedia({ reducedMotion: "reduce", colorScheme: "light" });
    await visit(page, `${url}#screen=flame`);
}

/** The point that is that fraction of the way across, in the middle of a row of the window. */
export async function pointAt(page: Page, across: number, row: number): Promise<[number, number]> {
    const box = await page.locator(".flame canvas").boundingBox();
    assert.ok(box);
    return [box.x + across * box.width, box.y + (row + 0.5) * ROW];
}

export async function click(page: Page, across: number, row: number): Promise<void> {
    await page.mouse.click(...(await pointAt(page, across, row)));
    await settled(page);
}

/** Firefox's driver makes a double click only of two that come quickly, which a busy machine cannot promise. */
export async function doubleClick(page: Page, across: number, row: number): Promise<void> {
    await page.mouse.click(...(await pointAt(page, across, row)), { clickCount: IS_FIREFOX ? 1 : 2 });
    if (IS_FIREFOX) await page.locator(".flame canvas").dispatchEvent("dblclick");
    await settled(page);
}

export async function tipAt(page: Page, across: number, row: number): Promise<string> {
    await page.mouse.move(0, 0);
    await page.getByRole("tooltip").waitFor({ state: "hidden" });
    await page.mouse.move(...(await pointAt(page, across, row)));
    await page.getByRole("tooltip").waitFor();
    return (await page.getByRole("tooltip").innerText()).replace(/\s+/g, " ");
}

export async function clickWith(page: Page, key: "Control" | "Shift", across: number, row: number): Promise<void> {
    await page.keyboard.down(key);
    await click(page, across, row);
    await page.keyboard.up(key);
}
