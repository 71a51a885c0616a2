// Where names lead.
import type { Label } from "../engine/views";
import type { View } from "../shell/screen";
import type { State } from "../shell/state";
import { type Child, h } from "./dom";

/** What `e` opens in the editor while the focus is on one of these elements. */
export const placeOf = new WeakMap<Element, Place>();

export type Place = Pick<Label, "file" | "line" | "line_to_open" | "mine" | "old_place">;

export function baseName(path: string): string {
    return path.slice(path.lastIndexOf("/") + 1);
}

/** What only the old run has is shown in the old run. */
function inItsRun(state: State, { old_place }: Pick<Label, "old_place">): State {
    return old_place ? state.with({ run: "old" }) : state;
}

export function functionState({ state }: View, label: Pick<Label, "function" | "file" | "module" | "old_place">): State {
    const { function: name, file, module } = label.old_place ?? label;
    return inItsRun(state, label).on("function", { function: name, file, module });
}

/** A library's lines have no cost of their own until all code is shown. */
export function fileState({ state, summary }: View, label: Place): State {
    const { file, line } = label.old_place ?? label;
    const shown = inItsRun(state, label).on("file", { file, line });
    return summary.only_mine && !label.mine ? shown.with({ all: true }) : shown;
}

export function link(
    state: State,
    attributes: Record<string, string | boolean | null>,
    ...children: Child[]
): HTMLElement {
    return h("a", { href: state.href, ...attributes }, ...children);
}

/** A name that does not fit loses its parts in order, so that what tells it from the others stays. */
function inParts(text: string, parts: readonly string[] | null): Child {
    if (parts?.join("") !== text) return text;
    const kinds = ["qualifier", "middle", "ending"];
    // Without the label, a screen reader would hear each part as a word of its own.
    return h("span", { class: "parts", "aria-label": text }, ...parts.map((part, index) => part && h("span", { class: kinds[index] }, part)));
}

export function functionLink(view: View, label: Label): HTMLElement | null {
    const title = `${label.function ?? ""}${label.signature ?? ""}`;
    if (!label.function) return null;
    return link(functionState(view, label), { class: "function", title }, inParts(label.function, label.function_parts));
}

/** A row's name: a line or a file leads to the source, a function to its screen, and a thread or module to a filter. */
export function nameLink(view: View, label: Label): HTMLElement {
    const element = drawName(view, label);
    placeOf.set(element, label);
    return element;
}

function drawName(view: View, label: Label): HTMLElement {
    const attributes = { class: "name", "data-step": true, title: label.file ?? label.name };
    const isFile = label.file !== null && (label.is_line || !label.function);
    const name = inParts(label.name, label.name_parts);
    if (isFile) return link(fileState(view, label), attributes, name);
    const title = label.name + (label.signature ?? "");
    if (label.function) return link(functionState(view, label), { ...attributes, title }, name);
    if (label.tid) return link(view.state.with({ thread: label.tid }), attributes, label.name);
    if (label.pattern)
        return link(view.state.with({ under: [...view.state.list("under"), label.pattern] }), attributes, label.name);
    return h("span", { class: label.is_rest ? "name dim" : "name", title }, name);
}
