// The served page over several runs and recordings: what it keeps, and what it lets go.
import assert from "node:assert/strict";
import { readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { clickWith, openFlame } from "./flame_pointer";
import { catchEditor, drop, juliaSketch, openedBy, pageTest, settled, sketch, urlOf, visit, write } from "./harness";
import { fieldOf } from "./reading";
import { JULIA, shown, SPLIT, start, withServer } from "./serving";

function save(path: string, contents: string | Uint8Array): void {
    writeFileSync(`${path}.new`, contents);
    renameSync(`${path}.new`, path);
}

pageTest("a double click starts one run, a reload keeps the box, and the file is still followed", async (page) => {
    await withServer(page, [], async (folder) => {
        const requests: string[] = [];
        page.on("request", (request) => request.method() === "POST" && requests.push(new URL(request.url()).pathname));
        const command = `${SPLIT} 30; until test -e go; do sleep 0.05; done`;
        await page.getByLabel("Waits").check();
        await page.getByLabel("What to profile").fill(command);
        // The second click comes as soon as the button has become Stop, which a busy machine may put off for too long.
        const wasQuick = await page.getByRole("button", { name: "Start profiler" }).evaluate(async (button: HTMLElement) => {
            const began = performance.now();
            button.click();
            button.click();
            while (button.textContent !== "Stop") await new Promise(requestAnimationFrame);
            const isQuick = performance.now() - began < 500;
            if (isQuick) button.click();
            return isQuick;
        });
        writeFileSync(join(folder, "go"), "");
        await page.getByText("Done in").waitFor();
        await shown(page, command);
        assert.deepEqual(requests, ["/run"], `the third click was ${wasQuick ? "" : "not "}made`);

        await page.getByLabel("Zones").check();
        await page.getByLabel("What to profile").fill("not run yet");
        await page.reload();
        await shown(page, command);
        const ticked = () => page.locator(".box input:checked").evaluateAll((boxes: HTMLInputElement[]) => boxes.map(({ name }) => name));
        assert.deepEqual([await page.getByLabel("What to profile").inputValue(), await ticked()], ["not run yet", ["wall", "zones"]]);
        await page.evaluate("sessionStorage.clear()");
        await page.reload();
        await shown(page, command);
        assert.deepEqual([await page.getByLabel("What to profile").inputValue(), await ticked()], [command, ["wall"]]);

        await start(page, " ");
        await page.getByText("Type something to profile first").waitFor();
        save(join(folder, "linecost.lcp"), readFileSync(sketch()));
        await shown(page, "linecost.lcp · ./solve");
        assert.doesNotMatch(await page.locator(".serve").innerText(), /Done in|Type something/);

        await drop(page, "stacks.txt", Buffer.from("main;solve 30\n"));
        await shown(page, "stacks.txt");
        await page.getByRole("button", { name: "Back to linecost.lcp" }).click();
        await shown(page, "linecost.lcp · ./solve");
        assert.equal(await page.getByRole("button", { name: "Back to" }).count(), 0);
    });
});

if (JULIA)
    pageTest("the chosen line of the box's Julia code is still chosen after the next run", async (page) => {
        await withServer(page, [], async () => {
            const code = "function spin(n)\n    s = 0.0\n    for i in 1:n s += sin(i) end\n    s\nend\nspin(10^7)";
            await page.getByLabel("What the box holds").selectOption("julia");
            await start(page, code);
            await page.getByRole("link", { name: "box.jl:3" }).first().click();
            await settled(page);
            const first = await fieldOf(page, "file");
            await start(page, `# again\n${code}`);
            await shown(page, /^# again/);
            assert.notEqual(await fieldOf(page, "file"), first);
            assert.equal(await fieldOf(page, "line"), "4");
            assert.match(await page.locator("main .line[aria-current]").innerText(), /s \+= sin\(i\)/);
        });
    });

pageTest("a filter comes back once a new recording has what it matches, and the page says that it is loading", async (page) => {
    const [half, whole] = [readFileSync(sketch(true)), readFileSync(sketch())];
    const followed = write("again.lcp", whole);
    await withServer(page, [followed, "--under", "walk"], async () => {
        await page.locator(".chip", { hasText: "walk" }).waitFor();
        let release: (value?: unknown) => void = () => undefined;
        const released = new Promise((resolve) => (release = resolve));
        await page.route(/\/profile\?/, async (route) => released.then(() => route.continue()));
        save(followed, half);
        await page.getByRole("status").getByText(/^Opening .*again\.lcp…$/).waitFor();
        release();
        await page.getByText("left out of the view: the filter “under walk”").waitFor();
        await page.getByText(/^Opening/).waitFor({ state: "hidden" });
        save(followed, whole);
        await page.locator(".chip", { hasText: "walk" }).waitFor();
        assert.equal(await page.getByText("left out of the view").count(), 0);
    });
});

pageTest("a box opens its line where an edit has since moved it, or as source once the file has gone", async (page) => {
    await catchEditor(page);
    await withServer(page, [juliaSketch()], async () => {
        await openFlame(page, await urlOf(page));
        const work = write("work.jl", "# Slices and sums.\n\n\nfunction work(A)\n    n = length(A)\n    B = mapslices(sum, A; dims = 2)\nend\n");
        const opened = (row: number) => openedBy(page, () => clickWith(page, "Control", 0.1, row));
        assert.equal(await opened(2), `vscode://file${work}:6`);
        assert.equal(await opened(3), "vscode://file/usr/share/julia/base/abstractarray.jl:3342");
        rmSync(work);
        await clickWith(page, "Control", 0.1, 2);
        await page.locator(".line[aria-current]", { hasText: "B = mapslices" }).waitFor();
    });
});

pageTest("the chosen zone stays chosen as the recording grows around it", async (page) => {
    const trace = (...events: object[]) => JSON.stringify(events.map((event) => ({ ph: "X", pid: 1, tid: 2, ...event })));
    const [first, second] = [{ name: "first", ts: 0, dur: 2000 }, { name: "step", ts: 5000, dur: 3000 }];
    const followed = write("growing.json", trace(first, second));
    await withServer(page, [followed], async () => {
        await visit(page, `${await urlOf(page)}#screen=timeline`);
        const panel = page.locator(".timeline-panel");
        await page.keyboard.press("ArrowRight");
        await panel.getByText("1 call took 2.00 ms").waitFor();
        await page.keyboard.press("ArrowRight");
        await panel.getByText("1 call took 3.00 ms").waitFor();
        const later = [{ name: "step", ts: 9000, dur: 1000 }, { name: "outer", ts: 0, dur: 20_000 }, { name: "other", tid: 1, ts: 5000, dur: 3000 }];
        save(followed, trace(first, second, ...later));
        await panel.getByText("2 calls took 4.00 ms").waitFor();
        assert.match(await panel.innerText(), /^step 3.00 ms at 5.00 ms/);
        save(followed, trace(first));
        await panel.getByText("Click a zone").waitFor();
    });
});

pageTest("the page still follows its file after a click that came while the first screen was being drawn", async (page) => {
    const trace = (ms: number) => JSON.stringify([{ ph: "X", pid: 1, tid: 2, name: "step", ts: 0, dur: 1000 * ms }]);
    const followed = write("hurried.json", trace(3));
    // The first screen's own request reaches the engine only once the page has moved on.
    await page.addInitScript(`{
        const post = Worker.prototype.postMessage;
        Worker.prototype.postMessage = function (question) {
            if (location.hash || !question.fields || question.fields[0][1] === "summary") return post.call(this, question);
            addEventListener("hashchange", () => setTimeout(() => post.call(this, question)), { once: true });
            location.hash = "screen=timeline";
        };
    }`);
    await withServer(page, [followed], async () => {
        await page.locator(".timeline-panel").waitFor();
        save(followed, trace(7));
        await page.getByText("7.00 ms of time").waitFor();
    });
});
