// The page under `linecost serve`: a bar on every screen, which keeps the page in step with the server.
import "./serve.css";
import { fill, h, messageOf } from "../parts/dom";
import { baseName } from "../parts/links";
import { formatValue } from "../parts/units";
import type { Shell } from "../shell/shell";
import { Box } from "./box";
import { Output } from "./output";
import { getBytes, getLine, getState, isActive, post, type ServerState, type Shown } from "./server";
import { Status } from "./status";

const [BUSY_MS, IDLE_MS] = [200, 1000];
/** Longer than a slow tunnel takes. */
const SLOW_ANSWER_MS = 1500;
/** A growing profile is fetched at most a fifth of the time, which matters through a tunnel. */
const PAUSE_PER_LOAD = 4;

export class Bar {
    private readonly box = new Box((request) => void this.act(request));
    private readonly status = new Status();
    private readonly output = new Output();
    private readonly problem = h("div", { class: "problem", role: "alert" });
    private state: ServerState | undefined;
    private loaded: Shown | undefined;
    private nextLoad = 0;
    private isPaused = false;
    private isOutputOpen = false;
    /** Why the user's last request was refused. It stays until the next, or until a run or a profile is news. */
    private refusal = "";
    private isStale = false;
    private wake: () => void = () => undefined;

    constructor(private readonly shell: Shell) {
        shell.bar.append(h("div", { class: "serve" }, this.box.element, this.status.element, this.problem, this.output.element));
        shell.openFile = (file) => this.act(this.upload(file));
        // Once the server has ended, the line as it was profiled is the best that is known.
        shell.host.findLine = ({ file, line }) => getLine(file, line).catch(() => line);
        this.status.unseenButton.onclick = () => void this.act(post("show"));
        this.status.returnButton.onclick = () => void this.act(post("return"));
        this.status.outputButton.onclick = () => {
            this.isOutputOpen = !this.isOutputOpen;
            this.draw();
        };
        this.status.followButton.onclick = () => {
            this.isPaused = !this.isPaused;
            this.hurry();
        };
        document.addEventListener("visibilitychange", () => { this.hurry(); });
    }

    async follow(): Promise<never> {
        for (;;) {
            let failure = "";
            if (!document.hidden || !this.state) await this.update().catch((error: unknown) => (failure = messageOf(error)));
            const problem = failure || this.refusal || (this.state?.trouble ?? "");
            if (problem !== this.problem.textContent) fill(this.problem, problem);
            await new Promise<void>((resolve) => {
                this.wake = resolve;
                setTimeout(resolve, this.isStale ? 0 : isActive(this.state?.run) ? BUSY_MS : IDLE_MS);
            });
            this.isStale = false;
        }
    }

    private hurry(): void {
        this.isStale = true;
        this.wake();
    }

    private async act(request: Promise<void>): Promise<void> {
        this.refusal = await request.then(() => "", messageOf);
        this.hurry();
    }

    private async upload(file: File): Promise<void> {
        const limit = this.state?.largest_file ?? Infinity;
        if (file.size > limit)
            throw new Error(`Cannot open ${file.name}, which is over ${formatValue(limit, { unit: "bytes" })}. Name it to linecost serve instead.`);
        await this.shell.during(`Opening ${file.name}`, post("open", { name: file.name }, file));
    }

    private async update(): Promise<void> {
        const before = this.state;
        // The server answers only once it has read what is new.
        const state = await this.shell.during("Waiting for the server", getState(), SLOW_ANSWER_MS);
        const { run, profile } = state;
        if (run) await this.output.follow(run);
        const isNews = run && (run.number !== before?.run?.number || run.phase !== before.run.phase);
        // The output gives way to a new profile, and otherwise is what there is to see.
        if (isNews) this.isOutputOpen = isActive(run) || run.message !== undefined;
        if (run?.outdated) this.isOutputOpen = false;
        if (before && (isNews || profile?.serial !== before.profile?.serial)) this.refusal = "";
        if (!before && !profile) this.shell.showWelcome("Type what to profile in the box above, or drop a profile here, in any format that linecost reads.");
        this.state = state;
        this.draw();
        if (isNews && run.phase === "failed") this.output.scrollToError();
        if (!profile || !this.wants(profile)) return;
        if (profile.serial === this.loaded?.serial) await this.load(profile);
        else await this.shell.during(`Opening ${profile.typed ? "the new profile" : profile.name}`, this.load(profile));
    }

    private draw(): void {
        if (!this.state) return;
        this.box.show(this.state);
        this.status.show(this.state, this.isOutputOpen, this.isPaused);
        this.output.reveal(this.isOutputOpen && Boolean(this.state.run?.output));
    }

    private wants({ serial, version, live }: Shown): boolean {
        if (serial !== this.loaded?.serial) return true;
        // Drawing anew would close a menu, or empty a field that is being typed in.
        const isChoosing = document.activeElement?.matches(".controls :is(input, select)");
        return version !== this.loaded.version && !this.isPaused && (!live || (!isChoosing && performance.now() >= this.nextLoad));
    }

    private async load(profile: Shown): Promise<void> {
        const start = performance.now();
        const profiles = [await getBytes("profile")];
        const { loaded, shell } = this;
        this.loaded = profile;
        // The profile itself holds what was typed, with its secrets masked.
        const name = profile.typed ? "" : baseName(profile.name);
        try {
            if (!loaded) await shell.load(profiles, name);
            else if (loaded.serial === profile.serial) await shell.update(profiles);
            else {
                this.isPaused = false;
                await shell.replace(profiles, name);
            }
        } catch (error) {
            shell.showError(error);
        }
        this.nextLoad = performance.now() + PAUSE_PER_LOAD * (performance.now() - start);
    }
}
