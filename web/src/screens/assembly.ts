// A line's machine instructions, each with its cost.
import type { Explained } from "../engine/views";
import { bar, causeTags } from "../parts/causes";
import { type Child, h } from "../parts/dom";
import { formatPart } from "../parts/precision";
import { figure, showMore } from "../parts/tables";
import type { View } from "../shell/screen";

const USUAL_ROWS = 40;

interface AssemblyRow extends Explained {
    kind: "instruction" | "function" | "gap";
    text: string | null;
    address: string;
    /** The lines from jumps to their targets that pass it, in box-drawing characters. */
    jumps: string;
    place: string | null;
    self: number;
}

interface Assembly {
    rows: AssemblyRow[];
    left_out: number;
    lack: string;
}

function drawRow({ summary }: View, row: AssemblyRow, longest: number): HTMLElement {
    if (row.kind === "function")
        return h("tr", { class: "function" }, h("td", { colspan: 3 }), h("td", { class: "text", colspan: 5 }, row.text));
    return h(
        "tr",
        { class: row.self ? `${row.kind} costly` : row.kind },
        figure(row.self, summary, "self"),
        h("td", { class: "figure share" }, row.self !== 0 && formatPart(row.self, summary.total, summary)),
        h("td", { class: "length" }, row.self !== 0 && bar(row.self, longest, row.causes)),
        h("td", { class: "jumps", "aria-hidden": "true" }, row.jumps),
        h("td", { class: "dim" }, row.kind === "gap" ? "⋮" : row.address),
        h("td", { class: "dim" }, row.place),
        h("td", { class: "text" }, row.text),
        h("td", { class: "why" }, ...causeTags(summary, row, row.self)),
    );
}

export async function assemblyOf(view: View, file: string, line: number): Promise<Child> {
    const limit = Number(view.state.get("rows-assembly")) || USUAL_ROWS;
    const { rows, left_out: leftOut, lack } = await view.ask<Assembly>("assembly", { file, line, limit });
    const longest = rows.reduce((most, row) => Math.max(most, Math.abs(row.self)), 0);
    const body = h("tbody", {}, ...rows.map((row) => drawRow(view, row, longest)));
    return h(
        "div",
        { class: "assembly" },
        h("h2", {}, "Instructions"),
        rows.length > 0 && h("table", { "aria-label": "Instructions" }, body),
        showMore(view, "rows-assembly", limit, leftOut),
        lack && h("p", { class: "dim" }, lack),
    );
}
