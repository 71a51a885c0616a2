// The pages as editors of profiles: where they open, and which of them the bars follow.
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
import { report } from "./failure";
import { Page, type PageListener, writePage, type Written } from "./page";
import type { Query, Server } from "./server";
import type { SourceEditors } from "./source_editors";

const VIEW_TYPE = "linecost.page";
const DOUBLE_CLICK_MS = 300;

function isPage(input: unknown): input is TabInputCustom {
    return input instanceof TabInputCustom && input.viewType === VIEW_TYPE;
}

function tabs(): (Tab & { input: TabInputCustom })[] {
    return window.tabGroups.all
        .flatMap((group) => group.tabs)
        .filter((tab): tab is Tab & { input: TabInputCustom } => isPage(tab.input));
}

function columnOtherThan(column: ViewColumn): ViewColumn {
    return window.tabGroups.all.find(({ viewColumn }) => viewColumn !== column)?.viewColumn ?? ViewColumn.Beside;
}

/** A page that is open elsewhere moves. The keyboard stays where it is, and so does the active editor. */
async function openPage(uri: Uri, viewColumn: ViewColumn): Promise<void> {
    const { document, viewColumn: active } = window.activeTextEditor ?? {};
    await commands.executeCommand("vscode.openWith", uri, VIEW_TYPE, { viewColumn, preserveFocus: true, preview: false });
    // That made the page's column the active one, in which the next file would open. Unlike showTextDocument, this
    // command makes a column active without giving it the keyboard.
    if (document && active && active !== viewColumn)
        await commands.executeCommand("vscode.open", document.uri, { viewColumn: active, preserveFocus: true });
}

/** Moves the page to another column, if it is still in front in that one. */
async function uncover(source: Uri, page: Uri, column: ViewColumn): Promise<void> {
    const front = window.tabGroups.all.find(({ viewColumn }) => viewColumn === column)?.activeTab?.input;
    if (!isPage(front) || front.uri.fsPath !== page.fsPath) return;
    // The page may have replaced the source's tab, and a column that is left empty closes.
    await window.showTextDocument(source, { viewColumn: column, preserveFocus: true, preview: false });
    await openPage(page, columnOtherThan(column));
}

function tabOf(path: string | undefined): Tab | undefined {
    return tabs().find(({ input }) => input.uri.fsPath === path);
}

export class Pages implements CustomReadonlyEditorProvider, PageListener {
    private readonly open = new Set<Page>();
    /** By path, for the panels that `show` is about to get. */
    private readonly written = new Map<string, Written>();
    /** The tabs that the window came back with. They are where the user put them. */
    private readonly restored = new Set(tabs().map(({ input }) => input.uri.fsPath));
    /** The file that `show` opened last. The next takes its place. */
    private shown: string | undefined;
    /** The page that the bars follow: the one that was clicked or opened last, until a new recording appears. */
    private leader: Page | undefined;
    /** The page that was clicked last, while VS Code has yet to say that this made it the active one. */
    private activating: Page | undefined;
    /** What the server was last told. */
    private shared = "";
    private uncovering: NodeJS.Timeout | undefined;

    constructor(
        private readonly executable: Executable,
        private readonly server: Server,
        private readonly sources: SourceEditors,
    ) {}

    register(): Disposable {
        return Disposable.from(
            window.registerCustomEditorProvider(VIEW_TYPE, this, { webviewOptions: { retainContextWhenHidden: true } }),
            window.tabGroups.onDidChangeTabs(({ opened }) => {
                for (const tab of opened) this.noteOpened(tab);
            }),
            this.server.onDidSwitchMetric((metric) => this.pageOf(this.server.profile.path)?.choose("metric", metric)),
        );
    }

    private pageOf(path: string | null): Page | undefined {
        return [...this.open].find((page) => page.path === path);
    }

    openCustomDocument(uri: Uri): CustomDocument {
        return { uri, dispose: () => undefined };
    }

