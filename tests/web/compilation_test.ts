// The figures follow from tests/cli/write_julia_sketch.c.
import assert from "node:assert/strict";
import { openFlame, tipAt } from "./flame_pointer";
import { juliaSketch, pageTest, report, settled, sketch, visit } from "./harness";
import { assertAgreesWithTop, tableOf } from "./reading";

pageTest("the overview opens on running time, and compilation unfolds", async (page) => {
    const profile = juliaSketch();
    await visit(page, report(profile));
    assert.deepEqual(await tableOf(page, "line", "self", "share", "alloc-bytes"), [
        ["work.jl:4", "1.50 s", "75%", "50.0 MB"],
        ["work.jl:5", "500 ms", "25%", ""],
    ]);
    assert.match(await page.locator(".headline").innerText(), /^10.0 s of CPU/);
    await page.getByRole("link", { name: "Compiling 8.00 s, 80%" }).click();
    await assertAgreesWithTop(page, profile, "line", "--under", "cause:compile");
    assert.deepEqual(await tableOf(page, "compiled", "self"), [["work", "8.00 s"]]);
    await page.getByRole("link", { name: "Both" }).click();
    await page.reload();
    await assertAgreesWithTop(page, profile, "line");

    await visit(page, report(sketch()));
    assert.ok(await page.locator(".compilation").isHidden());
    await visit(page, report(profile, "--only", "cause:compile"));
    await assertAgreesWithTop(page, profile, "line", "--only", "cause:compile");
    assert.ok(await page.locator(".compilation").isHidden());
});

pageTest("so does the flame graph, in every order", async (page) => {
    await openFlame(page, report(juliaSketch()));
    assert.match(await tipAt(page, 0.1, 3), /^mapslices .*1.50 s 75% of all/);
    await page.getByRole("link", { name: "Time order" }).click();
    await settled(page);
    assert.match(await tipAt(page, 0.1, 3), /^mapslices /);
    await page.getByRole("link", { name: "Compiling" }).click();
    await settled(page);
    assert.match(await tipAt(page, 0.9, 3), /^compiling work .*8.00 s 100% of all/);
});

pageTest("the compiler's bytes are set apart too, and are said to be the compiler's", async (page) => {
    await visit(page, report(juliaSketch(), "--metric", "alloc-bytes"));
    assert.deepEqual(await tableOf(page, "line", "self", "why"), [["work.jl:4", "50.0 MB", "in mapslices"]]);
    await page.getByRole("link", { name: "Compiling 450 MB, 90%" }).waitFor();
    await page.getByRole("link", { name: "Both" }).click();
    assert.deepEqual((await tableOf(page, "line", "self", "why"))[0], ["REPL[3]:1", "450 MB", "compile 100%"]);
});
