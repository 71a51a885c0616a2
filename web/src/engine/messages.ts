// What the page and its worker say to each other.

/** The names and values of a request. A name may come more than once. */
export type Fields = readonly (readonly [string, string])[];

/** A .lcp file, perhaps in gzip, as bytes or in base 64. */
export type ProfileData = Uint8Array | string;

export type Question = { id: number } & ({ profiles: readonly ProfileData[] } | { fields: Fields });

export interface Answer {
    id: number;
    json: string;
    bytes: ArrayBuffer;
}

/** The worker's first message: the engine's module, or why it could not be compiled. */
export interface Compiled {
    compiled: WebAssembly.Module | string;
}
