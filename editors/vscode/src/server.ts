// The client of `linecost lsp`, which also gives hovers, code lenses and diagnostics. docs/editors.md has the protocol.
import { EventEmitter, type Memento, TabInputCustom, type TextDocument, Uri, window } from "vscode";
import { LanguageClient, RevealOutputChannelOn, type ShowDocumentParams, State } from "vscode-languageclient/node";
import type { Executable } from "./executable";
import { openLine } from "./sources";

export interface Profile {
    path: string | null;
    metric: string | null;
    metrics: string[];
    filters: string | null;
    complete: boolean;
    headline: string | null;
    error: string | null;
}

export interface Line {
    line: number;
    share: number;
    ownShare: number;
    functionShare: number;
    cost: string;
    label: string;
    cause: string | null;
    causes: Record<string, number>;
    stale: boolean;
}

interface Lines {
    version: number;
    lines: Line[];
}

/** The names and values of a query's options. */
export type Query = (readonly [string, string])[];

type Command = "openProfile" | "clearProfile" | "switchMetric" | "nextHottest";

/** Where the workspace keeps the server's answer to Clear, until the next profile. */
const CLEARED = "cleared";

const NO_PROFILE: Profile = { path: null, metric: null, metrics: [], filters: null, complete: false, headline: null, error: null };

/** The client's own would cover the page, if that has the focus. */
async function showDocument({ uri, selection }: ShowDocumentParams): Promise<{ success: boolean }> {
    const { activeTab, viewColumn } = window.tabGroups.activeTabGroup;
    const taken = activeTab?.input instanceof TabInputCustom ? viewColumn : undefined;
    await openLine(Uri.parse(uri), selection?.start.line ?? 0, taken);
    return { success: true };
}

/** It starts at its first use, so a workspace with no profile runs nothing. */
export class Server {
    profile = NO_PROFILE;
    private readonly changed = new EventEmitter<Profile>();
    readonly onDidChange = this.changed.event;
    private readonly switched = new EventEmitter<string>();
    /** The user has chosen a metric for the bars, by the command or by a code action. */
    readonly onDidSwitchMetric = this.switched.event;
    private client: Promise<LanguageClient> | undefined;

    constructor(
        private readonly executable: Executable,
        private readonly memory: Memento,
    ) {}

    async start(): Promise<LanguageClient> {
        if (this.client && (await this.client).state === State.Stopped) await this.stop();
        this.client ??= this.launch();
        return this.client.catch((error: unknown) => {
            this.client = undefined;
            throw error;
        });
    }

    async stop(): Promise<void> {
        const client = this.client;
        this.client = undefined;
        await client?.then((running) => running.dispose()).catch(() => undefined);
    }

    async execute<Answer>(command: Command, ...words: (string | number | Query)[]): Promise<Answer> {
        const client = await this.start();
        return client.sendRequest("workspace/executeCommand", { command: `linecost.${command}`, arguments: words });
    }

    async switchMetric(...name: string[]): Promise<void> {
        this.switched.fire(await this.execute<string>("switchMetric", ...name));
    }

    async clear(): Promise<void> {
        if (this.profile.path ?? this.profile.error)
            await this.memory.update(CLEARED, await this.execute<string>("clearProfile"));
    }

    async linesOf(document: TextDocument): Promise<Lines> {
        const client = await this.client;
        if (!client || !this.profile.path) return { version: document.version, lines: [] };
        return client.sendRequest("linecost/lines", { textDocument: { uri: document.uri.toString() } });
    }

    /** As text, or null for a line that has no cost. */
    async instructionsOf(document: TextDocument, line: number): Promise<string | null> {
        const place = { textDocument: { uri: document.uri.toString() }, position: { line, character: 0 } };
        return (await this.start()).sendRequest("linecost/instructions", place);
    }

    /** Which line of the new text a line of the old one became. Both count from 0. */
    async movedLine(oldText: string, newText: string, line: number): Promise<number> {
        if (oldText === newText) return line;
        return (await this.start()).sendRequest("linecost/movedLine", { oldText, newText, line });
    }

    private async launch(): Promise<LanguageClient> {
        const client = new LanguageClient(
            "linecost",
            { command: this.executable.find(), args: ["lsp"] },
            {
                documentSelector: [{ scheme: "file" }],
                initializationOptions: () => ({ inlayHints: false, cleared: this.memory.get<string>(CLEARED) }),
                revealOutputChannelOn: RevealOutputChannelOn.Never,
                middleware: {
                    window: { showDocument },
                    executeCommand: (command, words, next): unknown =>
                        command === "linecost.switchMetric"
                            ? this.switchMetric(...(words as string[]))
                            : next(command, words),
                },
            },
        );
        const show = (profile: Profile) => {
            if (profile.path) void this.memory.update(CLEARED, undefined);
            this.changed.fire((this.profile = profile));
        };
        client.onNotification("linecost/profileChanged", show);
        client.onDidChangeState(({ newState }) => {
            if (newState === State.Stopped) show(NO_PROFILE);
        });
        // The status bar already shows what these say: the metric, or why a profile cannot be read.
        client.onNotification("window/showMessage", ({ message }: { message: string }) => {
            client.info(message, undefined, false);
        });
        await client.start();
        return client;
    }
}
