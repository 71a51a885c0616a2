// Draws a scene in a window, which may have moved on since the scene was laid out.
import type { Range } from "../flame/scene";
import { formatValue } from "../parts/units";
import { LINE_HEIGHT, RULER_HEIGHT, type Piece, type Row, type Scene } from "./scene";

interface Sheet {
    pen: CanvasRenderingContext2D;
    scene: Scene;
    width: number;
    x: (time: number) => number;
    colour: (name: string) => string;
}

const LEAST_LABELLED = 24;
const fillOf = ({ color }: Piece) => `#${color.toString(16).padStart(6, "0")}`;
const inkOn = ({ color }: Piece) => (0.299 * (color >> 16) + 0.587 * ((color >> 8) & 255) + 0.114 * (color & 255) > 115 ? "#10141c" : "#fff");

function paintBox({ pen, scene, x }: Sheet, piece: Piece, top: number): void {
    const left = x(piece.start);
    const width = Math.max(x(piece.end) - left, 1);
    pen.fillStyle = fillOf(piece);
    // A crowd is as solid as it is busy.
    pen.globalAlpha = piece.count > 1 ? 0.35 + (0.55 * piece.busy) / Math.max(piece.end - piece.start, 1) : 1;
    pen.fillRect(left, top + 1, width > 4 ? width - 1 : width, LINE_HEIGHT - 2);
    pen.globalAlpha = 1;
    if (width < LEAST_LABELLED || piece.count > 1) return;
    const name = scene.names[piece.name] ?? "";
    const whole = `${name}  ${formatValue(piece.busy, { unit: "ns" })}`;
    const fits = (text: string) => pen.measureText(text).width < width - 8;
    let label = fits(whole) ? whole : name;
    for (let kept = Math.min(name.length, Math.floor(width / 5)); kept > 0 && !fits(label); kept--) label = `${name.slice(0, kept)}…`;
    pen.fillStyle = inkOn(piece);
    pen.fillText(label, left + 4, top + LINE_HEIGHT / 2);
}

function paintMark({ pen, x }: Sheet, piece: Piece, top: number): void {
    const middle = x(piece.start);
    pen.fillStyle = fillOf(piece);
    pen.beginPath();
    pen.moveTo(middle - 5, top + 3);
    pen.lineTo(middle + 5, top + 3);
    pen.lineTo(middle, top + LINE_HEIGHT - 3);
    pen.fill();
}

/** A value holds until the next. */
function paintPlot({ pen, x, width, colour }: Sheet, pieces: Piece[], top: number, height: number): void {
    const y = (share: number) => top + height - 3 - share * (height - 6);
    pen.beginPath();
    pieces.forEach((piece, i) => {
        for (const share of [piece.low, piece.high, piece.last]) pen.lineTo(x(piece.start), y(share));
        pen.lineTo(x(pieces[i + 1]?.start ?? Infinity), y(piece.last));
    });
    pen.strokeStyle = pen.fillStyle = colour("link");
    pen.stroke();
    pen.lineTo(width, y(0));
    pen.lineTo(x(pieces[0]?.start ?? 0), y(0));
    pen.globalAlpha = 0.15;
    pen.fill();
    pen.globalAlpha = 1;
}

function paintRow(sheet: Sheet, row: Row, top: number): void {
    const { pen, colour } = sheet;
    if (row.title !== null) {
        pen.fillStyle = colour("page");
        pen.fillRect(0, top - LINE_HEIGHT + 1, sheet.width, LINE_HEIGHT - 2);
        pen.fillStyle = colour("text");
        pen.fillText(row.title, 4, top - LINE_HEIGHT / 2);
        pen.fillStyle = colour("dim");
        pen.fillText(row.remark, 16 + pen.measureText(row.title).width, top - LINE_HEIGHT / 2);
    }
    const pieces = sheet.scene.pieces.get(row.index) ?? [];
    if (row.shape === "plot") paintPlot(sheet, pieces, top, row.lines * LINE_HEIGHT);
    else for (const piece of pieces) (row.shape === "mark" ? paintMark : paintBox)(sheet, piece, top);
}

export function paint(canvas: HTMLCanvasElement, scene: Scene, window: Range, scroll: number, chosen?: Piece): void {
    const pen = canvas.getContext("2d");
    if (!pen) return;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const colour = (name: string) => style.getPropertyValue(`--${name}`);
    const x = (time: number) => Math.min(Math.max(((time - window.from) / (window.to - window.from)) * width, -2), width + 2);
    pen.font = `12px ${style.fontFamily}`;
    pen.textBaseline = "middle";
    pen.fillStyle = colour("line");
    for (const { time } of scene.ticks) pen.fillRect(Math.round(x(time)), 0, 1, height);
    for (const row of scene.rows) {
        const top = RULER_HEIGHT + row.line * LINE_HEIGHT - scroll;
        paintRow({ pen, scene, width, x, colour }, row, top);
        pen.strokeStyle = colour("text");
        if (chosen?.row === row.index) pen.strokeRect(x(chosen.start) - 0.5, top + 0.5, Math.max(x(chosen.end) - x(chosen.start), 2), row.lines * LINE_HEIGHT - 1);
    }
    pen.fillStyle = colour("card");
    pen.fillRect(0, 0, width, RULER_HEIGHT);
    pen.fillStyle = colour("dim");
    for (const { time, label } of scene.ticks) {
        pen.fillRect(Math.round(x(time)), 6, 1, RULER_HEIGHT - 6);
        pen.fillText(label, x(time) + 5, RULER_HEIGHT / 2);
    }
}
