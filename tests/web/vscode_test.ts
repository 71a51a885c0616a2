// The extension in a real VS Code. Its steps share one window, because starting one is most of the cost.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BUILD, LINECOST, ROOT, SCRATCH, sketch } from "./harness";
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
    await barAt(code, "sort(cells)", /600 ms · 60% \(stale\)/);
    await code.page.keyboard.press("Control+z");
}

async function opensLinesFromThePage(code: Workbench): Promise<void> {
    await code.open("sketch.lcp");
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
    assert.equal(await page.locator("html").getAttribute("data-theme"), "light");

    await page.locator("body").press("m");
    await barAt(code, "void walk", /kB/);
    await code.command("linecost: Clear");
    await code.until(
        () => code.bars(),
        (bars) => !bars.length,
    );
    await code.tab("sketch.lcp").waitFor({ state: "hidden" });

    await code.open("damaged.lcp.old");
    assert.match(await (await code.webview("p[role=alert]")).locator("p").innerText(), /damaged\.lcp\.old/);
    await code.command("View: Close All Editors");
}

async function profilesThisFile(code: Workbench): Promise<void> {
    await code.open(AWKWARD);
    await code.command("linecost: Profile this file");
    await code.webview(".flame canvas");
    await barAt(code, "while (clock()", /ms · >?(9\d|100)%/);
    assert.ok(!existsSync(join(FOLDER, "x")));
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
    await code.typeInTerminal("");
    await code.terminalSays("Next: LineCost.source()");
}

test("the extension works in VS Code", async (context) => {
    const prefix = findCodeServer();
    if (!prefix) return context.skip("code-server cannot be installed");
    put("sketch.lcp", readFileSync(sketch()));
    put("solve.c", SOLVE.replaceAll("\n", "\r\n"));
    put("damaged.lcp.old", new Uint8Array(64));
    put(AWKWARD, SPIN);
    put("churn.jl", CHURN);
    put(".vscode/settings.json", JSON.stringify({ "linecost.path": "gone" }));
    const environment = {
        PATH: process.env.PATH,
        JULIA_LOAD_PATH: `${ROOT}/julia:@stdlib`,
        JULIA_DEPOT_PATH: `${BUILD}/tests/depot:`,
        LINECOST,
    };
    await inWorkbench(prefix, FOLDER, environment, async (code) => {
        for (const step of [waitsForTrust, saysHowToInstall, drawsBars, opensLinesFromThePage, profilesThisFile])
            await step(code);
        if (JULIA) await showsProfview(code, JULIA);
        else assert.notEqual(process.env.CI, "true", "LINECOST_TEST_JULIAS names no Julia");
    });
});
