// The bar of `linecost serve`. tests/cli/ui/serve_test.py has the server's own tests.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { ask, LINECOST, pageTest, SCRATCH, settled, sketch, urlOf, visit, write } from "./harness";
import { assertAgreesWithTop, fieldOf, tableOf } from "./reading";
import { shown, SPLIT, start, withServer } from "./serving";

pageTest("the box records a command, shows a failure over the last profile, and stops a run", async (page) => {
    await withServer(page, [], async () => {
        await page.getByText("Type what to profile in the box above").waitFor();
        await start(page, " ");
        await page.getByText("Type something to profile first").waitFor();
        const extras = ["Waits", "Zones", "GPU"].map((label) => page.getByLabel(label, { exact: true }));
        for (const extra of extras) await extra.check();
        await start(page, `${SPLIT} 60`);
        const profile = join(dirname(await shown(page, `${SPLIT} 60`)), "profile.lcp");
        await assertAgreesWithTop(page, profile, "line");
        const { metrics } = ask<{ metrics: { name: string }[] }>("info", profile);
        assert.deepEqual(new Set(metrics.map(({ name }) => name)), new Set(["cpu", "wall", "blocking", "zone", "gpu"]));
        for (const tab of await page.locator("header nav a").all()) {
            await tab.click();
            await settled(page);
            assert.ok(await page.getByRole("button", { name: "Start profiler" }).isVisible());
        }
        await visit(page, (await urlOf(page)).replace(/#.*|$/, "#metric=wall"));
        await assertAgreesWithTop(page, profile, "line", "--metric", "wall");

        const failing = `${SPLIT} 30; printf '10%%\\r99%%\\n\\033[31merror: <b>é</b>\\033[0m\\n'; exit 3`;
        for (const extra of extras) await extra.uncheck();
        await start(page, failing);
        await page.getByText("It ended with status 3. The last profile is still shown.").waitFor();
        assert.equal(await page.locator("pre.output").innerText(), "99%\nerror: <b>é</b>\n");
        await assertAgreesWithTop(page, profile, "line", "--metric", "wall");
        await page.getByRole("button", { name: "Show its profile" }).click();
        await page.waitForURL((url) => !url.hash.includes("wall"));
        await assertAgreesWithTop(page, join(dirname(await shown(page, failing)), "profile.lcp"), "line");

        const endless = `echo began; ${SPLIT} 1000000`;
        await page.getByLabel("What to profile").fill(endless);
        await page.keyboard.press("Enter");
        await page.locator("pre.output").getByText("began").waitFor();
        await page.getByText(/Running: .*, [1-9][\d,]+ samples/).waitFor();
        await page.keyboard.press("ArrowUp");
        assert.equal(await page.getByLabel("What to profile").inputValue(), failing);
        await page.getByRole("button", { name: "Stop" }).click();
        await page.getByText("Stopped after").waitFor();
        const report = await shown(page, endless);
        await visit(page, pathToFileURL(report).href);
        await assertAgreesWithTop(page, join(dirname(report), "profile.lcp"), "line");
        assert.equal(await page.getByText("Start profiler").count(), 0);
    });
});

pageTest("a recording in progress is followed to its end, unless that is paused", async (page) => {
    const profile = join(SCRATCH, "growing.lcp");
    const recording = spawn(LINECOST, ["run", "-q", "-o", profile, "sh", "-c", `echo; exec ${SPLIT} 1000000`]);
    const ended = once(recording, "exit");
    try {
        await once(recording.stdout, "data");
        while (!existsSync(profile)) await page.waitForTimeout(20);
        await withServer(page, [profile], async () => {
            const headline = page.locator(".headline");
            await page.getByText("growing.lcp is being recorded").waitFor();
            await headline.filter({ hasNotText: await headline.innerText() }).waitFor();
            await page.getByRole("button", { name: "Pause" }).click();
            await page.getByRole("button", { name: "Follow" }).waitFor();
            await settled(page);
            const paused = await headline.innerText();
            recording.kill();
            await ended;
            await page.getByText("is being recorded").waitFor({ state: "hidden" });
            assert.equal(await headline.innerText(), paused);
            await page.getByRole("button", { name: "Follow" }).click();
            await headline.filter({ hasText: `${ask<{ samples: number }>("top", profile).samples.toLocaleString("en")} samples` }).waitFor();
            await assertAgreesWithTop(page, profile, "line");
        });
    } finally {
        recording.kill();
        await ended;
    }
});

pageTest("the served page follows its file, opens dropped ones, and says when the server has gone", async (page) => {
    const [half, whole] = [sketch(true), sketch()];
    const drop = (name: string, text: string) =>
        page.evaluate(([fileName, contents]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([contents], fileName));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }, [name, text] as const);
    const warnings = write("served.txt", "solve.c:2:5: warning: it copies [performance-copy]\n");
    const followed = write("followed.lcp", readFileSync(half));
    await withServer(page, [followed, "--thread", "7", "--lint", warnings], async () => {
        await assertAgreesWithTop(page, half, "line", "--thread", "7");
        const before = await page.locator(".headline").innerText();
        write("followed.lcp", readFileSync(whole));
        await page.locator(".headline").filter({ hasNotText: before }).waitFor();
        await assertAgreesWithTop(page, whole, "line", "--thread", "7");
        await page.locator("table[aria-label=line]").getByText("performance-copy").waitFor();

        await drop("<i>notes.txt", "\u0001no profile");
        await page.getByText("<i>notes.txt is not a profile").waitFor();
        await assertAgreesWithTop(page, whole, "line", "--thread", "7");
        await drop("stacks.txt", "main;solve 30\nmain;print 10\n");
        await shown(page, "stacks.txt");
        assert.equal(await fieldOf(page, "thread"), null);
        assert.deepEqual((await tableOf(page, "function", "self")).slice(0, 2), [["solve", "30"], ["print", "10"]]);
    });
    await page.getByText("The server does not answer").waitFor();
});
