// The extension in a real VS Code. Its steps share one window, because starting one is most of the cost.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { ROW } from "./flame_pointer";
import { ask, BUILD, juliaSketch, LINECOST, ROOT, SCRATCH, settled, sketch, write } from "./harness";
import { findCodeServer, inWorkbench, type Workbench } from "./workbench";

const FOLDER = join(SCRATCH, "my wörk");
const [JULIA] = (process.env.LINECOST_TEST_JULIAS ?? "").split(":");
/** If a shell read this name, it would make the file x. */
const AWKWARD = "spin $(touch x) 'é'.c";
const SOLVE = `void step(void) {
    sort(cells);
\tsum += 重み * cafe\u0301; /* \x1b[2J */
}
int main(void) {
    step();
}
void walk(node *n) { walk(grow(n)); }
void worker(void) { walk(root); }
`;
const SPIN = `#include <time.h>
int main(void) {
    while (clock() < CLOCKS_PER_SEC / 5) continue;
}
`;
/** The Julia sketch's work.jl, with two more lines above its line 4. */
const EDITED_WORK = `# Slices and sums.

using Dates
function work(A)
    n = length(A)
    B = mapslices(sum, A; dims = 2)
    sum(B) / n
end
`;
const CHURN = `function churn(n)
    for _ in 1:n
        global kept = zeros(10_000)
    end
end
using LineCost
churn(1)
@profview churn(20_000)
readline()
@profview_allocs churn(100)
readline()
ENV["LINECOST_EDITOR"] *= "-gone"
@profview churn(100)
`;

function put(name: string, contents: string | Uint8Array): void {
    mkdirSync(dirname(join(FOLDER, name)), { recursive: true });
    writeFileSync(join(FOLDER, name), contents);
}

async function barAt(code: Workbench, text: string, label: RegExp) {
    const look = async () => (await code.bars()).find((bar) => bar.text.startsWith(text));
    const bar = await code.until(look, (seen) => label.test(seen?.label ?? ""));
    assert.ok(bar);
    return bar;
}

async function waitsForTrust(code: Workbench): Promise<void> {
    // The name of its language shows that the extensions that may load have.
    await code.open("solve.c");
    await code.status(/^\s*C\s*$/).waitFor();
    await code.open("sketch.lcp");
    await code.page.getByText("either binary or uses an unsupported text encoding").waitFor();
    await code.command("View: Close Editor");
    await code.status("Restricted Mode").click();
    await code.page.getByRole("button", { name: "Trust", exact: true }).click();
    await code.status("Restricted Mode").waitFor({ state: "hidden" });
    await code.page.locator(".monaco-modal-editor-block .codicon-close").first().click();
}

async function saysHowToInstall(code: Workbench): Promise<void> {
    await code.notification(/"gone", which is not a program.*run make.*on PATH/).waitFor();
    await code.command("Notifications: Clear All Notifications");
    put(".vscode/settings.json", JSON.stringify({ "linecost.path": LINECOST }));
    await code.file(".vscode").waitFor();
    await code.status("sketch.lcp · cpu").waitFor();
}

