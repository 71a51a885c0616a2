// What the mouse, a touchpad or a finger means on the canvas.
import type { Spot, Stage } from "./stage";

export interface Gestures {
    hover(spot: Spot | undefined, event: MouseEvent): void;
    click(spot: Spot, event: MouseEvent): void;
    reset(): void;
    /** `pivot` and `windows` are fractions of the window's width. */
    magnify(times: number, pivot: number): void;
    move(windows: number): void;
}

const LEAST_DRAG = 5;
const PIXELS_IN_A_LINE = 30;

export function listenToPointer(stage: Stage, gestures: Gestures): void {
    const { canvas } = stage;
    let drag: { x: number; hasMoved: boolean } | undefined;
    let beganOnBackground = false;

    canvas.onpointerdown = (event) => {
        drag = { x: event.clientX, hasMoved: false };
    };
    canvas.onpointermove = (event) => {
        if (drag && event.buttons === 1 && (drag.hasMoved || Math.abs(event.clientX - drag.x) >= LEAST_DRAG)) {
            canvas.setPointerCapture(event.pointerId);
            gestures.move((drag.x - event.clientX) / stage.width);
            drag = { x: event.clientX, hasMoved: true };
        } else {
            gestures.hover(stage.spotAt(event), event);
        }
    };
    canvas.onpointerleave = (event) => {
        gestures.hover(undefined, event);
    };
    // A double click on a box zooms once. Its second half may fall on anything, even the background.
    canvas.onclick = (event) => {
        if (event.detail > 1 || drag?.hasMoved) return;
        const spot = stage.spotAt(event);
        beganOnBackground = !spot;
        if (spot) gestures.click(spot, event);
    };
    canvas.ondblclick = () => {
        if (beganOnBackground) gestures.reset();
    };
    // A pinch arrives as the wheel with Ctrl.
    const turn = (event: WheelEvent) => {
        const unit = event.deltaMode ? PIXELS_IN_A_LINE : 1;
        const across = event.shiftKey
            ? event.deltaX || event.deltaY
            : Math.abs(event.deltaX) > Math.abs(event.deltaY) && event.deltaX;
        if (event.ctrlKey || event.metaKey)
            gestures.magnify(
                Math.exp(-Math.max(Math.min(event.deltaY * unit, 40), -40) / 100),
                stage.fractionAt(event),
            );
        else if (across) gestures.move((across * unit) / stage.width);
        else return;
        event.preventDefault();
    };
    canvas.addEventListener("wheel", turn, { passive: false });
}
