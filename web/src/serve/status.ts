// The line under the box: how the run goes, and where the report is.
import { h } from "../parts/dom";
import { baseName } from "../parts/links";
import { formatCount } from "../parts/units";
import { isActive, type Run, type ServerState } from "./server";

function describe(run: Run, hasProfile: boolean): string {
    const samples = `${formatCount(run.samples)} sample${run.samples === 1 ? "" : "s"}`;
    const kept = hasProfile ? " The last profile is still shown." : "";
    const reason = `${(run.message ?? "").replace(/[.:]?$/, ".")}${run.unseen || !run.samples ? kept : ""}`;
    if (run.phase === "waiting") return "Waiting for Julia, which is busy with something else";
    if (run.phase === "running") return `${run.stops ? "Stopping" : "Running"}: ${run.elapsed}, ${samples}`;
    if (run.phase === "failed") return `Failed after ${run.elapsed}. ${reason}`;
    return `${run.phase === "done" ? "Done in" : "Stopped after"} ${run.elapsed}${run.message ? `. ${reason}` : `, ${samples}`}`;
}

/** Text that stays the same is left alone, so that it can be selected. */
function put(element: HTMLElement, text: string | false | undefined): void {
    element.hidden = !text;
    if (text && element.textContent !== text) element.textContent = text;
}

export class Status {
    readonly outputButton = h("button", { hidden: true });
    readonly unseenButton = h("button", { hidden: true });
    readonly returnButton = h("button", { hidden: true });
    readonly followButton = h("button", { hidden: true });
    private readonly run = h("span", { class: "run", hidden: true });
    private readonly live = h("span", { class: "run", "data-phase": "running", hidden: true });
    private readonly report = h("code");
    private readonly saved = h("span", { class: "saved", hidden: true }, "Report saved for 24 hours as ", this.report);
    readonly element = h("div", { class: "status" }, this.run, this.outputButton, this.unseenButton, this.live, this.followButton, this.returnButton, this.saved);

    show({ run: lastRun, profile, followed }: ServerState, isOutputOpen: boolean, isPaused: boolean): void {
        const run = lastRun?.outdated ? undefined : lastRun;
        put(this.run, run && describe(run, Boolean(profile)));
        this.run.dataset.phase = isActive(run) ? "running" : run?.phase;
        put(this.outputButton, Boolean(run?.output) && (isOutputOpen ? "Hide output" : "Show output"));
        put(this.unseenButton, run?.unseen && "Show its profile");
        put(this.live, profile?.live && `${profile.name} is being recorded`);
        put(this.followButton, (isPaused || profile?.live) && (isPaused ? "Follow" : "Pause"));
        put(this.returnButton, followed && `Back to ${baseName(followed)}`);
        this.returnButton.title = `The page also shows the next recording that is saved as ${followed ?? ""}.`;
        put(this.report, profile?.report);
        this.saved.hidden = !profile?.report;
    }
}
