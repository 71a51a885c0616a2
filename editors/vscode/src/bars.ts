// The bar behind each line, and the cost after it.
import {
    type DecorationOptions,
    Disposable,
    OverviewRulerLane,
    Range,
    type TextEditor,
    ThemeColor,
    window,
    workspace,
} from "vscode";
import type { Line, Server } from "./server";

/** A line that is all of its function. It fits an editor that has the page beside it. */
const FULL_BAR = "60ch";
const BEHIND = "position: absolute; top: 1px; bottom: 1px; border-radius: 2px; pointer-events: none";
/** This lifts the text over its bar. Lowering the bar would also put it under the highlight of the cursor's line. */
const IN_FRONT = "; position: relative";
/** Shares of the whole profile. */
const WORTH_A_LABEL = 0.005;
const HOT = 0.05;
const TYPING_PAUSE_MS = 80;

/** The manifest's, which bundle.mjs takes from the page. */
export type Colours = { id: string; defaults: { light: string } }[];

/** VS Code defines the variables when it applies a theme, which it does not do again on enabling an extension. */
function paint(cause: string, colours: Colours): string {
    const colour = colours.find(({ id }) => id === `linecost.${cause}`)?.defaults.light ?? "gray";
    return `var(--vscode-linecost-${cause}, ${colour})`;
}

function gradient(causes: Line["causes"], colours: Colours): string {
    let end = 0;
    const stops = Object.entries(causes).map(([cause, part]) => {
        end += 100 * Math.abs(part);
        return `${paint(cause, colours)} 0 ${end.toFixed(1)}%`;
    });
    return `linear-gradient(to right, ${[...stops, `${paint("none", colours)} 0 100%`].join(", ")})`;
}

/** Every function has a long bar somewhere, so strength says which of them matter. */
function opacity({ share, stale }: Line): number {
    return stale ? 0.1 : 0.14 + 0.26 * Math.min(Math.sqrt(Math.abs(share) / 0.25), 1);
}

function bar(line: Line, colours: Colours): DecorationOptions {
    // The API has no field for these, and puts textDecoration into a style sheet as it is.
    const style = `none; ${BEHIND}; opacity: ${opacity(line).toFixed(2)}; background: ${gradient(line.causes, colours)}`;
    const width = `max(2px, ${FULL_BAR} * ${Math.min(Math.abs(line.functionShare), 1).toFixed(3)})`;
    return {
        range: new Range(line.line, 0, line.line, 0),
        renderOptions: { before: { contentText: "", width, textDecoration: style } },
    };
}

function label({ document }: TextEditor, line: Line): DecorationOptions {
    const { end } = document.lineAt(line.line).range;
    const color = new ThemeColor(line.share >= HOT && !line.stale ? "editor.foreground" : "editorCodeLens.foreground");
    // The editor's edge cuts a label's end off, so what qualifies the figures comes before them.
    const contentText = `${line.stale ? "(stale) " : ""}${line.cost} · ${line.label}`;
    return { range: new Range(end, end), renderOptions: { after: { contentText, color } } };
}

export function drawBars(server: Server, colours: Colours): Disposable {
    const bars = window.createTextEditorDecorationType({});
    const texts = window.createTextEditorDecorationType({ textDecoration: IN_FRONT });
    const labels = window.createTextEditorDecorationType({
        after: { margin: "0 0 0 3ch", fontStyle: "italic", textDecoration: IN_FRONT },
    });
    const marks = window.createTextEditorDecorationType({
        overviewRulerColor: new ThemeColor("linecost.dispatch"),
        overviewRulerLane: OverviewRulerLane.Left,
    });

    async function draw(editor: TextEditor): Promise<void> {
        const { profile } = server;
        const { version, lines } = await server.linesOf(editor.document);
        // A later drawing is on its way.
        if (version !== editor.document.version || profile !== server.profile) return;
        const shown = lines.filter(({ line }) => line < editor.document.lineCount);
        const worthy = shown.filter(({ share }) => Math.abs(share) >= WORTH_A_LABEL);
        editor.setDecorations(
            bars,
            shown.map((line) => bar(line, colours)),
        );
        editor.setDecorations(
            texts,
            shown.map(({ line }) => editor.document.lineAt(line).range),
        );
        editor.setDecorations(
            labels,
            worthy.map((line) => label(editor, line)),
        );
        editor.setDecorations(
            marks,
            shown.filter(({ ownShare }) => ownShare >= HOT).map(({ line }) => new Range(line, 0, line, 0)),
        );
    }

    let timer: NodeJS.Timeout | undefined;
    function drawAll(delay: number): void {
        clearTimeout(timer);
        timer = setTimeout(() => {
            // The client reports a server that has died, and its restart draws again.
            for (const editor of window.visibleTextEditors)
                if (editor.document.uri.scheme === "file") draw(editor).catch(() => undefined);
        }, delay);
    }

    return Disposable.from(
        bars,
        texts,
        labels,
        marks,
        server.onDidChange(() => {
            drawAll(0);
        }),
        window.onDidChangeVisibleTextEditors(() => {
            drawAll(0);
        }),
        workspace.onDidChangeTextDocument(({ document }) => {
            if (document.uri.scheme === "file") drawAll(TYPING_PAUSE_MS);
        }),
    );
}
