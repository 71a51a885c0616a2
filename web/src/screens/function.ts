// One function: its cost, its source, where it is defined and called, its callers and its callees.
import type { CallRow, Calls, Label, Measure, Row, SourceFile } from "../engine/views";
import { causeTags } from "../parts/causes";
import { type Child, fill, h } from "../parts/dom";
import { baseName, fileState, functionState, link, placeOf } from "../parts/links";
import { drawListing } from "../parts/listing";
import { callTable, card, facts } from "../parts/tables";
import { withFilter } from "../shell/controls";
import type { ScreenKind, View } from "../shell/screen";
import { invocationsOf } from "../timeline/invocations";

interface Answer {
    subject: Row;
    /** False for library code whose cost is charged to my lines. */
    shown: boolean;
    columns: Measure[];
    signatures: string[];
    first_line: number;
    last_line: number;
    definitions: CallRow[];
    calls: Calls;
}

/** Its ends are not always recorded, and are usually close to its costly lines. */
const LINES_AFTER = 3;

function filters(view: View, { pattern }: Label): Child {
    if (!pattern) return null;
    const action = (kind: string, text: string) =>
        link(withFilter(view.state.on("overview"), kind, pattern), { class: "button" }, text);
    return h(
        "span",
        { class: "actions" },
        action("under", "Keep only this"),
        action("not-under", "Drop this"),
        action("hide", "Charge to callers"),
    );
}

function title(view: View, { subject, shown, columns, signatures, calls }: Answer): HTMLElement {
    const names = h(
        "div",
        { class: "names" },
        h("h1", {}, subject.name, ...causeTags(view.summary, calls, calls.total)),
        h("p", { class: "dim" }, [subject.module, subject.file].filter(Boolean).join(" · ")),
        h("div", { class: "signatures" }, ...signatures.map((text) => h("code", { title: text }, text))),
        filters(view, subject),
    );
    return h("div", { class: "wide title" }, names, facts(view, columns, shown ? subject : { total: calls.total }));
}

function definitionCell(view: View, row: Label): HTMLElement {
    const place = row.file && `${baseName(row.file)}${row.line ? `:${String(row.line)}` : ""}`;
    const name = place && link(fileState(view, row), { class: "name", title: row.file, "data-step": true }, place);
    if (name) placeOf.set(name, row);
    return h(
        "td",
        { class: "what" },
        h("div", {}, name, link(functionState(view, row), { class: "function" }, row.module ?? row.name)),
    );
}

async function sourceCard(view: View, { subject, shown, first_line: first, last_line: last }: Answer): Promise<Child> {
    const path = subject.file;
    if (!path || !last || !shown) return null;
    const file = await view.ask<SourceFile>("file", { file: path });
    const listing = drawListing(view, file, {
        path,
        first,
        last: last + LINES_AFTER,
        stateFor: (line) => fileState(view, { ...subject, line }),
    });
    const whole = link(fileState(view, { ...subject, line: first }), {}, `All of ${baseName(path)}`);
    return h("div", { class: "wide excerpt" }, card("Source", whole, listing));
}

export const functionScreen: ScreenKind = {
    name: "function",
    create() {
        const element = h("div", { class: "cards" });
        let shown = "";
        return {
            element,
            async show(view) {
                const { state } = view;
                const subject = {
                    function: state.get("function"),
                    file: state.get("file"),
                    module: state.get("module"),
                };
                const answer = await view.ask<Answer>("function", subject);
                const { calls } = answer;
                const invocations = await invocationsOf(view, { function: subject.function });
                const definitions = answer.definitions.sort((a, b) => b.total - a.total);
                const table = (label: string, rows: CallRow[]) =>
                    card(label, null, callTable(view, label, rows, calls.total));
                fill(
                    element,
                    title(view, answer),
                    table("Called by", calls.callers),
                    table("Calls", calls.callees),
                    invocations && h("section", { class: "wide card" }, invocations),
                    await sourceCard(view, answer),
                    card(
                        "Defined in",
                        null,
                        callTable(view, "Defined in", definitions, view.summary.total, definitionCell),
                    ),
                    table("Called in", calls.calling_files),
                );
                if (shown !== JSON.stringify(subject)) element.scrollIntoView();
                shown = JSON.stringify(subject);
            },
        };
    },
};
