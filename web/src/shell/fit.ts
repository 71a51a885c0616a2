// Carries a view over to another profile. What that profile also has stays, and the rest is left out and named.
import type { Engine } from "../engine/engine";
import type { Label, SourceFile, Summary, Table } from "../engine/views";
import type { Range } from "../flame/scene";
import { baseName } from "../parts/links";
import type { ScreenKind } from "./screen";
import { type Changes, FILTERS, State } from "./state";

/** A view, and what its numbers stood for in the profile that it was made in. */
export interface Carried {
    state: State;
    threads?: Summary["threads"];
    /** The text of the chosen line. */
    line?: string | undefined;
}

export interface Fitted {
    state: State;
    /** In words, such as "the metric wall". */
    leftOut: string[];
}

/** Nothing if the engine refuses the request. */
function attempt<Answer>(engine: Engine, name: string, state: State, fields: Changes = {}): Promise<Answer | undefined> {
    return engine.ask<Answer>(name, new State(state.query()).with(fields).entries()).catch(() => undefined);
}

/** Call it while the engine still holds the profile that the state is about. */
export async function carry(engine: Engine, state: State): Promise<Carried> {
    const summary = await attempt<Summary>(engine, "summary", state);
    const [file, line] = [state.get("file"), Number(state.get("line"))];
    const source = file && line ? await attempt<SourceFile>(engine, "file", state, { file }) : undefined;
    return { state, threads: summary?.threads ?? [], line: source?.text[line - 1] };
}

/** Ids differ from run to run, so a thread is known again by a name that no other thread has. */
function sameThread(wanted: string, before: Summary["threads"], now: Summary["threads"]): string {
    const name = before.find(({ tid }) => String(tid) === wanted)?.name;
    const [match, another] = now.filter((thread) => thread.name === name);
    return match && !another && !now.some(({ tid }) => String(tid) === wanted) ? String(match.tid) : wanted;
}

/** The engine warns of a filter that matches nothing or leaves nothing, so those are the ones that go. */
async function fitQuery(engine: Engine, { state, threads = [] }: Carried): Promise<Fitted> {
    const warningsOf = async (query: State) => (await attempt<Summary>(engine, "summary", query))?.warnings.length ?? Infinity;
    const leftOut: string[] = [];
    if (!(await warningsOf(state))) return { state, leftOut };
    let kept = state.with(Object.fromEntries(FILTERS.map((kind) => [kind, null])));
    let summary = await attempt<Summary>(engine, "summary", kept);
    if (!summary) {
        leftOut.push(`the metric ${kept.get("metric") ?? ""}`);
        kept = kept.with({ metric: null });
        summary = await engine.ask<Summary>("summary", kept.query());
    }
    for (const [kind, wanted] of state.entries().filter(([name]) => FILTERS.includes(name))) {
        const text = kind === "thread" ? sameThread(wanted, threads, summary.threads) : wanted;
        const narrower = kept.with({ [kind]: [...kept.list(kind), text] });
        if (!summary.warnings.length && !(await warningsOf(narrower))) kept = narrower;
        else leftOut.push(`the filter “${kind} ${wanted}”`);
    }
    return { state: kept, leftOut };
}

/** The inputs of a prompt are numbered, as in `box[2]`, and each takes the place of the one before. */
function unnumbered(path: string): string {
    return baseName(path).replace(/\[\d+\]$/, "[]");
}

async function filesOf(engine: Engine, state: State): Promise<string[]> {
    const rows = (await attempt<Table>(engine, "top", state, { by: "file" }))?.rows ?? [];
    return rows.flatMap(({ file }) => (file ? [file] : []));
}

/** The file of the same name whose path has the longest ending in common, as in another checkout or another run's folder. */
async function namesake(engine: Engine, state: State, path: string): Promise<string | undefined> {
    const wanted = path.split("/").reverse();
    const likeness = (other: string) => other.split("/").reverse().findIndex((part, at) => part !== wanted[at]);
    const files = await filesOf(engine, state);
    return files.filter((file) => unnumbered(file) === unnumbered(path)).sort((a, b) => likeness(b) - likeness(a))[0];
}

