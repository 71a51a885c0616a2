// Light or dark: the host's, until the user chooses.
import { h } from "../parts/dom";
import type { Host } from "./host";

export class Theme {
    readonly button = h("button", { class: "icon", title: "Light or dark (t)", "aria-label": "Light or dark" }, "◐");

    constructor(
        private readonly host: Host,
        private readonly changed: () => void,
    ) {
        this.button.onclick = () => {
            this.flip();
        };
        host.onThemeChange(() => {
            this.apply();
            changed();
        });
        this.apply();
    }

    flip(): void {
        this.host.remember("theme", document.documentElement.dataset.theme === "dark" ? "light" : "dark");
        this.apply();
        this.changed();
    }

    private apply(): void {
        document.documentElement.dataset.theme = this.host.recall("theme") ?? (this.host.isDark() ? "dark" : "light");
    }
}
