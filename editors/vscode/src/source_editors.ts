// Which source the user is at. VS Code's own active text editor is nothing while a page has the focus.
import { Disposable, type TextEditor, type ViewColumn, window } from "vscode";

export class SourceEditors implements Disposable {
    private last: TextEditor | undefined;
    /** That editor's, until another column becomes the active one. */
    private column: ViewColumn | undefined;
    private readonly listeners = Disposable.from(
        window.onDidChangeActiveTextEditor((editor) => {
            this.note(editor);
        }),
        window.tabGroups.onDidChangeTabGroups(() => {
            const { viewColumn } = window.tabGroups.activeTabGroup;
            if (viewColumn === window.activeTextEditor?.viewColumn) this.note(window.activeTextEditor);
            else if (viewColumn !== this.column) this.column = undefined;
        }),
    );

    constructor() {
        this.note(window.activeTextEditor);
    }

    /** An output channel is a text editor too, but in no column. */
    private note(editor: TextEditor | undefined): void {
        if (editor?.viewColumn) [this.last, this.column] = [editor, editor.viewColumn];
    }

    /** Of the editors in sight, the one that had the focus last. */
    latest(): TextEditor | undefined {
        const visible = window.visibleTextEditors.filter(({ viewColumn }) => viewColumn);
        return visible.find(({ document }) => document === this.last?.document) ?? visible[0];
    }

    /** The source that had the focus last, if its column is this one and still active. It may have been covered since. */
    workedOnIn(column: ViewColumn): TextEditor | undefined {
        return this.column === column ? this.last : undefined;
    }

    dispose(): void {
        this.listeners.dispose();
    }
}
