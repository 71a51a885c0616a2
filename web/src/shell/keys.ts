// The one table of the shell's keys. The help derives from it.
import { h } from "../parts/dom";
import { openInEditor } from "../parts/editor";
import { placeOf } from "../parts/links";
import type { View } from "./screen";
import type { Shell } from "./shell";
import { FILTERS } from "./state";

/** The row that has the focus, or else the line that is chosen. */
function currentRow(): Element | null {
    const focused = document.activeElement?.closest("main tr, main .line");
    const row = focused?.querySelector("[data-step]") ?? (focused?.matches(".line") ? focused : null);
    return row ?? document.querySelector("main .line[aria-current]");
}

/** Rows take the focus through their first link, so Enter follows it. The chosen line may have no cost, and be no stop. */
function step(by: 1 | -1): void {
    const rows = [...document.querySelectorAll<HTMLElement>("main [data-step]")];
    const current = currentRow();
    const side = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
    const beyond = current && rows.filter((row) => current.compareDocumentPosition(row) & side);
    (beyond ? beyond.at(by > 0 ? 0 : -1) : rows[0])?.focus();
}

function editCurrentRow(_: Shell, view: View): void {
    const row = currentRow();
    const place = row && placeOf.get(row);
    if (place) void openInEditor(view, place);
}

function nextMetric({ state, summary: { metrics, metric } }: View) {
    return state.with({ metric: metrics[(metrics.indexOf(metric) + 1) % metrics.length] ?? null });
}

const KEYS: [string, string, (shell: Shell, view: View) => void][] = [
    [
        "j",
        "Next row; Enter opens it",
        () => {
            step(1);
        },
    ],
    [
        "k",
        "Previous row",
        () => {
            step(-1);
        },
    ],
    ["e", "Open the row in the editor", editCurrentRow],
    [
        "a",
        "My code, or all code",
        (shell, { state }) => {
            shell.go(state.with({ all: state.get("all") === null }));
        },
    ],
    [
        "m",
        "Next metric",
        (shell, view) => {
            shell.go(nextMetric(view));
        },
    ],
    ["f", "Add a filter", () => document.querySelector<HTMLElement>(".filter input")?.focus()],
    [
        "x",
        "Remove every filter",
        (shell, { state }) => {
            shell.go(state.with(Object.fromEntries(FILTERS.map((kind) => [kind, null]))));
        },
    ],
    [
        "t",
        "Light or dark",
        (shell) => {
            shell.theme.flip();
        },
    ],
    ["?", "This help", showHelp],
];

export function showHelp(shell: Shell): void {
    const list = (keys: readonly (readonly [string, string, ...unknown[]])[]) =>
        h("dl", {}, ...keys.flatMap(([key, meaning]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, meaning)]));
    const ofScreens = shell.kinds.flatMap(({ title, name, keys }) =>
        keys ? [h("h2", {}, title ?? name), list(keys)] : [],
    );
    const dialog = h(
        "dialog",
        { "aria-label": "Keys" },
        h("h2", {}, "Keys"),
        list([["1 – 9", "Screens"], ...KEYS]),
        ...ofScreens,
    );
    dialog.onclose = dialog.onclick = () => {
        dialog.remove();
    };
    document.body.append(dialog);
    dialog.showModal();
}

function press(shell: Shell, event: KeyboardEvent): boolean {
    if (shell.screen?.press?.(event)) return true;
    if (event.ctrlKey || event.metaKey || event.altKey || !shell.view) return false;
    const tab =
        /^[1-9]$/.test(event.key) && document.querySelectorAll<HTMLElement>("header nav a")[Number(event.key) - 1];
    const [, , action] = KEYS.find(([key]) => key === event.key) ?? [];
    if (tab) tab.click();
    action?.(shell, shell.view);
    return Boolean(tab) || Boolean(action);
}

export function listenForKeys(shell: Shell): void {
    addEventListener("keydown", (event) => {
        const { target } = event;
        if (event.defaultPrevented || document.querySelector("dialog")) return;
        if (target instanceof HTMLElement && target.matches("input:not([type=checkbox]), textarea, select")) {
            if (event.key === "Escape") target.blur();
        } else if (press(shell, event)) {
            event.preventDefault();
        }
    });
}