/** The nearest line with the same text. One that has been edited keeps its number, if the file still has that. */
function sameLine(line: number, wanted: string | undefined, text: string[]): number | null {
    const matches = text.flatMap((each, at) => (each.trim() === wanted?.trim() ? at + 1 : []));
    const [nearest] = matches.sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
    return nearest ?? (line <= text.length || !text.length ? line : null);
}

type PlaceFitter = (engine: Engine, carried: Carried) => Promise<Fitted>;

/** By the name of a screen, for the fields that are its own. */
const PLACES: Record<string, PlaceFitter> = {
    async file(engine, { state, line: lineText }) {
        const [path, line] = [state.get("file"), Number(state.get("line"))];
        if (path === null) return { state, leftOut: [] };
        const read = (file: string) => attempt<SourceFile>(engine, "file", state, { file });
        const same = await read(path);
        const file = same?.whole.rows.length ? path : ((await namesake(engine, state, path)) ?? path);
        const source = file === path ? same : await read(file);
        if (source) return { state: state.with({ file, line: line > 0 && sameLine(line, lineText, source.text) }), leftOut: [] };
        // With no file at all, the Source screen would be empty.
        const hasOthers = (await filesOf(engine, state)).length > 0;
        return { state: hasOthers ? state.on("file") : new State(state.query()), leftOut: [`the file ${baseName(path)}`] };
    },
    async function(engine, { state }) {
        const wanted = { function: state.get("function"), file: state.get("file"), module: state.get("module") };
        const subject = (await attempt<{ subject: Label }>(engine, "function", state, wanted))?.subject;
        if (!subject) return { state: new State(state.query()), leftOut: [`the function ${wanted.function ?? ""}`] };
        return { state: state.with({ file: subject.file, module: subject.module }), leftOut: [] };
    },
    async flame(engine, { state }) {
        const [order, zoom] = [state.get("order"), state.get("zoom")];
        if (order === null && zoom === null) return { state, leftOut: [] };
        const scene = await attempt<{ order: string; zoom: { is_whole: boolean } }>(engine, "flame", state, { order, zoom, last_row: 0 });
        const fitted = state.with(scene?.order === order ? {} : { order: null });
        if (zoom === null || scene?.zoom.is_whole === false) return { state: fitted, leftOut: [] };
        return { state: fitted.with({ zoom: null, span: null }), leftOut: ["the box that was zoomed to"] };
    },
    async timeline(engine, { state }) {
        const from = parseFloat(state.get("window") ?? "");
        const whole = Number.isNaN(from) ? undefined : (await attempt<{ whole: Range }>(engine, "timeline", state))?.whole;
        return whole && from >= whole.to ? { state: state.with({ window: null }), leftOut: ["the span that was zoomed to"] } : { state, leftOut: [] };
    },
};

/** The screen and the place on it. The query must suit the profile already. */
export async function fitPlace(engine: Engine, kinds: readonly ScreenKind[], carried: Carried): Promise<Fitted> {
    const { state } = carried;
    const kind = kinds.find(({ name }) => name === state.get("screen"));
    const summary = await attempt<Summary>(engine, "summary", state);
    if (!kind || !summary) return { state, leftOut: [] };
    if (kind.offered?.(summary) === false) return { state: new State(state.query()), leftOut: [`the screen ${kind.title ?? kind.name}`] };
    return (await PLACES[kind.name]?.(engine, carried)) ?? { state, leftOut: [] };
}

export async function fitView(engine: Engine, kinds: readonly ScreenKind[], carried: Carried): Promise<Fitted> {
    // What is carried over always goes to a single profile, which has no older run.
    const query = await fitQuery(engine, { ...carried, state: carried.state.with({ run: null }) });
    const hasParts = (await attempt<Summary>(engine, "summary", query.state))?.parts;
    const state = query.state.with(hasParts ? {} : { part: null });
    const place = await fitPlace(engine, kinds, { ...carried, state });
    return { state: place.state, leftOut: [...query.leftOut, ...place.leftOut] };
}
