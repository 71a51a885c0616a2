// The frame around every screen. It turns the URL into a view, and gives that to the screen that the URL names.
import type { Engine } from "../engine/engine";
import type { ProfileData } from "../engine/messages";
import type { Summary } from "../engine/views";
import { fill, h, messageOf } from "../parts/dom";
import { baseName } from "../parts/links";
import { drawCompilation } from "./compilation";
import { drawControls, drawNotes, drawTabs } from "./controls";
import { type Carried, carry, fitPlace, type Fitted, fitView } from "./fit";
import { findHost } from "./host";
import { listenForKeys, showHelp } from "./keys";
import { forgetLinkedProfile, listenForFiles, welcome } from "./opening";
import { Places } from "./places";
import type { Screen, ScreenKind, View } from "./screen";
import { State } from "./state";
import { Theme } from "./theme";

/** Sooner than anyone can press Back. */
const LONGEST_URL_DELAY_MS = 50;
const NOTICEABLE_MS = 250;

function isSameScreen(a: State, b: State): boolean {
    return a.get("screen") === b.get("screen") && String(a.query()) === String(b.query());
}

export class Shell {
    /** An empty slot under the header, on every screen. */
    readonly bar = h("div", { class: "slot" });
    /** What becomes of a file that is dropped or chosen. A failure is shown. */
    openFile = async (file: File): Promise<void> => {
        const opened = file.arrayBuffer().then((bytes) => this.replace([new Uint8Array(bytes)], file.name));
        await this.during(`Opening ${file.name}`, opened).catch((error: unknown) => {
            throw new Error(`Cannot open ${file.name}: ${messageOf(error)}. For other formats, use linecost html.`);
        });
        forgetLinkedProfile();
    };

    readonly host = findHost();
    readonly theme = new Theme(this.host, () => void this.refresh());
    view: View | undefined;
    screen: Screen | undefined;

    private readonly tabs = h("nav", { "aria-label": "Screens" });
    private readonly subject = h("div", { class: "subject" });
    private readonly controls = h("div", { class: "controls" });
    private readonly alert = h("div", { class: "alert", role: "alert" });
    private readonly notes = h("div", { class: "notes" });
    private readonly compilation = h("div", { class: "compilation" });
    private readonly leftOut = h("div", { class: "notes", role: "status" });
    private readonly main = h("main");
    private readonly screens = new Map<ScreenKind, Screen>();
    private readonly places = new Places();
    /** Whether the next view is one that the user goes back to, and so is scrolled as it was left. */
    private isReturning = true;
    /** The last view that was drawn to its end. */
    private finishedView: View | undefined;
    private lastSummary: Summary | undefined;
    private unwritten: { state: State; replace: boolean } | undefined;
    /** Of the profile's file, where the page was not made for that one. */
    private name = "";
    /** What became of a view that did not come from this profile. It holds until the user moves on. */
    private fitted: (Fitted & { carried?: Carried }) | undefined;
    private edition = 0;
    private turn = 0;
    private onNextTurn: () => void = () => undefined;

