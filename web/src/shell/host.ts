// What the page needs of the program that shows it: a browser, or an editor's webview.

export interface Host {
    /** Opens the user's editor at a line of a file. */
    openInEditor(file: string, line: number): void;
    /** What the user may choose from, if the host is no editor itself. */
    readonly editors: readonly (readonly [string, string])[];
    /** A choice that outlasts the page, where the host allows. */
    recall(name: string): string | null;
    remember(name: string, value: string): void;
}

const EDITORS: Record<string, [string, (path: string, line: string) => string]> = {
    vscode: ["VS Code", (path, line) => `vscode://file${path}:${line}`],
    vscodium: ["VSCodium", (path, line) => `vscodium://file${path}:${line}`],
    cursor: ["Cursor", (path, line) => `cursor://file${path}:${line}`],
    zed: ["Zed", (path, line) => `zed://file${path}:${line}`],
    idea: ["JetBrains", (path, line) => `idea://open?file=${path}&line=${line}`],
    subl: ["Sublime Text", (path, line) => `subl://open?url=file://${path}&line=${line}`],
};

class Choices {
    private readonly made = new Map<string, string>();

    // A browser that blocks site data throws at any use of localStorage.
    recall(name: string): string | null {
        try {
            return this.made.get(name) ?? localStorage.getItem(`linecost.${name}`);
        } catch {
            return null;
        }
    }

    remember(name: string, value: string): void {
        this.made.set(name, value);
        try {
            localStorage.setItem(`linecost.${name}`, value);
        } catch {
            // It then lasts as long as the page.
        }
    }
}

class Browser extends Choices implements Host {
    readonly editors = Object.entries(EDITORS).map(([name, [title]]) => [name, title] as const);

    openInEditor(file: string, line: number): void {
        const [, urlFor] = EDITORS[this.recall("editor") ?? ""] ?? EDITORS.vscode ?? [];
        const path = file.replace(/^\/?/, "/").split("/").map(encodeURIComponent).join("/");
        if (urlFor) open(urlFor(path, String(line)), "_self");
    }
}

interface WebviewApi {
    postMessage(message: { type: "open"; file: string; line: number }): void;
}

declare const acquireVsCodeApi: (() => WebviewApi) | undefined;

class Webview extends Choices implements Host {
    readonly editors = [];

    constructor(private readonly api: WebviewApi) {
        super();
    }

    openInEditor(file: string, line: number): void {
        this.api.postMessage({ type: "open", file, line });
    }
}

export function findHost(): Host {
    return typeof acquireVsCodeApi === "function" ? new Webview(acquireVsCodeApi()) : new Browser();
}
