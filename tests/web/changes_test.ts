// The page of two runs.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { clickWith } from "./flame_pointer";
import { ask, juliaSketch, LINECOST, pageTest, report, SCRATCH, settled, sketch, visit, write } from "./harness";
import { tableOf, valueOf } from "./reading";

pageTest("two files open on the rows of diff", async (page) => {
    const runs = [sketch(true), sketch()];
    await visit(page, report(...runs));
    for (const by of ["line", "function"]) {
        await page.getByRole("link", { name: by, exact: true }).click();
        const { rows } = ask<{ rows: { name: string; old: number; new: number }[] }>(
            "diff",
            ...runs,
            "--by",
            by,
            "--limit",
            "25",
        );
        const shown = await tableOf(page, "Changes", "old", "new", "growth");
        assert.ok(rows.length > 1);
        assert.deepEqual(
            shown.map(([name, ...costs]) => [name, ...costs.map(valueOf)]),
            rows.map((row) => [row.name, row.old, row.new, row.new - row.old]),
        );
    }
});

pageTest("what has gone shows its text, and leads to the old run", async (page) => {
    await visit(page, report(juliaSketch(true), juliaSketch()));
    const chosen = page.locator(".line[aria-current] code");
    const tab = (name: string) => page.locator("header nav").getByRole("link", { name }).click();
    assert.deepEqual((await tableOf(page, "Changes", "what code", "old"))[0], [
        "work.jl:8 (old)",
        "tidy(A) = sort!(vec(A))",
        "900 ms",
    ]);
    await page.getByRole("link", { name: "work.jl:8 (old)" }).click();
    assert.equal(await chosen.textContent(), "tidy(A) = sort!(vec(A))");
    assert.deepEqual(await tableOf(page, "Called by", "self"), [["work.jl:3", "900 ms"]]);
    await page.getByRole("link", { name: "work.jl:3" }).click();
    await chosen.getByText("deepcopy").waitFor();
    await page.locator(".chip", { hasText: "old run" }).click();

    await page.getByRole("link", { name: "function", exact: true }).click();
    await settled(page);
    await page.getByRole("link", { name: "tidy" }).click();
    assert.equal(await page.locator("[data-fact=Self] b").textContent(), "900 ms");
    await tab("Overview");
    assert.deepEqual(await tableOf(page, "function"), [["top-level scope"], ["work"]]);

    await tab("Flame graph");
    await settled(page);
    await clickWith(page, "Control", 0.98, 2);
    await chosen.getByText("deepcopy").waitFor();
    assert.equal(await page.getByRole("alert").count(), 0);
});

/** A trace of samples that weigh unequally, in which each function takes a little longer than the last. */
function unevenRun(name: string, growth: number): string {
    const frames = Array.from({ length: 20 }, (_, index) => ({ name: `f${String(index)}` }));
    const samples = frames.flatMap((_, index) => Array<number[]>(100 + growth * index).fill([index]));
    const weights = samples.map((_, at) => (at % 10 ? 1 : 20));
    const profile = { type: "sampled", name, unit: "milliseconds", startValue: 0, endValue: 1e5, samples, weights };
    const $schema = "https://www.speedscope.app/file-format-schema.json";
    return write(name, JSON.stringify({ $schema, shared: { frames }, profiles: [profile] }));
}

pageTest("the page and diff agree on which rows are noise", async (page) => {
    const runs = [unevenRun("before.json", 0), unevenRun("after.json", 15)];
    const { rows } = ask<{ rows: { name: string; significant: boolean }[] }>("diff", ...runs);
    assert.equal(new Set(rows.map((row) => row.significant)).size, 2);
    await visit(page, report(...runs));
    assert.deepEqual(
        (await tableOf(page, "Changes", "ratio")).map(([name, ratio]) => [name, ratio !== "noise"]),
        rows.map((row) => [row.name, row.significant]),
    );
});

test("html refuses two runs that diff cannot compare", () => {
    const words = ["html", write("counted.folded", "main;a 5\n"), sketch(), "-o", "unlike.html"];
    const refused = spawnSync(LINECOST, words, { cwd: SCRATCH, encoding: "utf8" });
    assert.equal(refused.status, 1);
    assert.match(refused.stderr, /the metrics differ: the old profile has samples .* the new one has cpu/);
    assert.ok(!existsSync(join(SCRATCH, "unlike.html")));
});
