// Where compilation would swamp the program, every screen shows the running. This bar holds the compiling as one box.
import "./compilation.css";
import { fill, h } from "../parts/dom";
import { formatCost, formatPart } from "../parts/precision";
import type { View } from "./screen";

export function drawCompilation(bar: HTMLElement, { state, summary }: View, applies: boolean): void {
    const { parts } = summary;
    if (!parts || !applies) {
        fill(bar);
        return;
    }
    const whole = parts.running + parts.compiling;
    const linkTo = (part: typeof parts.shown, title: string) => ({
        class: part,
        href: state.with({ part: part !== "running" && part, zoom: null, span: null }).href,
        title,
        "aria-current": part === parts.shown && "true",
        "data-focus": `part ${part}`,
    });
    const box = (part: "running" | "compiling", name: string, title: string) => {
        const figures = ` ${formatCost(parts[part], summary)}, ${formatPart(parts[part], whole, summary)}`;
        const style = `flex-grow:${String(parts[part] / whole)}`;
        return h("a", { ...linkTo(part, title), style }, h("b", {}, name), figures);
    };
    fill(
        bar,
        box("running", "Running", "Show the program without its compilation"),
        box("compiling", "Compiling", "Unfold what was compiled, and the lines that set it off"),
        h("a", linkTo("both", "Show running and compiling together"), "Both"),
    );
}
