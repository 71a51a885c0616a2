// Cards, and the tables of costs in them.
import type { CalledFrom, CallRow, Costs, Explained, Finding, Label, Measure, Row, Table } from "../engine/views";
import type { View } from "../shell/screen";
import { bar, causeTags } from "./causes";
import { type Child, h } from "./dom";
import { drawLine } from "./highlight";
import { fileState, functionLink, functionState, link, nameLink } from "./links";
import { formatCost, formatPart } from "./precision";
import { drawRankStats, RANK_STATS_MEANS } from "./rank_stats";
import { formatShare, formatValue, metricTitle } from "./units";

export const SELF_MEANS = "Its own cost, with that of the code it calls that is not shown";
export const TOTAL_MEANS = "With all that it calls, counted once under recursion";

const WIDEST_ALIGNED = 32;

export function card(title: Child, extra: Child, ...body: Child[]): HTMLElement {
    return h("section", { class: "card" }, h("div", { class: "card-head" }, h("h2", {}, title), extra), ...body);
}

export function empty(text: string): HTMLElement {
    return h("p", { class: "empty" }, text);
}

export function figure(value: number, measure: Measure, kind: string, margin?: number): HTMLElement {
    const title = !!margin && `Give or take ${formatValue(Number(margin.toPrecision(2)), { unit: measure.unit })}`;
    return h("td", { class: `figure ${kind}`, title }, value !== 0 && formatCost(value, measure, margin));
}

/** Choices for one field of the state. The first is the default. */
export function fieldSwitch(view: View, field: string, choices: readonly string[], chosen: string): HTMLElement {
    const sides = choices.map((choice, index) => {
        const attributes = { "aria-current": choice === chosen && "true", "data-focus": `${field} ${choice}` };
        return link(view.state.with({ [field]: index > 0 && choice }), attributes, choice);
    });
    return h("span", { class: "switch" }, ...sides);
}

export function showMore(view: View, field: string, shown: number, leftOut: number): Child {
    const text = `Show more (${leftOut.toLocaleString("en")} left)`;
    return leftOut > 0 && link(view.state.with({ [field]: shown * 5 }), { class: "more", "data-focus": field }, text);
}

export function lintTag({ kind, message }: Finding): HTMLElement {
    return h("span", { class: "lint", title: message }, kind || "lint");
}

function calledFrom(view: View, { called_from: callers = [], other_callers: others }: CalledFrom): Child {
    const links = callers.flatMap((caller, index) => [
        index ? ", " : "called from ",
        link(caller.is_line ? fileState(view, caller) : functionState(view, caller), { title: caller.function }, caller.name),
        caller.share < 1 && ` (${formatShare(caller.share, 1)})`,
    ]);
    return callers.length > 0 && h("p", { class: "dim called-from" }, ...links, !!others && ` and ${String(others)} more`);
}

/** A row's name, and after it its source or where it belongs. */
export function nameCell(view: View, row: Label & CalledFrom, withSource = true): HTMLElement {
    const home = row.function && (row.mine && row.file ? row.container : row.module);
    const detail = row.is_line
        ? [functionLink(view, row), withSource && row.source && drawLine(row.file, row.source)]
        : [home && h("span", { class: "dim home" }, home)];
    return h(
        "td",
        { class: "what" },
        h("div", {}, nameLink(view, row), ...detail, withSource && row.findings[0] && lintTag(row.findings[0])),
        calledFrom(view, row),
    );
}

/** The style of a table of name cells, so that the source of every row starts in one column. */
export function alignment(rows: readonly Label[]): string {
    const lines = rows.filter((row) => row.is_line);
    const widest = (field: "name" | "function") =>
        Math.min(
            lines.reduce((most, row) => Math.max(most, row[field]?.length ?? 0), 0),
            WIDEST_ALIGNED,
        );
    return `--name:${widest("name")}ch;--function:${widest("function")}ch`;
}

function causesCell({ summary }: View, row: Pick<Row, keyof Explained | "mostly_in">, cost: number): HTMLElement {
    const tags = causeTags(summary, row, cost);
    const callee =
        !tags.length && row.mostly_in && h("span", { class: "dim", title: row.mostly_in }, `in ${row.mostly_in}`);
    return h("td", { class: "why" }, ...tags, callee);
}

/** A column's heading makes its metric the one that everything is measured in. */
export function columnHeading(view: View, { metric }: Measure): HTMLElement {
    return link(view.state.with({ metric }), { title: `Measure everything in ${metric}` }, metricTitle(metric));
}

