// Joins the parts, and holds the table of commands. In an untrusted workspace VS Code never loads this: see package.json.
import { commands, type ExtensionContext, RelativePattern, Uri, window, workspace } from "vscode";
import { type Colours, drawBars } from "./bars";
import { Executable } from "./executable";
import { report } from "./failure";
import { listen } from "./inbox";
import { Pages } from "./page";
import { knownEndings, record } from "./record";
import { Server } from "./server";
import { showStatus } from "./status";

let running: Server | undefined;

function actions(
    executable: Executable,
    server: Server,
    pages: Pages,
): Record<string, (uri: unknown) => Promise<void>> {
    return {
        async profileFile(uri) {
            const file = uri instanceof Uri ? uri : window.activeTextEditor?.document.uri;
            if (!file) throw new Error("Open the source file to profile, then try again.");
            await pages.show(await record(executable.find(), file));
        },
        async showPage() {
            const { path, metric } = server.profile;
            if (path) await pages.show(path, metric ? [`--metric=${metric}`] : []);
        },
        async chooseProfile() {
            const [file] =
                (await window.showOpenDialog({ title: "A profile, in any format that linecost reads" })) ?? [];
            if (file) await pages.show(file.fsPath);
        },
        async chooseMetric() {
            const metric = await window.showQuickPick(server.profile.metrics, { title: "What the bars measure" });
            if (metric) await server.execute("switchMetric", metric);
        },
        async goToNext() {
            const editor = window.activeTextEditor;
            const from = editor ? [editor.document.uri.toString(), editor.selection.active.line] : [];
            if (!(await server.execute("nextHottest", ...from)))
                void window.showInformationMessage("No costly line of this profile is in a file on this machine.");
        },
        async clear() {
            await pages.closeAll();
            if (server.profile.path ?? server.profile.error) await server.execute("clearProfile");
        },
    };
}

export async function activate(context: ExtensionContext): Promise<void> {
    const executable = new Executable(context.workspaceState);
    const server = (running = new Server(executable));
    const pages = new Pages(executable, server);
    const root = workspace.workspaceFolders?.[0];
    const profiles = root && new RelativePattern(root, "*.lcp");
    const wake = () => server.start().catch(report);
    const configure = async () => {
        await commands.executeCommand("setContext", "linecost.endings", knownEndings());
        if (profiles && (await workspace.findFiles(profiles, null, 1)).length) await wake();
    };

    context.subscriptions.push(
        drawBars(server, (context.extension.packageJSON as { contributes: { colors: Colours } }).contributes.colors),
        showStatus(server),
        pages.register(),
        ...Object.entries(actions(executable, server, pages)).map(([name, action]) =>
            commands.registerCommand(`linecost.${name}`, (uri: unknown) => action(uri).catch(report)),
        ),
        workspace.onDidChangeConfiguration(async (change) => {
            if (change.affectsConfiguration("linecost.path")) await server.stop();
            if (change.affectsConfiguration("linecost")) await configure();
        }),
    );
    if (profiles) {
        const watcher = workspace.createFileSystemWatcher(profiles);
        context.subscriptions.push(watcher, watcher.onDidCreate(wake));
    }
    await listen(context, async (program, path, flags) => {
        await executable.learn(program);
        await pages.show(path, flags);
    }).catch(report);
    void configure();
}

export async function deactivate(): Promise<void> {
    await running?.stop();
}
