// The timeline's screen. Its field of the state is `window`, FROM:TO in ns.
import type { Range } from "../flame/scene";
import { along } from "../flame/span";
import { Tooltip } from "../flame/tooltip";
import { fill, h } from "../parts/dom";
import { baseName, fileState, link } from "../parts/links";
import type { Screen, ScreenKind, View } from "../shell/screen";
import { invocationsOf } from "./invocations";
import { paint } from "./paint";
import { LINE_HEIGHT, RULER_HEIGHT, pieceNear, sceneOf, type Layout, type Piece, type Scene } from "./scene";

interface Detail {
    name: string;
    noun: string;
    module: string;
    figures: string;
    text: string;
    file: string;
    line: number;
    kind: number;
    row: number;
    first: number;
    /** What finds its first span again in more of the recording, or under other filters. */
    identity: { track: string; start: number; duration: number };
}

const [PIXELS_IN_A_CELL, REACH, NARROWEST, SETTLE_MS] = [2, 5, 10, 200];
const HINT = "The wheel zooms, and a drag moves. Click a zone for its invocations, and double-click to zoom to it.";

class Timeline implements Screen {
    private readonly canvas = h("canvas", { tabindex: 0, role: "application", "aria-label": "Timeline. Arrow keys move, and Enter zooms." });
    private readonly extent = h("div", {}, this.canvas);
    private readonly stage = h("div", { class: "flame-stage", tabindex: -1 }, this.extent);
    private readonly panel = h("div", { class: "timeline-panel", "aria-live": "polite" });
    private readonly tooltip = new Tooltip();
    readonly element = h("div", { class: "flame" }, this.stage, this.panel, this.tooltip.element);

    private view: View | undefined;
    private scene: Scene | undefined;
    private window: Range = { from: 0, to: 1 };
    private chosen: Piece | undefined;
    private identity: Detail["identity"] | undefined;
    private hovered: Piece | undefined;
    private following: { isStale: boolean } | undefined;
    private settling = 0;

