// Builds elements. A string always becomes text, so no name from a profile is ever read as markup.

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | null | undefined | ((event: never) => void)>;

export function fill(parent: Element, ...children: Child[]): void {
    parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

/** An attribute whose value is a function listens, as in `{ onclick: close }`. One that is false or null is left out. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    attributes: Attributes = {},
    ...children: Child[]
): HTMLElementTagNameMap[Tag] {
    const element = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) {
        if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
        else if (value === true) element.setAttribute(name, "");
        else if (value !== false && value !== null && value !== undefined) element.setAttribute(name, String(value));
    }
    if (children.length) fill(element, ...children);
    return element;
}

/** A menu of values and their labels. */
export function menu(
    label: string,
    choices: readonly (readonly [string, string])[],
    chosen: string,
    choose: (value: string) => void,
): HTMLSelectElement {
    const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
    const select = h("select", { "aria-label": label, title: label, "data-focus": label }, ...options);
    select.onchange = () => {
        choose(select.value);
    };
    return select;
}

/** What a failure says, as a sentence. */
export function messageOf(error: unknown): string {
    const message = error instanceof Error ? error.message : String(error);
    return /^[a-z]+ /.test(message) ? message.charAt(0).toUpperCase() + message.slice(1) : message;
}
