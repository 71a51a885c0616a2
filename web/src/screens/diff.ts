// What grew and what shrank between two runs, the largest change first.
import type { Label } from "../engine/views";
import { fill, h } from "../parts/dom";
import { drawLine } from "../parts/highlight";
import { alignment, card, empty, fieldSwitch, figure, nameCell, showMore } from "../parts/tables";
import type { ScreenKind, View } from "../shell/screen";
import "./diff.css";

interface Change extends Label {
    old_source: string | null;
    old: number;
    new: number;
    growth: number;
    significant: boolean;
    growth_text: string;
    ratio_text: string;
}

const USUAL_ROWS = 25;

/** A line that was removed has no number in the new run. It is still shown, and leads, as a line. */
function asLine(row: Change): Change {
    return row.old_place?.line ? { ...row, is_line: true } : row;
}

function drawChange(view: View, row: Change, largest: number): HTMLElement {
    const width = `width:${String(largest ? (50 * Math.abs(row.growth)) / largest : 0)}%`;
    const name = nameCell(view, row);
    if (row.old_source)
        name.append(h("div", { class: "was" }, h("span", { class: "dim" }, "was"), drawLine(row.file, row.old_source)));
    return h(
        "tr",
        { class: `${row.growth > 0 ? "grew" : "shrank"}${row.significant ? "" : " noise"}` },
        h("td", { class: "figure growth" }, row.growth_text),
        h("td", { class: "figure ratio" }, row.significant ? row.ratio_text : "noise"),
        h("td", { class: "length" }, h("span", { class: "swing" }, h("i", { style: width }))),
        name,
        figure(row.old, view.summary, "old"),
        figure(row.new, view.summary, "new"),
    );
}

export const diff: ScreenKind = {
    name: "diff",
    title: "Changes",
    offered: (summary) => summary.old_total !== null,
    create() {
        const element = h("div", { class: "cards diff" });
        return {
            element,
            async show(view) {
                const { state } = view;
                const [by, sort] = [state.get("by") ?? "line", state.get("sort") ?? "self"];
                const limit = Number(state.get("rows")) || USUAL_ROWS;
                const answer = await view.ask<{ rows: Change[]; left_out: number }>("diff", {
                    by,
                    limit,
                    sort: state.get("sort"),
                });
                const largest = answer.rows.reduce((most, row) => Math.max(most, Math.abs(row.growth)), 0);
                const heading = (text: string) => h("th", { class: "figure" }, text);
                const head = h(
                    "tr",
                    {},
                    heading("Change"),
                    h("th", { colspan: 2 }),
                    h("th", { class: "what" }, by),
                    heading("Old"),
                    heading("New"),
                );
                const changes = answer.rows.map(asLine);
                const rows = changes.map((row) => drawChange(view, row, largest));
                const table = h(
                    "table",
                    { "aria-label": "Changes", style: alignment(changes) },
                    h("thead", {}, head),
                    h("tbody", {}, ...rows),
                );
                const groupings = fieldSwitch(view, "by", ["line", "function", "file", "module"], by);
                const switches = h(
                    "span",
                    { class: "actions" },
                    groupings,
                    fieldSwitch(view, "sort", ["self", "total"], sort),
                );
                const more = showMore(view, "rows", limit, answer.left_out);
                const title = h(
                    "span",
                    {},
                    "What grew and what shrank",
                    h("span", { class: "dim hint" }, "A row leads to the new run, or to the old one if it has gone"),
                );
                fill(
                    element,
                    h("div", { class: "wide" }, card(title, switches, rows.length ? table : empty("No sample."), more)),
                );
            },
        };
    },
};
