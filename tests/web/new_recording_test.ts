// How the VS Code extension finds the file of its own run.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { watchForRecording } from "../../editors/vscode/src/new_recording";
import { LINECOST, SCRATCH } from "./harness";

test("a run's file is found while another run holds the usual name", async () => {
    const cwd = mkdtempSync(join(SCRATCH, "overlap-"));
    const first = watchForRecording(cwd);
    const other = spawn(LINECOST, ["run", "-q", "sh", "-c", "echo started; read line"], { cwd });
    try {
        await once(other.stdout, "data");
        const second = watchForRecording(cwd);
        assert.equal(second(), undefined);
        execFileSync(LINECOST, ["run", "-q", "true"], { cwd, stdio: "ignore" });
        assert.equal(second(), join(cwd, "linecost.2.lcp"));
        assert.equal(first(), join(cwd, "linecost.lcp"));
    } finally {
        other.stdin.end("\n");
        await once(other, "exit");
    }
});
