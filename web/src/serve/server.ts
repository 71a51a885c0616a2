// The routes of `linecost serve`, which docs/serve.md describes.

export type Kind = "command" | "julia";

export interface Run {
    number: number;
    phase: "waiting" | "running" | "done" | "stopped" | "failed";
    kind: Kind;
    text: string;
    message?: string;
    elapsed: string;
    samples: number;
    stops: number;
    /** The bytes that it has printed. */
    output: number;
    /** It failed, and left a profile that is not shown. */
    unseen: boolean;
}

export interface Shown {
    serial: number;
    version: number;
    live: boolean;
    name: string;
    path?: string;
    report?: string;
}

export interface ServerState {
    folder?: string;
    session: boolean;
    largest_file: number;
    trouble?: string;
    profile?: Shown;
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

export async function getState(): Promise<ServerState> {
    return (await (await request("state", {})).json()) as ServerState;
}
