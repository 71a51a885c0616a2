// The tabs, the query's controls and the notes on quality, which every screen shares.
import { fill, h, menu } from "../parts/dom";
import { metricTitle } from "../parts/units";
import type { Places } from "./places";
import type { ScreenKind, View } from "./screen";
import { FILTERS, type State } from "./state";

const FILTER_WORDS: Record<string, string> = {
    under: "Under",
    "not-under": "Not under",
    only: "Only",
    hide: "Hide",
    mine: "Mine",
    library: "Library",
    time: "Time",
};

const PATTERN_HINT = "function, file:NAME, module:NAME, /regex/";
const FILTER_HINTS: Record<string, string> = { mine: "a path", library: "a path", time: "FROM:TO, in seconds" };

export function drawTabs(
    nav: HTMLElement,
    { state }: View,
    kinds: readonly ScreenKind[],
    shown: ScreenKind,
    places: Places,
): void {
    const tabs = kinds.map((kind) => {
        const { href } = kind === shown ? state.with({ screen: kind.name }) : places.returnTo(kind.name, state);
        const attributes = { href, "aria-current": kind === shown && "page" };
        return kind.title && h("a", { ...attributes, "data-focus": kind.name }, kind.title);
    });
    const reached = !shown.title && h("a", { href: state.href, "aria-current": "page", class: "reached" }, shown.name);
    fill(nav, ...tabs, reached);
}

export function withFilter(state: State, kind: string, text: string): State {
    return state.with({ [kind]: kind === "time" ? text : [...new Set([...state.list(kind), text])] });
}

function metricMenu(view: View): HTMLElement {
    const { state, summary } = view;
    const metrics = new Set([...summary.metrics, ...state.list("metric")]);
    const choices = [...metrics].map((name) => [name, metricTitle(name)] as const);
    return menu("Metric", choices, state.get("metric") ?? summary.metrics[0] ?? "", (metric) => {
        view.go(state.with({ metric: (metric !== summary.metrics[0] || summary.old_total !== null) && metric }));
    });
}

function threadMenu(view: View): HTMLElement {
    const threads = view.summary.threads.map(({ name, tid }): [string, string] =>
        tid ? [String(tid), `${name} (${String(tid)})`] : [name, name],
    );
    return menu("Thread", [["", "All threads"], ...new Map(threads)], view.state.get("thread") ?? "", (thread) => {
        view.go(view.state.with({ thread: thread || null }));
    });
}

function scopeSwitch({ state }: View): HTMLElement {
    const side = (all: boolean, text: string, title: string) => {
        const current = (state.get("all") !== null) === all && "true";
        return h("a", { href: state.with({ all }).href, title, "aria-current": current, "data-focus": text }, text);
    };
    const mine = side(false, "My code", "Charge library code to my line that called it (a)");
    return h("span", { class: "switch" }, mine, side(true, "All code", "Show every frame (a)"));
}

function filterBox(view: View): HTMLElement {
    const kind = menu("Kind of filter", Object.entries(FILTER_WORDS), "under", () => {
        text.placeholder = FILTER_HINTS[kind.value] ?? PATTERN_HINT;
    });
    const text = h("input", {
        "aria-label": "Filter",
        "data-focus": "Filter",
        placeholder: PATTERN_HINT,
        spellcheck: "false",
        onkeydown: (event: KeyboardEvent) => {
            if (event.key === "Enter" && text.value.trim())
                view.go(withFilter(view.state, kind.value, text.value.trim()));
        },
    });
    return h("span", { class: "filter" }, kind, text);
}

function chips({ state }: View): HTMLElement[] {
    return FILTERS.flatMap((kind) =>
        state.list(kind).map((text) => {
            const href = state.with({ [kind]: state.list(kind).filter((other) => other !== text) }).href;
            const shown =
                kind === "time" ? `${text.replace(/^:/, "0:").replace(/:$/, ":end").replace(":", " – ")} s` : text;
            return h("a", { class: "chip", href, title: "Remove this filter" }, h("span", {}, kind), h("b", {}, shown));
        }),
    );
}

function oldRunChip({ state }: View): HTMLElement | false {
    const attributes = { class: "chip", href: state.with({ run: null }).on("diff").href, title: "Back to Changes" };
    return state.get("run") === "old" && h("a", attributes, h("b", {}, "The old run"));
}

const drawnFor = new WeakMap<HTMLElement, string>();

/** A profile that is replaced while it is recorded must not take away a menu or a half-typed filter. */
export function drawControls(controls: HTMLElement, view: View): void {
    const { state, summary } = view;
    const key = JSON.stringify([state.href, summary.metrics, summary.threads, summary.nothing_mine]);
    if (drawnFor.get(controls) !== key) {
        drawnFor.set(controls, key);
        fill(
            controls,
            (summary.metrics.length > 1 || state.get("metric") !== null) && metricMenu(view),
            summary.threads.length > 1 && threadMenu(view),
            !summary.nothing_mine && scopeSwitch(view),
            filterBox(view),
            oldRunChip(view),
            ...chips(view),
            h("span", { class: "headline" }),
        );
    }
    if (controls.lastElementChild) fill(controls.lastElementChild, summary.headline);
}

export function drawNotes(notes: HTMLElement, { summary }: View): void {
    const wasOpen = notes.querySelector("details")?.open ?? false;
    const [first, ...more] = summary.caveats;
    const rest = more.map((text) => h("p", {}, text));
    const count = h("span", { class: "more" }, `${String(more.length)} more`);
    const caveats = more.length
        ? h("details", { open: wasOpen }, h("summary", {}, first, count), ...rest)
        : h("p", {}, first);
    fill(
        notes,
        ...summary.warnings.map((text) => h("p", { class: "warning", role: "status" }, text)),
        first && caveats,
    );
}
