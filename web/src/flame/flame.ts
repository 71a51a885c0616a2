// The flame graph's screen. Its fields of the state are `order`, `find`, `zoom` (a box) and `span` (a part of that).
import "./flame.css";
import { h } from "../parts/dom";
import { openInEditor } from "../parts/editor";
import { fileState } from "../parts/links";
import type { Screen, ScreenKind, View } from "../shell/screen";
import type { Changes } from "../shell/state";
import { listenToPointer, type Gestures } from "./pointer";
import { RecentScenes } from "./recent";
import { boxesIn, idOf, neighbour, rowOf, type Detail, type Range, type Shape } from "./scene";
import { magnified, moved, partOf, readSpan, WHOLE, writeSpan } from "./span";
import { Stage, type Spot } from "./stage";
import { inOrder, Toolbar, UNZOOMED } from "./toolbar";
import { Tooltip } from "./tooltip";

/** Rows of callers that stay in view above a zoomed box. */
const CONTEXT = 2;
/** Browsers limit how often the URL may change, so it waits for a gesture to end. */
const SETTLE_MS = 200;

const spotOf = (shape: Shape): Spot => ({ shape, row: shape.row });

class Flame implements Screen, Gestures {
    private readonly toolbar = new Toolbar();
    private readonly tooltip = new Tooltip();
    private readonly stage = new Stage(() => void this.follow());
    readonly element = h(
        "div",
        { class: "flame" },
        this.toolbar.element,
        this.stage.element,
        this.toolbar.legend,
        this.tooltip.element,
    );

    private readonly scenes = new RecentScenes();
    private view: View | undefined;
    /** What the scene was laid out for: the same text means the same positions. */
    private graph = "";
    private zoom: string | null = null;
    private rows: Range = { from: 0, to: 0 };
    private span = WHOLE;
    private settling = 0;
    private following: { isStale: boolean } | undefined;
    private described: Spot | undefined;
    private point = { x: 0, y: 0 };

    constructor() {
        const { search, reset } = this.toolbar;
        const { stage } = this;
        listenToPointer(stage, this);
        reset.onclick = () => {
            this.reset();
        };
        search.oninput = () => {
            this.go({ find: search.value || null }, this.view?.state.get("find") !== null);
        };
        search.onkeydown = (event) => {
            if (event.key !== "Enter") return;
            stage.canvas.focus();
            this.chooseNextMatch();
        };
        stage.element.onscroll = () => {
            stage.measure();
            stage.drawSoon();
            if (stage.hovered) this.forgetHover();
            const margin = stage.rowsInView / 4;
            const isNearEdge =
                Math.max(stage.firstRow - margin, 0) < this.rows.from ||
                stage.firstRow + stage.rowsInView + margin > this.rows.to;
            if (isNearEdge) void this.follow();
        };
    }

    async show(view: View): Promise<void> {
        const { state } = view;
        const { stage } = this;
        const graph = JSON.stringify([view.edition, state.query(), state.get("order")]);
        const zoom = state.get("zoom");
        if (view.summary !== this.view?.summary) this.toolbar.showLegend(view);
        clearTimeout(this.settling);
        this.view = view;
        this.span = readSpan(state.get("span"));
        const following: { isStale: boolean } = (this.following = { isStale: false });
        if (!stage.width || graph !== this.graph) stage.measure();
        const row = rowOf(zoom);
        const isInView = row >= stage.firstRow && row < stage.firstRow + stage.rowsInView;
        const hasZoomed = zoom !== this.zoom;
        let top = hasZoomed && !isInView ? row - CONTEXT : stage.firstRow;
        const scene = await this.layOut(view, top, graph === this.graph && hasZoomed);
        const overflows = scene.row_count > top + stage.rowsInView && scene.zoom.row > top + stage.rowsInView / 2;
        if (hasZoomed && (overflows || scene.zoom.row !== row)) top = scene.zoom.row - CONTEXT;
        if (hasZoomed && Math.max(top, 0) !== stage.firstRow) stage.scrollToRow(top);
        if (graph !== this.graph) stage.chosen = undefined;
        [this.graph, this.zoom] = [graph, zoom];
        if (this.described !== undefined || stage.hovered) this.forgetHover();
        // First, because choosing a canvas's font works out the styles of whatever has changed.
        stage.draw();
        this.toolbar.show(view, scene);
        if (stage.chosen) void this.describe(spotOf(stage.chosen), stage.cornerOf(stage.chosen));
        this.following = undefined;
        if (following.isStale) void this.follow();
    }

