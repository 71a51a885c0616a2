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
    if (held.length) {
        const profiles = held.map((element) => element.textContent ?? "");
        // The editor marks a page that takes over from that of the file's last recording.
        const isCarried = document.body.dataset.carried !== undefined;
        return shell.during("Opening the profile", isCarried ? shell.replace(profiles) : shell.load(profiles));
    }
    shell.showWelcome("Drop a .lcp file here. It is read in this browser, and sent nowhere.");
    const url = new URLSearchParams(location.search).get("url");
    if (!url || document.documentElement.dataset.mode !== "viewer") return;
    const opened = fetchProfile(url).then((bytes) => shell.load([bytes], url));
    await shell.during(`Opening ${url}`, opened);
}

addEventListener("DOMContentLoaded", () => {
    const shell = new Shell(engine, screens);
    start(shell).catch((error: unknown) => {
        shell.showError(error);
    });
});
