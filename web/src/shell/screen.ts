// What a screen is, and what it is given. To add one, put it in the list in screens/index.ts.
import type { Reply } from "../engine/engine";
import type { Summary } from "../engine/views";
import type { Host } from "./host";
import type { Changes, State } from "./state";

/** One state of one profile. */
export interface View {
    readonly state: State;
    readonly summary: Summary;
    readonly host: Host;
    /** Changes when the profile is replaced. */
    readonly edition: number;
    /** Asks the engine, with the state's query and these fields. Once the page has moved on, it never settles. */
    ask<Answer>(name: string, fields?: Changes): Promise<Reply<Answer>>;
    /** Shows another state. With `replace`, Back skips the present one. */
    go(state: State, replace?: boolean): void;
}

export interface Screen {
    readonly element: HTMLElement;
    /** What scrolls, if that is not the whole screen. The shell restores its position. */
    readonly scroller?: HTMLElement;
    /** Called for each change of state, profile or theme, with `element` in the document. A failure is shown.
        `hasArrived` is true if another screen was shown until now. */
    show(view: View, hasArrived: boolean): Promise<void>;
    /** Gets a key that was not typed into a box before the shell does. True if it was used. */
    press?(event: KeyboardEvent): boolean;
}

export interface ScreenKind {
    /** The value of the state's `screen`. */
    readonly name: string;
    /** Its tab. A screen with none is reached by links. */
    readonly title?: string;
    /** Keys and what they do, for the help. */
    readonly keys?: readonly (readonly [string, string])[];
    /** Whether it has anything to show for this profile. The default is yes. */
    offered?(summary: Summary): boolean;
    /** Called once, when it is first shown. */
    create(): Screen;
}
