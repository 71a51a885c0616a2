// Usage: node page.js REPORT.html SPEEDSCOPE.json SMALL_SPEEDSCOPE.json
// Times both viewers in one Chromium, and prints the milliseconds as JSON.
import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { argv, exit, stderr, stdout } from "node:process";
import { pathToFileURL, URL } from "node:url";
import { chromium } from "playwright-core";

/* global document, MouseEvent, MutationObserver, performance, requestAnimationFrame, setTimeout, window */

const ROUNDS = 3;
const PATIENCE = 60_000;
// speedscope needs WebGL. With no GPU that is emulated, and all other drawing is much faster without the emulator.
const args = ["--enable-unsafe-swiftshader", "--disable-accelerated-2d-canvas", "--disable-gpu-compositing"];
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args });

/** Runs in the page. `painted` settles after the first frame that shows costs: a table's row, or the whole screen. */
function watchForPaint() {
    window.painted = new Promise((done) => {
        new MutationObserver(() => {
            const hasRows = document.querySelector("main [data-step]");
            if (hasRows || document.body?.ariaBusy === "false" || document.title.endsWith(" - speedscope"))
                requestAnimationFrame(() => setTimeout(() => done(performance.now())));
        }).observe(document, { subtree: true, childList: true, attributes: true });
    });
}

async function open(url) {
    const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
    await page.addInitScript(watchForPaint);
    await page.waitForTimeout(2000); // a new window is busy with its own interface at first
    await page.goto(url, { waitUntil: "commit" });
    const time = await page.waitForFunction(() => window.painted, null, { timeout: PATIENCE });
    return [page, await time.jsonValue()];
}

async function loading(url, rounds) {
    const times = [];
    while (times.length < rounds) {
        const [page, time] = await open(url);
        times.push(time);
        await page.close();
    }
    return times;
}

/** Runs in the page: from each click until the new view's pixels can be read. Every other one goes back to the root. */
async function clickAround() {
    const canvas = document.querySelector(".flame canvas");
    const { left, top, width } = canvas.getBoundingClientRect();
    const times = [];
    for (let i = 0; i < 40; i++) {
        await new Promise((done) => setTimeout(done, 250));
        const drawn = new Promise((done, fail) => {
            setTimeout(() => fail(new Error(`click ${String(i)} drew nothing`)), 20_000);
            new MutationObserver(() => document.body.ariaBusy === "false" && done()).observe(document.body, {
                attributes: true,
            });
        });
        const start = performance.now();
        canvas.dispatchEvent(
            new MouseEvent("click", { clientX: left + (width * (i + 1)) / 50, clientY: top + (i % 2 ? 10 : 32) }),
        );
        await drawn;
        canvas.getContext("2d").getImageData(0, 0, 1, 1);
        times.push(performance.now() - start);
    }
    return times;
}

async function zooming(url) {
    const [page] = await open(url);
    const times = await page.evaluate(clickAround);
    await page.close();
    return times;
}

/** As speedscope's own command opens a file. */
function speedscopeUrl(profile) {
    const script = resolve("speedscope-profile.js");
    writeFileSync(script, `speedscope.loadFileFromBase64("profile.json", "${readFileSync(profile, "base64")}")`);
    return `${new URL("../node_modules/speedscope/dist/release/index.html", import.meta.url).href}#localProfilePath=${script}`;
}

const report = pathToFileURL(argv[2]).href;
const times = {
    overview: await loading(report, ROUNDS),
    flame: await loading(`${report}#screen=flame`, ROUNDS),
    zoom: await zooming(`${report}#screen=flame`),
    zoom_in_time: await zooming(`${report}#screen=flame&order=time`),
    // It has to show a small profile, so that running out of patience means that it is slow, and not broken.
    speedscope_small: await loading(speedscopeUrl(argv[4]), 1),
    // A tab that is stuck answers nothing, not even a time-out.
    speedscope: await Promise.race([
        loading(speedscopeUrl(argv[3]), 1).catch((error) => {
            stderr.write(`speedscope: ${error.message}\n`);
            return [];
        }),
        new Promise((done) => setTimeout(() => done([]), PATIENCE + 5000)),
    ]),
    patience: [PATIENCE],
};
stdout.write(JSON.stringify(times), () => exit()); // Playwright kills the browser
