import assert from "node:assert/strict";
import { join } from "node:path";
import { BUILD, linecost, pageTest, report, settled, visit } from "./harness";

pageTest("the overview has the lines that launched GPU work, and leads to their kernels", async (page) => {
    const programs = join(BUILD, "tests/workloads");
    const mock = `LINECOST_CUPTI=${programs}/libmock_cuda.so`;
    linecost("run", "-q", "--gpu", "-o", "gpu.lcp", "env", mock, `${programs}/mock_launches`);
    await visit(page, report("gpu.lcp"));
    const card = page.locator(".card", { hasText: "On the GPU" });
    const row = card.locator("tr", { hasText: "step()" });
    assert.match(await row.innerText(), /4\.00 ms\s+86%/);
    await row.getByRole("link", { name: /mock_launches\.c:/ }).click();
    await settled(page);
    assert.match(page.url(), /metric=gpu/);
    await page.locator(".panel").getByText("4 calls took 4.00 ms").waitFor();
});
