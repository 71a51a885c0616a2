// The answer first: my costliest lines and why, then the same cost by loop, by function, by file and over time.
import type { Finding, Summary, Table } from "../engine/views";
import { type Activity, activityChart } from "../parts/activity";
import { swatch } from "../parts/causes";
import { type Child, fill, h } from "../parts/dom";
import { baseName, fileState, link } from "../parts/links";
import { card, costTable, empty, fieldSwitch, lintTag, showMore } from "../parts/tables";
import { askThreads, threadChart, type Threads } from "../parts/threads";
import { formatShare, formatValue, metricTitle } from "../parts/units";
import { withFilter } from "../shell/controls";
import type { ScreenKind, View } from "../shell/screen";

const USUAL_ROWS = 10;
const MOST_FINDINGS = 3;

type Top = Table & { left_out: number; tie: string | null; is_flat: boolean };
type RankedFinding = Finding & { file: string; line: number; is_about_build: boolean };

function limitOf({ state }: View, by: string): number {
    return Number(state.get(`rows-${by}`)) || USUAL_ROWS;
}

/** As in the terminal's report, the cost that has no row of its own comes last, because nobody can act on it. */
async function askTop(view: View, by: string): Promise<Top> {
    const top = await view.ask<Top>("top", { by, limit: limitOf(view, by), sort: view.state.get(`sort-${by}`) });
    top.rows.sort((a, b) => Number(a.is_rest) - Number(b.is_rest));
    return top;
}

function topCard(view: View, by: string, top: Top, title: string, extra: Child = null, heading = by): HTMLElement {
    const table = costTable(view, top, { heading, sortField: `sort-${by}`, withCauses: by === "line" || by === "loop" || top.is_flat });
    return card(
        title,
        extra,
        top.rows.length ? table : empty("No sample."),
        by === "line" && top.tie && h("p", { class: "empty tie" }, top.tie),
        showMore(view, `rows-${by}`, limitOf(view, by), top.left_out),
    );
}

/** A launch takes little CPU time, so its line would be missing from the first table. */
async function gpuCard(view: View): Promise<HTMLElement | false> {
    if (view.summary.metric !== "cpu" || !view.summary.metrics.includes("gpu")) return false;
    const onGpu = { metric: "gpu" };
    const gpu: View = {
        ...view,
        state: view.state.with(onGpu),
        summary: await view.ask<Summary>("summary", onGpu),
        ask: (name, fields) => view.ask(name, { ...fields, ...onGpu }),
    };
    const top = await askTop(gpu, "line");
    return top.rows.length > 0 && topCard(gpu, "line", top, "On the GPU, by the line that launched it");
}

function findingTip(view: View, finding: RankedFinding): HTMLElement {
    const { file, line, message } = finding;
    const place = link(fileState(view, { file, line, mine: true }), {}, `${baseName(file)}:${String(line)}`);
    return h("p", {}, lintTag(finding), " ", place, " ", message);
}

function legend(view: View): HTMLElement {
    const { summary } = view;
    const causes = Object.entries(summary.causes).filter(([, part]) => part >= 0.005 * summary.total);
    const entries = causes.map(([cause, part]) => {
        const { name = cause, label = cause } = summary.cause_words[cause] ?? {};
        const attributes = { class: "tag", title: `${label}: ${formatValue(part, summary)}. Click to keep only this.` };
        return link(
            withFilter(view.state, "under", `cause:${cause}`),
            attributes,
            swatch(cause),
            `${name} ${formatShare(part, summary.total)}`,
        );
    });
    return h(
        "span",
        { class: "legend" },
        entries.length > 0 && h("span", { class: "tag" }, swatch("none"), "own work"),
        ...entries,
    );
}

function activityCard(view: View, activity: Activity, threads: Threads): HTMLElement {
    const title = view.summary.metric === "leaked-bytes" ? "Heap" : metricTitle(view.summary.metric);
    const hint = h(
        "span",
        { class: "dim hint" },
        view.state.get("time") ? "Click to clear the span" : "Drag to keep a span of time",
    );
    // Formats without times put every sample at 0.
    if (activity.to <= 1 || !activity.slices.length) return card(title, legend(view));
    const rows = threads.rows.length > 0 && threadChart(view, threads);
    const charts = h("div", { class: rows && "with-threads" }, activityChart(view, activity), rows);
    return card(h("span", {}, title, hint), legend(view), charts);
}

export const overview: ScreenKind = {
    name: "overview",
    title: "Overview",
    create() {
        const slot = (kind: string) => h("div", { class: kind });
        const [build, chart, leaders, lines, launches, tips, loops, functions, files, others] = [
            slot("wide tips build"),
            slot("wide chart"),
            slot("wide"),
            slot("wide"),
            slot("wide"),
            slot("wide tips"),
            slot("wide"),
            slot(""),
            slot(""),
            slot(""),
        ];
        return {
            element: h(
                "div",
                { class: "cards overview" },
                build,
                chart,
                leaders,
                lines,
                launches,
                tips,
                loops,
                functions,
                h("div", { class: "stack" }, files, others),
            ),
            // Each card is drawn as its answer comes, so the lines do not wait for the rest.
            async show(view) {
                const { summary, state } = view;
                const top = await askTop(view, "line");
                const { findings } = await view.ask<{ findings: RankedFinding[] }>("findings");
                const unoptimised = findings.find((finding) => finding.is_about_build);
                fill(build, unoptimised && findingTip(view, unoptimised));
                build.hidden = !unoptimised;
                const hasLines = top.rows.some((row) => row.file);
                const title = !hasLines
                    ? "Costliest functions"
                    : summary.only_mine
                      ? "My costliest lines"
                      : "Costliest lines";
                // Where no line stands out, functions are the answer.
                const leading = top.is_flat && { ...(await askTop(view, "function")), is_flat: true };
                fill(leaders, leading && topCard(view, "function", leading, "Costliest functions"));
                fill(lines, topCard(view, "line", top, title, null, hasLines ? "line" : "function"));
                fill(launches, await gpuCard(view));

                const activity = await view.ask<Activity>("activity");
                const threads = await askThreads(view, activity.slices.length);
                chart.hidden = (activity.to <= 1 || !activity.slices.length) && !Object.keys(summary.causes).length;
                fill(chart, activityCard(view, activity, threads));
                const advice = await view.ask<{ tips: string[] }>("advice");
                const largest = findings.filter((finding) => !finding.is_about_build).slice(0, MOST_FINDINGS);
                fill(tips, ...largest.map((each) => findingTip(view, each)), ...advice.tips.map((tip) => h("p", {}, tip)));
                loops.hidden = !summary.has_loops;
                fill(loops, summary.has_loops && topCard(view, "loop", await askTop(view, "loop"), "Loops"));
                fill(functions, hasLines && !leading && topCard(view, "function", await askTop(view, "function"), "Functions"));
                fill(files, hasLines && topCard(view, "file", await askTop(view, "file"), "Files"));
                const usual = summary.parts?.shown === "compiling" ? "compiled" : "module";
                const by = summary.groupings.find((name) => name === (state.get("by") ?? usual)) ?? "module";
                const rest = await askTop(view, by);
                others.hidden = summary.groupings.length === 1 && !rest.rows.some((row) => row.module);
                fill(
                    others,
                    topCard(
                        view,
                        by,
                        rest,
                        by === "compiled" ? "What was compiled" : `By ${by}`,
                        summary.groupings.length > 1 && fieldSwitch(view, "by", summary.groupings, by),
                    ),
                );
            },
        };
    },
};
