// Starts the page in the mode that src/ui/html/page.c wrote into it.
import "./shell/theme.css";
import "./shell/shell.css";
import "./parts/parts.css";
import { Engine } from "./engine/engine";
import { screens } from "./screens";
import { Bar } from "./serve/serve";
import { fetchProfile } from "./shell/opening";
import { Shell } from "./shell/shell";

// The engine compiles while the browser reads the profiles, which come after this script.
const engine = new Engine();

async function start(shell: Shell): Promise<void> {
    if (document.documentElement.dataset.mode === "served") {
        await engine.ready; // the bar shows figures before there is a profile
        return new Bar(shell).follow();
    }
    const held = [...document.querySelectorAll("script[type='application/x-linecost']")];
    if (held.length) return shell.load(held.map((element) => element.textContent ?? ""));
    shell.showWelcome("Drop a .lcp file here. It is read in this browser, and sent nowhere.");
    const url = new URLSearchParams(location.search).get("url");
    if (url && document.documentElement.dataset.mode === "viewer") await shell.load([await fetchProfile(url)]);
}

addEventListener("DOMContentLoaded", () => {
    const shell = new Shell(engine, screens);
    start(shell).catch((error: unknown) => {
        shell.showError(error);
    });
});