/** In the sketch, the two lines of `step` take 600 and 300 ms, and one line is all of `main`. */
async function drawsBars(code: Workbench): Promise<void> {
    await code.open("solve.c");
    const whole = await barAt(code, "step();", /900 ms · 90%/);
    assert.equal(((await barAt(code, "sort(cells)", /600 ms · 60%/)).width / whole.width).toFixed(2), "0.67");
    assert.equal(((await barAt(code, "sum +=", /300 ms · 30%/)).width / whole.width).toFixed(2), "0.33");
    await code.page.locator(".view-line span", { hasText: /^sort$/ }).hover();
    await code.page.locator(".monaco-hover", { hasText: /600 ms.*qsort/s }).waitFor();

    await code.page
        .locator(".view-line span", { hasText: /^void$/ })
        .first()
        .click();
    for (const key of ["Control+Home", "Enter"]) await code.page.keyboard.press(key);
    await barAt(code, "sort(cells)", /600 ms/);
    await code.page.keyboard.press("Control+z");
    for (const key of ["Control+Home", "ArrowDown", "End", ";"]) await code.page.keyboard.press(key);
    await barAt(code, "sort(cells)", /^"\(stale\) 600 ms · 60%/);
    await code.page.keyboard.press("Control+z");

    // The theme paints the cursor's line in an opaque colour. Left of the text there is only that, and the bar.
    await barAt(code, "sort(cells)", /^"600 ms/);
    const line = await code.page.locator(".editor-instance .view-line", { hasText: "sort(cells)" }).boundingBox();
    assert.ok(line);
    const patch = (x: number) => code.page.screenshot({ clip: { x: line.x + x, y: line.y + 6, width: 4, height: 4 } });
    assert.notDeepEqual(await patch(12), await patch(whole.width * 0.95));
}

async function opensLinesFromThePage(code: Workbench): Promise<void> {
    await code.open("sketch.lcp");
    await code.hasTabs(["solve.c"], ["sketch.lcp"]);
    const page = await code.webview("header nav a");
    await page.getByRole("link", { name: "Source", exact: true }).click();
    await page.getByRole("button", { name: "8", exact: true }).click();
    await code.status("Ln 8, Col 1").waitFor();
    await page.getByRole("link", { name: "Flame graph" }).click();
    const canvas = page.locator(".flame canvas");
    await page.waitForFunction(() => document.body.dataset.drawn?.includes("flame"));
    await canvas.click({ position: { x: 40, y: 55 }, modifiers: ["Control"] });
    await code.status("Ln 2, Col 1").waitFor();
    await code.command("linecost: Go to the next hottest line");
    await code.status("Ln 3, Col 1").waitFor();
    await page.getByRole("button", { name: "Back" }).click();
    await page.locator("main[data-screen=file]").waitFor();
    assert.equal(await page.locator("html").getAttribute("data-theme"), "dark");
}

async function followsThePanelThatWasClicked(code: Workbench): Promise<void> {
    const whole = await code.webview("main[data-screen=file]");
    await whole.locator("body").press("m");
    await barAt(code, "void walk", /kB/);
    await code.command("linecost: Switch metric");
    await code.page.locator(".quick-input-list .monaco-list-row", { hasText: /^cpu/ }).click();
    await whole.locator(".headline", { hasText: "CPU" }).waitFor();
    await whole.getByLabel("Thread").selectOption("7");
    await whole.getByLabel("Filter", { exact: true }).fill("qsort");
    await whole.getByLabel("Filter", { exact: true }).press("Enter");
    await barAt(code, "sort(cells)", /600 ms · 100%/);
    await code.status("sketch.lcp · cpu · filtered").waitFor();

    await code.open("half.lcp.old");
    await barAt(code, "sort(cells)", /500 ms · 100%/);
    await code.command("View: Move Editor into Group Below");
    const half = await code.webview("main[data-screen=overview]");
    for (const [panel, label] of [[whole, /600 ms · 100%/], [half, /500 ms/], [whole, /600 ms · 100%/]] as const) {
        await panel.locator(".subject").click();
        await barAt(code, "sort(cells)", label);
    }

    // A new recording takes the bars, and a click in the panel that is still active takes them back.
    put("new.lcp", readFileSync(sketch()));
    await code.file("new.lcp").waitFor();
    await barAt(code, "sort(cells)", /600 ms · 60%/);
    await whole.locator(".subject").click();
    await barAt(code, "sort(cells)", /600 ms · 100%/);
}

async function keepsTheBarsAfterAFailedOpen(code: Workbench): Promise<void> {
    await code.open("damaged.lcp.old");
    assert.match(await (await code.webview("p[role=alert]")).locator("p").innerText(), /damaged\.lcp\.old/);
    await code.command("linecost: Open a profile");
    await code.page.locator(".quick-input-title", { hasText: "A profile" }).waitFor();
    await code.page.locator(".quick-input-list .monaco-list-row", { hasText: "damaged.lcp.old" }).click();
    await code.notification(/damaged\.lcp\.old/).waitFor();
    await barAt(code, "sort(cells)", /600 ms · 100%/);
    await code.status("sketch.lcp · cpu · filtered").waitFor();
}

async function staysClearAfterAReload(code: Workbench): Promise<void> {
    await code.command("linecost: Clear");
    await code.until(
        () => code.bars(),
        (bars) => !bars.length,
    );
    await code.tab("sketch.lcp").waitFor({ state: "hidden" });
    await Promise.all([code.page.waitForEvent("load"), code.command("Developer: Reload Window")]);

    // The server has answered once it refuses this, and would have shown a profile before.
    await code.status(/^\s*C\s*$/).waitFor();
    await code.page.keyboard.press("Control+Alt+h");
    await code.notification("there is no profile").waitFor();
    assert.deepEqual([await code.bars(), await code.status(".lcp").count()], [[], 0]);
    await code.command("View: Close All Editors");
}

async function opensBoxesWhereTheirLinesAreNow(code: Workbench): Promise<void> {
    // The profile's own path for the library is not on this machine, so the workspace's file stands for it.
    put("base/abstractarray.jl", "#\n".repeat(4000));
    put("julia.lcp.old", readFileSync(juliaSketch()));
    const work = write("work.jl", EDITED_WORK);
    for (const name of ["base", "julia.lcp.old"]) await code.file(name).waitFor();
    await code.open("solve.c");
    await code.file("julia.lcp.old").click();
    await code.hasTabs(["solve.c"], ["julia.lcp.old"]);
    const page = await code.webview("header nav a");
    await page.getByRole("link", { name: "Flame graph" }).click();
    const controlClick = async (row: number) => {
        await settled(page);
        await page.locator(".flame canvas").click({ modifiers: ["Control"], position: { x: 20, y: (row + 0.5) * ROW } });
    };
    await controlClick(3);
    await code.status("Ln 3342, Col 1").waitFor();
    await controlClick(2);
    await code.status("Ln 6, Col 1").waitFor();
    await barAt(code, "sum(B)", /500 ms · 25%/); // of the running time, as in the page

    // An edit counts before it is saved.
    await code.page.keyboard.press("Enter");
    await code.page.keyboard.press("Control+Home");
    await code.status("Ln 1, Col 1").waitFor();
    await controlClick(2);
    await code.status("Ln 7, Col 1").waitFor();
    await code.command("View: Revert and Close Editor");
    await code.tab("work.jl").waitFor({ state: "hidden" });

    rmSync(work);
    for (const [row, text] of [[2, "B = mapslices"], [1, "work(rand(9, 9))"]] as const) {
        await controlClick(row);
        await page.locator(".line[aria-current]", { hasText: text }).waitFor();
        await page.getByRole("button", { name: "Back" }).click();
    }
    await code.command("View: Close All Editors");
}

async function profilesThisFile(code: Workbench): Promise<void> {
    await code.open(AWKWARD);
    await code.command("linecost: Profile this file");
    await code.webview(".flame canvas");
    await barAt(code, "while (clock()", /ms · >?(9\d|100)%/);
    assert.ok(!existsSync(join(FOLDER, "x")));

    const { ino } = statSync(join(FOLDER, "linecost.lcp"));
    await (await code.webview(".flame canvas")).locator(".subject").click();
    await code.command("linecost: Profile this file");
    const kept = () => Promise.resolve(statSync(join(FOLDER, "linecost.lcp.old"), { throwIfNoEntry: false })?.ino);
    await code.until(kept, (seen) => seen === ino);
    await code.file("linecost.lcp.old").waitFor();
    await code.status("unfinished").waitFor({ state: "hidden" });
}

async function showsInstructionsUnderALine(code: Workbench): Promise<void> {
    await code.open("kernel.c");
    await code.file("kernel.lcp.old").click();
    await code.hasTabs(["kernel.c"], ["kernel.lcp.old"]);
    await code.webview("main[data-screen=overview]");
    await code.tab("kernel.c").click();
    await barAt(code, "for (int i", /750 ms · 75% in loop, 4 wide/);
    await code.pick(":5", "line 5");
    await code.command("linecost: Show this line's instructions");
    await code.page.locator(".peekview-widget .view-line", { hasText: /600\sms.*addsd/ }).waitFor();
    await code.command("View: Close All Editors");
}

async function showsProfview(code: Workbench, julia: string): Promise<void> {
    await code.open("churn.jl");
    await code.command("Terminal: Create New Terminal");
    await code.terminalSays(/^[$#] /);
    await code.typeInTerminal(`'${julia}' --startup-file=no churn.jl`);
    await code.terminalSays("Shown in VS Code");
    await code.tab("1.lcp").waitFor();
    await code.webview(".flame-legend a[href*='cause:gc']");
    const { paint } = await barAt(code, "global kept", /s · .*(gc|alloc)/);
    assert.match(paint, /rgb\(230, 159, 0\)/, "the page's colour for gc");

    await code.typeInTerminal("");
    await barAt(code, "global kept", /8\.0\d MB/);
    await code.webview("body[data-drawn*='alloc-bytes'] .flame canvas");
    await code.tab("1.lcp").waitFor({ state: "hidden" });
    await code.page.locator(".editor-group-container.active .tab.active", { hasText: "churn.jl" }).waitFor();
    // Only the terminal's own Enter lets the script go on.
    await code.page.keyboard.press("Enter");
    await code.terminalSays("Next: LineCost.source()");
}

const STEPS = [
    waitsForTrust,
    saysHowToInstall,
    drawsBars,
    opensLinesFromThePage,
    followsThePanelThatWasClicked,
    keepsTheBarsAfterAFailedOpen,
    staysClearAfterAReload,
    opensBoxesWhereTheirLinesAreNow,
    showsInstructionsUnderALine,
    profilesThisFile,
];

test("the extension works in VS Code", async (context) => {
    const prefix = findCodeServer();
    if (!prefix) return context.skip("code-server cannot be installed");
    put("sketch.lcp", readFileSync(sketch()));
    put("half.lcp.old", readFileSync(sketch(true)));
    put("solve.c", SOLVE.replaceAll("\n", "\r\n"));
    put("damaged.lcp.old", new Uint8Array(64));
    put(AWKWARD, SPIN);
    const kernel = join(ROOT, "tests/fixtures/instructions.lcp");
    const { files } = ask<{ files: { lines: { text: string }[] }[] }>("source", kernel, "--file", "kernel.c");
    put("kernel.lcp.old", readFileSync(kernel));
    put("kernel.c", files.flatMap(({ lines }) => lines.map(({ text }) => `${text}\n`)).join(""));
    put("churn.jl", CHURN);
    put(".vscode/settings.json", JSON.stringify({ "linecost.path": "gone" }));
    const environment = {
        PATH: process.env.PATH,
        JULIA_LOAD_PATH: `${ROOT}/julia:@stdlib`,
        JULIA_DEPOT_PATH: `${BUILD}/tests/depot:`,
        LINECOST,
    };
    await inWorkbench(prefix, FOLDER, environment, async (code) => {
        for (const step of STEPS) await step(code);
        if (JULIA) await showsProfview(code, JULIA);
        else assert.notEqual(process.env.CI, "true", "LINECOST_TEST_JULIAS names no Julia");
    });
});
