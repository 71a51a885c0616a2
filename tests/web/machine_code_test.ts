// The figures follow from tests/support/loop_sketch.h, from which the profile was made.
import assert from "node:assert/strict";
import { join } from "node:path";
import { pageTest, report, ROOT, visit } from "./harness";
import { tableOf } from "./reading";

const KERNEL = join(ROOT, "tests/fixtures/instructions.lcp");

pageTest("the overview ranks the findings, and has a table of loops", async (page) => {
    await visit(page, report(KERNEL));
    const tips = await page.locator(".tips p").allTextContents();
    assert.deepEqual(
        tips.map((tip) => tip.split(" ")[0]),
        ["stride", "subnormal", "Forcing"],
    );
    assert.deepEqual(await tableOf(page, "loop", "self", "total", "width"), [
        ["kernel.c:4-5", "750 ms", "750 ms", "4 wide"],
        ["kernel.c:9-10", "50 ms", "800 ms", ""],
        ["kernel.c:3-5", "", "750 ms", ""],
        ["(in no loop)", "200 ms", "200 ms", ""],
    ]);
    for (const cause of ["memory", "branch", "divide", "atomic", "chain"]) {
        const colour = (name: string) => getComputedStyle(document.body).getPropertyValue(`--cause-${name}`);
        assert.match(await page.evaluate(colour, cause), /^#/);
    }
});

pageTest("a header shows the total and the instructions of its loop", async (page) => {
    await visit(page, `${report(KERNEL)}#screen=file`);
    assert.deepEqual(await page.locator("[data-line='9'] .figure").allTextContents(), ["800 ms", ""]);
    assert.equal(await page.locator("[data-line='4'] .loop").textContent(), "loop, 4 wide");
    await page.locator("[data-line='4'] code").click();
    assert.deepEqual((await tableOf(page, "Instructions", "jumps", "text", "self")).slice(1), [
        ["", "┌→", "mov rcx, [rdi+rdx*8]", "50 ms"],
        ["", "│ ", "addsd xmm0, [rcx+rax*8]", "600 ms"],
        ["", "│ ", "inc rdx", "100 ms"],
        ["", "└─", "jnz 0x1002", ""],
    ]);

    await visit(page, `${report(KERNEL, "--no-source")}#screen=file&line=5`);
    assert.match(await page.locator(".assembly").innerText(), /no instructions.*--no-source/);
});
