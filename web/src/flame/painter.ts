// Draws a scene on a canvas the size of the window. It works in the screen's own pixels, so every edge is sharp.
import { formatPart } from "../parts/precision";
import { shortenName } from "./names";
import { soleCause, type Paint, type Palette } from "./palette";
import type { Range, Scene, Shape } from "./scene";

export const ROW_HEIGHT = 22;
const PADDING = 4;
const STRIPE = 3;

/** Measuring a text costs as much as drawing it, so each character is measured once. */
class Font {
    private readonly widths = new Map<string, number>();

    constructor(readonly css: string) {}

    /** As much of the text as fits, and how wide that is. */
    fit(context: CanvasRenderingContext2D, text: string, room: number): [string, number] {
        const dots = this.widthOf(context, "…");
        let [width, length, cut] = [0, 0, 0];
        for (const character of text) {
            width += this.widthOf(context, character);
            if (width > room) return [cut > 1 ? `${text.slice(0, cut)}…` : "", room];
            length += character.length;
            if (width + dots <= room) cut = length;
        }
        return [text, width];
    }

    private widthOf(context: CanvasRenderingContext2D, character: string): number {
        let width = this.widths.get(character);
        if (width === undefined) {
            context.font = this.css;
            this.widths.set(character, (width = context.measureText(character).width));
        }
        return width;
    }
}

interface Words {
    text: string;
    x: number;
    y: number;
    ink: string;
}

/** Rectangles that may be drawn in any order. A change of colour costs more than one of them, so each is set once. */
class Layer {
    private readonly byFill = new Map<string, number[]>();

    add(fill: string, left: number, top: number, width: number, height: number): void {
        const numbers = this.byFill.get(fill);
        if (numbers) numbers.push(left, top, width, height);
        else this.byFill.set(fill, [left, top, width, height]);
    }

    flush(use: (fill: string) => CanvasRenderingContext2D): void {
        for (const [fill, numbers] of this.byFill) {
            const context = use(fill);
            for (let at = 0; at < numbers.length; at += 4)
                context.fillRect(numbers[at] ?? 0, numbers[at + 1] ?? 0, numbers[at + 2] ?? 0, numbers[at + 3] ?? 0);
        }
        this.byFill.clear();
    }
}

export class Painter {
    private readonly context: CanvasRenderingContext2D;
    private readonly fonts: Record<"plain" | "strong", Font>;
    private readonly words = new Map<Font, Words[]>();
    private readonly layers = { slivers: new Layer(), boxes: new Layer(), marks: new Layer() };
    private window: Range = { from: 0, to: 1 };
    private top = 0;
    private fill = "";
    /** Copies of the canvas's, which are slow to read. */
    private width = 0;
    private height = 0;

    constructor(
        private readonly canvas: HTMLCanvasElement,
        private readonly palette: Palette,
        readonly scale: number,
    ) {
        const context = canvas.getContext("2d");
        if (!context) throw new Error("this browser cannot draw on a canvas");
        this.context = context;
        const font = (weight: number) => new Font(`${String(weight)} ${String(11.5 * scale)}px ${palette.family}`);
        this.fonts = { plain: font(400), strong: font(600) };
    }

    /** Clears the canvas, for that part of the graph, scrolled by `top`. */
    begin(window: Range, top: number): void {
        this.window = window;
        this.top = Math.round(top * this.scale);
        this.fill = "";
        this.context.textBaseline = "middle";
        this.context.fontKerning = "none";
        ({ width: this.width, height: this.height } = this.canvas);
        this.context.clearRect(0, 0, this.width, this.height);
    }

    private x(position: number): number {
        const x = Math.round(((position - this.window.from) / (this.window.to - this.window.from)) * this.width);
        return Math.min(Math.max(x, 0), this.width);
    }

    private y(row: number): number {
        return Math.round(row * ROW_HEIGHT * this.scale) - this.top;
    }

    private pixels(length: number): number {
        return Math.max(Math.round(length * this.scale), 1);
    }

    private use(fill: string): CanvasRenderingContext2D {
        if (fill !== this.fill) this.context.fillStyle = this.fill = fill;
        return this.context;
    }

