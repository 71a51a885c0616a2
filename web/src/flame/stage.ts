// The window on the graph. The canvas is never larger than it, and an empty element below gives the scroll bar its length.
import { h } from "../parts/dom";
import { Painter, ROW_HEIGHT } from "./painter";
import { Palette } from "./palette";
import { shapeAt, type Range, type Scene, type Shape } from "./scene";
import { along } from "./span";

const GLIDE_MS = 180;

/** A row of a shape. A sliver has several. */
export interface Spot {
    shape: Shape;
    row: number;
}

export class Stage {
    readonly canvas = h("canvas", {
        tabindex: 0,
        role: "application",
        "aria-label": "Flame graph. Arrow keys move, and Enter zooms.",
    });
    private readonly extent = h("div", {}, this.canvas);
    readonly element = h("div", { class: "flame-stage", tabindex: -1 }, this.extent);

    scene: Scene | undefined;
    window: Range = { from: 0, to: 1 };
    hovered: Spot | undefined;
    chosen: Shape | undefined;
    width = 0;

    private height = 0;
    private top = 0;
    private isDiff = false;
    private look = "";
    private painter: Painter | undefined;
    private glide: { start: number; window: Range; scene: Scene } | undefined;
    private frame = 0;

    constructor(resized: () => void) {
        const observer = new ResizeObserver(() => {
            this.measure();
            if (!this.element.isConnected || !this.fit()) return;
            this.draw();
            resized();
        });
        observer.observe(this.element);
        // Moving to a screen of another density changes no size.
        const watchDensity = () => {
            matchMedia(`(resolution: ${String(devicePixelRatio)}dppx)`).onchange = () => {
                this.draw();
                watchDensity();
            };
        };
        watchDensity();
    }

    /** Asking an element for these makes the browser lay the page out, which is a good part of a zoom's time. */
    measure(): void {
        ({ clientWidth: this.width, clientHeight: this.height, scrollTop: this.top } = this.element);
    }

    get firstRow(): number {
        return Math.floor(this.top / ROW_HEIGHT);
    }

    get rowsInView(): number {
        return Math.max(Math.floor(this.height / ROW_HEIGHT), 1);
    }

    /** Whether the canvas had another size. */
    private fit(): boolean {
        const { canvas } = this;
        const width = Math.floor(this.width * devicePixelRatio);
        const height = Math.floor(this.height * devicePixelRatio);
        if (canvas.width === width && canvas.height === height) return false;
        Object.assign(canvas, { width, height });
        canvas.style.width = `${String(width / devicePixelRatio)}px`;
        canvas.style.height = `${String(height / devicePixelRatio)}px`;
        return true;
    }

    /** With `glides`, the window moves there from where it was, so that the eye can follow. */
    show(scene: Scene, window: Range, isDiff: boolean, glides: boolean): void {
        if (glides && this.scene && !matchMedia("(prefers-reduced-motion: reduce)").matches)
            this.glide = { start: performance.now() - 16, window: this.window, scene: this.scene };
        Object.assign(this, { scene, window, isDiff });
        const length = (scene.row_count + 1) * ROW_HEIGHT;
        this.extent.style.height = `${String(length)}px`;
        this.top = Math.min(this.top, Math.max(length - this.height, 0));
    }

    scrollToRow(row: number): void {
        this.element.scrollTop = row * ROW_HEIGHT;
        this.measure();
    }

    reveal(row: number): void {
        if (row <= this.firstRow) this.scrollToRow(row - 1);
        else if (row + 2 > this.firstRow + this.rowsInView) this.scrollToRow(row + 2 - this.rowsInView);
    }

    /** How far across the window the pointer is. */
    fractionAt({ clientX }: MouseEvent): number {
        return (clientX - this.canvas.getBoundingClientRect().left) / this.width;
    }

    spotAt(event: MouseEvent): Spot | undefined {
        const row = Math.floor(
            (event.clientY - this.canvas.getBoundingClientRect().top + this.top) / ROW_HEIGHT,
        );
        const shape = this.scene && shapeAt(this.scene, row, along(this.window, this.fractionAt(event)));
        return shape && { shape, row };
    }

    /** Where a tooltip is out of the way of the arrow keys: the bottom corner that is further from the box. */
    cornerOf({ from }: Shape): { x: number; y: number } {
        const { left, right, bottom } = this.canvas.getBoundingClientRect();
        return { x: from < along(this.window, 0.5) ? right : left, y: bottom };
    }

    drawSoon(): void {
        this.frame ||= requestAnimationFrame(() => {
            this.draw();
        });
    }

    private currentPainter(): Painter {
        const look = JSON.stringify([document.documentElement.dataset.theme, this.isDiff, devicePixelRatio]);
        if (look !== this.look) this.painter = undefined;
        this.look = look;
        return (this.painter ??= new Painter(this.canvas, new Palette(this.element, this.isDiff), devicePixelRatio));
    }

    draw(): void {
        cancelAnimationFrame(this.frame);
        this.frame = 0;
        if (!this.scene || !this.element.isConnected) return;
        this.fit();
        const painter = this.currentPainter();
        const left = this.glide ? Math.max(1 - (performance.now() - this.glide.start) / GLIDE_MS, 0) ** 3 : 0;
        if (this.glide && left) {
            const { window: before, scene } = this.glide;
            const edge = (side: keyof Range) => along({ from: this.window[side], to: before[side] }, left);
            painter.begin({ from: edge("from"), to: edge("to") }, this.top);
            // Only the old scene has what is sliding out.
            if (before.from < this.window.from || before.to > this.window.to) painter.draw(scene, false);
            painter.draw(this.scene);
            this.drawSoon();
            return;
        }
        this.glide = undefined;
        painter.begin(this.window, this.top);
        painter.draw(this.scene);
        if (this.hovered) painter.outline(this.hovered.shape, this.hovered.row, "text", 1);
        if (this.chosen) painter.outline(this.chosen, this.chosen.row, "text", 2);
    }
}
