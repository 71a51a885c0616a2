// What the engine lays out for a window of the timeline. See web/engine/timeline.c.
import type { Reply } from "../engine/engine";
import type { Range } from "../flame/scene";

export const LINE_HEIGHT = 20;
export const RULER_HEIGHT = 24;

const FIELDS = ["row", "first", "count", "start", "end", "busy", "color", "name", "low", "high", "last"] as const;
export type Piece = Record<(typeof FIELDS)[number], number>;

export interface Row {
    index: number;
    line: number;
    lines: number;
    shape: "box" | "mark" | "plot";
    /** Only the first row of a track has one. */
    title: string | null;
    remark: string;
}

export interface Layout {
    whole: Range;
    window: Range;
    ticks: { time: number; label: string }[];
    line_count: number;
    rows: Row[];
    names: string[];
}

export interface Scene extends Layout {
    pieces: Map<number, Piece[]>;
}

export function sceneOf(layout: Reply<Layout>): Scene {
    const numbers = new Float64Array(layout.bytes);
    const pieces = new Map(layout.rows.map(({ index }) => [index, [] as Piece[]]));
    for (let at = 0; at < numbers.length; at += FIELDS.length) {
        const piece = {} as Piece;
        FIELDS.forEach((name, field) => (piece[name] = numbers[at + field] ?? 0));
        pieces.get(piece.row)?.push(piece);
    }
    return { ...layout, pieces };
}

/** The piece of that row that is nearest to the time, if it is within `reach`. */
export function pieceNear(scene: Scene, row: number, time: number, reach = Infinity): Piece | undefined {
    let nearest: Piece | undefined;
    for (const piece of scene.pieces.get(row) ?? []) {
        const distance = Math.max(piece.start - time, time - piece.end, 0);
        if (distance <= reach) [nearest, reach] = [piece, distance];
    }
    return nearest;
}
