// Usage: node bundle.mjs VERSION FOLDER
// Writes the contents of the .vsix into FOLDER.
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { argv } from "node:process";
import { fileURLToPath, URL } from "node:url";
import { buildSync } from "esbuild";

const [version, folder] = argv.slice(2);
const source = (name) => fileURLToPath(new URL(name, import.meta.url));
const packed = (name) => join(folder, "extension", name);

/** The page's colours, as colours that a theme may change. In its style sheet the dark value follows the light. */
function causeColours() {
    const causes = new Map();
    const sheet = readFileSync(source("../../web/src/shell/theme.css"), "utf8");
    for (const [, cause, colour] of sheet.matchAll(/--cause-(\w+): (#\w+);/g))
        causes.set(cause, { light: causes.get(cause)?.light ?? colour, dark: colour });
    return [...causes].map(([cause, { light, dark }]) => ({
        id: `linecost.${cause}`,
        description: cause === "none" ? "A line's own work." : `The cause "${cause}".`,
        defaults: { light, dark, highContrast: dark, highContrastLight: light },
    }));
}

const manifest = { ...JSON.parse(readFileSync(source("package.json"), "utf8")), version };
manifest.contributes.colors = causeColours();
mkdirSync(packed(""), { recursive: true });
writeFileSync(packed("package.json"), JSON.stringify(manifest, null, 2));
copyFileSync(source("README.md"), packed("README.md"));
copyFileSync(source("../../LICENSE"), packed("LICENSE.txt"));
buildSync({
    entryPoints: [source("src/extension.ts")],
    outfile: packed("extension.js"),
    bundle: true,
    minify: true,
    platform: "node",
    target: "node18",
    external: ["vscode"],
});

writeFileSync(
    join(folder, "extension.vsixmanifest"),
    `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${manifest.name}" Version="${version}" Publisher="${manifest.publisher}"/>
    <DisplayName>${manifest.displayName}</DisplayName>
    <Description>${manifest.description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json"/></Assets>
</PackageManifest>
`,
);
