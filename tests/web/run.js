// Usage: node tests/web/run.js [WORD...]
// Runs every *_test.ts in this folder, or those whose names hold a WORD, in one process and so with one browser.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { argv, env, exit, stderr } from "node:process";
import { fileURLToPath, pathToFileURL, URL } from "node:url";

const folder = fileURLToPath(new URL(".", import.meta.url));
env.LINECOST_TEST_ROOT = join(folder, "../..");
env.LINECOST_TEST_BUILD ??= join(env.LINECOST_TEST_ROOT, "build");
env.LINECOST_TEST_CHROMIUM ??=
    env.PATH.split(delimiter)
        .map((bin) => join(bin, "chromium"))
        .find(existsSync) ?? "";
if (!env.LINECOST_TEST_CHROMIUM || !existsSync(join(env.LINECOST_TEST_BUILD, "web/page.html"))) {
    stderr.write("These tests need chromium, and a build that has the page.\n");
    exit(env.CI === "true" ? 1 : 77);
}

const words = argv.slice(2);
const tests = readdirSync(folder).filter((name) => name.endsWith("_test.ts"));
const chosen = tests.filter((name) => !words.length || words.some((word) => name.includes(word)));
const outfile = join(env.LINECOST_TEST_BUILD, "tests/web/all.cjs");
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
