// The profile's name and metric in the status bar.
import { basename } from "node:path";
import { commands, Disposable, StatusBarAlignment, window } from "vscode";
import type { Server } from "./server";

export function showStatus(server: Server): Disposable {
    const item = window.createStatusBarItem("linecost", StatusBarAlignment.Left);
    item.name = "linecost";
    item.command = { title: "Commands", command: "workbench.action.quickOpen", arguments: [">linecost: "] };
    const listener = server.onDidChange(({ path, metric, filters, complete, headline, error }) => {
        void commands.executeCommand("setContext", "linecost.hasProfile", path !== null);
        const parts = [basename(path ?? ""), metric, filters && "filtered", !complete && "unfinished"];
        item.text = error ? "$(warning) linecost" : `$(flame) ${parts.filter(Boolean).join(" · ")}`;
        item.tooltip = [error, path, filters, headline].filter(Boolean).join("\n");
        if (path ?? error) item.show();
        else item.hide();
    });
    return Disposable.from(item, listener);
}
