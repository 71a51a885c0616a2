// The page of `linecost html`, as the editor of a profile. web/src/shell/host.ts is its end of the messages.
import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import {
    commands,
    type CustomDocument,
    type CustomReadonlyEditorProvider,
    Disposable,
    type Tab,
    TabInputCustom,
    Uri,
    ViewColumn,
    type WebviewPanel,
    window,
} from "vscode";
import type { Executable } from "./executable";
import { Failure, messageOf, report } from "./failure";
import type { Server } from "./server";
import { openLine } from "./sources";

const VIEW_TYPE = "linecost.page";
const LARGEST_PAGE = 400 << 20;
const STATE = '<body data-state="';

type Message = { type: "open"; file: string; line: number } | { type: "drawn"; state: string; metric: string };

/** What a page opens on: fields of its state, and query options of the command line. */
interface Start {
    state: string;
    flags: readonly string[];
}

function escapeHtml(text: string): string {
    return text.replace(/[&<>"]/g, (character) => `&#${String(character.charCodeAt(0))};`);
}

function writePage(linecost: string, path: string, { state, flags }: Start): Promise<string> {
    return new Promise((resolve, reject) => {
        const words = ["html", ...flags, "-o", "-", "--", path];
        execFile(linecost, words, { maxBuffer: LARGEST_PAGE }, (error, page, said) => {
            const at = page.lastIndexOf(STATE) + STATE.length;
            if (error) reject(new Error(said.trim() || error.message));
            else resolve(page.slice(0, at) + escapeHtml(state) + page.slice(at));
        });
    });
}

/** It changes when the file does. */
function editionOf(path: string): number | undefined {
    return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}

function tabs(): (Tab & { input: TabInputCustom })[] {
    return window.tabGroups.all
        .flatMap((group) => group.tabs)
        .filter(
            (tab): tab is Tab & { input: TabInputCustom } =>
                tab.input instanceof TabInputCustom && tab.input.viewType === VIEW_TYPE,
        );
}

/** One panel. It follows its file, and the bars follow its metric. */
class Page {
    private edition: number | undefined;
    private metric: string | undefined;
    private turn = 0;

    constructor(
        readonly path: string,
        private readonly panel: WebviewPanel,
        private start: Start,
        private readonly executable: Executable,
        private readonly server: Server,
    ) {
        let wasVisible = panel.visible;
        panel.webview.options = { enableScripts: true, localResourceRoots: [] };
        const listeners = Disposable.from(
            panel.webview.onDidReceiveMessage((message: Message) => this.hear(message).catch(report)),
            server.onDidChange((profile) => {
                if (profile.path === path && profile.complete && editionOf(path) !== this.edition) void this.draw();
            }),
            panel.onDidChangeViewState(() => {
                if (panel.visible && !wasVisible) void this.lead();
                wasVisible = panel.visible;
            }),
        );
        panel.onDidDispose(() => {
            this.turn++;
            listeners.dispose();
        });
    }

    async draw(start = this.start): Promise<void> {
        const turn = ++this.turn;
        this.start = start;
        this.edition = editionOf(this.path);
        let html;
        try {
            html = await writePage(this.executable.find(), this.path, start);
        } catch (error) {
            if (error instanceof Failure) report(error);
            html = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
                <p role="alert">${escapeHtml(messageOf(error))}</p>`;
        }
        if (turn === this.turn) this.panel.webview.html = html;
    }

    /** Makes the bars show this profile. The page itself says why a file cannot be read. */
    async lead(): Promise<void> {
        try {
            await this.server.execute("openProfile", this.path);
            await this.shareMetric();
        } catch {
            return;
        }
    }

    private async shareMetric(): Promise<void> {
        const { path, metric, metrics } = this.server.profile;
        if (path === this.path && this.metric && this.metric !== metric && metrics.includes(this.metric))
            await this.server.execute("switchMetric", this.metric);
    }

    private async hear(message: Message): Promise<void> {
        if (message.type === "open") return openLine(message.file, message.line, this.panel.viewColumn);
        // A zoom or a span of time would mean nothing in the file's next recording.
        const state = new URLSearchParams(message.state);
        for (const field of ["zoom", "span", "time", "thread"]) state.delete(field);
        this.start = { state: state.toString(), flags: [] };
        if (message.metric === this.metric) return;
        this.metric = message.metric;
        await this.shareMetric();
    }
}

export class Pages implements CustomReadonlyEditorProvider {
    private readonly open = new Set<Page>();
    private readonly starts = new Map<string, Start>();
    /** The file that `show` opened last. The next takes its place. */
    private shown: string | undefined;

    constructor(
        private readonly executable: Executable,
        private readonly server: Server,
    ) {}

    register(): Disposable {
        return window.registerCustomEditorProvider(VIEW_TYPE, this, {
            webviewOptions: { retainContextWhenHidden: true },
        });
    }

    openCustomDocument(uri: Uri): CustomDocument {
        return { uri, dispose: () => undefined };
    }

    resolveCustomEditor({ uri }: CustomDocument, panel: WebviewPanel): void {
        const start = this.starts.get(uri.fsPath) ?? { state: "", flags: [] };
        this.starts.delete(uri.fsPath);
        const page = new Page(uri.fsPath, panel, start, this.executable, this.server);
        this.open.add(page);
        panel.onDidDispose(() => this.open.delete(page));
        void page.draw();
        void page.lead();
    }

    /** The flame graph beside the code, and the bars. The keyboard stays where it is. */
    async show(path: string, flags: readonly string[] = []): Promise<void> {
        await this.server.execute("openProfile", path);
        const start = { state: "screen=flame", flags };
        const page = [...this.open].find((each) => each.path === path);
        if (page) void page.draw(start);
        else this.starts.set(path, start);

        const tabOf = (file: string | undefined) => tabs().find(({ input }) => input.uri.fsPath === file);
        const neighbour = tabOf(path) ?? tabOf(this.shown) ?? tabs().find(({ isActive }) => isActive);
        const viewColumn = neighbour?.group.viewColumn ?? ViewColumn.Beside;
        const replaced = this.shown === path ? undefined : this.shown;
        this.shown = path;
        const options = { viewColumn, preserveFocus: true, preview: false };
        await commands.executeCommand("vscode.openWith", Uri.file(path), VIEW_TYPE, options);
        const old = tabOf(replaced);
        if (old && !old.isPinned) await window.tabGroups.close(old, true);
    }

    async closeAll(): Promise<void> {
        await window.tabGroups.close(tabs(), true);
    }
}
