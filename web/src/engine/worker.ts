// Runs the C engine (web/engine/engine.h) away from the thread that draws.
import { decompress } from "fzstd";
import { type Exports, instantiate } from "./instantiate";
import type { Answer, Compiled, ProfileData, Question } from "./messages";

/** In base 64. */
declare const ENGINE_GZIP: string;

interface Functions {
    lc_engine_new(): number;
    lc_engine_input(engine: number, length: number): number;
    lc_engine_load(engine: number): number;
    lc_engine_ask(engine: number): number;
}

type Reply = Omit<Answer, "id">;

function fromBase64(text: string): Uint8Array {
    const native = (Uint8Array as { fromBase64?: (text: string) => Uint8Array }).fromBase64;
    if (native) return native(text);
    const characters = atob(text);
    const bytes = new Uint8Array(characters.length);
    for (let i = 0; i < bytes.length; i++) bytes[i] = characters.charCodeAt(i);
    return bytes;
}

async function unpack(data: ProfileData): Promise<Uint8Array> {
    const bytes = typeof data === "string" ? fromBase64(data) : data;
    if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
    const packed = new ReadableStream<Uint8Array>({
        start(controller) {
            controller.enqueue(bytes);
            controller.close();
        },
    });
    return new Uint8Array(await new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
}

class Instance {
    private readonly engine: number;

    private constructor(private readonly exports: Functions & Exports) {
        this.engine = exports.lc_engine_new();
    }

    static async start(module: WebAssembly.Module): Promise<Instance> {
        const exports = await instantiate<Functions>(module, (...places) => instance.decompress(...places));
        const instance: Instance = new Instance(exports);
        return instance;
    }

    private decompress(to: number, room: number, from: number, length: number): number {
        try {
            const whole = decompress(this.bytes(from, length).slice());
            this.bytes(to, room).set(whole);
            return whole.length;
        } catch {
            return -1;
        }
    }

    private bytes(address: number, length: number): Uint8Array {
        return new Uint8Array(this.exports.memory.buffer, address >>> 0, length >>> 0);
    }

    call(name: "lc_engine_load" | "lc_engine_ask", input: Uint8Array): Reply {
        this.bytes(this.exports.lc_engine_input(this.engine, input.length), input.length).set(input);
        const reply = this.exports[name](this.engine) >>> 0;
        // An lc_page_reply starts with two buffers, each a pointer, a count and a capacity.
        const [bytes = 0, length = 0, , json = 0, jsonLength = 0] = new Uint32Array(
            this.exports.memory.buffer,
            reply,
            6,
        );
        return {
            json: new TextDecoder().decode(this.bytes(json, jsonLength)),
            bytes: this.bytes(bytes, length).slice().buffer,
        };
    }
}

let current: Instance | undefined;

function failure(error: string): Reply {
    return { json: JSON.stringify({ error }), bytes: new ArrayBuffer(0) };
}

const compiled = unpack(ENGINE_GZIP).then((bytes) => WebAssembly.compile(bytes));
void compiled
    .catch((error: unknown) => String(error))
    .then((outcome) => {
        postMessage({ compiled: outcome } satisfies Compiled);
    });

/** A new instance gives all the memory of the last one back, and leaves it in use if the files cannot be read. */
async function load(profiles: readonly ProfileData[]): Promise<Reply> {
    const files = await Promise.all(profiles.map(unpack)).catch(() => undefined);
    if (!files) return failure("the profile is cut or damaged; get it again");
    const next = await Instance.start(await compiled);
    let reply = failure("there is no profile to load");
    for (const file of files) {
        reply = next.call("lc_engine_load", file);
        if (reply.json !== "{}") return reply;
    }
    current = next;
    return reply;
}

async function replyTo(question: Question): Promise<Reply> {
    try {
        if ("profiles" in question) return await load(question.profiles);
        const input = question.fields.flat().map((text) => `${text.replaceAll("\0", "")}\0`);
        return (
            current?.call("lc_engine_ask", new TextEncoder().encode(input.join(""))) ?? failure("no profile is open")
        );
    } catch (error) {
        return failure(`the profile may be too large for a browser; try linecost tui (${String(error)})`);
    }
}

let queue = Promise.resolve();

onmessage = ({ data }: MessageEvent<Question>) => {
    queue = queue.then(async () => {
        const answer: Answer = { id: data.id, ...(await replyTo(data)) };
        postMessage(answer, { transfer: [answer.bytes] });
    });
};
