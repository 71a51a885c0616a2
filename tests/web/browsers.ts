// Starts Debian's Chromium or Firefox, whichever run.js chose, so that it can reach no other machine.
import { type Browser, chromium, firefox } from "playwright-core";

export const IS_FIREFOX = process.env.LINECOST_TEST_BROWSER === "firefox";

/** Playwright's own settings turn off updates and telemetry. Whatever else would call home finds no address. */
const FIREFOX_SETTINGS = {
    "network.dns.disabled": true,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": false,
    "dom.push.connection.enabled": false,
};

export function launchBrowser(home: string): Promise<Browser> {
    const executablePath = process.env.LINECOST_TEST_BROWSER_PATH;
    if (!IS_FIREFOX) {
        const args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"];
        return chromium.launch({ executablePath, args });
    }
    // This channel speaks WebDriver BiDi, and so needs no patched Firefox.
    const env = { ...process.env, HOME: home };
    return firefox.launch({ channel: "moz-firefox", executablePath, firefoxUserPrefs: FIREFOX_SETTINGS, env });
}
