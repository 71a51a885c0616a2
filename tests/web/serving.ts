// What the tests of the served page share: a server of their own, and its box.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import { BUILD, LINECOST, SCRATCH, settled } from "./harness";

export const SPLIT = `'${join(BUILD, "tests/workloads/split")}'`;
export const [JULIA] = (process.env.LINECOST_TEST_JULIAS ?? "").split(":");

/** Opens the page of a server that has ended when this returns. `body` gets the server's folder. */
export async function withServer(page: Page, words: string[], body: (folder: string) => Promise<void>): Promise<void> {
    const PATH = [JULIA && dirname(JULIA), process.env.PATH].filter(Boolean).join(":");
    const env = { ...process.env, PATH, XDG_CACHE_HOME: join(SCRATCH, "cache") };
    const cwd = mkdtempSync(join(SCRATCH, "serve-"));
    const server = spawn(LINECOST, ["serve", ...words], { cwd, env, stdio: ["ignore", "pipe", "ignore"] });
    const ended = once(server, "exit");
    try {
        await page.goto(String(await Promise.race([once(server.stdout, "data"), ended])).trim());
        await body(cwd);
    } finally {
        server.kill();
        await ended;
    }
}

export async function start(page: Page, text: string): Promise<void> {
    // Firefox's driver drops the line ends from a text that is filled in.
    const [first = "", ...others] = text.split("\n");
    await page.getByLabel("What to profile").fill(first);
    for (const line of others) {
        await page.keyboard.press("Shift+Enter");
        await page.keyboard.insertText(line);
    }
    await page.getByRole("button", { name: "Start profiler" }).click();
}

/** Waits until the page shows the profile of that name, and gives the path of its report. */
export async function shown(page: Page, name: string | RegExp): Promise<string> {
    await page.locator("header").getByText(name, { exact: true }).waitFor();
    await settled(page);
    return page.locator(".saved code").innerText();
}
