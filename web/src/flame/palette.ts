// The canvas's colours, from the theme's.
import type { Shape } from "./scene";

type Rgb = [number, number, number];

export interface Paint {
    fill: string;
    ink: string;
    faintInk: string;
}

/** A library's frame takes the colour of a cause that has this much of it. Mine show theirs as stripes. */
const SOLE_CAUSE = 0.9;
const HEAT_STEPS = 8;

/** Tints leave my code the most prominent. The three warm causes differ in lightness too, for colour-blind readers. */
export function tintOf(colour: string): number {
    return { "cause-dispatch": 0.8, "cause-gc": 0.68 }[colour] ?? (colour.startsWith("cause-") ? 0.44 : 1);
}

function mix(a: Rgb, b: Rgb, ofB: number): Rgb {
    return a.map((value, i) => Math.round(value + ((b[i] ?? 0) - value) * ofB)) as Rgb;
}

const css = (colour: Rgb) => `rgb(${colour.join()})`;

export function soleCause({ stripes: [first], isMine }: Shape): string | undefined {
    return first && !isMine && first[1] >= SOLE_CAUSE ? first[0] : undefined;
}

export class Palette {
    private readonly style: CSSStyleDeclaration;
    private readonly paints = new Map<string, Map<number, Paint>>();

    constructor(
        element: Element,
        private readonly isDiff: boolean,
    ) {
        this.style = getComputedStyle(element);
    }

    get family(): string {
        return this.style.fontFamily;
    }

    private rgb(name: string): Rgb {
        const hex = this.style.getPropertyValue(`--${name}`).trim().slice(1);
        const digits = hex.length === 3 ? hex.replace(/./g, "$&$&") : hex;
        return [0, 2, 4].map((at) => parseInt(digits.slice(at, at + 2), 16)) as Rgb;
    }

    /** One of the theme's colours, `strength` of the way from the background, and then perhaps faded. */
    paint(name: string, isFaded = false, strength = 1): Paint {
        let shades = this.paints.get(name);
        if (!shades) this.paints.set(name, (shades = new Map<number, Paint>()));
        const key = Math.round(strength * 1000) * 2 + Number(isFaded);
        let paint = shades.get(key);
        if (!paint) {
            const fill = mix(mix(this.rgb("card"), this.rgb(name), strength), this.rgb("card"), isFaded ? 0.62 : 0);
            const isLight = 0.299 * fill[0] + 0.587 * fill[1] + 0.114 * fill[2] > 125;
            const ink = mix(isLight ? [16, 20, 28] : [245, 247, 251], fill, isFaded ? 0.35 : 0);
            paint = { fill: css(fill), ink: css(ink), faintInk: css(mix(ink, fill, 0.3)) };
            shades.set(key, paint);
        }
        return paint;
    }

    private ofKind(shape: Shape, isMine: boolean, isFaded: boolean, weight: number): Paint {
        const cause = soleCause(shape);
        if (this.isDiff && shape.heat) {
            const strength = 0.2 + (0.45 * Math.ceil(Math.abs(shape.heat) * HEAT_STEPS)) / HEAT_STEPS;
            return this.paint(shape.heat > 0 ? "grew" : "shrank", isFaded, strength * weight);
        }
        if (isMine && !this.isDiff) return this.paint("flame-mine", isFaded, weight);
        if (cause) return this.paint(`cause-${cause}`, isFaded, tintOf(`cause-${cause}`) * weight);
        return this.paint("flame-library", isFaded, weight);
    }

    ofBox(box: Shape, isFaded: boolean): Paint {
        return box.isMatch ? this.paint("flame-match") : this.ofKind(box, box.isMine, isFaded, 1);
    }

    /** Paler than a box, because it stands for many. */
    ofSliver(sliver: Shape, isMine: boolean, isFaded: boolean): Paint {
        return this.ofKind(sliver, isMine, isFaded, 0.62);
    }
}
