// What the page needs of the program that shows it: a browser, a notebook, or an editor's webview.
import type { Fields } from "../engine/messages";
import type { Summary } from "../engine/views";
import type { State } from "./state";

/** A line as it was profiled, and the text of its file then, if the profile holds that. */
export interface ProfiledLine {
    file: string;
    line: number;
    text: string | null;
}

/** Asks the page to show the metric or the screen of that name. */
interface HostRequest {
    type: "metric" | "screen";
    name: string;
}

export interface Host {
    /** Opens the user's editor where that line is now. If it finds that the file has gone, it calls `otherwise`. */
    openInEditor(profiled: ProfiledLine, otherwise: () => void): Promise<void>;
    /** How a host that is no editor finds where a line is now, or that its file has gone. A server can replace it. */
    findLine?: (profiled: ProfiledLine) => Promise<number | undefined>;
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
    drawn?(state: State, summary: Summary): void;
    /** For a host that has commands of its own. */
    onRequest?(listener: (request: HostRequest) => void): void;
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

    /** A report cannot read files. src/ui/html/page.c lists where lines had moved to by the time that it was written. */
    findLine = ({ file, line }: ProfiledLine): Promise<number | undefined> => {
        const moved = new URLSearchParams(document.body.dataset.moved).get(file)?.split(".");
        return Promise.resolve(Number(moved?.[line - 1] ?? line));
    };

    async openInEditor(profiled: ProfiledLine, otherwise: () => void): Promise<void> {
        const line = await this.findLine(profiled);
        const [, urlFor] = EDITORS[this.recall("editor") ?? ""] ?? EDITORS.vscode ?? [];
        const path = profiled.file.replace(/^\/?/, "/").split("/").map(encodeURIComponent).join("/");
        if (line === undefined) otherwise();
        else if (urlFor) open(urlFor(path, String(line)), "_self");
    }
}

/** The steps that Back undoes, for a page that shares the browser's history with the program around it. */
class Trail {
    private readonly steps: string[] = [];

    navigate(href: string, replace: boolean): void {
        if (!replace) this.steps.push(location.hash || "#");
        // In a frame with no URL of its own, a bare fragment would be one of the page around it.
        history.replaceState(null, "", location.href.replace(/#.*|$/, () => href));
    }

    readonly back = (): void => {
        const href = this.steps.pop();
        if (href === undefined) return;
        this.navigate(href, true);
        dispatchEvent(new PopStateEvent("popstate"));
    };
}

/** A frame in a notebook's cell. Its kernel's files may be on another machine, so no editor is opened. */
class NotebookCell extends Browser {
    override readonly editors = [];
    private readonly trail = new Trail();
    readonly back = this.trail.back;

    override navigate(href: string, replace: boolean): void {
        this.trail.navigate(href, replace);
    }

    override openInEditor(_profiled: ProfiledLine, otherwise: () => void): Promise<void> {
        otherwise();
        return Promise.resolve();
    }
}

interface WebviewApi {
    postMessage(
        message:
            | ({ type: "open" } & ProfiledLine)
            | { type: "drawn"; state: string; query: Fields }
            | { type: "clicked" },
    ): void;
}

declare const acquireVsCodeApi: (() => WebviewApi) | undefined;

class Webview extends Choices implements Host {
    readonly editors = [];
    private readonly trail = new Trail();
    readonly back = this.trail.back;
    private ifMissing: (() => void) | undefined;

    constructor(private readonly api: WebviewApi) {
        super();
        document.getElementById("_defaultStyles")?.remove();
        // The editor hears nothing of a click in a panel that it already takes to be the active one.
        const tell = () => {
            api.postMessage({ type: "clicked" });
        };
        addEventListener("pointerdown", tell, { capture: true });
        addEventListener("message", ({ data }: MessageEvent<{ type?: string } | null>) => {
            if (data?.type === "missing") this.ifMissing?.();
        });
    }

    navigate(href: string, replace: boolean): void {
        this.trail.navigate(href, replace);
    }

    /** The query spells out the page's defaults, so that the editor's figures are the page's. */
    drawn(state: State, { metric, parts }: Summary): void {
        const query = [...state.with({ metric, part: null }).query()];
        if (parts && parts.shown !== "both") query.push([parts.shown === "running" ? "not-under" : "under", "cause:compile"]);
        this.api.postMessage({ type: "drawn", state: state.href.slice(1), query });
    }

    onRequest(listener: (request: HostRequest) => void): void {
        addEventListener("message", ({ data }: MessageEvent<Partial<HostRequest> | null>) => {
            if (data?.type === "metric" || data?.type === "screen") listener({ type: data.type, name: data.name ?? "" });
        });
    }

    isDark(): boolean {
        return !document.body.dataset.vscodeThemeKind?.endsWith("light");
    }

    onThemeChange(listener: () => void): void {
        new MutationObserver(listener).observe(document.body, { attributeFilter: ["data-vscode-theme-kind"] });
    }

    openInEditor(profiled: ProfiledLine, otherwise: () => void): Promise<void> {
        this.ifMissing = otherwise;
        this.api.postMessage({ type: "open", ...profiled });
        return Promise.resolve();
    }
}

export function findHost(): Host {
    if (typeof acquireVsCodeApi === "function") return new Webview(acquireVsCodeApi());
    return location.protocol === "about:" ? new NotebookCell() : new Browser();
}
