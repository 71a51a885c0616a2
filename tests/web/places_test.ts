// Where clicks and keys lead, and that the page finds its way back.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import type { Page } from "playwright-core";
import { click, clickWith, openFlame } from "./flame_pointer";
import { catchEditor, goBack, juliaSketch, openedBy, pageTest, press, report, SCRATCH, settled, sketch, visit, write } from "./harness";
import { fieldOf } from "./reading";

const WORK = `vscode://file${SCRATCH}/work.jl`;

async function follow(page: Page, name: string): Promise<void> {
    await page.getByRole("link", { name, exact: true }).first().click();
    await settled(page);
}

pageTest("a box opens its line, in a library too, and typed input opens as source", async (page) => {
    await catchEditor(page);
    await openFlame(page, report(juliaSketch()));
    const opened = (row: number) => openedBy(page, () => clickWith(page, "Control", 0.1, row));
    assert.equal(await opened(2), `${WORK}:4`);
    assert.equal(await opened(3), "vscode://file/usr/share/julia/base/abstractarray.jl:3342");
    await click(page, 0.9, 2);
    assert.equal(await openedBy(page, () => press(page, "e")), `${WORK}:5`);
    await clickWith(page, "Control", 0.1, 1);
    assert.equal(await page.locator(".line[aria-current] code").textContent(), "work(rand(9, 9))");
});

pageTest("a function's row opens inside the function, though Julia does not say where that starts", async (page) => {
    await catchEditor(page);
    await visit(page, `${report(juliaSketch())}#screen=file&file=${SCRATCH}/work.jl&line=4`);
    await page.getByRole("link", { name: "mapslices", exact: true }).focus();
    assert.match(await openedBy(page, () => press(page, "e")), /abstractarray\.jl:33\d\d$/);
});

pageTest("a line opens where an edit before the report has moved it", async (page) => {
    const edited = write("work.jl", "# Slices and sums.\r\n\r\nusing Dates\r\nfunction work(A)\r\n    n = length(A)\r\n    sum(B) / n\r\nend\r\n");
    const url = report(juliaSketch());
    rmSync(edited);
    await catchEditor(page);
    await visit(page, `${url}#screen=file`);
    const opened = (name: string) => openedBy(page, () => page.getByRole("button", { name, exact: true }).click());
    assert.deepEqual([await opened("1"), await opened("3"), await opened("4"), await opened("5")], [1, 5, 6, 6].map((line) => `${WORK}:${String(line)}`));
});

pageTest("Defined in leads to the head of the function", async (page) => {
    await visit(page, `${report(juliaSketch())}#screen=function&function=work`);
    await page.locator("table[aria-label='Defined in'] .name").click();
    assert.equal(await page.locator(".line[aria-current] code").textContent(), "function work(A)");
});

pageTest("e and j start from the row that is chosen", async (page) => {
    await catchEditor(page);
    await visit(page, report(sketch()));
    const edited = (...keys: string[]) => openedBy(page, () => press(page, ...keys, "e"));
    assert.equal(await edited("j", "j"), "vscode://file/solve.c:3");
    await follow(page, "solve.c:8");
    assert.equal(await edited(), "vscode://file/solve.c:8");
    assert.equal(await edited("k"), "vscode://file/solve.c:6");
    await page.locator("[data-line='4'] code").click();
    await settled(page);
    assert.equal(await edited(), "vscode://file/solve.c:4");
    assert.equal(await edited("j"), "vscode://file/solve.c:6");
    await goBack(page);
    assert.equal(await edited(), "vscode://file/solve.c:8");
});

pageTest("Back, a reload and the tabs keep the place in Source", async (page) => {
    const [hot, long] = [write("hot.c", "spin();\n"), write("long.c", "work();\n".repeat(900))];
    const counts = `version: 1\nevents: Ir\nfl=${hot}\nfn=f\n1 90\nfl=${long}\nfn=g\n300 10\n`;
    await visit(page, report(write("callgrind.out", counts)));
    await follow(page, "long.c:300");
    const source = page.locator(".source");
    const place = async () => {
        await settled(page);
        return [await fieldOf(page, "file"), await fieldOf(page, "line"), await source.evaluate(({ scrollTop }) => scrollTop)];
    };
    const arrival = await place();
    await source.evaluate((element) => (element.scrollTop = 12000));
    const left = [long, "300", 12000];

    await follow(page, "hot.c");
    await goBack(page);
    assert.deepEqual(await place(), left);
    await page.reload();
    assert.deepEqual(await place(), left);
    await follow(page, "Flame graph");
    await page.reload();
    await settled(page);
    await follow(page, "Source");
    assert.deepEqual(await place(), left);
    await press(page, "1", "3");
    assert.deepEqual(await place(), left);

    await press(page, "1");
    await follow(page, "long.c:300");
    assert.deepEqual(await place(), arrival, "a link to a line shows that line");
});