    private fields({ state }: View): Changes {
        return { order: state.get("order"), find: state.get("find"), zoom: state.get("zoom") };
    }

    /** It takes more rows than fit, so that scrolling seldom waits. */
    private async layOut(view: View, top: number, glides: boolean) {
        const { stage } = this;
        const rows = { from: Math.max(top - (stage.rowsInView >> 1), 0), to: Math.max(top, 0) + 2 * stage.rowsInView };
        const window = { ...this.span, pixels: stage.width, first_row: rows.from, last_row: rows.to };
        const scene = await this.scenes.get(view, { ...this.fields(view), ...window });
        const { chosen } = stage;
        this.rows = rows;
        stage.chosen = chosen && boxesIn(scene, chosen.row).find(({ step }) => step === chosen.step);
        stage.show(scene, partOf(scene.zoom, this.span), view.summary.old_total !== null, glides);
        return scene;
    }

    /** Keeps up with a gesture, one request at a time. A new view takes over from it. */
    private async follow(): Promise<void> {
        if (this.following) this.following.isStale = true;
        if (this.following || !this.view) return;
        const following: { isStale: boolean } = (this.following = { isStale: true });
        while (following.isStale) {
            following.isStale = false;
            await this.layOut(this.view, this.stage.firstRow, false);
            this.stage.drawSoon();
        }
        this.following = undefined;
    }

    private go(changes: Changes, replace = false): void {
        this.view?.go(this.view.state.with(changes), replace);
    }

    private setSpan(span: Range): void {
        const { stage } = this;
        if (!stage.scene || (span.from === this.span.from && span.to === this.span.to)) return;
        this.span = span;
        stage.window = partOf(stage.scene.zoom, span);
        this.forgetHover();
        void this.follow();
        clearTimeout(this.settling);
        this.settling = setTimeout(() => {
            if (this.element.isConnected) this.go({ span: writeSpan(span) }, this.view?.state.get("span") !== null);
        }, SETTLE_MS);
    }

    magnify(times: number, pivot: number): void {
        this.setSpan(magnified(this.span, times, pivot));
    }

    move(windows: number): void {
        this.setSpan(moved(this.span, windows));
    }

    reset(): void {
        this.stage.scrollToRow(0);
        this.go(UNZOOMED);
    }

    private detailOf({ shape, row }: Spot): Promise<Detail> | undefined {
        return this.view?.ask<Detail>("flame-box", { ...this.fields(this.view), row, step: shape.step });
    }

    private async describe(spot: Spot, point: { x: number; y: number }): Promise<void> {
        this.point = point;
        if (spot.shape !== this.described?.shape || spot.row !== this.described.row) {
            this.described = spot;
            const detail = await this.detailOf(spot);
            if (this.described !== spot || !detail || !this.view || !this.stage.scene) return;
            this.tooltip.show(detail, this.stage.scene, this.view.summary);
        }
        this.tooltip.moveTo(this.point);
    }

    private forgetHover(): void {
        this.stage.hovered = this.described = undefined;
        this.tooltip.hide();
        this.stage.drawSoon();
    }

    hover(spot: Spot | undefined, { clientX: x, clientY: y }: MouseEvent): void {
        const { stage } = this;
        stage.canvas.style.cursor = spot ? "pointer" : "";
        if (!spot && stage.hovered) this.forgetHover();
        if (!spot) return;
        if (spot.shape !== stage.hovered?.shape || spot.row !== stage.hovered.row) stage.drawSoon();
        stage.hovered = spot;
        void this.describe(spot, { x, y });
    }

    click(spot: Spot, event: MouseEvent): void {
        this.stage.chosen = undefined;
        if (event.ctrlKey || event.metaKey || event.shiftKey) void this.open(spot, !event.shiftKey);
        else void this.zoomTo(spot);
    }

