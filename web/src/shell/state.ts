// All that decides what is shown. It is the URL's fragment, so Back works and a link shows the same view.
import type { Fields } from "../engine/messages";

/** Null, false and an empty list remove a field. */
export type Changes = Record<string, string | number | boolean | null | readonly string[]>;

export const FILTERS = ["under", "not-under", "only", "hide", "mine", "library", "thread", "time"];
/** The fields of an lc_query, named as the command line's options. They outlast a change of screen.
    So do `part`, which chooses between running and compiling, and `run`, which is `old` for the older of two. */
const QUERY = ["metric", "all", ...FILTERS, "part", "run"];

export class State {
    private readonly fields: URLSearchParams;

    /** From a fragment, or from fields. */
    constructor(source: string | Fields) {
        this.fields = new URLSearchParams(
            typeof source === "string" ? source.replace(/^#/, "") : source.map((field) => [...field]),
        );
    }

    get(name: string): string | null {
        return this.fields.get(name);
    }

    list(name: string): string[] {
        return this.fields.getAll(name);
    }

    entries(): Fields {
        return [...this.fields];
    }

    query(): Fields {
        return this.entries().filter(([name]) => QUERY.includes(name));
    }

    /** The screen and its own fields, and which run those refer to. */
    place(): State {
        return new State(this.entries().filter(([name]) => name === "run" || !QUERY.includes(name)));
    }

    with(changes: Changes): State {
        const next = new State(this.entries());
        for (const [name, value] of Object.entries(changes)) {
            next.fields.delete(name);
            if (value === null || value === false) continue;
            for (const each of typeof value === "object" ? value : [value === true ? 1 : value])
                next.fields.append(name, String(each));
        }
        return next;
    }

    /** Another screen, with the same query and none of this screen's own fields. */
    on(screen: string, changes: Changes = {}): State {
        return new State(this.query()).with({ screen, ...changes });
    }

    get href(): string {
        return `#${this.fields.toString().replaceAll("%2F", "/").replaceAll("%3A", ":")}`;
    }
}
