import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { IS_FIREFOX } from "./browsers";
import {
    ask,
    BUILD,
    flatSketch,
    goBack,
    jobSketch,
    LINECOST,
    linecost,
    pageTest,
    report,
    SCRATCH,
    settled,
    sketch,
    urlOf,
    visit,
} from "./harness";
import { assertAgreesWithTop, fieldOf, tableOf, valueOf } from "./reading";

pageTest("a recorded program's tables are those of top, and the page asks the network for nothing", async (page) => {
    linecost("run", "-q", "--allocs", "-o", "real.lcp", join(BUILD, "tests/workloads/split"), "100");
    const url = report("real.lcp");
    const asked: string[] = [];
    page.on("request", (request) => asked.push(request.url()));
    await visit(page, url);
    for (const by of ["line", "function", "file", "module"]) await assertAgreesWithTop(page, "real.lcp", by);
    await page.getByRole("link", { name: "All code" }).click();
    await assertAgreesWithTop(page, "real.lcp", "function", "--all");
    assert.deepEqual(
        asked.filter((each) => !/^(blob|data):/.test(each)),
        IS_FIREFOX ? [] : [url], // Firefox's driver does not report reading a file
    );
});

pageTest("rows that the samples cannot rank are called so, and have no false digits", async (page) => {
    writeFileSync(join(SCRATCH, "close.folded"), "main;a 52\nmain;b 45\nmain;c 3\n");
    await visit(page, report("close.folded"));
    assert.deepEqual(await tableOf(page, "function", "share"), [
        ["a", "52%"],
        ["b", "45%"],
        ["c", "3%"],
    ]);
    assert.match(await page.locator(".tie").innerText(), /^The first 2 rows are too close to rank.* 10 points/);
});

pageTest("a flat profile leads with functions, a statement is one row, and a wrapper names its callers", async (page) => {
    await visit(page, report(flatSketch()));
    const tables = await page.locator(".overview table").evaluateAll((all) => all.map((table) => table.ariaLabel));
    assert.deepEqual(tables.slice(0, 2), ["function", "line"]);
    assert.deepEqual((await tableOf(page, "line", "share", "called-from")).slice(0, 2), [
        ["util.c:1", "4.0%", "called from main.c:7 (75%), main.c:9 (25%)"],
        ["util.c:2-3", "3.0%", ""],
    ]);
});

pageTest("a name that does not fit keeps its end", async (page) => {
    await page.setViewportSize({ width: 700, height: 800 });
    await visit(page, report(flatSketch()));
    const parts = await page
        .locator("table[aria-label=function] tbody tr:first-child .parts > span")
        .evaluateAll((all) => all.map((part) => ({ text: part.textContent, isCut: part.scrollWidth > part.clientWidth })));
    assert.ok(parts[0]?.isCut);
    assert.match(parts.flatMap(({ text, isCut }) => (isCut ? [] : [text])).join(""), /assemble$/);
});

pageTest("Keep only this keeps the chosen function, and not its namesake", async (page) => {
    await visit(page, `${report(flatSketch())}#screen=function&function=main&file=/app/script.c`);
    await page.getByRole("link", { name: "Keep only this" }).click();
    assert.deepEqual(await tableOf(page, "function", "share"), [["blend", "100%"]]);
});

pageTest("a hint names the page's controls, and no option", async (page) => {
    await visit(page, `${report(sketch())}#under=absent`);
    const text = await page.locator("body").innerText();
    assert.match(text, /The filter “Under absent” matches no frame/);
    assert.doesNotMatch(text, /--under/);
});

pageTest("every control changes the query as its option would, and Back undoes it", async (page) => {
    const profile = sketch();
    await visit(page, report(profile));
    assert.deepEqual(await tableOf(page, "line", "self", "share", "alloc-bytes", "what code"), [
        ["solve.c:2", "600 ms", "60%", "", "sort(cells);"],
        ["solve.c:3", "300 ms", "30%", "", "sum += 重み * cafe\u0301; /* \ufffd[2J */"],
        ["solve.c:8", "100 ms", "10%", "10.0 kB", "void walk(node *n) { walk(grow(n)); }"],
    ]);
    await page.getByLabel("Thread", { exact: true }).selectOption("8");
    await assertAgreesWithTop(page, profile, "line", "--thread", "8");
    await page.getByLabel("Metric").selectOption("alloc-bytes");
    assert.deepEqual(await tableOf(page, "line", "self", "cpu"), [["solve.c:8", "10.0 kB", "100 ms"]]);
    await goBack(page);
    await goBack(page);
    await assertAgreesWithTop(page, profile, "line");

    await page.getByLabel("Kind of filter").selectOption("hide");
    await page.getByLabel("Filter", { exact: true }).fill("/^st.p$/");
    await page.keyboard.press("Enter");
    await assertAgreesWithTop(page, profile, "line", "--hide", "/^st.p$/");
    await page.reload();
    await assertAgreesWithTop(page, profile, "line", "--hide", "/^st.p$/");
    await page.locator(".chip").click();
    await page.locator("table[aria-label=function]").getByRole("link", { name: "Total" }).click();
    await assertAgreesWithTop(page, profile, "function", "--sort", "total");
    await page.getByRole("link", { name: "thread", exact: true }).click();
    await assertAgreesWithTop(page, profile, "thread");
});

