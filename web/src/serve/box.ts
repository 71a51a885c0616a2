// The box in which a command or code is typed, with its options and its button.
import { h, menu } from "../parts/dom";
import { recallDraft, rememberDraft } from "./draft";
import { isActive, post, type ServerState } from "./server";

/** The second half of a double click comes within this time, and must not press what the button has become. */
const DOUBLE_CLICK_MS = 600;

export class Box {
    readonly element: HTMLElement;
    private readonly kind = menu("What the box holds", [["command", "Command"]], "command", () => { this.redraw(); });
    private readonly text = h("textarea", { rows: 1, spellcheck: "false", "aria-label": "What to profile" });
    private readonly extras: HTMLInputElement[] = [];
    private readonly button = h("button", { disabled: true }, "Start profiler");
    private readonly draft = recallDraft();
    private readonly past = this.draft?.past ?? [];
    private place = this.past.length - 1;
    private isResting = false;
    private state: ServerState | undefined;

    /** `act` is given each request that the box makes. */
    constructor(private readonly act: (request: Promise<void>) => void) {
        this.element = h("div", { class: "box" }, this.kind, this.text, h("div", { class: "launch" }, this.button));
        this.text.oninput = () => { this.redraw(); };
        this.text.onkeydown = (event) => {
            if (!event.isComposing && !event.shiftKey && this.press(event.key)) event.preventDefault();
        };
        this.button.onclick = () => {
            if (this.isResting) return;
            if (isActive(this.state?.run)) this.send(post("stop"));
            else this.start();
        };
    }

    show(state: ServerState): void {
        if (!this.state) this.addChoices(state);
        if (!this.state && !this.text.value) {
            const last = this.draft ?? state.run;
            this.kind.value = last?.kind ?? (state.session ? state.languages[0]?.kind : undefined) ?? "command";
            this.text.value = last?.text ?? "";
            for (const extra of this.extras) extra.checked = last?.extras.includes(extra.name) ?? false;
            if (!state.profile) this.text.focus();
        }
        this.state = state;
        this.redraw();
    }

    private addChoices({ languages, extras }: ServerState): void {
        this.kind.append(...languages.map(({ kind, name }) => h("option", { value: kind }, name)));
        for (const { name, label, help } of extras) {
            const checkbox = h("input", { type: "checkbox", name });
            checkbox.onchange = () => { this.redraw(); };
            this.extras.push(checkbox);
            this.button.before(h("label", { title: help }, checkbox, label));
        }
    }

    private press(key: string): boolean {
        const { value, selectionStart } = this.text;
        if (key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n")) return this.recall(this.place - 1);
        if (key === "ArrowDown" && !value.slice(selectionStart).includes("\n")) return this.recall(this.place + 1);
        if (key === "Enter" && !isActive(this.state?.run)) this.start();
        return key === "Enter";
    }

    private recall(place: number): boolean {
        const entry = this.past[place];
        if (!entry) return false;
        if (this.past[this.place]?.[1] !== this.text.value) this.past.push([this.kind.value, this.text.value]);
        [this.kind.value, this.text.value] = entry;
        this.place = place;
        this.redraw();
        return true;
    }

    private start(): void {
        const [kind, text] = [this.kind.value, this.text.value];
        if (text.trim() && this.past.at(-1)?.[1] !== text) this.past.push([kind, text]);
        this.place = this.past.length - 1;
        this.send(post("run", { kind, ...Object.fromEntries(this.checked().map((name) => [name, ""])) }, text));
    }

    private checked(): string[] {
        return this.extras.filter(({ checked }) => checked).map(({ name }) => name);
    }

    private send(request: Promise<void>): void {
        this.act(request);
        this.isResting = true;
        this.redraw();
        setTimeout(() => {
            this.isResting = false;
            this.redraw();
        }, DOUBLE_CLICK_MS);
    }

    private redraw(): void {
        this.text.style.height = "auto";
        if (this.text.value) this.text.style.height = `${String(this.text.scrollHeight + 2)}px`;
        if (!this.state) return;
        rememberDraft({ kind: this.kind.value, text: this.text.value, extras: this.checked(), past: this.past });
        const { run, session, folder = "the server's folder" } = this.state;
        const language = this.state.languages.find(({ kind }) => kind === this.kind.value)?.name;
        const where = session ? "your session" : `a new ${language ?? ""} in ${folder}`;
        this.text.placeholder = language ? `${language} code, to run in ${where}` : `A command, to run in ${folder}`;
        this.text.title = "Enter starts, Shift+Enter adds a line, and Up brings back an earlier input.";
        const forces = session && run !== undefined && run.kind !== "command" && run.stops > 0;
        const label = !isActive(run) ? "Start profiler" : forces ? "Force stop" : "Stop";
        if (this.button.textContent !== label) this.button.textContent = label;
        this.button.className = isActive(run) ? "primary stop" : "primary";
        this.button.disabled = false;
        // Unlike `disabled`, this leaves it the focus.
        this.button.ariaDisabled = String(this.isResting);
    }
}