export function sideMetricCells(columns: readonly Measure[], row: Costs): HTMLElement[] {
    return columns.map((column) => figure(row.beside[column.metric] ?? 0, column, `beside ${column.metric}`));
}

export interface TableOptions {
    heading: string;
    /** The field of the state that says which column it is sorted by, if it can be sorted. */
    sortField?: string;
    withCauses?: boolean;
}

export function costTable(
    view: View,
    { columns, rows }: Table,
    { heading, sortField, withCauses }: TableOptions,
): HTMLElement {
    const { summary, state } = view;
    const sorted = (sortField && state.get(sortField)) ?? "self";
    const sortable = (column: string, text: string, title: string, kind = "figure") => {
        const to = sortField && state.with({ [sortField]: column !== "self" && column });
        const attributes = {
            class: kind,
            title,
            "aria-sort": to && column === sorted && (column === "name" ? "ascending" : "descending"),
        };
        return h("th", attributes, to ? link(to, { "data-focus": `${sortField} ${column}` }, text) : text);
    };
    const longest = rows.reduce((most, row) => Math.max(most, Math.abs(row.self)), 0);
    const hasWhy = withCauses && rows.some((row) => row.mostly_in ?? Object.keys(row.causes).length);
    const hasWidths = rows.some((row) => row.width);
    const hasRankStats = rows.some((row) => row.ranks);
    const head = h(
        "tr",
        {},
        sortable("self", "Self", SELF_MEANS),
        h("th", { class: "figure share" }, "Share"),
        h("th", { class: "length" }),
        sortable("name", heading, "Sort by name", "what"),
        hasWidths && h("th", { class: "figure width", title: "How many numbers it works on at once" }, "Width"),
        hasWhy && h("th", { class: "why" }, "Why"),
        hasRankStats && h("th", { class: "ranks", title: RANK_STATS_MEANS }, "Over ranks"),
        ...columns.map((column) => h("th", { class: "figure beside" }, columnHeading(view, column))),
        sortable("total", "Total", TOTAL_MEANS, "figure total"),
    );
    const body = rows.map((row) =>
        h(
            "tr",
            {},
            figure(row.self, summary, "self", row.margin ?? undefined),
            h(
                "td",
                { class: "figure share" },
                row.self !== 0 && formatPart(row.self, summary.total, summary, row.margin ?? undefined),
            ),
            h("td", { class: "length" }, bar(row.self, longest, row.causes)),
            nameCell(view, row),
            hasWidths && h("td", { class: "figure width" }, row.width),
            hasWhy && causesCell(view, row, row.self),
            hasRankStats && h("td", { class: "ranks" }, row.ranks && drawRankStats(row.ranks, summary)),
            ...sideMetricCells(columns, row),
            figure(row.total, summary, "total"),
        ),
    );
    return h("table", { "aria-label": heading, style: alignment(rows) }, h("thead", {}, head), h("tbody", {}, ...body));
}

/** Rows that split `whole` between them. */
export function callTable(
    view: View,
    label: string,
    rows: readonly CallRow[],
    whole: number,
    name = nameCell,
): HTMLElement {
    if (!rows.length) return empty("No sample.");
    const body = rows.map((row) =>
        h(
            "tr",
            {},
            figure(row.total, view.summary, "self"),
            h("td", { class: "figure share" }, formatPart(row.total, whole, view.summary)),
            h("td", { class: "length" }, bar(row.total, whole, row.causes)),
            name(view, row),
            causesCell(view, row, row.total),
        ),
    );
    return h("div", { class: "calls" }, h("table", { "aria-label": label }, h("tbody", {}, ...body)));
}

/** The large figures under a screen's title. */
export function facts(view: View, columns: readonly Measure[], costs: Partial<Costs>): HTMLElement {
    const fact = (name: string, value: number | undefined, measure: Measure, title: string) => {
        if (value === undefined) return null;
        const share = h("span", { class: "dim" }, formatPart(value, measure.total, measure));
        return h(
            "div",
            { title, "data-fact": name },
            h("span", { class: "dim" }, name),
            h("b", {}, formatCost(value, measure)),
            share,
        );
    };
    return h(
        "div",
        { class: "facts" },
        fact("Self", costs.self, view.summary, SELF_MEANS),
        fact("Total", costs.total, view.summary, TOTAL_MEANS),
        costs.ranks &&
            h("div", { title: RANK_STATS_MEANS }, h("span", { class: "dim" }, "Over ranks"), drawRankStats(costs.ranks, view.summary)),
        ...columns.map((column) => fact(metricTitle(column.metric), costs.beside?.[column.metric], column, SELF_MEANS)),
    );
}
