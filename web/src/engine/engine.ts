// The page's end of the bridge to the C engine. Requests are answered in order.
import { startFigures } from "./figures";
import type { Answer, Compiled, Fields, ProfileData, Question } from "./messages";

declare const WORKER_SOURCE: string;

/** What an answer wrote as JSON, and what it wrote as bytes. */
export type Reply<View> = View & { bytes: ArrayBuffer };

export class Engine {
    private readonly worker = new Worker(URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" })));
    private readonly waiting = new Map<number, (answer: Answer | Error) => void>();
    private lastId = 0;
    private fault: Error | undefined;
    /** Once this has settled, numbers can be formatted. */
    readonly ready = new Promise<WebAssembly.Module>((resolve, reject) => {
        this.worker.onerror = (event) => {
            this.fault = new Error(`this browser cannot run the page's worker (${event.message})`);
            reject(this.fault);
            for (const settle of this.waiting.values()) settle(this.fault);
        };
        this.worker.onmessage = ({ data }: MessageEvent<Answer | Compiled>) => {
            if ("id" in data) {
                this.waiting.get(data.id)?.(data);
                this.waiting.delete(data.id);
            } else if (typeof data.compiled === "string") {
                reject(new Error(`this browser cannot run WebAssembly; try linecost tui (${data.compiled})`));
            } else {
                resolve(data.compiled);
            }
        };
    }).then(startFigures);

    /** The profile to show, and perhaps an older one to compare it with. After a failure the last ones stay. */
    async load(profiles: readonly ProfileData[]): Promise<void> {
        await this.send({ id: ++this.lastId, profiles });
    }

    /** `name` is a row of the table in web/engine/engine.c. */
    ask<View>(name: string, fields: Fields): Promise<Reply<View>> {
        // Hints name the controls of the box that records, where there is one.
        const place: Fields = document.documentElement.dataset.mode === "served" ? [["served", "1"]] : [];
        return this.send({ id: ++this.lastId, fields: [["ask", name], ...place, ...fields] });
    }

    private async send<View>(question: Question): Promise<Reply<View>> {
        this.worker.postMessage(question);
        const answered = this.fault ?? new Promise<Answer | Error>((settle) => this.waiting.set(question.id, settle));
        await this.ready;
        const answer = await answered;
        if (answer instanceof Error) throw answer;
        const { json, bytes } = answer;
        const view = JSON.parse(json) as View & { error?: string };
        if (view.error !== undefined) throw new Error(view.error);
        return { ...view, bytes };
    }
}
