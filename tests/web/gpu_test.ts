// The figures follow from tests/workloads/gpu/mock_launches.c.
import assert from "node:assert/strict";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { ask, BUILD, linecost, pageTest, report, settled, urlOf, visit } from "./harness";
import { invocationsIn } from "./reading";

function recordLaunches(...options: string[]): string {
    const programs = join(BUILD, "tests/workloads");
    const mock = `LINECOST_CUPTI=${programs}/libmock_cuda.so`;
    linecost("run", "-q", "--gpu", ...options, "-o", "gpu.lcp", "env", mock, `${programs}/mock_launches`);
    return report("gpu.lcp");
}

function rowOfKernels(page: Page) {
    return page.locator(".card", { hasText: "On the GPU" }).locator("tr", { hasText: "step()" });
}

async function openLineOfKernels(page: Page): Promise<void> {
    await rowOfKernels(page).getByRole("link", { name: /mock_launches\.c:/ }).click();
    await settled(page);
}

/** Without the columns that depend on the machine's speed. */
async function exactInvocationsIn(page: Page): Promise<string[][]> {
    const table = await invocationsIn(page);
    return table.map((row) => row.filter((_, column) => !["Began", "Time"].includes(table[0]?.[column] ?? "")));
}

pageTest("the overview has the lines that launched GPU work, and leads to their kernels", async (page) => {
    await visit(page, recordLaunches());
    assert.match(await rowOfKernels(page).innerText(), /4\.00 ms\s+86%/);
    await openLineOfKernels(page);
    assert.match(await urlOf(page), /metric=gpu/);
    await page.locator(".panel").getByText("4 calls took 4.00 ms").waitFor();
    assert.deepEqual((await invocationsIn(page))[0], ["Name", "Began", "Size", "GPU"]);
    assert.deepEqual((await exactInvocationsIn(page)).slice(1), Array(4).fill(["step", "64", "1.00 ms"]));
});

pageTest("a file has each line's GPU time beside its CPU time, and a zone's line that of each pass", async (page) => {
    await visit(page, recordLaunches("--zones"));
    await openLineOfKernels(page);
    await visit(page, (await urlOf(page)).replace("metric=gpu", "metric=cpu"));
    const lines = page.locator(".listing .line[data-line]", { has: page.locator(".beside.gpu:not(:empty)") });
    const shown = await lines.evaluateAll((all) =>
        all.map((line) => [".beside.gpu", "code"].map((part) => line.querySelector(part)?.textContent?.trim())),
    );
    assert.deepEqual(shown, [
        ["50.0 us", "cuMemcpyHtoD(50000);"],
        ["4.00 ms", "for (int i = 0; i < size; i++) step();"],
        ["600 us", "for (int i = 0; i < 2; i++) cuGraphLaunch();"],
    ]);
    await page.locator(".listing .line", { hasText: "LC_ZONE" }).locator("code").click();
    await page.locator(".panel").getByText("2 calls took").waitFor();
    assert.deepEqual(await exactInvocationsIn(page), [
        ["Name", "GPU"],
        ["round", "1.00 ms"],
        ["round", "3.00 ms"],
    ]);
});

pageTest("the timeline has a track for each GPU queue, whose commands lead to their launches", async (page) => {
    const painted = new Set<string>();
    await page.exposeFunction("onText", (text: string) => painted.add(text));
    await page.addInitScript(`{
        const { fillText } = CanvasRenderingContext2D.prototype;
        CanvasRenderingContext2D.prototype.fillText = function (...all) { onText(all[0]); fillText.apply(this, all); };
    }`);
    const url = recordLaunches();
    // Each queue's first command is in its top row, and the queues are one below the other.
    const stepDownToFirst = async (name: string, duration: number) => {
        const start = ask<{ first: { start: number }[] }>("calls", "gpu.lcp", "--of", name).first[0]?.start ?? NaN;
        await visit(page, `${url}#screen=timeline&window=${String(start)}:${String(start + duration)}`);
        await page.keyboard.press("ArrowDown");
    };
    const chosen = page.locator(".timeline-panel > p");
    await stepDownToFirst("[copy to device]", 50e3);
    await chosen.getByText(/^\[copy to device\] 50\.0 us at .*, size 50,000 mock_launches\.c:22/).waitFor();
    await stepDownToFirst("step", 1e6);
    await chosen.getByText(/^step 1\.00 ms at .*, size 64 mock_launches\.c:25/).waitFor();
    await page.getByText("4 calls took 4.00 ms: median 1.00 ms").waitFor();
    const tracks = ["GPU 0 stream 8", "1 launch on the GPU", "GPU 0 stream 7", "10 launches on the GPU"];
    assert.deepEqual([...painted].filter((text) => text.includes("GPU")), tracks);
    for (const label of ["[copy to device]  50.0 us", "step  1.00 ms"]) assert.ok(painted.has(label), label);
});
