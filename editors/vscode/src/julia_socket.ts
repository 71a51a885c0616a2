// The socket through which Julia's `view=:editor` hands over a profile. docs/editors.md has the protocol.
import { createHash } from "node:crypto";
import { once } from "node:events";
import { lstat, mkdir, rename, rm } from "node:fs/promises";
import { createServer, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { isAbsolute, join } from "node:path";
import { env, type ExtensionContext, workspace } from "vscode";
import { messageOf } from "./failure";

const LONGEST_REQUEST = 1 << 16;

type Show = (executable: string, path: string, flags: string[]) => Promise<void>;

/** Whoever reaches the socket names a program to run, so only this user may. */
async function privateFolder(): Promise<string> {
    const user = process.getuid?.();
    const folder = join(tmpdir(), `linecost-editor-${String(user)}`);
    await mkdir(folder, { mode: 0o700, recursive: true });
    const status = await lstat(folder);
    if (!status.isDirectory() || status.uid !== user || status.mode & 0o077)
        throw new Error(
            `${folder} is not yours alone, so @profview will print text. Remove it, and reload the window.`,
        );
    return folder;
}

async function answer(request: string, show: Show): Promise<string> {
    const [executable = "", path = "", ...flags] = request.split("\0");
    if (!isAbsolute(executable) || !isAbsolute(path)) return "the request does not start with two absolute paths";
    return show(executable, path, flags).then(() => "shown", messageOf);
}

function serve(socket: Socket, show: Show): void {
    let heard = "";
    socket.setEncoding("utf8");
    socket.on("error", () => socket.destroy());
    socket.on("data", (text: string) => {
        heard += text;
        if (heard.length > LONGEST_REQUEST) socket.destroy();
        else if (heard.endsWith("\0\0")) void answer(heard.slice(0, -2), show).then((reply) => socket.end(reply));
    });
}

export async function listen(context: ExtensionContext, show: Show): Promise<void> {
    if (process.platform !== "linux") return;
    const folder = await privateFolder();
    // A terminal outlives a reload of its window, so the name depends on the workspace alone.
    const identity = (workspace.workspaceFile ?? workspace.workspaceFolders?.[0]?.uri)?.toString() ?? env.sessionId;
    const address = join(folder, createHash("sha256").update(identity).digest("hex").slice(0, 16));
    // Closing removes the name that was bound, and the window before the reload may close after we have started.
    const bound = join(folder, String(process.pid));
    await rm(bound, { force: true });
    const listener = createServer({ allowHalfOpen: true }, (socket) => {
        serve(socket, show);
    });
    context.subscriptions.push({ dispose: () => listener.close() });
    await once(listener.listen(bound), "listening");
    await rename(bound, address);
    context.environmentVariableCollection.description = "Lets Julia's `@profview` show its profile in this window";
    context.environmentVariableCollection.replace("LINECOST_EDITOR", address);
}
