// What the page's tests share: one browser, a scratch folder, and ways to run linecost there.
// To run some by hand, after `make test`: node tests/web/run.js [--firefox] overview
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser, Frame, Page } from "playwright-core";
import { launchBrowser } from "./browsers";

export const ROOT = process.env.LINECOST_TEST_ROOT ?? "";
export const BUILD = process.env.LINECOST_TEST_BUILD ?? "";
export const LINECOST = join(BUILD, "linecost");
export const SCRATCH = mkdtempSync(join(tmpdir(), "linecost-test-"));
/** Only a hang takes this many ms, even on a busy machine. */
export const PATIENCE = 60_000;

process.env.XDG_STATE_HOME = join(SCRATCH, "state");
process.setSourceMapsEnabled(true);
let browser: Promise<Browser> | undefined;

after(async () => {
    await (await browser)?.close();
    rmSync(SCRATCH, { recursive: true });
});

/** Its standard output. It throws if the status is not 0. */
export function linecost(...words: string[]): string {
    return execFileSync(LINECOST, words, {
        cwd: SCRATCH,
        encoding: "utf8",
        stdio: "pipe",
        timeout: PATIENCE,
        maxBuffer: 1 << 28,
    });
}

export function ask<Answer>(...words: string[]): Answer {
    return JSON.parse(linecost(...words, "--json")) as Answer;
}

/** Writes a file in the scratch folder, and returns its path. */
export function write(name: string, contents: string | Uint8Array): string {
    writeFileSync(join(SCRATCH, name), contents);
    return join(SCRATCH, name);
}

/** The profile of tests/cli/write_sketch.c: one second, two threads, source and a finding. `half` stops halfway. */
export function sketch(half = false): string {
    return write(
        half ? "half.lcp" : "sketch.lcp",
        execFileSync(join(BUILD, "tests/cli/write_sketch"), half ? ["half"] : []),
    );
}

/** The profile of tests/cli/write_julia_sketch.c, whose file is work.jl in the scratch folder. */
export function juliaSketch(old = false): string {
    const bytes = execFileSync(join(BUILD, "tests/cli/write_julia_sketch"), old ? ["old"] : [], { cwd: SCRATCH });
    return write(old ? "julia-old.lcp" : "julia.lcp", bytes);
}

/** The profile of tests/cli/write_flat_sketch.c. */
export function flatSketch(): string {
    return write("flat.lcp", execFileSync(join(BUILD, "tests/cli/write_flat_sketch")));
}

/** The profile of tests/cli/write_job_sketch.c. */
export function jobSketch(): string {
    return write("job.lcp", execFileSync(join(BUILD, "tests/cli/write_job_sketch")));
}

let reports = 0;

/** The URL of the page that `linecost html` writes with these arguments. */
export function report(...words: string[]): string {
    const path = join(SCRATCH, `report${String(++reports)}.html`);
    linecost("html", ...words, "-o", path);
    return pathToFileURL(path).href;
}

/** Waits until the page has drawn the state in its URL. */
export async function settled(page: Page | Frame): Promise<void> {
    await page.waitForFunction(
        () => document.body.ariaBusy === "false" && document.body.dataset.drawn === location.hash,
    );
}

/** Playwright's own page.url() follows events that Firefox sends late, or after Back not at all. */
export function urlOf(page: Page): Promise<string> {
    return page.evaluate(() => location.href);
}

export async function visit(page: Page, url: string): Promise<void> {
    await page.goto(url);
    await settled(page);
}

/** Playwright's own waits for an event that Firefox does not always send for a step within one document. */
export async function goBack(page: Page): Promise<void> {
    await page.evaluate("window.isBack = false; addEventListener('popstate', () => (isBack = true), { once: true }); history.back()");
    await page.waitForFunction(() => "isBack" in window && window.isBack);
    await settled(page);
}

export async function press(page: Page, ...keys: string[]): Promise<void> {
    for (const key of keys) {
        await page.keyboard.press(key);
        await settled(page);
    }
}

/** From the next document on, the page's title gets each URL that would have opened an editor. */
export async function catchEditor(page: Page): Promise<void> {
    await page.addInitScript("window.open = (url) => { document.title = url; }");
}

/** Does what should open the editor, and gives the URL. It needs `catchEditor`. */
export async function openedBy(page: Page, act: () => Promise<void>): Promise<string> {
    await page.evaluate(() => (document.title = ""));
    await act();
    await page.waitForFunction(() => document.title.includes("://"));
    return page.title();
}

export async function drop(page: Page, name: string, bytes: Uint8Array): Promise<void> {
    await page.evaluate(
        ([fileName, numbers]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([new Uint8Array(numbers)], fileName));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        },
        [name, [...bytes]] as const,
    );
}

export async function newPage(): Promise<Page> {
    browser ??= launchBrowser(SCRATCH);
    const page = await (await browser).newPage({ viewport: { width: 1280, height: 800 } });
    page.setDefaultTimeout(PATIENCE);
    return page;
}

/** A test with a fresh tab. It fails on any uncaught error in the page, and on anything that its policy refuses. */
export function pageTest(name: string, body: (page: Page) => Promise<void>): void {
    test(name, async () => {
        const page = await newPage();
        const faults: string[] = [];
        page.on("pageerror", (error) => faults.push(error.message));
        page.on(
            "console",
            (message) => /Content.Security.Policy/.test(message.text()) && faults.push(message.text()),
        );
        try {
            await body(page);
        } catch (error) {
            const path = join(BUILD, "tests/web", `failure-${name.replace(/\W+/g, "-").slice(0, 60)}.png`);
            await page.screenshot({ path }).catch(() => undefined);
            throw error;
        } finally {
            await page.close();
        }
        assert.deepEqual(faults, []);
    });
}
