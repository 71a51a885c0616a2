// Telling the user what went wrong.
import { commands, window } from "vscode";

/** A failure that a setting can put right. */
export class Failure extends Error {
    constructor(
        message: string,
        readonly setting: string,
    ) {
        super(message);
    }
}

export function messageOf(error: unknown): string {
    return error instanceof Error ? error.message : String(error);
}

/** A notification makes a link of [text](command:…), which a file's name could hold. */
export function plain(message: string): string {
    return message.replaceAll("](", "]\u200b(");
}

export function report(error: unknown): void {
    const setting = error instanceof Failure && error.setting;
    void window.showErrorMessage(plain(messageOf(error)), ...(setting ? ["Open the setting"] : [])).then((choice) => {
        if (choice) void commands.executeCommand("workbench.action.openSettings", setting);
    });
}
