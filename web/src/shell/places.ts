// Where the user was on each screen, so that Back, a reload and the tabs return there.
import { State } from "./state";

const STORED_AS = `linecost.places ${location.pathname}`;
const MOST_SCROLLS = 200;

type Stored = [fields: [string, string][], scrolls: [string, number][]];

export class Places {
    /** By screen: its own fields, as a fragment. */
    private readonly fields: Map<string, string>;
    /** By a screen's own fields, so a new filter does not lose the place. */
    private readonly scrolls: Map<string, number>;

    // A browser that blocks site data throws at any use of sessionStorage. Places then last as long as the page.
    constructor() {
        let stored: Stored | null = null;
        try {
            stored = JSON.parse(sessionStorage.getItem(STORED_AS) ?? "null") as Stored | null;
        } catch {
            // See above.
        }
        this.fields = new Map(stored?.[0]);
        this.scrolls = new Map(stored?.[1]);
    }

    /** For the page that a reload brings. */
    store(): void {
        const stored: Stored = [[...this.fields], [...this.scrolls].slice(-MOST_SCROLLS)];
        try {
            sessionStorage.setItem(STORED_AS, JSON.stringify(stored));
        } catch {
            // See above.
        }
    }

    leave(screen: string, state: State, scroll: number): void {
        const { href } = state.place();
        this.fields.set(screen, href);
        this.scrolls.delete(href);
        this.scrolls.set(href, scroll);
    }

    scrollOf(state: State): number | undefined {
        return this.scrolls.get(state.place().href);
    }

    /** Where a screen's tab leads from this state: the same query, and the place at which that screen was left. */
    returnTo(screen: string, from: State): State {
        const place = new State(this.fields.get(screen) ?? "").with({ screen: null });
        return new State([...from.with({ run: null }).on(screen).entries(), ...place.entries()]);
    }

    /** Places in one profile mean little in another. */
    forget(): void {
        this.fields.clear();
        this.scrolls.clear();
    }
}