    constructor() {
        const { canvas, stage } = this;
        let travelled = 0;
        new ResizeObserver(() => void this.follow()).observe(stage);
        stage.onscroll = () => void this.follow();
        canvas.onpointerdown = () => (travelled = 0);
        canvas.onpointermove = (event) => {
            travelled += event.buttons === 1 ? Math.hypot(event.movementX, event.movementY) : 0;
            if (event.buttons !== 1 || travelled < REACH) return void this.hover(this.pieceAt(event), event);
            canvas.setPointerCapture(event.pointerId);
            stage.scrollTop -= event.movementY;
            this.move(-event.movementX / canvas.clientWidth);
        };
        canvas.onpointerleave = (event) => void this.hover(undefined, event);
        canvas.onclick = (event) => travelled < REACH && event.detail < 2 && void this.choose(this.pieceAt(event));
        canvas.ondblclick = () => {
            this.zoomTo(this.chosen);
        };
        const turn = (event: WheelEvent) => {
            const unit = event.deltaMode ? 30 : 1;
            if (event.shiftKey) stage.scrollTop += (event.deltaY || event.deltaX) * unit;
            else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) this.move((event.deltaX * unit) / canvas.clientWidth);
            else this.magnify(Math.exp((-event.deltaY * unit) / (event.ctrlKey ? 100 : 300)), event.offsetX / canvas.clientWidth);
            event.preventDefault();
        };
        canvas.addEventListener("wheel", turn, { passive: false });
    }

    async show(view: View): Promise<void> {
        const isNew = view.summary !== this.view?.summary;
        const [from = NaN, to = NaN] = (view.state.get("window") ?? "").split(":").map(Number);
        clearTimeout(this.settling);
        this.view = view;
        const following: { isStale: boolean } = (this.following = { isStale: false });
        const before = this.window;
        const scene = await this.layOut(view, from < to ? { from, to } : undefined);
        if (this.window === before) this.window = scene.window;
        if (isNew) await this.choose(await this.findChosen(view));
        this.draw();
        this.following = undefined;
        if (following.isStale) void this.follow();
    }

    private async findChosen(view: View): Promise<Piece | undefined> {
        const { chosen, identity } = this;
        if (!chosen || !identity) return undefined;
        const found = await view.ask<Detail>("timeline-piece", { ...identity, count: chosen.count }).catch(() => undefined);
        // The user may have chosen another meanwhile.
        return this.chosen === chosen ? found && { ...chosen, row: found.row, first: found.first } : this.chosen;
    }

    private async layOut(view: View, window: Range | undefined): Promise<Scene> {
        const { stage } = this;
        const lines = { line: Math.max(stage.scrollTop / LINE_HEIGHT - 8, 0), lines: stage.clientHeight / LINE_HEIGHT + 16 };
        this.scene = sceneOf(await view.ask<Layout>("timeline", { ...window, ...lines, cells: stage.clientWidth / PIXELS_IN_A_CELL }));
        this.extent.style.height = `${String(RULER_HEIGHT + (this.scene.line_count + 1) * LINE_HEIGHT)}px`;
        return this.scene;
    }

    private draw(): void {
        Object.assign(this.canvas.style, { width: "100%", height: `${String(this.stage.clientHeight)}px` });
        if (this.scene) paint(this.canvas, this.scene, this.window, this.stage.scrollTop, this.chosen);
    }

    /** Keeps up with a gesture, one request at a time. A new view takes over from it. */
    private async follow(): Promise<void> {
        if (this.following) this.following.isStale = true;
        if (this.following || !this.view || !this.element.isConnected) return;
        const following: { isStale: boolean } = (this.following = { isStale: false });
        await this.layOut(this.view, this.window);
        this.draw();
        this.following = undefined;
        if (following.isStale) requestAnimationFrame(() => void this.follow());
    }

    /** Browsers limit how often the URL may change, so it waits for a gesture to end. */
    private place(from: number, width: number, replace = true): void {
        const whole = this.scene?.whole ?? this.window;
        const kept = Math.min(Math.max(width, NARROWEST), whole.to - whole.from);
        const start = Math.min(Math.max(from, whole.from), whole.to - kept);
        this.window = { from: start, to: start + kept };
        this.tooltip.hide();
        void this.follow();
        clearTimeout(this.settling);
        const settle = () => {
            if (this.element.isConnected) this.view?.go(this.view.state.with({ window: `${start.toFixed(0)}:${(start + kept).toFixed(0)}` }), replace);
        };
        if (replace) this.settling = setTimeout(settle, SETTLE_MS);
        else settle();
    }

    private get width(): number {
        return this.window.to - this.window.from;
    }

    private move(windows: number): void {
        this.place(along(this.window, windows), this.width);
    }

    private magnify(times: number, pivot = 0.5): void {
        this.place(along(this.window, pivot) - (pivot * this.width) / times, this.width / times);
    }

    private zoomTo(piece: Piece | undefined): void {
        const width = piece ? piece.end - piece.start || this.width / 10 : 0;
        if (piece) this.place(piece.start - width / 20, width * 1.1, false);
        else this.view?.go(this.view.state.with({ window: null }));
    }

    private pieceAt({ offsetX, offsetY }: MouseEvent): Piece | undefined {
        const at = (offsetY - RULER_HEIGHT + this.stage.scrollTop) / LINE_HEIGHT;
        const row = this.scene?.rows.find(({ line, lines }) => at >= line && at < line + lines);
        const pixel = this.width / this.canvas.clientWidth;
        return this.scene && row && pieceNear(this.scene, row.index, this.window.from + offsetX * pixel, row.shape === "plot" ? Infinity : REACH * pixel);
    }

    private async detailOf(piece: Piece | undefined): Promise<Detail | undefined> {
        return piece && this.view?.ask<Detail>("timeline-piece", { row: piece.row, first: piece.first, count: piece.count });
    }

    private async hover(piece: Piece | undefined, event: MouseEvent): Promise<void> {
        const { element } = this.tooltip;
        if (piece !== this.hovered || element.hidden) {
            this.hovered = piece;
            const detail = await this.detailOf(piece);
            if (piece !== this.hovered) return;
            element.hidden = !detail;
            if (!detail) return;
            const place = [detail.noun, detail.module, detail.file && `${baseName(detail.file)}:${String(detail.line)}`].filter(Boolean).join(" · ");
            fill(element, h("p", { class: "title" }, h("b", {}, detail.name)), h("p", { class: "place" }, place), h("p", {}, detail.figures), detail.text && h("code", {}, detail.text));
        }
        this.tooltip.moveTo({ x: event.clientX, y: event.clientY });
    }

    private async choose(piece: Piece | undefined): Promise<void> {
        const { view } = this;
        this.chosen = piece;
        this.draw();
        const detail = await this.detailOf(piece);
        if (piece === this.chosen) this.identity = detail?.identity;
        const invocations = view && detail && (await invocationsOf(view, { kind: detail.kind }));
        if (piece !== this.chosen) return;
        const source = view && detail?.file && link(fileState(view, { ...detail, mine: true }), {}, `${baseName(detail.file)}:${String(detail.line)}`);
        const hint = h("p", { class: "dim" }, this.scene?.line_count ? HINT : "The filters leave no zone.");
        fill(this.panel, detail ? h("p", {}, h("b", {}, detail.name), ` ${detail.figures} `, source, ` ${detail.text}`) : hint, invocations);
    }

    private step(across: number, down: number): void {
        const { scene, chosen, stage } = this;
        const row = chosen ? scene?.rows.find(({ index }) => index === chosen.row + down) : scene?.rows[0];
        if (!scene || !row) return;
        const pieces = scene.pieces.get(row.index) ?? [];
        const near = pieceNear(scene, row.index, Math.max(chosen?.start ?? -Infinity, this.window.from));
        const next = near && pieces[pieces.indexOf(near) + (chosen ? across : 0)];
        if (next) void this.choose(next);
        else if (across) this.move(across / 2);
        else if (chosen) this.chosen = { ...chosen, row: row.index };
        const top = (row.line - 1) * LINE_HEIGHT;
        stage.scrollTop = Math.min(Math.max(stage.scrollTop, top + (row.lines + 3) * LINE_HEIGHT - stage.clientHeight), top);
    }

    press(event: KeyboardEvent): boolean {
        if (event.ctrlKey || event.metaKey || event.altKey || (event.key === "Enter" && event.target instanceof HTMLAnchorElement)) return false;
        const { chosen, window } = this;
        const pivot = chosen && chosen.start >= window.from && chosen.start <= window.to ? (chosen.start - window.from) / this.width : 0.5;
        switch (event.key) {
            case "+": case "=": this.magnify(2, pivot); break;
            case "-": this.magnify(0.5, pivot); break;
            case "<": case ",": this.move(-0.25); break;
            case ">": case ".": this.move(0.25); break;
            case "ArrowLeft": this.step(-1, 0); break;
            case "ArrowRight": this.step(1, 0); break;
            case "ArrowUp": this.step(0, -1); break;
            case "ArrowDown": this.step(0, 1); break;
            case "Enter": this.zoomTo(chosen); break;
            case "Escape": case "0": this.zoomTo(undefined); break;
            default: return false;
        }
        return true;
    }
}

export const timeline: ScreenKind = {
    name: "timeline",
    title: "Timeline",
    keys: [["Arrows", "Choose a zone"], ["Enter", "Zoom to it"], ["+ -", "Zoom in and out"], ["< >", "Earlier and later"], ["Esc", "The whole run"]],
    offered: (summary) => summary.spans > 0 && summary.old_total === null,
    create: () => new Timeline(),
};
