// Calls src/view/wording/units.c on the thread that draws, so that the page spells numbers as the terminal does.
import { type Exports, instantiate } from "./instantiate";

/** C returns an lc_figure by writing it where the first argument points. */
interface Functions {
    malloc(size: number): number;
    lc_page_margin(value: number, weight: number, whole: number): number;
    lc_count_figure(figure: number, count: number): void;
    lc_amount_within(figure: number, value: number, margin: number, unit: number, estimated: number): void;
    lc_share_within(figure: number, part: number, margin: number, whole: number): void;
}

/** sizeof(lc_figure) */
const FIGURE_BYTES = 64;

class Figures {
    private readonly figure: number;
    private readonly units = new Map<string, number>();
    private readonly decoder = new TextDecoder();

    constructor(private readonly c: Functions & Exports) {
        this.figure = c.malloc(FIGURE_BYTES);
    }

    count(count: number): string {
        this.c.lc_count_figure(this.figure, count);
        return this.written();
    }

    amount(value: number, margin: number, unit: string, estimated: boolean): string {
        this.c.lc_amount_within(this.figure, value, margin, this.addressOf(unit), Number(estimated));
        return this.written();
    }

    share(part: number, margin: number, whole: number): string {
        this.c.lc_share_within(this.figure, part, margin, whole);
        return this.written();
    }

    margin(value: number, weight: number, whole: number): number {
        return this.c.lc_page_margin(value, weight, whole);
    }

    private written(): string {
        const bytes = new Uint8Array(this.c.memory.buffer, this.figure, FIGURE_BYTES);
        return this.decoder.decode(bytes.subarray(0, bytes.indexOf(0)));
    }

    private addressOf(unit: string): number {
        let address = this.units.get(unit);
        if (address === undefined) {
            const bytes = new TextEncoder().encode(`${unit}\0`);
            address = this.c.malloc(bytes.length);
            new Uint8Array(this.c.memory.buffer).set(bytes, address);
            this.units.set(unit, address);
        }
        return address;
    }
}

let current: Figures | undefined;

export async function startFigures(module: WebAssembly.Module): Promise<void> {
    current = new Figures(await instantiate<Functions>(module, () => -1));
}

/** For use once `Engine.ready` has settled, as it has after any reply. */
export function figures(): Figures {
    if (!current) throw new Error("the page's engine has not started");
    return current;
}
