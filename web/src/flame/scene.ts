// What web/engine/flame.c answers. Positions are costs without their signs, counted from the left of the whole graph.
import type { Reply } from "../engine/engine";
import type { Causes, Label, Measure } from "../engine/views";

/** A function, where it is, its line of source, its name's parts as in a Label, and in a diff its change. */
export type Name = [string, string | null, string | null, string[] | null, string?];

export interface Range {
    from: number;
    to: number;
}

export interface Layout {
    order: "cost" | "time" | "inverted";
    has_time_order: boolean;
    /** Its width, and its cost. They differ where some costs are negative. */
    whole: number;
    total: number;
    row_count: number;
    zoom: Range & { is_whole: boolean; row: number; cost: number; label: Name };
    /** Null unless there is a search. */
    matched: number | null;
    search_fault: string;
    cause_names: string[];
    labels: Name[];
}

export interface Detail extends Label {
    row: number;
    step: number;
    path: number;
    total: number;
    self: number;
    samples: number;
    recursion: number;
    causes: Causes;
    /** The library functions that are folded into it, the innermost first. */
    chain: string[];
    first_time: number | null;
    last_time: number | null;
    /** Only in a diff. */
    change: string | null;
}

/** A box, or a sliver: boxes too narrow to draw, as one column down to `lastRow`. */
export interface Shape extends Range {
    row: number;
    lastRow: number;
    step: number;
    path: number;
    label: Name | undefined;
    isMine: boolean;
    isMatch: boolean;
    hasFindings: boolean;
    isSliver: boolean;
    matchRow: number;
    lastMineRow: number;
    /** In a diff, from -1 for what vanished to 1 for what is new. */
    heat: number;
    cost: number;
    /** The largest causes, and their shares. */
    stripes: [string, number][];
}

export interface Scene extends Layout {
    /** The slivers, and then the boxes by row and from the left. */
    shapes: Shape[];
    measure: Measure;
}

const FIELDS = 18;
const FIRST_STRIPE = 12;

export function sceneOf(reply: Reply<Layout>, measure: Measure): Scene {
    const numbers = new Float64Array(reply.bytes);
    const shapes: Shape[] = [];
    for (let start = 0; start < numbers.length; start += FIELDS) {
        const field = (index: number) => numbers[start + index] ?? 0;
        const stripes: Shape["stripes"] = [];
        for (let at = FIRST_STRIPE; at < FIELDS && field(at); at += 2)
            stripes.push([reply.cause_names[field(at)] ?? "", field(at + 1)]);
        const flags = field(7);
        shapes.push({
            row: field(0),
            lastRow: field(1),
            from: field(2),
            to: field(3),
            step: field(4),
            path: field(5),
            label: field(6) < 0 ? undefined : reply.labels[field(6)],
            isMine: Boolean(flags & 1),
            isMatch: Boolean(flags & 2),
            hasFindings: Boolean(flags & 4),
            isSliver: Boolean(flags & 8),
            matchRow: field(8),
            lastMineRow: field(9),
            heat: field(10),
            cost: field(11),
            stripes,
        });
    }
    return { ...reply, shapes, measure };
}

/** How the URL names a box. */
export function idOf({ row, step, path }: { row: number; step: number; path: number }): string {
    return [row, step, path].map((part) => part.toString(36)).join(".");
}

export function rowOf(id: string | null): number {
    return Math.max(parseInt(id ?? "", 36) || 0, 0);
}

export function shapeAt({ shapes }: Scene, row: number, position: number): Shape | undefined {
    return shapes.find((each) => each.row <= row && row <= each.lastRow && each.from <= position && position < each.to);
}

export function boxesIn({ shapes }: Scene, row: number): Shape[] {
    return shapes.filter((each) => each.row === row && !each.isSliver);
}

/** The box that an arrow key leads to. Down is the widest callee. */
export function neighbour(scene: Scene, box: Shape, key: string): Shape | undefined {
    const overlaps = (other: Shape) => other.from < box.to && box.from < other.to;
    if (key === "ArrowUp") return boxesIn(scene, box.row - 1).find(overlaps);
    if (key === "ArrowDown")
        return boxesIn(scene, box.row + 1)
            .filter(overlaps)
            .sort((a, b) => b.to - b.from - (a.to - a.from))[0];
    const row = boxesIn(scene, box.row);
    return key === "ArrowRight"
        ? row.find((other) => other.from >= box.to)
        : row.filter((other) => other.to <= box.from).pop();
}
