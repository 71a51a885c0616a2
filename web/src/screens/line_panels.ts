// What opens under a line that is clicked. A part that has nothing to say of the line gives null.
import type { Calls } from "../engine/views";
import { type Child, h } from "../parts/dom";
import { callTable } from "../parts/tables";
import type { View } from "../shell/screen";
import { invocationsOf } from "../timeline/invocations";
import { assemblyOf } from "./assembly";

type LinePart = (view: View, file: string, line: number) => Promise<Child>;

async function callsOfLine(view: View, file: string, line: number): Promise<Child> {
    const { calls } = await view.ask<{ calls: Calls }>("line", { file, line });
    if (!calls.samples) return h("p", { class: "dim" }, "No sample fell on this line.");
    const callers = calls.callers.some((row) => !row.is_rest) && calls.callers;
    return h(
        "div",
        {},
        h("h2", {}, "Calls"),
        callTable(view, "Calls", calls.callees, calls.total),
        callers && h("h2", {}, "Called by"),
        callers && callTable(view, "Called by", callers, calls.total),
    );
}

const PARTS: LinePart[] = [(view, file, line) => invocationsOf(view, { file, line }), callsOfLine, assemblyOf];

export async function linePanel(view: View, file: string, line: number): Promise<HTMLElement> {
    return h("div", { class: "panel" }, ...(await Promise.all(PARTS.map((part) => part(view, file, line)))));
}
