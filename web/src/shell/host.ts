// What the page needs of the program that shows it: a browser, or an editor's webview.

export interface Host {
    /** Opens the user's editor at a line of a file. */
    openInEditor(file: string, line: number): void;
    /** What the user may choose from, if the host is no editor itself. */
    readonly editors: readonly (readonly [string, string])[];
    /** A choice that outlasts the page, where the host allows. */
    recall(name: string): string | null;
    remember(name: string, value: string): void;
    /** Puts a state in the URL: as a step that Back undoes, or in place of the last. */
    navigate(href: string, replace: boolean): void;
    /** Goes a step back, where the host has no button for that. */
    readonly back?: () => void;
    /** Hears of each view that has been drawn. */
    drawn?(href: string, metric: string): void;
    /** Whether the surroundings are dark. */
    isDark(): boolean;
    onThemeChange(listener: () => void): void;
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
    private readonly dark = matchMedia("(prefers-color-scheme: dark)");

    navigate(href: string, replace: boolean): void {
        history[replace ? "replaceState" : "pushState"](null, "", href);
    }

    isDark(): boolean {
        return this.dark.matches;
    }

    onThemeChange(listener: () => void): void {
        this.dark.onchange = listener;
    }

    openInEditor(file: string, line: number): void {
        const [, urlFor] = EDITORS[this.recall("editor") ?? ""] ?? EDITORS.vscode ?? [];
        const path = file.replace(/^\/?/, "/").split("/").map(encodeURIComponent).join("/");
        if (urlFor) open(urlFor(path, String(line)), "_self");
    }
}

interface WebviewApi {
    postMessage(
        message: { type: "open"; file: string; line: number } | { type: "drawn"; state: string; metric: string },
    ): void;
}

declare const acquireVsCodeApi: (() => WebviewApi) | undefined;

class Webview extends Choices implements Host {
    readonly editors = [];
    /** A webview shares its history with the whole editor, so it keeps its own. */
    private readonly trail: string[] = [];

    constructor(private readonly api: WebviewApi) {
        super();
        document.getElementById("_defaultStyles")?.remove();
    }

    navigate(href: string, replace: boolean): void {
        if (!replace) this.trail.push(location.hash || "#");
        history.replaceState(null, "", href);
    }

    readonly back = (): void => {
        const href = this.trail.pop();
        if (href === undefined) return;
        this.navigate(href, true);
        dispatchEvent(new PopStateEvent("popstate"));
    };

    drawn(href: string, metric: string): void {
        this.api.postMessage({ type: "drawn", state: href.slice(1), metric });
    }

    isDark(): boolean {
        return !document.body.dataset.vscodeThemeKind?.endsWith("light");
    }

    onThemeChange(listener: () => void): void {
        new MutationObserver(listener).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
    }

    openInEditor(file: string, line: number): void {
        this.api.postMessage({ type: "open", file, line });
    }
}

export function findHost(): Host {
    return typeof acquireVsCodeApi === "function" ? new Webview(acquireVsCodeApi()) : new Browser();
}
