// Finding linecost on the machine where the extension runs, which over SSH is the remote one.
import { accessSync, constants, statSync } from "node:fs";
import { homedir, hostname } from "node:os";
import { delimiter, isAbsolute, join, resolve } from "node:path";
import { type Memento, workspace } from "vscode";
import { Failure } from "./failure";

function isProgram(path: string): boolean {
    try {
        accessSync(path, constants.X_OK);
        return statSync(path).isFile();
    } catch {
        return false;
    }
}

function onPath(name: string): string[] {
    return (process.env.PATH ?? "")
        .split(delimiter)
        .filter(isAbsolute)
        .map((folder) => join(folder, name));
}

function placesOf(setting: string): string[] {
    if (!setting.includes("/")) return onPath(setting);
    const root = workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
    return [setting.startsWith("~/") ? join(homedir(), setting.slice(2)) : resolve(root, setting)];
}

export class Executable {
    constructor(private readonly memory: Memento) {}

    /** The Julia package knows where its checkout's build is, which is seldom on PATH. */
    async learn(path: string): Promise<void> {
        await this.memory.update("executable", path);
    }

    find(): string {
        const setting = workspace.getConfiguration("linecost").get<string>("path", "");
        const places = setting ? placesOf(setting) : [this.memory.get("executable", ""), ...onPath("linecost")];
        const found = places.find(isProgram);
        if (found) return found;
        const cause = setting ? `linecost.path is "${setting}", which is not a program` : "linecost is not installed";
        throw new Failure(
            `${cause} on ${hostname()}. To install linecost, run make in a checkout of its source there. ` +
                "Then put build/linecost on PATH, or give its path in the setting linecost.path.",
            "linecost.path",
        );
    }
}
