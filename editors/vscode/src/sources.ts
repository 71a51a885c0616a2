// Opening a line that the page or the server names.
import { existsSync } from "node:fs";
import { basename, isAbsolute } from "node:path";
import { Range, Uri, ViewColumn, window, workspace } from "vscode";

function sharedEnding(a: string, b: string): number {
    const [ours, theirs] = [a.split("/").reverse(), b.split("/").reverse()];
    const difference = ours.findIndex((part, at) => part !== theirs[at]);
    return difference < 0 ? ours.length : difference;
}

/** The profile may come from another machine, or another checkout. */
export async function locate(file: string): Promise<Uri | undefined> {
    if (isAbsolute(file) && existsSync(file)) return Uri.file(file);
    const namesakes = await workspace.findFiles(`**/${basename(file).replace(/[[\]{}*,!\\]/g, "?")}`);
    const likeness = (uri: Uri) => sharedEnding(file, uri.fsPath);
    const [best] = namesakes
        .filter(likeness)
        .sort((a, b) => likeness(b) - likeness(a) || a.path.length - b.path.length);
    return best;
}

/** Lines count from 0. The page stays in sight, in the column `taken`. */
export async function openLine(uri: Uri, line: number, taken: ViewColumn | undefined): Promise<void> {
    const editors = window.visibleTextEditors.filter(({ viewColumn }) => viewColumn && viewColumn !== taken);
    const editor = editors.find(({ document }) => document.uri.fsPath === uri.fsPath) ?? editors[0];
    const viewColumn = editor?.viewColumn ?? (taken === ViewColumn.One ? ViewColumn.Two : ViewColumn.One);
    await window.showTextDocument(uri, { viewColumn, selection: new Range(line, 0, line, 0) });
}
