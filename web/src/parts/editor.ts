// Opens a place in the user's editor.
import type { View } from "../shell/screen";
import { fileState, type Place } from "./links";

/** Code that was typed at a prompt has a name, such as REPL[3], with no folder and no extension. */
function isTypedInput(file: string): boolean {
    return !/[./]/.test(file);
}

/** What no file holds, such as a line that was removed, is shown on the Source screen instead. */
export async function openInEditor(view: View, place: Place): Promise<void> {
    const { file, line } = place;
    if (!file) return;
    const showStored = () => {
        view.go(fileState(view, place));
    };
    if ((place.old_place && !line) || isTypedInput(file)) {
        showStored();
        return;
    }
    const { directory } = view.summary;
    const path = file.startsWith("/") || !directory ? file : `${directory}/${file}`;
    const { text } = await view.ask<{ text: string | null }>("text", { file });
    await view.host.openInEditor({ file: path, line: line ?? place.line_to_open ?? 1, text }, showStored);
}
