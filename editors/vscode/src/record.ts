// "Profile this file": builds and records it as tasks, so that it has a terminal, with input and Ctrl-C.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, extname, join } from "node:path";
import { ProcessExecution, Task, tasks, TaskScope, type Uri, workspace } from "vscode";
import { Failure } from "./failure";
import { watchForRecording } from "./new_recording";

const SETTING = "linecost.commands";

type Commands = Record<string, unknown>;

export function knownEndings(): string[] {
    return Object.keys(workspace.getConfiguration().get<Commands>(SETTING, {}));
}

function isListOf<Item>(value: unknown, isItem: (item: unknown) => item is Item): value is Item[] {
    return Array.isArray(value) && value.length > 0 && value.every(isItem);
}

function commandsFor(file: Uri): string[][] {
    const ending = extname(file.fsPath);
    const known = workspace.getConfiguration(undefined, file).get<Commands>(SETTING, {});
    const commands = known[ending] ?? known[ending.toLowerCase()];
    if (isListOf(commands, (words) => isListOf(words, (word) => typeof word === "string"))) return commands;
    throw new Failure(
        `linecost does not know how to run ${basename(file.fsPath)}. ` +
            `Give it an entry in ${SETTING}, such as "${ending}": [["make"], ["./solver", "input.dat"]].`,
        SETTING,
    );
}

/** Its exit status, or nothing if it was killed or did not start. */
async function runTask(name: string, [program = "", ...words]: string[], cwd: string): Promise<number | undefined> {
    const execution = new ProcessExecution(program, words, { cwd });
    const task = new Task({ type: "linecost" }, TaskScope.Workspace, name, "linecost", execution);
    task.presentationOptions = { showReuseMessage: false, clear: true };
    let finish: (status?: number) => void = () => undefined;
    const finished = new Promise<number | undefined>((resolve) => (finish = resolve));
    const isOurs = (ended: Task) => ended.source === task.source && ended.name === name;
    const listeners = [
        tasks.onDidEndTaskProcess(({ execution, exitCode }) => isOurs(execution.task) && finish(exitCode)),
        tasks.onDidEndTask(({ execution }) => isOurs(execution.task) && finish()),
    ];
    try {
        await tasks.executeTask(task);
        return await finished;
    } finally {
        for (const listener of listeners) listener.dispose();
    }
}

/** The path of the new profile. */
export async function record(linecost: string, file: Uri): Promise<string> {
    if (file.scheme !== "file") throw new Error("Save the file, then profile it.");
    // VS Code would expand it in a task's words, and has no way to quote it.
    if (file.fsPath.includes("${")) throw new Error(`A task cannot take a path with "\${" in it. Use linecost run.`);
    if (tasks.taskExecutions.some(({ task }) => task.source === "linecost"))
        throw new Error("linecost is still recording. Ctrl-C in its terminal ends that, and shows the profile.");
    const commands = commandsFor(file);
    await workspace.textDocuments.find(({ uri, isDirty }) => isDirty && uri.fsPath === file.fsPath)?.save();

    const name = basename(file.fsPath);
    const cwd = workspace.getWorkspaceFolder(file)?.uri.fsPath ?? dirname(file.fsPath);
    const folder = await mkdtemp(join(tmpdir(), "linecost-"));
    const program = join(folder, basename(name, extname(name)));
    const expand = (word: string) =>
        word.replace(/\$\{(file|program)\}/g, (_, which) => (which === "file" ? file.fsPath : program));
    const builds = commands.map((words) => words.map(expand));
    const profiled = builds.pop() ?? [];
    try {
        for (const build of builds)
            if ((await runTask(`Build ${name}`, build, cwd)) !== 0)
                throw new Failure(
                    `Building ${name} failed; see the terminal. If it is part of a larger program, ` +
                        `say how to build and run that in ${SETTING}.`,
                    SETTING,
                );
        const options = workspace.getConfiguration("linecost", file).get<string[]>("runOptions", []);
        const newRecording = watchForRecording(cwd);
        // A program that fails or is interrupted still leaves a profile.
        await runTask(`Profile ${name}`, [linecost, "run", ...options, "--", ...profiled], cwd);
        const profile = newRecording();
        if (!profile) throw new Failure(`${name} gave no profile; see the terminal.`, SETTING);
        return profile;
    } finally {
        await rm(folder, { recursive: true, force: true });
    }
}
