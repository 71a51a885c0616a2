// The scenes that were shown last, so that zooming out and going back do not wait for the engine.
import type { View } from "../shell/screen";
import type { Changes } from "../shell/state";
import { sceneOf, type Layout, type Scene } from "./scene";

const KEPT = 16;

export class RecentScenes {
    /** From the least recently used. */
    private readonly scenes = new Map<string, Scene>();

    async get(view: View, fields: Changes): Promise<Scene> {
        const key = JSON.stringify([view.edition, view.state.query(), fields]);
        const scene = this.scenes.get(key) ?? sceneOf(await view.ask<Layout>("flame", fields), view.summary);
        this.scenes.delete(key);
        this.scenes.set(key, scene);
        for (const old of [...this.scenes.keys()].slice(0, -KEPT)) this.scenes.delete(old);
        return scene;
    }
}
