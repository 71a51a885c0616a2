import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { drop, goBack, LINECOST, linecost, pageTest, report, SCRATCH, settled, sketch, visit, write } from "./harness";
import { assertAgreesWithTop, tableOf } from "./reading";

pageTest("the viewer opens a chosen, a dropped or a linked file, and says what is wrong with others", async (page) => {
    const [whole, half] = [sketch(), sketch(true)];
    const files = new Map([
        ["/", readFileSync(new URL(report("--viewer")))],
        ["/run.lcp", readFileSync(whole)],
    ]);
    const server = createServer((request, response) => {
        const body = files.get(request.url?.split("?")[0] ?? "");
        response.writeHead(body ? 200 : 404, { "Content-Type": "text/html" }).end(body);
    }).listen(0, "127.0.0.1");
    try {
        await once(server, "listening");
        const home = `http://127.0.0.1:${String((server.address() as AddressInfo).port)}/`;
        await visit(page, `${home}?url=run.lcp#thread=7`);
        await assertAgreesWithTop(page, whole, "line", "--thread", "7");
        await drop(page, "notes.txt", Buffer.from("no profile"));
        await page.getByText("Cannot open notes.txt: Not a linecost profile").waitFor();
        await assertAgreesWithTop(page, whole, "line", "--thread", "7");
        await drop(page, "cut.lcp", readFileSync(whole).subarray(0, -3));
        await page.getByText("The file is cut or damaged").waitFor({ state: "attached" });
        await page.locator("header").getByText("cut.lcp").waitFor();
        await page.waitForURL((url) => url.search === "");

        await page.goto(`${home}?url=gone.lcp`);
        await page.getByText("the server answered 404").waitFor();
        await page.locator("input[type=file]").setInputFiles(half);
        await settled(page);
        await assertAgreesWithTop(page, half, "line");
    } finally {
        server.close();
        server.closeAllConnections();
    }
});

pageTest("names stay text, in another tool's format and under thousands of frames", async (page) => {
    const names = ["<top>", "a</script>b<!--", `"q" & 'r' <img src=x>`];
    const deep = Array.from({ length: 5000 }, (_, depth) => `f${String(depth)}`).join(";");
    await visit(
        page,
        report(write("names.folded", names.map((name, at) => `${deep};${name} ${String(3000 - at)}\n`).join(""))),
    );
    assert.deepEqual(
        await tableOf(page, "function", "self"),
        names.map((name, at) => [name, (3000 - at).toLocaleString("en")]),
    );
    for (const name of names) {
        await page.getByRole("link", { name }).click();
        assert.deepEqual(await tableOf(page, "Called by"), [["f4999"]]);
        assert.equal(await page.locator("h1").textContent(), name);
        await goBack(page);
    }
});

pageTest("the page says that the program crashed", async (page) => {
    const crash = ["sh", "-c", "ulimit -c 0; kill -SEGV $$"];
    spawnSync(LINECOST, ["run", "-o", "crash.lcp", ...crash], { cwd: SCRATCH });
    await visit(page, report("crash.lcp"));
    await page.getByText("The program was killed by SIGSEGV").first().waitFor();
});

test("html says that it embeds source, is small, and refuses what would mislead or destroy", () => {
    const profile = sketch();
    const html = (...words: string[]) => spawnSync(LINECOST, ["html", ...words], { cwd: SCRATCH, encoding: "utf8" });
    assert.match(html(profile).stderr, /Wrote linecost.html. It embeds the text of 1 source file; --no-source/);
    assert.ok(readFileSync(`${SCRATCH}/linecost.html`).length < 600_000);
    assert.match(html(profile, "--no-source").stderr, /no source text/);
    for (const [status, message, ...words] of [
        [1, /is the profile/, profile, "-o", profile],
        [1, /no metric 'wall'/, profile, "--metric", "wall"],
        [1, /cannot write/, profile, "-o", "absent/page.html"],
        [2, /takes no file/, profile, "--viewer"],
    ] as const) {
        const refused = html(...words);
        assert.equal(refused.status, status);
        assert.match(refused.stderr, message);
    }
    assert.match(linecost("top", profile), /solve\.c:2/);
});

pageTest("in a notebook's cell the page moves between screens and back, and leaves the notebook's history alone", async (page) => {
    const text = readFileSync(new URL(report(sketch())), "utf8").replaceAll("&", "&amp;").replaceAll('"', "&quot;");
    const cell = `<iframe sandbox="allow-scripts allow-downloads" width="1000" height="600" srcdoc="${text}"></iframe>`;
    await page.goto(pathToFileURL(write("notebook.html", `<meta charset="utf-8">${cell}`)).href);
    const frame = await (await page.locator("iframe").elementHandle())?.contentFrame();
    assert.ok(frame);
    await settled(frame);
    const steps = await page.evaluate(() => history.length);
    const shown = frame.locator("header [aria-current=page]");
    const first = await shown.innerText();
    await frame.locator("header").getByRole("link", { name: "Source" }).click();
    await shown.filter({ hasText: "Source" }).waitFor();
    await settled(frame);
    await frame.getByRole("button", { name: "Back" }).click();
    await shown.filter({ hasText: first }).waitFor();
    assert.equal(await page.evaluate(() => history.length), steps);
});
