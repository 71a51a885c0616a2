// Usage: node speedscope_table.mjs FILE...
// Opens each file in speedscope, and prints as JSON the rows of its Sandwich table: total, self and name.
import { resolve } from "node:path";
import { argv, stdout } from "node:process";
import { URL } from "node:url";
import { chromium } from "playwright-core";

const application = new URL("../../node_modules/speedscope/dist/release/index.html", import.meta.url);
const browser = await chromium.launch({ executablePath: "/usr/bin/chromium", args: ["--enable-unsafe-swiftshader"] });
const page = await browser.newPage({ offline: true });
page.setDefaultTimeout(40_000);
const tables = [];
for (const file of argv.slice(2)) {
  await page.goto(application.href);
  await page.setInputFiles("input[type=file]", resolve(file));
  await page.getByText("Sandwich").click();
  const rows = page.locator("tr:visible", { hasText: "%" });
  await rows.first().waitFor();
  tables.push(await rows.evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent))));
}
await browser.close();
stdout.write(JSON.stringify(tables));
