// What the run prints, as plain text.
import { h } from "../parts/dom";
import { getBytes, type Run } from "./server";

const LONGEST = 100_000;
const ERROR_LINES = 100;
const LEFT_OUT = "[earlier output is left out]\n";
// eslint-disable-next-line no-control-regex -- a terminal's sequences, whole or cut off by the end
const CONTROLS = /\x1b\[[0-?]*[ -/]*(?:[@-~]|$)|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[\0-\x08\x0b\x0c\x0e-\x1f]/g;

/** A line that is redrawn, as a progress bar is, keeps only its last form. */
function plain(text: string): string {
    const lines = text.replace(CONTROLS, "").split("\n");
    return lines.map((line) => line.split("\r").filter(Boolean).pop() ?? "").join("\n");
}

export class Output {
    readonly element = h("pre", { class: "output", tabindex: 0, "aria-label": "Output", hidden: true });
    private run = 0;
    private length = 0;
    private text = "";
    private decoder = new TextDecoder();

    async follow(run: Run): Promise<void> {
        if (run.number !== this.run) {
            this.run = run.number;
            this.length = 0;
            this.text = this.element.textContent = "";
            this.decoder = new TextDecoder();
        }
        if (run.output <= this.length) return;
        const reply = await getBytes("output", { from: String(this.length) });
        const start = reply.indexOf(10) + 1;
        const [number, from = 0] = new TextDecoder().decode(reply.subarray(0, start)).split(" ").map(Number);
        if (number !== this.run) return;
        this.text = (from > this.length ? LEFT_OUT : this.text) + this.decoder.decode(reply.subarray(start), { stream: true });
        if (this.text.length > LONGEST) this.text = LEFT_OUT + this.text.slice(-LONGEST);
        this.length = from + reply.length - start;
        const { scrollTop, scrollHeight, clientHeight } = this.element;
        this.element.textContent = plain(this.text);
        if (scrollTop + clientHeight >= scrollHeight - 4) this.element.scrollTop = this.element.scrollHeight;
    }

    /** An error's first line says more than the end of its stack trace. */
    scrollToError(): void {
        const lines = this.element.innerText.split("\n");
        const first = lines.findIndex((line, index) => index >= lines.length - ERROR_LINES && /\b(error|panicked)\b/i.test(line));
        if (first >= 0) this.element.scrollTop = first * parseFloat(getComputedStyle(this.element).lineHeight);
    }

    reveal(open: boolean): void {
        if (open === !this.element.hidden) return;
        this.element.hidden = !open;
        this.element.scrollTop = this.element.scrollHeight;
    }
}