    resolveCustomEditor({ uri }: CustomDocument, panel: WebviewPanel): void {
        const page = new Page(uri.fsPath, panel, this.executable, this.server, this);
        this.open.add(page);
        panel.onDidDispose(() => {
            this.forget(page);
        });
        let wasActive = panel.active;
        panel.onDidChangeViewState(() => {
            if (panel.active && !wasActive) this.activated(page);
            wasActive = panel.active;
        });
        const written = this.written.get(page.path);
        const isRestored = this.restored.delete(page.path);
        this.written.delete(page.path);
        if (written) page.show(written);
        else void page.read();
        if (!isRestored || !this.leader || panel.active) this.leader = page;
    }

    /**
     * VS Code opens a file from the Explorer in the active column, where the source is that the bars are for. It even
     * moves a page there that is open elsewhere, as it does at the second half of a double click.
     */
    private noteOpened({ input, group: { viewColumn } }: Tab): void {
        const source = this.sources.workedOnIn(viewColumn);
        if (!source || !isPage(input)) return;
        clearTimeout(this.uncovering);
        this.uncovering = setTimeout(() => {
            uncover(source.document.uri, input.uri, viewColumn).catch(report);
        }, DOUBLE_CLICK_MS);
    }

    clicked(page: Page): void {
        this.activating = page.panel.active ? undefined : page;
        this.lead(page);
    }

    /** VS Code's word of a click comes later than the page's own. It must not take the bars from a recording made since. */
    private activated(page: Page): void {
        if (page !== this.activating) this.lead(page);
        this.activating = undefined;
    }

    private lead(page: Page): void {
        this.leader = page;
        this.share(page.path, page.query);
    }

    /** A page that redraws for a new recording of its file leads again only if the bars show that file. */
    drawn(page: Page): void {
        if (page.path === this.server.profile.path) this.shared = "";
        if (page === this.leader || page.path === this.server.profile.path) this.lead(page);
    }

    /** A failure leaves the bars as they are. The page itself says why its file cannot be read. */
    private share(path: string, query: Query | undefined): void {
        const wanted = JSON.stringify([path, query]);
        if (!query || (wanted === this.shared && path === this.server.profile.path)) return;
        this.shared = wanted;
        this.server.execute("openProfile", path, query).catch(() => undefined);
    }

    /** Filters go with their page, since nothing else could take them back. */
    private forget(page: Page): void {
        this.open.delete(page);
        if (this.leader === page) this.leader = undefined;
        const { path, metric, filters } = this.server.profile;
        if (path === page.path && metric && filters) this.share(path, [["metric", metric]]);
    }

    /** The flame graph beside the code, and the bars. The keyboard stays where it is. A failure changes nothing. */
    async show(path: string, flags: readonly string[] = []): Promise<void> {
        const written = await writePage(this.executable.find(), path, { state: "screen=flame", flags });
        await this.server.execute("openProfile", path, []);
        const page = (this.leader = this.pageOf(path));
        if (page) page.show(written);
        else this.written.set(path, written);

        const neighbour = tabOf(path) ?? tabOf(this.shown) ?? tabs().find(({ isActive }) => isActive);
        const usual = neighbour?.group.viewColumn;
        const taken = this.sources.latest()?.viewColumn;
        const viewColumn = taken && (usual ?? taken) === taken ? columnOtherThan(taken) : (usual ?? ViewColumn.Beside);
        const replaced = this.shown === path ? undefined : this.shown;
        this.shown = path;
        await openPage(Uri.file(path), viewColumn);
        const old = tabOf(replaced);
        if (old && !old.isPinned) await window.tabGroups.close(old, true);
    }

    async showFlameOfBars(): Promise<void> {
        const { path, metric } = this.server.profile;
        const page = this.pageOf(path);
        page?.choose("screen", "flame");
        page?.panel.reveal(undefined, true);
        if (!page && path && metric) await this.show(path, [`--metric=${metric}`]);
    }

    async closeAll(): Promise<void> {
        await window.tabGroups.close(tabs(), true);
    }
}
