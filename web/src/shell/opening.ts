// The ways in for a profile that the page does not hold.
import { h } from "../parts/dom";
import type { Shell } from "./shell";

function open(shell: Shell, file: File | undefined): void {
    if (!file) return;
    shell.openFile(file).catch((error: unknown) => {
        shell.showError(error);
    });
}

export function listenForFiles(shell: Shell): void {
    addEventListener("dragover", (event) => {
        if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
        if (!event.dataTransfer?.files.length) return;
        event.preventDefault();
        open(shell, event.dataTransfer.files[0]);
    });
}

export function welcome(shell: Shell, hint: string): HTMLElement {
    const input = h("input", { type: "file", hidden: true });
    input.onchange = () => {
        open(shell, input.files?.[0]);
        input.value = "";
    };
    const button = h("button", { class: "primary" }, "Open a profile");
    button.onclick = () => {
        input.click();
    };
    return h(
        "div",
        { class: "welcome" },
        h("h1", {}, "Which of my lines is slow, and why?"),
        h("p", {}, hint),
        button,
        input,
    );
}

/** The viewer's `?url=`, which a reload would open and a copied link would promise. */
export function forgetLinkedProfile(): void {
    const address = new URL(location.href);
    if (!address.searchParams.has("url")) return;
    address.searchParams.delete("url");
    history.replaceState(history.state, "", address);
}

export async function fetchProfile(url: string): Promise<Uint8Array> {
    const response = await fetch(url).catch(() => {
        throw new Error(`Cannot fetch ${url}. If it is on another server, that server must allow this one with CORS.`);
    });
    if (!response.ok) throw new Error(`Cannot fetch ${url}: the server answered ${String(response.status)}.`);
    return new Uint8Array(await response.arrayBuffer());
}
