import assert from "node:assert/strict";
import { test } from "node:test";
import { tokenise } from "../../web/src/parts/highlight";
import { catchEditor, openedBy, pageTest, press, report, settled, sketch, visit, write } from "./harness";
import { fieldOf, tableOf } from "./reading";

pageTest("a line leads to its file, its callees, and their functions", async (page) => {
    await visit(page, report(sketch()));
    await page.getByRole("link", { name: "solve.c:3" }).click();
    assert.deepEqual(await tableOf(page, "function", "self", "total"), [
        ["step", "900 ms", "900 ms"],
        ["walk", "100 ms", "100 ms"],
        ["main", "", "900 ms"],
        ["worker", "", "100 ms"],
    ]);
    assert.deepEqual(await page.locator(".hot .line-number").allTextContents(), ["2", "3", "8"]);
    assert.deepEqual(await page.locator("[data-line='8'] .figure").allTextContents(), ["10.0 kB", "100 ms", "100 ms"]);
    assert.equal(await page.locator("[data-line='5'] .keyword").first().textContent(), "int");
    for (const place of [".finding", ".lint-item"])
        assert.match(await page.locator(place).innerText(), /`sum` is a global/);

    await page.locator("[data-line='2'] code").click();
    assert.deepEqual(await tableOf(page, "Calls", "self", "share"), [["qsort", "600 ms", "100%"]]);
    await page.getByRole("link", { name: "qsort" }).click();
    assert.deepEqual(await tableOf(page, "Called by", "self"), [["solve.c:2", "600 ms"]]);
    await page.getByRole("link", { name: "step", exact: true }).click();
    assert.deepEqual(await tableOf(page, "Calls", "self"), [
        ["qsort", "600 ms"],
        ["(its own work)", "300 ms"],
    ]);
    assert.deepEqual(await tableOf(page, "Called by", "self"), [["solve.c:6", "900 ms"]]);
    assert.deepEqual(await tableOf(page, "Called in", "self"), [["solve.c", "900 ms"]]);
    assert.deepEqual(
        (await tableOf(page, "Defined in", "self")).map(([, cost]) => cost),
        ["900 ms"],
    );
    assert.equal(await page.locator("[data-fact=Self] b").textContent(), "900 ms");
    await page.getByRole("link", { name: "Drop this" }).click();
    assert.deepEqual(await tableOf(page, "line", "self"), [["solve.c:8", "100 ms"]]);
});

pageTest("a line number opens the editor that was chosen, or tells the webview", async (page) => {
    await catchEditor(page);
    await visit(page, `${report(sketch())}#screen=file`);
    const three = page.getByRole("button", { name: "3", exact: true });
    assert.equal(await openedBy(page, () => three.click()), "vscode://file/solve.c:3");
    await page.getByLabel("Editor", { exact: true }).selectOption("idea");
    await page.reload();
    await settled(page);
    assert.equal(await openedBy(page, () => press(page, "j", "e")), "idea://open?file=/solve.c&line=2");
    assert.equal(await fieldOf(page, "line"), null);

    await page.addInitScript(
        "acquireVsCodeApi = () => ({ postMessage(sent) { if (sent.line) document.title = JSON.stringify(sent); } })",
    );
    await page.reload();
    await page.getByRole("button", { name: "8", exact: true }).click();
    await page.waitForFunction(() => document.title.startsWith("{"));
    const { text, ...place } = JSON.parse(await page.title()) as { text: string };
    assert.deepEqual(place, { type: "open", file: "solve.c", line: 8 });
    assert.match(text, /^void step.*\n +sort/);
});

