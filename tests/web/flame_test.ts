import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { shortenName } from "../../web/src/flame/names";
import { click, doubleClick, openFlame, pointAt, ROW, tipAt } from "./flame_pointer";
import { ask, catchEditor, drop, goBack, pageTest, press, report, settled, sketch, urlOf, write } from "./harness";
import { fieldOf } from "./reading";

/** Red, green, blue and alpha, just under the top of a row, where there is no text. */
function colourAt(page: Page, across: number, row: number): Promise<number[]> {
    return page
        .locator(".flame canvas")
        .evaluate(
            (canvas: HTMLCanvasElement, [x = 0, y = 0]) => [
                ...(canvas.getContext("2d")?.getImageData(x * canvas.width, y, 1, 1).data ?? []),
            ],
            [across, row * ROW + 2],
        );
}

pageTest("a flame graph zooms, resets, and has the numbers of top", async (page) => {
    await catchEditor(page);
    await openFlame(page, report(sketch()));
    const { rows } = ask<{ rows: { name: string; total: number }[] }>("top", "sketch.lcp");
    const ms = (name: string) => String((rows.find((row) => row.name === name)?.total ?? 0) / 1e6);
    assert.match(
        await tipAt(page, 0.3, 2),
        new RegExp(`^step solve.c:2 .*sort\\(cells\\); Total ${ms("solve.c:2")} ms 60% of all .*Samples 600`),
    );
    assert.match(await tipAt(page, 0.7, 2), new RegExp(`Total ${ms("solve.c:3")} ms .*is a global`));
    assert.match(await tipAt(page, 0.3, 3), /^qsort .*› msort/);

    await click(page, 0.3, 2);
    const zoomed = await urlOf(page);
    assert.match(await tipAt(page, 0.5, 4), /^memcpy .*400 ms 67% of step, 40% of all/);
    await doubleClick(page, 0.5, 20);
    assert.equal(await fieldOf(page, "zoom"), null);
    await goBack(page);
    await page.reload();
    await settled(page);
    assert.equal(await urlOf(page), zoomed);
    assert.match(await tipAt(page, 0.9, 2), /600 ms 100% of step/);
    await page.getByRole("button", { name: "Reset view" }).click();
    await settled(page);
    assert.match(await tipAt(page, 0.95, 2), /^walk .*Recursion 3 deep/);

    await page.keyboard.down("Control");
    await click(page, 0.7, 2);
    await page.waitForFunction(() => document.title === "vscode://file/solve.c:3");
    await page.mouse.wheel(0, -100);
    await page.keyboard.up("Control");
    await page.waitForURL(/span=0\.2\d+:0\.9/);
    await page.mouse.down();
    await page.mouse.move(...(await pointAt(page, 0.1, 2)), { steps: 2 });
    await page.mouse.up();
    await page.waitForURL(/span=0\.3\d+:1\.0/);
    assert.equal(await fieldOf(page, "zoom"), null);
    await settled(page);
    await page.keyboard.down("Shift");
    await click(page, 0.6, 2);
    await page.waitForURL(/screen=file.*line=3/);
});

pageTest("a flame graph follows its menus, its search and its keys", async (page) => {
    await openFlame(page, report(sketch()));
    await press(page, "/", "S", "o", "r", "t");
    assert.equal(await page.locator(".flame-found").innerText(), "Matches: 600 ms, 60% of all");
    assert.deepEqual(await colourAt(page, 0.3, 3), [0x8a, 0x2b, 0xe2, 255]);
    await press(page, "Enter");
    await page.getByRole("tooltip").getByText("qsort").waitFor();
    await page.getByLabel("Search").fill("/(/");
    await page.getByText("is not a regular expression").waitFor();
    await page.getByLabel("Search").fill("");
    await press(page, "Enter", "ArrowUp", "ArrowRight", "Enter");
    assert.equal(await page.locator(".flame-zoomed").innerText(), "step 300 ms, 30% of all");
    await press(page, "Backspace");
    assert.equal(await page.locator(".flame-zoomed").innerText(), "main 900 ms, 90% of all");
    await press(page, "0", "Escape", "i");
    assert.match(await tipAt(page, 0.7, 1), /^step solve.c:3 /);
    assert.match(await tipAt(page, 0.7, 2), /^main .*300 ms/);
    await page.getByRole("link", { name: "All code" }).click();
    await settled(page);
    assert.match(await tipAt(page, 0.1, 1), /^memcpy /);
    await page.getByRole("link", { name: "Time order" }).click();
    await settled(page);
    assert.match(await tipAt(page, 0.95, 0), /^helper \(8\) .*When 0.900 s to 0.990 s/);
    await page.getByLabel("Thread", { exact: true }).selectOption("7");
    await settled(page);
    assert.match(await tipAt(page, 0.95, 2), /^step solve.c:3 .*33% of all/);
    await page.getByLabel("Thread", { exact: true }).selectOption("");
    await settled(page);
    await page.getByLabel("Metric", { exact: true }).selectOption("alloc-bytes");
    await settled(page);
    assert.match(await tipAt(page, 0.1, 1), /^worker .*10.0 kB 100% of all/);
});

