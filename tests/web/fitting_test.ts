// What a dropped profile keeps of the view.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import type { Page } from "playwright-core";
import { drop, goBack, linecost, pageTest, report, SCRATCH, settled, sketch, urlOf, visit, write } from "./harness";

let drops = 0;

/** The URL's fields afterwards, and what the page says that it left out. */
async function dropOn(page: Page, path: string): Promise<[Record<string, string>, string | undefined]> {
    const name = `dropped${String(++drops)}.lcp`;
    await drop(page, name, readFileSync(path));
    await page.locator("header").getByText(name).waitFor();
    await settled(page);
    assert.equal(await page.locator(".alert").textContent(), "");
    const [note] = await page.getByText("left out of the view").allInnerTexts();
    return [Object.fromEntries(new URLSearchParams(new URL(await urlOf(page)).hash.slice(1))), note?.replace(/.*?: /, "")];
}

function converted(name: string, contents: string): string {
    linecost("merge", write(name, contents), "-o", `${name}.lcp`);
    return `${SCRATCH}/${name}.lcp`;
}

/** One zone, on a thread called `solve`. */
function zone(name: string, file: string, tid: number): string {
    const events = [
        { ph: "M", name: "thread_name", pid: 1, tid, args: { name: "solve" } },
        { ph: "X", name: "step", ts: 0, dur: 1000, pid: 1, tid, args: { file, line: 3 } },
    ];
    return converted(name, JSON.stringify(events));
}

pageTest("a dropped profile keeps what fits it, and the URL and the header say what is shown", async (page) => {
    const [whole, half, folded] = [sketch(), sketch(true), converted("stacks.txt", "main;step 30\nmain;print 10\n")];
    const [first, second] = [zone("first.json", "box[1]", 40), zone("second.json", "box[2]", 50)];
    const cases = [
        [whole, "screen=file&file=solve.c&line=2&thread=7&under=step&time=0.1:0.4", half, null, undefined],
        [whole, "under=walk&hide=qsort&time=0.9:", half, { hide: "qsort" }, "the filter “under walk”, the filter “time 0.9:”."],
        [whole, "metric=alloc-bytes&thread=8&under=step", folded, { under: "step" }, "the metric alloc-bytes, the filter “thread 8”."],
        [whole, "screen=file&file=solve.c&line=2", folded, {}, "the file solve.c."],
        [whole, "screen=function&function=walk&file=solve.c", half, {}, "the function walk."],
        [whole, "screen=function&function=step&file=solve.c", folded, { screen: "function", function: "step" }, undefined],
        [whole, "screen=flame&order=time&find=step&zoom=2.0.abc", folded, { screen: "flame", find: "step" }, "the box that was zoomed to."],
        [first, "screen=timeline&window=0:500000", whole, {}, "the screen Timeline."],
        [first, "screen=file&file=box[1]&line=3&thread=40", second, { screen: "file", file: "box[2]", line: "3", thread: "50" }, undefined],
    ] as const;
    const pages = new Map([whole, first].map((profile) => [profile, report(profile)]));
    for (const [before, view, after, kept, leftOut] of cases) {
        await page.goto("about:blank");
        await visit(page, `${pages.get(before) ?? ""}#${view}`);
        assert.deepEqual(await dropOn(page, after), [kept ?? Object.fromEntries(new URLSearchParams(view)), leftOut], view);
    }
});

pageTest("Back to a file that only the last profile had shows the Source screen, and says so", async (page) => {
    await visit(page, `${report(sketch())}#screen=file&file=solve.c&line=2`);
    await page.getByRole("link", { name: "Overview" }).click();
    await dropOn(page, zone("other.json", "/src/other.c", 1));
    await goBack(page);
    await page.getByText("left out of the view: the file solve.c.").waitFor();
    await page.getByRole("heading", { name: "other.c" }).waitFor();
});
