// Starts an instance of the C engine's module, in the worker or in the page.

/** Returns how many bytes it wrote, or -1. */
export type Decompress = (to: number, room: number, from: number, length: number) => number;

export interface Exports {
    memory: WebAssembly.Memory;
    _initialize(): void;
}

export async function instantiate<Own>(module: WebAssembly.Module, decompress: Decompress): Promise<Own & Exports> {
    // libc writes only to say that memory has run out, just before it aborts.
    const wasi_snapshot_preview1 = new Proxy({}, { get: () => () => 1 });
    const env = { lc_host_decompress: decompress };
    const instance = await WebAssembly.instantiate(module, { env, wasi_snapshot_preview1 });
    const exports = instance.exports as unknown as Own & Exports;
    exports._initialize();
    return exports;
}
