import assert from "node:assert/strict";
import { pageTest, report, settled, visit, write } from "./harness";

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
    assert.match(page.url(), /window=895950000:985050000/);
    await page.keyboard.press("Escape");
    await settled(page);
    await page.mouse.wheel(0, -300);
    await page.waitForURL(/window=/);
    await page.getByRole("link", { name: "a.c:3" }).click();
    await page.locator(".panel").getByText("9 calls took 285 ms: median 25.0 ms").waitFor();
    assert.equal(await page.locator(".panel circle").count(), 9);
});
