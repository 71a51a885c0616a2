// Draws a scene on a canvas the size of the window. It works in the screen's own pixels, so every edge is sharp.
import { formatShare } from "../parts/units";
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

export class Painter {
    private readonly context: CanvasRenderingContext2D;
    private readonly fonts: Record<"plain" | "strong", Font>;
    private readonly words = new Map<Font, Words[]>();
    private window: Range = { from: 0, to: 1 };
    private top = 0;
    private fill = "";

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
        this.context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    }

    private x(position: number): number {
        const x = Math.round(((position - this.window.from) / (this.window.to - this.window.from)) * this.canvas.width);
        return Math.min(Math.max(x, 0), this.canvas.width);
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
            const [left, right] = [this.x(shape.from), this.x(shape.to)];
            const [top, bottom] = [this.y(shape.row), this.y(shape.lastRow + 1) - gap];
            if (bottom < 0 || top > this.canvas.height || shape.to <= this.window.from || shape.from >= this.window.to)
                continue;
            const isFaded = shape.row < scene.zoom.row || (Boolean(scene.matched) && !shape.isMatch);
            if (shape.isSliver) {
                this.drawSliver(shape, left, Math.max(right - left, 1), isFaded);
                continue;
            }
            const width = right - left - (right - left > gap && right < this.canvas.width ? gap : 0);
            const paint = this.palette.ofBox(shape, isFaded);
            this.use(paint.fill).fillRect(left, top, width, bottom - top);
            if (!soleCause(shape) && shape.row >= scene.zoom.row) this.drawStripes(shape, left, width, bottom, isFaded);
            if (withWords) this.setWords(scene, shape, paint, left, left + width, (top + bottom) >> 1);
        }
        // A change of font is slow, so each is set once.
        for (const [font, list] of this.words) {
            this.context.font = font.css;
            for (const { text, x, y, ink } of list) this.use(ink).fillText(text, x, y);
        }
        this.words.clear();
    }

    private drawSliver(shape: Shape, left: number, width: number, isFaded: boolean): void {
        const fillRows = (first: number, last: number, { fill }: Paint) => {
            const top = Math.max(this.y(first), 0);
            const bottom = Math.min(this.y(last + 1) - this.pixels(1), this.canvas.height);
            if (bottom > top) this.use(fill).fillRect(left, top, width, bottom - top);
        };
        fillRows(shape.row, shape.lastRow, this.palette.ofSliver(shape, false, isFaded));
        if (shape.lastMineRow >= shape.row)
            fillRows(shape.row, shape.lastMineRow, this.palette.ofSliver(shape, true, isFaded));
        if (shape.matchRow) fillRows(shape.matchRow, shape.matchRow, this.palette.paint("flame-match"));
    }

    private drawStripes(shape: Shape, left: number, width: number, bottom: number, isFaded: boolean): void {
        let start = 0;
        for (const [cause, share] of shape.stripes) {
            const length = Math.min(Math.round(share * width), width - start);
            const { fill } = this.palette.paint(`cause-${cause}`, isFaded);
            this.use(fill).fillRect(left + start, bottom - this.pixels(STRIPE), length, this.pixels(STRIPE));
            start += length;
        }
    }

    /** The function, and then while there is room its place, its share or its change, and its source. */
    private setWords(scene: Scene, shape: Shape, paint: Paint, left: number, right: number, y: number): void {
        if (!shape.label) return;
        const [name, place, source, change] = shape.label;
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
        append(shape.isMine ? fonts.strong : fonts.plain, shape.hasFindings ? `⚠ ${name}` : name, paint.ink, 12);
        append(fonts.plain, shape.isMine ? place : null, paint.ink, 36);
        if (end - x > (change ? 64 : 44) * this.scale && shape.row >= scene.zoom.row) {
            const share = change ?? formatShare(shape.to - shape.from, scene.zoom.to - scene.zoom.from);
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