    constructor(
        private readonly engine: Engine,
        readonly kinds: readonly [ScreenKind, ...ScreenKind[]],
    ) {
        const help = h("button", { class: "icon", title: "Keys (?)", "aria-label": "Keys" }, "?");
        help.onclick = () => {
            showHelp(this);
        };
        const brand = h("span", { class: "brand" }, "linecost");
        const header = h("header", {}, brand, this.tabs, this.subject, this.theme.button, help);
        if (this.host.back) {
            const back = h("button", { class: "icon", title: "Back", "aria-label": "Back" }, "←");
            back.onclick = this.host.back;
            brand.replaceWith(back);
        }
        document.body.append(header, this.bar, this.controls, this.alert, this.leftOut, this.notes, this.compilation, this.main);
        const first = document.body.dataset.state;
        if (first && !location.href.includes("#")) this.go(new State(first), true);
        addEventListener("popstate", () => {
            this.unwritten = undefined;
            this.isReturning = true;
            void this.refresh();
        });
        addEventListener("pagehide", () => {
            this.rememberPlace();
            this.places.store();
        });
        // An editor's webview would take a link to a fragment for a place to scroll to.
        document.body.addEventListener("click", (event) => {
            const href = (event.target as Element).closest("a[href^='#']")?.getAttribute("href");
            if (!href || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
            event.preventDefault();
            event.stopPropagation();
            this.isReturning = this.tabs.contains(event.target as Element);
            this.go(new State(href));
        });
        this.host.onRequest?.((request) => {
            if (request.type === "metric") this.go(this.state.with({ metric: request.name }));
            else if (request.name !== this.state.get("screen")) this.go(this.places.returnTo(request.name, this.state));
        });
        listenForKeys(this);
        listenForFiles(this);
    }

    /**
     * Shows a profile, and the one to compare it with, in the view that the URL asks for. Here and in the next two,
     * the last profile stays after a failure.
     */
    async load(profiles: readonly ProfileData[], name = ""): Promise<void> {
        await this.install(profiles, name, undefined);
    }

    /** Shows another profile, in as much of the present view as fits it. */
    async replace(profiles: readonly ProfileData[], name = ""): Promise<void> {
        await this.install(profiles, name, await carry(this.engine, this.state));
    }

    /** Shows more of the same recording, which may by now have what was left out of the view at its start. */
    async update(profiles: readonly ProfileData[]): Promise<void> {
        const { fitted } = this;
        const isWaiting = fitted?.leftOut.length && fitted.state.href === this.state.href;
        await this.install(profiles, this.name, isWaiting ? fitted.carried : undefined);
    }

    private async install(profiles: readonly ProfileData[], name: string, carried: Carried | undefined): Promise<void> {
        await this.engine.load(profiles);
        this.name = name;
        this.lastSummary = undefined;
        this.edition++;
        if (carried) {
            const turn = this.nextTurn();
            this.places.forget();
            const fitted = await fitView(this.engine, this.kinds, carried);
            if (turn === this.turn) {
                this.fitted = { ...fitted, carried };
                this.updateUrl();
                if (fitted.state.href !== this.state.href) this.host.navigate(fitted.state.href, true);
            }
        }
        // A drawing that a newer one overtakes never ends, and the caller must not wait for that.
        const drawn = this.refresh();
        await Promise.race([drawn, new Promise<void>((resolve) => (this.onNextTurn = resolve))]);
    }

    private nextTurn(): number {
        this.onNextTurn();
        return ++this.turn;
    }

    /** Says what is going on, if the work takes long enough to be noticed. */
    async during<Result>(doing: string, work: Promise<Result>, patienceMs = NOTICEABLE_MS): Promise<Result> {
        const notice = h("div", { class: "progress", role: "status" }, `${doing}…`);
        const timer = setTimeout(() => {
            document.body.append(notice);
        }, patienceMs);
        return work.finally(() => {
            clearTimeout(timer);
            notice.remove();
        });
    }

    /** Shows what there is to do while there is no profile. */
    showWelcome(hint: string): void {
        fill(this.main, welcome(this, hint));
    }

    /** Stays until the view next changes. */
    showError(error: unknown): void {
        fill(this.alert, messageOf(error));
    }

    get state(): State {
        return this.unwritten?.state ?? new State(location.hash);
    }

    go(state: State, replace = false): void {
        this.updateUrl();
        this.unwritten = { state, replace };
        // A new URL keeps the browser busy for a frame or so, which a zoom and the like need not wait for.
        if (!this.view || !isSameScreen(this.view.state, state)) this.updateUrl();
        setTimeout(() => {
            if (this.unwritten?.state === state) this.updateUrl();
        }, LONGEST_URL_DELAY_MS);
        void this.refresh();
    }

    private updateUrl(): void {
        const { unwritten } = this;
        this.unwritten = undefined;
        if (unwritten && unwritten.state.href !== (location.hash || "#"))
            this.host.navigate(unwritten.state.href, unwritten.replace);
    }

    private viewOf(state: State, summary: Summary, turn: number): View {
        return {
            state,
            summary,
            host: this.host,
            edition: this.edition,
            ask: async <Answer>(name: string, fields = {}) => {
                const reply = await this.engine.ask<Answer>(name, new State(state.query()).with(fields).entries());
                return turn === this.turn ? reply : new Promise<never>(() => undefined);
            },
            go: (next, replace) => {
                this.go(next, replace);
            },
        };
    }

    /** A change within a screen, such as a zoom, needs no new summary. */
    private async summarise(state: State): Promise<Summary> {
        const last = this.view;
        if (last?.edition === this.edition && String(last.state.query()) === String(state.query())) return last.summary;
        return (this.lastSummary = await this.engine.ask<Summary>("summary", state.query()));
    }

    private async refresh(): Promise<void> {
        if (!this.edition) return;
        const turn = this.nextTurn();
        const { state } = this;
        const focus = document.activeElement?.getAttribute("data-focus");
        document.body.ariaBusy = "true";
        try {
            const summary = await this.summarise(state);
            if (turn !== this.turn) return;
            await this.draw(this.viewOf(state, summary, turn));
            if (turn !== this.turn) return;
            if (this.isReturning) this.restoreScroll(state);
            this.isReturning = false;
            this.finishedView = this.view;
            this.host.drawn?.(state, summary);
        } catch (error) {
            // Back, or an old link, may name what only an earlier profile had.
            const fitted = await fitPlace(this.engine, this.kinds, { state });
            if (turn !== this.turn) return;
            if (fitted.state.href !== state.href) {
                this.fitted = fitted;
                this.go(fitted.state, true);
                return;
            }
            // The controls stay, so that what was wrong can be taken back.
            const summary = this.lastSummary ?? (await this.engine.ask<Summary>("summary", []).catch(() => undefined));
            if (turn !== this.turn) return;
            this.view = this.screen = undefined;
            if (summary) this.drawFrame(this.viewOf(state, summary, turn));
            fill(this.notes);
            fill(this.compilation);
            fill(this.main);
            this.showError(error);
        }
        if (focus && document.activeElement === document.body)
            document.querySelector<HTMLElement>(`[data-focus="${CSS.escape(focus)}"]`)?.focus({ preventScroll: true });
        document.body.dataset.drawn = this.unwritten?.state.href.replace(/^#$/, "") ?? location.hash;
        document.body.ariaBusy = "false";
    }

    private drawFrame(view: View): ScreenKind {
        const { summary } = view;
        const offered = this.kinds.filter((kind) => kind.offered?.(summary) ?? true);
        const kind = offered.find(({ name }) => name === view.state.get("screen")) ?? offered[0] ?? this.kinds[0];
        const when = summary.started_at ? new Date(summary.started_at / 1e6).toISOString().slice(0, 16) : "";
        // A file that holds no command has its own path in that place.
        const subject = [this.name, baseName(summary.command) !== this.name && summary.command].filter(Boolean).join(" · ");
        const leftOut = this.fitted?.state.href === view.state.href ? this.fitted.leftOut : [];
        document.title = subject ? `${subject} · linecost` : "linecost";
        this.subject.title = [subject, summary.host, when && `${when.replace("T", " ")} UTC`].join("\n").trim();
        fill(this.subject, subject);
        fill(this.leftOut, leftOut.length > 0 && `Not in this profile, and so left out of the view: ${leftOut.join(", ")}.`);
        fill(this.alert);
        drawTabs(this.tabs, view, offered, kind, this.places);
        drawControls(this.controls, view);
        drawNotes(this.notes, view);
        drawCompilation(this.compilation, view, kind.name !== "timeline");
        return kind;
    }

    private rememberPlace(): void {
        const { view, screen, main } = this;
        if (!view || view !== this.finishedView || !screen) return;
        this.places.leave(main.dataset.screen ?? "", view.state, (screen.scroller ?? main).scrollTop);
    }

    private restoreScroll(state: State): void {
        const scroll = this.places.scrollOf(state);
        if (scroll !== undefined) (this.screen?.scroller ?? this.main).scrollTop = scroll;
    }

    private async draw(view: View): Promise<void> {
        const { view: before, screen: shown } = this;
        const staysOnScreen = before?.summary === view.summary && before.state.get("screen") === view.state.get("screen");
        // In a zoom and the like the frame keeps its size. Drawn first, its layout would hold up the engine's answer.
        this.rememberPlace();
        if (staysOnScreen && shown) {
            await shown.show((this.view = view), false);
            if (this.view === view) this.drawFrame(view);
            return;
        }
        const kind = this.drawFrame(view);
        const screen = this.screens.get(kind) ?? kind.create();
        this.screens.set(kind, screen);
        const arrived = screen !== this.screen;
        if (arrived) {
            fill(this.main, screen.element);
            this.main.dataset.screen = kind.name;
            this.main.scrollTop = 0;
        }
        this.view = view;
        this.screen = screen;
        await screen.show(view, arrived);
    }
}
