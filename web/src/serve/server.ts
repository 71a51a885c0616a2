// The routes of `linecost serve`, which docs/serve.md describes.

export interface Run {
    number: number;
    phase: "waiting" | "running" | "done" | "stopped" | "failed";
    /** `command`, or a language's. */
    kind: string;
    text: string;
    message?: string;
    elapsed: string;
    samples: number;
    stops: number;
    /** The bytes that it has printed. */
    output: number;
    /** It failed, and left a profile that is not shown. */
    unseen: boolean;
    /** Another profile has been shown since it ended. */
    outdated: boolean;
    /** The names of the options that it had. */
    extras: string[];
}

export interface Shown {
    serial: number;
    version: number;
    live: boolean;
    name: string;
    /** The name is what was typed in the box. */
    typed: boolean;
    path?: string;
    report?: string;
}

export interface ServerState {
    folder?: string;
    session: boolean;
    largest_file: number;
    /** Those whose code the box can run. A session is in the first. */
    languages: { kind: string; name: string }[];
    /** The options of a recording that the box offers. */
    extras: { name: string; label: string; help: string }[];
    trouble?: string;
    profile?: Shown;
    /** The file that is followed, while something else is shown in its place. */
    followed?: string;
    run?: Run;
}

export function isActive(run: Run | undefined): boolean {
    return run?.phase === "waiting" || run?.phase === "running";
}

async function request(path: string, query: Record<string, string>, options: RequestInit = {}): Promise<Response> {
    const token = new URLSearchParams(location.search).get("token") ?? "";
    const url = `${path}?${new URLSearchParams({ ...query, token }).toString()}`;
    // Under the page's own policy, some browsers would send the origin as null.
    const response = await fetch(url, { ...options, referrerPolicy: "same-origin" }).catch(() => {
        throw new Error("The server does not answer. It has ended, or the tunnel to it has.");
    });
    if (!response.ok) throw new Error(await response.text());
    return response;
}

export async function post(path: string, query: Record<string, string> = {}, body: BodyInit = ""): Promise<void> {
    await request(path, query, { method: "POST", body });
}

export async function getBytes(path: string, query: Record<string, string> = {}): Promise<Uint8Array> {
    return new Uint8Array(await (await request(path, query)).arrayBuffer());
}

/** Where a line of one of the profile's sources is now, or nothing if its file has gone. */
export async function getLine(source: string, line: number): Promise<number | undefined> {
    return ((await (await request("line", { source, line: String(line) })).json()) as number | null) ?? undefined;
}

export async function getState(): Promise<ServerState> {
    return (await (await request("state", {})).json()) as ServerState;
}