pageTest("a flame graph's colours are its legend's, in both themes, and red or blue in a diff", async (page) => {
    await openFlame(page, report(sketch()));
    assert.match(await page.locator(".flame-legend").innerText(), /My code\s+Libraries\s+Allocation\s*10%/);
    const [red = 0, green = 0, blue = 0] = await colourAt(page, 0.95, 3);
    assert.ok(red > blue + 50 && green > blue + 50, "malloc is yellow");
    const light = await colourAt(page, 0.3, 1);
    await press(page, "t");
    assert.notDeepEqual(await colourAt(page, 0.3, 1), light);
    await page.getByRole("link", { name: "Allocation" }).click();
    await settled(page);
    assert.match(await tipAt(page, 0.1, 1), /^worker /);

    await page.addInitScript(
        "drawn = []; CanvasRenderingContext2D.prototype.fillText = (text) => { drawn.push(text); };",
    );
    await openFlame(
        page,
        report(write("old.folded", "main;a 1000\nmain;b 3000\n"), write("new.folded", "main;a 5000\nmain;b 1000\n")),
    );
    const warmth = async (across: number) =>
        (await colourAt(page, across, 2)).reduce((sum, value, i) => sum + value * ([1, 0, -1][i] ?? 0), 0);
    assert.ok((await warmth(0.3)) > 40 && (await warmth(0.8)) < -40);
    assert.match(await tipAt(page, 0.3, 2), /^a 1,000 to 5,000/);
    const drawn = await page.evaluate<string[]>("drawn");
    assert.deepEqual(new Set(drawn.filter((text) => /\d/.test(text))), new Set(["+2,000", "+4,000", "-2,000"]));
});

pageTest("a flame graph scrolls to the end of a very deep stack, and names stay text", async (page) => {
    const name = `<top> a</script>b "c" &amp`;
    const chain = Array.from({ length: 5000 }, (_, i) => `f${String(i)}`).join(";");
    const crowd = Array.from({ length: 3000 }, (_, i) => `small${String(i)} 1\n`).join("");
    await openFlame(page, report(write("deep.folded", `${chain};${name} 7000\n${crowd}`)));
    assert.ok((await page.locator(".flame canvas").evaluate((canvas: HTMLCanvasElement) => canvas.height)) < 800);
    await click(page, 0.9, 1);
    await page
        .locator(".flame-zoomed")
        .getByText(/^small\d+$/)
        .waitFor();
    await press(page, "0");
    const row = await page.locator(".flame-stage").evaluate((stage, height) => {
        stage.scrollTop = stage.scrollHeight;
        return 5001 - stage.scrollTop / height;
    }, ROW);
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
    await page.waitForFunction(() =>
        document.querySelector<HTMLCanvasElement>(".flame canvas")?.getContext("2d")?.getImageData(9, 0, 1, 9).data.some(Boolean),
    );
    assert.ok((await tipAt(page, 0.3, row)).startsWith(`${name} Total 7,000`));
    await click(page, 0.3, row);
    await page.reload();
    await settled(page);
    assert.equal(await page.locator(".flame-zoomed b").innerText(), name);
    assert.ok(await page.locator(".flame-stage").evaluate((stage) => stage.scrollTop > 100000));
});

pageTest("a new profile keeps the zoom, and none of the last one's boxes", async (page) => {
    await openFlame(page, report(sketch()));
    await click(page, 0.3, 2);
    await page.locator(".flame-zoomed").getByText("600 ms, 60% of all").waitFor();
    await drop(page, "half.lcp", readFileSync(sketch(true)));
    await page.locator(".flame-zoomed").getByText("500 ms, 100% of all").waitFor();
    await press(page, "0");
    assert.match(await tipAt(page, 0.95, 2), /^step solve.c:2 /);
});

pageTest("a click in the legend keeps the order and the search", async (page) => {
    await openFlame(page, report(sketch()));
    await press(page, "i", "/", "w", "a", "l", "k");
    await page.getByRole("link", { name: "Allocation" }).click();
    await settled(page);
    assert.deepEqual(
        await Promise.all(["order", "find", "under"].map((name) => fieldOf(page, name))),
        ["inverted", "walk", "cause:alloc"],
    );
    assert.equal(await page.locator(".flame-found").innerText(), "Matches: 100 ms, 100% of all");
});

pageTest("with negative costs the root is all, and a box has one cost wherever it is shown", async (page) => {
    await openFlame(page, report(write("delta.folded", "main;load 6000\nmain;load;drop -2000\nmain;keep 1000\n")));
    assert.match(await tipAt(page, 0.5, 0), /Total 5,000 100% of all/);
    assert.match(await tipAt(page, 0.1, 3), /^drop .*Total -2,000 -40% of all/);
    await click(page, 0.1, 2);
    await page.getByText("load 4,000, 80% of all").waitFor();
    assert.match(await tipAt(page, 0.5, 2), /^load .*Total 4,000 100% of load, 80% of all/);
});

test("a name that is too long for its box keeps what tells it apart", () => {
    const parts = ["example.org/store.", "(*Reader).", "Close"];
    const within = (room: number) => shortenName(parts.join(""), parts, (text) => text.length <= room);
    assert.deepEqual([40, 22, 12].map(within), ["example.org/store.(*Reader).Close", "…store.(*Reader).Close", "…(*Rea…Close"]);
});
