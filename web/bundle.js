// Usage: node bundle.js ENGINE.wasm PAGE.html
// Writes the part of the page that is the same for every profile. src/ui/html/page.c writes the rest around it.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { argv } from "node:process";
import { fileURLToPath, URL } from "node:url";
import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

function bundle(entry, define) {
    const { outputFiles } = buildSync({
        entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
        outdir: "page",
        bundle: true,
        minify: true,
        write: false,
        target: ["chrome111", "firefox113", "safari16.4"],
        define,
    });
    return (extension) => outputFiles.find((file) => file.path.endsWith(extension)).text;
}

const engine = gzipSync(readFileSync(argv[2]), { level: 9 }).toString("base64");
const worker = bundle("src/engine/worker.ts", { ENGINE_GZIP: JSON.stringify(engine) });
const main = bundle("src/main.ts", { WORKER_SOURCE: JSON.stringify(worker(".js")) });
const script = main(".js").replaceAll("<!--", "\\x3c!--");
const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash("sha256").update(script).digest("base64")}' 'wasm-unsafe-eval'`,
    "worker-src blob:",
    "style-src 'unsafe-inline'",
    "img-src data:",
    "connect-src *",
    "base-uri 'none'",
    "form-action 'none'",
];
const icon =
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'>" +
    "<path d='M1 3h14M1 8h9M1 13h5' stroke='%23e8710a' stroke-width='3'/></svg>";

writeFileSync(
    argv[3],
    `<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>linecost</title>
<link rel="icon" href="data:image/svg+xml,${icon}">
<style>${main(".css")}</style>
<script>${script}</script>
`,
);