    private async zoomTo(spot: Spot): Promise<void> {
        const box = spot.shape.isSliver ? await this.detailOf(spot) : spot.shape;
        const isWhole = spot.row === 0 && spot.shape.to - spot.shape.from === this.stage.scene?.whole;
        if (box) this.go({ zoom: !isWhole && idOf(box), span: null });
    }

    private async open(spot: Spot, inEditor: boolean): Promise<void> {
        const box = await this.detailOf(spot);
        if (!box?.file || !this.view) return;
        if (inEditor) await openInEditor(this.view, box);
        else this.view.go(fileState(this.view, box));
    }

    private choose(box: Shape | undefined): void {
        const { stage } = this;
        if (!box) return;
        stage.chosen = box;
        stage.hovered = undefined;
        stage.reveal(box.row);
        stage.drawSoon();
        void this.describe(spotOf(box), stage.cornerOf(box));
    }

    private chooseNextMatch(): void {
        const matches = this.stage.scene?.shapes.filter(({ isMatch }) => isMatch) ?? [];
        this.choose(matches[matches.findIndex((box) => box === this.stage.chosen) + 1] ?? matches[0]);
    }

    press(event: KeyboardEvent): boolean {
        const { stage, view } = this;
        const { scene, chosen } = stage;
        if (!scene || !view || event.ctrlKey || event.metaKey || event.altKey) return false;
        if (event.key === "Enter" && event.target instanceof Element && event.target.matches("a, button, summary"))
            return false;
        const step = () => {
            stage.canvas.focus();
            const first = boxesIn(scene, Math.max(scene.zoom.row, stage.firstRow))[0];
            this.choose(chosen ? neighbour(scene, chosen, event.key) : first);
        };
        const toggle = (order: string) => () => {
            view.go(inOrder(view.state, scene.order === order ? "cost" : order));
        };
        const zoomOut = () => {
            const [caller] = boxesIn(scene, scene.zoom.row - 1);
            if (view.state.get("span") !== null) this.go({ span: null });
            else if (caller) void this.zoomTo(spotOf(caller));
            else this.reset();
        };
        const open = (inEditor: boolean) => () => {
            const box = chosen ?? (scene.zoom.is_whole ? undefined : boxesIn(scene, scene.zoom.row)[0]);
            return box && this.open(spotOf(box), inEditor);
        };
        const actions: Record<string, () => unknown> = {
            ArrowUp: step,
            ArrowDown: step,
            ArrowLeft: event.shiftKey
                ? () => {
                      this.move(-0.25);
                  }
                : step,
            ArrowRight: event.shiftKey
                ? () => {
                      this.move(0.25);
                  }
                : step,
            Enter: () => chosen && this.zoomTo(spotOf(chosen)),
            Backspace: zoomOut,
            Escape: () => {
                stage.chosen = undefined;
                this.forgetHover();
            },
            "0": () => {
                this.reset();
            },
            "+": () => {
                this.magnify(2, 0.5);
            },
            "=": () => {
                this.magnify(2, 0.5);
            },
            "-": () => {
                this.magnify(0.5, 0.5);
            },
            "/": () => {
                this.toolbar.search.focus();
                this.toolbar.search.select();
            },
            n: () => {
                this.chooseNextMatch();
            },
            e: open(true),
            s: open(false),
            o: toggle("time"),
            i: toggle("inverted"),
        };
        actions[event.key]?.();
        return event.key in actions;
    }
}

export const flame: ScreenKind = {
    name: "flame",
    title: "Flame graph",
    keys: [
        ["↑ ↓ ← →", "Choose a box"],
        ["Enter", "Zoom to it"],
        ["Backspace", "Zoom out"],
        ["0", "Reset the view"],
        ["+ −", "Magnify; Shift with ← → then moves"],
        ["/ n", "Search; next match"],
        ["e s", "Open the chosen or zoomed box in the editor; show its file"],
        ["o i", "Time order; inverted"],
    ],
    create: () => new Flame(),
};
