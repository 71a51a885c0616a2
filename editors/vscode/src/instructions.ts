// A line's instructions, in a peek view under it.
import { commands, type Disposable, Location, Position, type TextEditor, Uri, window, workspace } from "vscode";
import type { Server } from "./server";

const SCHEME = "linecost-instructions";

export class Instructions {
    private text = "";
    /** VS Code keeps the text of a URI that it has seen, so each listing gets a new one. */
    private count = 0;

    constructor(private readonly server: Server) {}

    register(): Disposable {
        return workspace.registerTextDocumentContentProvider(SCHEME, { provideTextDocumentContent: () => this.text });
    }

    async showUnder({ document, selection, viewColumn }: TextEditor): Promise<void> {
        const text = await this.server.instructionsOf(document, selection.active.line);
        if (text === null) {
            void window.showInformationMessage("This line has no cost in the profile.");
            return;
        }
        this.text = text;
        const path = `/Instructions of line ${String(selection.active.line + 1)}`;
        const listing = new Location(Uri.from({ scheme: SCHEME, path, query: String(++this.count) }), new Position(0, 0));
        await window.showTextDocument(document, viewColumn);
        await commands.executeCommand("editor.action.peekLocations", document.uri, selection.active, [listing], "peek");
    }
}