pageTest("a drag on the chart keeps a span of time on every screen", async (page) => {
    const profile = sketch();
    await visit(page, report(profile));
    assert.match(await page.locator(".reading").innerText(), /^up to [\d.]+ m?s a second$/);
    const { x = 0, y = 0, width = 0 } = (await page.locator(".plot").boundingBox()) ?? {};
    await page.mouse.move(x + 0.795 * width, y + 20);
    await page.mouse.down();
    await page.mouse.move(x + 0.495 * width, y + 20);
    await page.mouse.up();
    assert.deepEqual(await tableOf(page, "line", "self"), [
        ["solve.c:3", "200 ms"],
        ["solve.c:2", "100 ms"],
    ]);
    await assertAgreesWithTop(page, profile, "line", "--time", (await fieldOf(page, "time")) ?? "");
    assert.match(await page.locator(".headline").innerText(), /^300 ms of CPU in (29\d|30\d) ms/);
    await page.getByRole("link", { name: "Source" }).click();
    assert.equal(await page.locator("[data-line='2'] .self").textContent(), "100 ms");
    await goBack(page);
    await page.locator(".plot").click();
    await assertAgreesWithTop(page, profile, "line");
});

pageTest("one late rank of a thousand shows in its band, which a click opens", async (page) => {
    await visit(page, report(jobSketch()));
    const canvas = page.locator(".threads canvas");
    // Of the pixels on the floor of each row, in the middle of the run.
    const solidRows = () =>
        canvas.evaluate((element: HTMLCanvasElement) => {
            const pixels = element.getContext("2d")?.getImageData(element.width / 2, 0, 1, element.height).data ?? [];
            return Array.from({ length: 63 }, (_, row) => row).filter((row) => pixels[4 * (6 * row + 4) + 3] === 255);
        });
    assert.deepEqual(await solidRows(), [Math.floor(617 / 16)]);
    const position = { x: ((await canvas.boundingBox())?.width ?? 0) / 2, y: 6 * 38 + 3 };
    await canvas.hover({ position });
    await page.getByText(/^ranks 608-623: work 6\.[23]%, spin 94%; only rank 617 is at work$/).waitFor();
    await canvas.click({ position });
    await page.locator(".threads .names").getByText("rank 617", { exact: true }).waitFor();
    assert.equal(await page.locator(".threads .names > *").count(), 16);
    await page.getByRole("link", { name: "Show all", exact: true }).click();
    await page.getByRole("link", { name: "ranks 0-15" }).waitFor();
});

pageTest("the command's options are the first state, and a wrong filter can be taken back", async (page) => {
    const profile = sketch();
    const url = report(profile, "--all", "--under", "step", "--time", "0.3:", "--not-under", 'a"<&b');
    await visit(page, url);
    await assertAgreesWithTop(page, profile, "function", "--all", "--under", "step", "--time", "0.3:");
    assert.match(await page.locator(".notes .warning").innerText(), /a"<&b” matches no frame/);
    await visit(page, `${url}#under=/(/`);
    assert.match(await page.getByRole("alert").innerText(), /not a regular expression/);
    await page.locator(".chip").click();
    await assertAgreesWithTop(page, profile, "line");
});

pageTest("a file with a duration and no times gets no chart, and its functions take the source's room", async (page) => {
    linecost("export", sketch(), "--to", "pprof", "-o", "timeless.pb.gz");
    await visit(page, report("timeless.pb.gz"));
    await assertAgreesWithTop(page, "timeless.pb.gz", "line");
    assert.equal(await page.locator(".plot").count(), 0);
    const name = page.locator("table[aria-label=line] .function").first();
    await name.evaluate((link) => (link.textContent = "long_".repeat(12)));
    assert.ok(await name.evaluate((link) => link.scrollWidth <= link.clientWidth));
});

pageTest("a job's rows show their spread over ranks", async (page) => {
    for (const [rank, work] of ["30", "150"].entries())
        execFileSync(LINECOST, ["run", "-q", "-o", "job.lcp", join(BUILD, "tests/workloads/split"), work], {
            cwd: SCRATCH,
            env: { ...process.env, OMPI_COMM_WORLD_RANK: String(rank), OMPI_COMM_WORLD_SIZE: "2" },
        });
    linecost("merge", "job.rank0.lcp", "job.rank1.lcp", "-o", "job.lcp");
    const [row] = ask<{ rows: { ranks: { min: number; max: number } }[] }>("top", "job.lcp").rows;
    await visit(page, report("job.lcp"));
    const [[, min = "", max = "", slowest] = []] = await tableOf(page, "line", "min", "max", "slowest");
    assert.equal(slowest, "rank 1");
    assert.ok(row && Math.abs(valueOf(min) - row.ranks.min) <= 0.0051 * row.ranks.min);
    assert.ok(Math.abs(valueOf(max) - row.ranks.max) <= 0.0051 * row.ranks.max);
    await page.locator("table[aria-label=line] .name").first().click();
    assert.equal(await page.locator(".line[aria-current] .spread .max").textContent(), max);
    await visit(page, report(sketch()));
    assert.equal(await page.getByText("Over ranks").count(), 0);
});

pageTest("the keyboard reaches rows, queries, the theme and the help", async (page) => {
    await visit(page, report(sketch()));
    const press = async (...keys: string[]) => {
        for (const key of keys) await page.keyboard.press(key).then(() => settled(page));
    };
    await press("j", "j", "j", "k", "Enter");
    assert.deepEqual([await fieldOf(page, "screen"), await fieldOf(page, "line")], ["file", "3"]);
    await press("1", "a", "m", "f", "w", "a", "l", "k", "Enter", "Escape");
    assert.equal(new URL(await urlOf(page)).hash, "#screen=overview&all=1&metric=alloc-bytes&under=walk");
    await press("x", "t");
    assert.equal(await fieldOf(page, "under"), null);
    await page.reload();
    await settled(page);
    assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
    await press("?");
    assert.match(await page.getByRole("dialog").innerText(), /Next metric/);
});
