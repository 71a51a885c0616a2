import assert from "node:assert/strict";
import { pageTest, report, settled, urlOf, visit, write } from "./harness";
import { fieldOf, invocationsIn } from "./reading";

pageTest("the timeline describes and zooms to a zone, and its line has its invocations", async (page) => {
    const steps = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((size) => {
        return { ph: "X", name: "step", ts: 1e5 * size, dur: 1e3 * size ** 2, args: { size, text: "<b>grid</b>", file: "/a.c", line: 3 } };
    });
    const events = [{ ph: "X", name: "solve", ts: 0, dur: 1e6 }, ...steps].map((event) => ({ ...event, pid: 1, tid: 1 }));
    await visit(page, `${report(write("steps.json", JSON.stringify(events)))}#screen=timeline`);
    const canvas = page.getByRole("application");
    const position = { x: 0.94 * ((await canvas.boundingBox())?.width ?? 0), y: 74 };
    await canvas.hover({ position });
    await page.getByRole("tooltip").getByText("81.0 ms at 900 ms, size 9").waitFor();
    await page.getByRole("tooltip").getByText("<b>grid</b>").waitFor();
    await canvas.click({ position });
    await page.getByText("Time grows as size^2.0.").waitFor();
    await page.keyboard.press("Enter");
    await settled(page);
    assert.match(await urlOf(page), /window=895950000:985050000/);
    await page.keyboard.press("Escape");
    await settled(page);
    await page.mouse.wheel(0, -300);
    await page.waitForURL(/window=/);
    await page.getByRole("link", { name: "a.c:3" }).click();
    await page.locator(".panel").getByText("9 calls took 285 ms: median 25.0 ms").waitFor();
    assert.equal(await page.locator(".panel circle").count(), 9);
});

pageTest("the table of invocations has each one's figures, and only the columns that some row fills", async (page) => {
    const events = [
        { name: "bare", ts: 0, dur: 2000, args: { file: "/a.c", line: 2 } },
        { name: "step", ts: 10_000, dur: 3000, args: { file: "/a.c", line: 3, size: 0 } },
        { name: "step", ts: 20_000, dur: 500, args: { file: "/a.c", line: 3, size: 1500, text: "fine grid" } },
    ].map((event) => ({ ...event, ph: "X", pid: 1, tid: 1 }));
    await visit(page, `${report(write("columns.json", JSON.stringify(events)))}#screen=timeline`);
    await page.keyboard.press("ArrowRight");
    assert.deepEqual(await invocationsIn(page), [
        ["Name", "Began", "Time"],
        ["bare", "0 s", "2.00 ms"],
    ]);
    await page.keyboard.press("ArrowRight");
    await page.getByText("2 calls took 3.50 ms").waitFor();
    assert.deepEqual(await invocationsIn(page), [
        ["Name", "Began", "Size", "Time", "Text"],
        ["step", "10.0 ms", "0", "3.00 ms", ""],
        ["step", "20.0 ms", "1,500", "500 us", "fine grid"],
    ]);
    await page.getByRole("link", { name: "20.0 ms" }).click();
    await settled(page);
    assert.equal(await fieldOf(page, "window"), "19500000:21000000");
});