pageTest("--lint puts a compiler's warning and a SARIF result under their lines, as text", async (page) => {
    const warnings = write("warnings.txt", "solve.c:2:5: warning: <b>slow</b> & copied [performance-copy]\n");
    const physicalLocation = { artifactLocation: { uri: "solve.c" }, region: { startLine: 8 } };
    const results = [{ ruleId: "deep", message: { text: "It recurses" }, locations: [{ physicalLocation }] }];
    const sarif = write("found.sarif", JSON.stringify({ version: "2.1.0", runs: [{ results }] }));
    await visit(page, `${report(sketch(), "--lint", warnings, "--lint", sarif)}#screen=file`);
    assert.match(await page.locator("[data-line='2'] + .finding").innerText(), /<b>slow<\/b> & copied/);
    assert.match(await page.locator("[data-line='8'] + .finding").innerText(), /deep\s*It recurses/);
    assert.equal(await page.locator(".lint-item").count(), 3);
});

pageTest("in a narrow window, no screen is cut off, and the source stays in sight", async (page) => {
    await page.setViewportSize({ width: 400, height: 800 });
    const url = report(sketch());
    for (const screen of ["overview", "flame", "function&function=step", "file"]) {
        await visit(page, `${url}#screen=${screen}`);
        const cut = await page
            .locator("body, header, main, .overview .card")
            .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).map((each) => each.tagName));
        assert.deepEqual(cut, [], screen);
    }
    const code = await page.locator("[data-line='2'] code").boundingBox();
    assert.ok(code && code.x + code.width < 380);
});

pageTest("a hot line's cause stays in sight, however long the line is", async (page) => {
    await page.setViewportSize({ width: 660, height: 800 });
    await visit(page, `${report(sketch())}#screen=file`);
    await page.locator("[data-line='8'] code").evaluate((code) => { code.append(" ".repeat(200)); });
    const tag = await page.locator("[data-line='8'] .tag").boundingBox();
    assert.ok(tag && tag.x + tag.width < 660);
});

pageTest("without source, a file lists its costly lines", async (page) => {
    await visit(page, `${report(sketch(), "--no-source")}#screen=file`);
    assert.deepEqual(await page.locator(".line-number").allTextContents(), ["2", "3", "6", "8", "9"]);
    assert.doesNotMatch(await page.locator("main").innerText(), /sort\(cells/);
});

pageTest("another tool's profile gets source from disk, but no other file that it names", async (page) => {
    const [source, other] = [write("far.c", `${"\n".repeat(19999)}work();\n`), write("private.txt", "secret\n")];
    const profile = write(
        "callgrind.out",
        `version: 1\nevents: Ir\nfl=${source}\nfn=f\n20000 90\nfl=${other}\nfn=g\n1 10\n`,
    );
    await visit(page, `${report(profile)}#screen=file`);
    assert.equal(await page.locator(".hot code").textContent(), "work();");
    const { y = 0 } = (await page.locator(".hot").boundingBox()) ?? {};
    assert.ok(y > 0 && y < 800, "the costliest line is in view");
    await page.locator(".source").evaluate((element) => (element.scrollTop = 0));
    await page.locator("[data-line='1']").waitFor();
    await page.getByRole("link", { name: "private.txt" }).click();
    await settled(page);
    assert.equal(await page.locator(".hot code").textContent(), "g");
});

test("highlighting keeps every character, whatever the text", () => {
    const pieces = ['"', "'", "/*", "*/", "//", "#=", "=#", "#", "!", "\\", "if", "x", "(", "1.5", " ", "𝛼", '"""'];
    let seed = 7;
    const below = (limit: number) => (seed = (seed * 48271) % 2147483647) % limit;
    for (let round = 0; round < 200; round++) {
        const lines = Array.from({ length: 5 }, () =>
            Array.from({ length: below(8) }, () => pieces[below(pieces.length)]).join(""),
        );
        for (const file of ["a.jl", "a.c", "a.rs", "a.F90", "a.py"])
            assert.deepEqual(
                tokenise(file, lines).map((tokens) => tokens.map(([text]) => text).join("")),
                lines,
            );
    }
    assert.deepEqual(tokenise("a.jl", ["#= if", "=# push!(x')"]), [
        [["#= if", "comment"]],
        [
            ["=#", "comment"],
            [" ", undefined],
            ["push!", "call"],
            ["(x')", undefined],
        ],
    ]);
});
