// Joins the parts, and holds the table of commands. In an untrusted workspace VS Code never loads this: see package.json.
import { commands, type ExtensionContext, RelativePattern, Uri, window, workspace } from "vscode";
import { type Colours, drawBars } from "./bars";
import { Executable } from "./executable";
import { report } from "./failure";
import { Instructions } from "./instructions";
import { listen } from "./julia_socket";
import { Pages } from "./pages";
import { knownEndings, record } from "./record";
import { Server } from "./server";
import { SourceEditors } from "./source_editors";
import { showStatus } from "./status";

let running: Server | undefined;

function actions(
    executable: Executable,
    server: Server,
    pages: Pages,
    sources: SourceEditors,
    instructions: Instructions,
): Record<string, (uri: unknown) => Promise<void>> {
    return {
        async profileFile(uri) {
            const file = uri instanceof Uri ? uri : sources.latest()?.document.uri;
            if (!file) throw new Error("Open the source file to profile, then try again.");
            await pages.show(await record(executable.find(), file));
        },
        async showPage() {
            await pages.showFlameOfBars();
        },
        async chooseProfile() {
            const [file] =
                (await window.showOpenDialog({ title: "A profile, in any format that linecost reads" })) ?? [];
            if (file) await pages.show(file.fsPath);
        },
        async chooseMetric() {
            // A page takes the focus back a moment after the command palette closes, which must not close this too.
            const options = { title: "What the bars measure", ignoreFocusOut: true };
            const metric = await window.showQuickPick(server.profile.metrics, options);
            if (metric) await server.switchMetric(metric);
        },
        async goToNext() {
            const editor = sources.latest();
            const from = editor ? [editor.document.uri.toString(), editor.selection.active.line] : [];
            if (!(await server.execute("nextHottest", ...from)))
                void window.showInformationMessage("No costly line of this profile is in a file on this machine.");
        },
        async showInstructions() {
            const editor = sources.latest();
            if (!editor) throw new Error("Put the cursor on a line of source, then try again.");
            await instructions.showUnder(editor);
        },
        async clear() {
            await pages.closeAll();
            await server.clear();
        },
    };
}

export async function activate(context: ExtensionContext): Promise<void> {
    const executable = new Executable(context.workspaceState);
    const server = (running = new Server(executable, context.workspaceState));
    const sources = new SourceEditors();
    const pages = new Pages(executable, server, sources);
    const instructions = new Instructions(server);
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
        sources,
        pages.register(),
        instructions.register(),
        ...Object.entries(actions(executable, server, pages, sources, instructions)).map(([name, action]) =>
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