    draw(scene: Scene, withWords = true): void {
        const gap = this.pixels(1);
        for (const shape of scene.shapes) {
            if (shape.to <= this.window.from || shape.from >= this.window.to) continue;
            const top = this.y(shape.row);
            const bottom = this.y(shape.lastRow + 1) - gap;
            if (bottom < 0 || top > this.height) continue;
            const left = this.x(shape.from);
            const right = this.x(shape.to);
            const isFaded = shape.row < scene.zoom.row || (Boolean(scene.matched) && !shape.isMatch);
            if (shape.isSliver) {
                this.drawSliver(shape, left, Math.max(right - left, 1), isFaded);
                continue;
            }
            const width = right - left - (right - left > gap && right < this.width ? gap : 0);
            const paint = this.palette.ofBox(shape, isFaded);
            this.layers.boxes.add(paint.fill, left, top, width, bottom - top);
            if (!soleCause(shape) && shape.row >= scene.zoom.row) this.drawStripes(shape, left, width, bottom, isFaded);
            if (withWords) this.setWords(scene, shape, paint, left, left + width, (top + bottom) >> 1);
        }
        for (const layer of Object.values(this.layers)) layer.flush((fill) => this.use(fill));
        // A change of font is slow, so each is set once.
        for (const [font, list] of this.words) {
            this.context.font = font.css;
            for (const { text, x, y, ink } of list) this.use(ink).fillText(text, x, y);
        }
        this.words.clear();
    }

    private fillRows(layer: Layer, { fill }: Paint, left: number, width: number, from: number, to: number): void {
        const top = Math.max(from, 0);
        const bottom = Math.min(to, this.height);
        if (bottom > top) layer.add(fill, left, top, width, bottom - top);
    }

    private drawSliver(shape: Shape, left: number, width: number, isFaded: boolean): void {
        const { palette } = this;
        const { slivers, marks } = this.layers;
        const gap = this.pixels(1);
        const top = this.y(shape.row);
        const endOfMine = shape.lastMineRow >= shape.row ? this.y(shape.lastMineRow + 1) - gap : top;
        const end = this.y(shape.lastRow + 1) - gap;
        if (endOfMine > top) this.fillRows(slivers, palette.ofSliver(shape, true, isFaded), left, width, top, endOfMine);
        if (end > endOfMine) this.fillRows(slivers, palette.ofSliver(shape, false, isFaded), left, width, endOfMine, end);
        if (!shape.matchRow) return;
        const match = palette.paint("flame-match");
        this.fillRows(marks, match, left, width, this.y(shape.matchRow), this.y(shape.matchRow + 1) - gap);
    }

    private drawStripes(shape: Shape, left: number, width: number, bottom: number, isFaded: boolean): void {
        let start = 0;
        for (const [cause, share] of shape.stripes) {
            const length = Math.min(Math.round(share * width), width - start);
            const { fill } = this.palette.paint(`cause-${cause}`, isFaded);
            this.layers.marks.add(fill, left + start, bottom - this.pixels(STRIPE), length, this.pixels(STRIPE));
            start += length;
        }
    }

    /** The function, and then while there is room its place, its share or its change, and its source. */
    private setWords(scene: Scene, shape: Shape, paint: Paint, left: number, right: number, y: number): void {
        if (!shape.label) return;
        const [name, place, source, parts, change] = shape.label;
        const { context, fonts } = this;
        const space = this.pixels(PADDING);
        let [x, end] = [left + space, right - space / 2];
        const add = (font: Font, text: string, at: number, ink: string) => {
            const list = this.words.get(font) ?? [];
            this.words.set(font, list);
            if (text) list.push({ text, x: Math.round(at), y, ink });
        };
        const append = (font: Font, text: string | null, ink: string, least: number) => {
            if (!text || end - x < least * this.scale) return;
            const [fitted, width] = font.fit(context, text, end - x);
            add(font, fitted, x, ink);
            x += width + 1.6 * space;
        };
        const nameFont = shape.isMine ? fonts.strong : fonts.plain;
        const mark = shape.hasFindings ? "⚠ " : "";
        const fits = (text: string) => nameFont.fit(context, mark + text, end - x)[0] === mark + text;
        append(nameFont, mark + shortenName(name, parts, fits), paint.ink, 12);
        append(fonts.plain, shape.isMine ? place : null, paint.ink, 36);
        if (end - x > (change ? 64 : 44) * this.scale && shape.row >= scene.zoom.row) {
            const share = change ?? formatPart(shape.cost, scene.zoom.cost, scene.measure);
            const [text, width] = fonts.plain.fit(context, share, Infinity);
            add(fonts.plain, text, right - space - width, shape.heat ? paint.ink : paint.faintInk);
            end = right - width - 3 * space;
        }
        append(fonts.plain, shape.isMine ? source : place, paint.faintInk, 70);
    }

    outline(shape: Shape, row: number, colour: string, thickness: number): void {
        const line = (this.context.lineWidth = this.pixels(thickness));
        const [left, top] = [this.x(shape.from), this.y(row)];
        const [width, height] = [this.x(shape.to) - left - this.pixels(1), this.y(row + 1) - top - this.pixels(1)];
        this.context.strokeStyle = this.palette.paint(colour).fill;
        this.context.strokeRect(left + line / 2, top + line / 2, Math.max(width - line, 1), height - line);
    }
}
