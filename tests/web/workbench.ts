// A real VS Code: conda-forge's code-server on loopback, with the .vsix installed, and what a user can do in it.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Frame, Locator, Page } from "playwright-core";
import { BUILD, newPage, PATIENCE, ROOT, SCRATCH } from "./harness";

const HOME = join(SCRATCH, "code-server");
const SETTINGS = {
    "chat.disableAIFeatures": true,
    "editor.minimap.enabled": false,
    "extensions.autoCheckUpdates": false,
    "extensions.ignoreRecommendations": true,
    "files.autoSave": "off",
    "git.enabled": false,
    "remote.autoForwardPorts": false,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "terminal.integrated.gpuAcceleration": "off", // so that its text is in the document
    "workbench.colorTheme": "Dark 2026",
    "workbench.enableExperiments": false,
    "workbench.quickOpen.closeOnFocusLost": false, // a page that has just loaded may take the focus at any time
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
};

/** For a command that the palette hides while there is no profile. */
const KEYS = [{ key: "ctrl+alt+h", command: "linecost.goToNext" }];

/** Nothing if it cannot be installed, which CI does not accept. */
export function findCodeServer(): string | undefined {
    try {
        const words = ["code-server", "code-server=4.114"];
        return execFileSync(join(ROOT, "scripts/conda-tool"), words, { encoding: "utf8" }).trim();
    } catch (error) {
        if (process.env.CI === "true") throw error;
        return undefined;
    }
}

/** Opens the folder in a new tab, and ends code-server after `body`. */
export async function inWorkbench(
    prefix: string,
    folder: string,
    environment: NodeJS.ProcessEnv,
    body: (workbench: Workbench) => Promise<void>,
): Promise<void> {
    mkdirSync(join(HOME, "User"), { recursive: true });
    writeFileSync(join(HOME, "User/settings.json"), JSON.stringify(SETTINGS));
    writeFileSync(join(HOME, "User/keybindings.json"), JSON.stringify(KEYS));
    const password = randomUUID();
    const env = {
        ...environment,
        HOME,
        TMPDIR: SCRATCH,
        SHELL: "/bin/sh",
        PASSWORD: password,
        EXTENSIONS_GALLERY: "{}",
    };
    // The package's own launcher splits its arguments at spaces.
    const node = join(prefix, "bin/node");
    const words = [join(prefix, "share/code-server/out/node/entry.js"), "--user-data-dir", HOME];
    words.push("--extensions-dir", join(HOME, "extensions"), "--disable-telemetry", "--disable-update-check");
    execFileSync(node, [...words, "--install-extension", join(BUILD, "linecost.vsix")], { env, timeout: PATIENCE });

    words.push("--bind-addr", "127.0.0.1:0", "--disable-proxy");
    const page = await newPage();
    // It ends even if this process is killed.
    const limited = ["--signal=KILL", "600", node, ...words];
    const server = spawn("timeout", limited, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    const ended = once(server, "exit");
    try {
        let url;
        for await (const line of createInterface(server.stdout))
            if ((url = /listening on (http\S+)/.exec(line)?.[1])) break;
        if (!url) throw new Error("code-server ended before it listened");
        server.stdout.resume();
        await page.request.post(`${url}login`, { form: { password }, maxRedirects: 0 });
        await page.goto(`${url}?folder=${encodeURIComponent(folder)}`);
        await body(new Workbench(page));
    } catch (error) {
        await page.screenshot({ path: join(BUILD, "tests/web/vscode-failure.png") });
        throw error;
    } finally {
        await page.close();
        if (server.pid) process.kill(-server.pid, "SIGKILL");
        await ended;
    }
}

export class Workbench {
    constructor(readonly page: Page) {}

    /** Types into the palette, and takes the entry with that text. */
    async pick(typed: string, entry: string): Promise<void> {
        await this.page.locator(".command-center-center").click();
        await this.page.locator(".quick-input-box input").fill(typed);
        await this.page.locator(".quick-input-list .monaco-list-row", { hasText: entry }).first().click();
    }

    command(title: string): Promise<void> {
        return this.pick(`>${title}`, title);
    }

    /** Its row in the Explorer. Wait for a new file's row before clicking any, since the others move to make room. */
    file(name: string): Locator {
        return this.page.locator(".explorer-item", { hasText: name }).first();
    }

    async open(name: string): Promise<void> {
        await this.file(name).dblclick();
        await this.tab(name).first().waitFor();
    }

    tab(name: string): Locator {
        return this.page.locator(".tab", { hasText: name });
    }

    /** Waits until these are the names of the tabs, group by group. */
    async hasTabs(...groups: string[][]): Promise<void> {
        const look = async () => {
            const all = await this.page.locator(".editor-group-container").all();
            return Promise.all(all.map((group) => group.locator(".tab .label-name").allInnerTexts()));
        };
        await this.until(look, (seen) => JSON.stringify(seen) === JSON.stringify(groups));
    }

    status(text: string | RegExp): Locator {
        return this.page.locator(".statusbar-item", { hasText: text });
    }

    notification(text: string | RegExp): Locator {
        return this.page.locator(".notification-toast", { hasText: text });
    }

    /** What satisfies `isWanted`, once there is such a thing. */
    async until<Seen>(look: () => Promise<Seen>, isWanted: (seen: Seen) => unknown): Promise<Seen> {
        for (const deadline = Date.now() + PATIENCE; ; await this.page.waitForTimeout(100)) {
            const seen = await look();
            if (isWanted(seen)) return seen;
            if (Date.now() > deadline) throw new Error(`Waiting for ${String(isWanted)}, saw ${JSON.stringify(seen)}`);
        }
    }

    /** The webview in which the selector matches something. */
    async webview(selector: string): Promise<Frame> {
        const look = async () => {
            for (const frame of this.page.frames().slice(1))
                if (
                    await frame
                        .locator(selector)
                        .count()
                        .catch(() => 0)
                )
                    return frame;
            return undefined;
        };
        return (await this.until(look, Boolean)) as Frame;
    }

    /** The lines that have a bar, as the browser has drawn them. */
    bars(): Promise<{ text: string; width: number; paint: string; label: string }[]> {
        return this.page.locator(".editor-instance .view-line").evaluateAll((lines) =>
            lines.flatMap((line) => {
                const styles = (part: string) =>
                    [...line.querySelectorAll("span")].map((span) => getComputedStyle(span, part));
                const bar = styles("::before").find(({ backgroundImage }) => backgroundImage !== "none");
                const label = styles("::after").find(({ content }) => content.includes("·"))?.content ?? "";
                const text = (line.textContent ?? "").replace(/\s+/g, " ").trim();
                return bar ? [{ text, width: parseFloat(bar.width), paint: bar.backgroundImage, label }] : [];
            }),
        );
    }

    async typeInTerminal(line: string): Promise<void> {
        await this.page.locator(".terminal-wrapper.active .xterm-helper-textarea").focus();
        await this.page.keyboard.insertText(line);
        await this.page.keyboard.press("Enter");
    }

    async terminalSays(text: string | RegExp): Promise<void> {
        await this.page.locator(".terminal-wrapper.active .xterm-rows", { hasText: text }).waitFor();
    }
}
