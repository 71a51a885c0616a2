// One panel with the page of `linecost html`. web/src/shell/host.ts is the page's end of the messages.
import { execFile } from "node:child_process";
import { statSync } from "node:fs";
import { Disposable, type WebviewPanel, workspace } from "vscode";
import type { Executable } from "./executable";
import { Failure, messageOf, report } from "./failure";
import type { Query, Server } from "./server";
import { locate, openLine } from "./sources";

const LARGEST_PAGE = 400 << 20;
const BODY = '<body data-state="';

/** A line as it was profiled, counted from 1, and the text of its file then, if the profile holds that. */
interface ProfiledLine {
    file: string;
    line: number;
    text: string | null;
}

type Message =
    | ({ type: "open" } & ProfiledLine)
    | { type: "drawn"; state: string; query: Query }
    | { type: "clicked" };

/** What a page opens on. */
interface Start {
    /** Fields of its state. */
    state: string;
    /** Query options of the command line. */
    flags?: readonly string[];
    /** The state is from the file's last recording, so the page keeps only what fits. */
    isCarried?: boolean;
}

export interface Written {
    html: string;
    /** It changes when the file does. */
    edition: number | undefined;
}

function escapeHtml(text: string): string {
    return text.replace(/[&<>"]/g, (character) => `&#${String(character.charCodeAt(0))};`);
}

function editionOf(path: string): number | undefined {
    return statSync(path, { throwIfNoEntry: false })?.mtimeMs;
}

export function writePage(linecost: string, path: string, { state, flags = [], isCarried }: Start): Promise<Written> {
    const edition = editionOf(path);
    return new Promise((resolve, reject) => {
        const words = ["html", ...flags, "-o", "-", "--", path];
        execFile(linecost, words, { maxBuffer: LARGEST_PAGE }, (error, page, said) => {
            const at = page.lastIndexOf(BODY);
            const body = `<body ${isCarried ? "data-carried " : ""}data-state="${escapeHtml(state)}`;
            if (error) reject(new Error(said.trim() || error.message));
            else resolve({ html: page.slice(0, at) + body + page.slice(at + BODY.length), edition });
        });
    });
}

export interface PageListener {
    clicked(page: Page): void;
    /** Its query has changed, or it has drawn a profile for the first time. */
    drawn(page: Page): void;
}

/** It follows its file. */
export class Page {
    /** With the metric. It is unknown until the page has drawn its profile, and for a file that cannot be read. */
    query: Query | undefined;
    private state = "";
    private edition: number | undefined;
    private turn = 0;

    constructor(
        readonly path: string,
        readonly panel: WebviewPanel,
        private readonly executable: Executable,
        private readonly server: Server,
        private readonly listener: PageListener,
    ) {
        panel.webview.options = { enableScripts: true, localResourceRoots: [] };
        const listeners = Disposable.from(
            panel.webview.onDidReceiveMessage((message: Message) => this.hear(message).catch(report)),
            server.onDidChange((profile) => {
                if (profile.path === path && profile.complete && editionOf(path) !== this.edition) void this.read();
            }),
        );
        panel.onDidDispose(() => {
            this.turn++;
            listeners.dispose();
        });
    }

    show({ html, edition }: Written): void {
        this.turn++;
        this.edition = edition;
        this.query = undefined;
        // VS Code does nothing if the text is the same, which would leave the page on its present view.
        this.panel.webview.html = `${html}<!-- ${String(this.turn)} -->`;
    }

    /** Shows the file as it is now, or why it cannot be read. */
    async read(): Promise<void> {
        const turn = ++this.turn;
        const edition = (this.edition = editionOf(this.path));
        let written;
        try {
            const start = { state: this.state, isCarried: this.state !== "" };
            written = await writePage(this.executable.find(), this.path, start);
        } catch (error) {
            if (error instanceof Failure) report(error);
            const html = `<meta http-equiv="Content-Security-Policy" content="default-src 'none'">
                <p role="alert">${escapeHtml(messageOf(error))}</p>`;
            written = { html, edition };
        }
        if (turn === this.turn) this.show(written);
    }

    /** Makes the page show that metric, or that screen. */
    choose(type: "metric" | "screen", name: string): void {
        void this.panel.webview.postMessage({ type, name });
    }

    private async open({ file, line, text }: ProfiledLine): Promise<void> {
        const uri = await locate(file);
        if (!uri) {
            if (text === null) throw new Error(`${file} is not on this machine, and no file in the workspace has its name.`);
            // The page then shows the text that it holds.
            await this.panel.webview.postMessage({ type: "missing" });
            return;
        }
        const then = Math.max(line - 1, 0);
        const document = await workspace.openTextDocument(uri);
        const now = text === null ? then : await this.server.movedLine(text, document.getText(), then);
        await openLine(uri, now, this.panel.viewColumn);
    }

    private async hear(message: Message): Promise<void> {
        if (message.type === "open") return this.open(message);
        if (message.type === "clicked") {
            this.listener.clicked(this);
            return;
        }
        this.state = message.state;
        if (JSON.stringify(message.query) === JSON.stringify(this.query)) return;
        this.query = message.query;
        this.listener.drawn(this);
    }
}
