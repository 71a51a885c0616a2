// Usage: node tests/web/run.js [--chromium|--firefox] [WORD...]
// Runs every *_test.ts in this folder, or those whose names start with a WORD, in one process and so with one browser.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { argv, env, exit, stderr } from "node:process";
import { fileURLToPath, pathToFileURL, URL } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
env.LINECOST_TEST_ROOT = join(folder, "../..");
env.LINECOST_TEST_BUILD ??= join(env.LINECOST_TEST_ROOT, "build");
env.LINECOST_TEST_BROWSER = argv.includes("--firefox") ? "firefox" : "chromium";
const program = env.LINECOST_TEST_BROWSER === "firefox" ? "firefox-esr" : "chromium";
env.LINECOST_TEST_BROWSER_PATH ??=
    env.PATH.split(delimiter)
        .map((bin) => join(bin, program))
        .find(existsSync) ?? "";
if (!env.LINECOST_TEST_BROWSER_PATH || !existsSync(join(env.LINECOST_TEST_BUILD, "web/page.html"))) {
    stderr.write(`These tests need ${program}, and a build that has the page.\n`);
    exit(env.CI === "true" ? 1 : 77);
}

const words = argv.slice(2).filter((word) => !word.startsWith("--"));
const tests = readdirSync(folder).filter((name) => name.endsWith("_test.ts"));
const chosen = tests.filter((name) => !words.length || words.some((word) => name.startsWith(word)));
// Several of these run side by side.
const outfile = join(env.LINECOST_TEST_BUILD, "tests/web", `${[program, ...words].join("-")}.cjs`);
mkdirSync(join(outfile, ".."), { recursive: true });
const { buildSync } = await import("esbuild");
buildSync({
    stdin: { contents: chosen.map((name) => `import "./${name}";`).join("\n"), resolveDir: folder },
    bundle: true,
    platform: "node",
    sourcemap: "inline",
    alias: { "playwright-core": createRequire(import.meta.url).resolve("playwright-core") },
    external: ["*/playwright-core/index.js"],
    outfile,
});
await import(pathToFileURL(outfile).href);
