// The members that the answers in web/engine/ share. Where `top --json` has a member, it means the same here.

/** By the name of a cause, largest first. What is left over is the code's own work. */
export type Causes = Record<string, number>;

export interface Finding {
    kind: string;
    message: string;
    /** The CPU time that it is about, in ns. Lint has none. */
    stake?: number;
}

export interface Label {
    name: string;
    function: string | null;
    /** Where they are long: the name and the function in three parts, of which the first says least. */
    name_parts: string[] | null;
    function_parts: string[] | null;
    /** The end of its file's path that no other file has, or else its module. */
    container: string | null;
    signature: string | null;
    file: string | null;
    line: number | null;
    /** Where a function has no `line`: one of its lines that had cost. */
    line_to_open?: number | null;
    module: string | null;
    source: string | null;
    /** What a filter would match it by. */
    pattern: string | null;
    tid: number | null;
    mine: boolean;
    is_line: boolean;
    is_rest: boolean;
    findings: Finding[];
    /** In a comparison, the place as the old run names it, if the new run has no cost there. */
    old_place?: Pick<Label, "function" | "file" | "line" | "module"> | null;
}

export interface Measure {
    metric: string;
    unit: string;
    estimated: boolean;
    total: number;
    /** What one sample typically weighs, which is 0 if the metric is exact; and the sum of all, where that is sure. */
    sampling?: { weight: number; whole: number | null };
}

/** A row's own cost over the ranks of a job. */
export interface RankStats {
    min: number;
    mean: number;
    max: number;
    slowest: number;
}

export interface Explained {
    causes: Causes;
    /** The one or two that are worth naming. */
    main_causes: string[];
}

export interface Costs extends Explained {
    self: number;
    total: number;
    samples: number;
    /** The row's own cost in each of its table's columns. */
    beside: Record<string, number>;
    ranks?: RankStats;
}

/** Who calls a wrapper of mine. A share is from 0 to 1. */
export interface CalledFrom {
    called_from?: (Label & { share: number })[];
    other_callers?: number;
}

/** `width` is the vector width of a loop, in words. */
export type Row = Label & Costs & CalledFrom & { mostly_in?: string | null; margin?: number | null; width?: string };

export interface Table {
    columns: Measure[];
    rows: Row[];
}

export interface Summary extends Measure {
    command: string;
    directory: string;
    host: string;
    /** ns since 1970, or 0. */
    started_at: number;
    /** Null unless two profiles are compared. */
    old_total: number | null;
    /** Null unless compilation is set apart. The other figures are then those of the part that is shown. */
    parts: { shown: "running" | "compiling" | "both"; running: number; compiling: number } | null;
    samples: number;
    spans: number;
    nothing_mine: boolean;
    has_loops: boolean;
    only_mine: boolean;
    causes: Causes;
    cause_words: Record<string, { name: string; label: string; advice: string }>;
    metrics: string[];
    threads: { name: string; tid: number }[];
    groupings: string[];
    headline: string;
    caveats: string[];
    warnings: string[];
}

export type CallRow = Label & Explained & Pick<Costs, "total">;

export interface Calls extends Explained, Pick<Costs, "total" | "samples"> {
    callers: CallRow[];
    calling_files: CallRow[];
    callees: CallRow[];
}

export interface Loop {
    line: number;
    last_line: number;
    total: number;
    words: string;
}

export interface SourceFile {
    /** Empty where the profile does not hold it. */
    text: string[];
    warning: string | null;
    /** By stake, and then by line. */
    findings: (Finding & { line: number })[];
    loops: Loop[];
    lines: Table;
    functions: Table;
    whole: Table;
}
