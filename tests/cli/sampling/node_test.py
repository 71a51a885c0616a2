"""Names and lines for a JIT's code, from the files that the real Node.js writes."""
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from harness import LINECOST, SOURCES, Case, end_group


@unittest.skipUnless(shutil.which("node"), "node is not on PATH")
class Node(Case):
    def remove_map_later(self, pid: int | str) -> None:
        self.addCleanup(Path(f"/tmp/perf-{pid}.map").unlink, missing_ok=True)

    def record_node(self, *flags: str, before: str = ":") -> str:
        done = self.record("sh", "-c", f'{before}; exec node "$@"', "sh", *flags, SOURCES / "split.js", 600)
        self.remove_map_later(done.stdout.strip())
        return " ".join(done.stderr.split())

    def test_a_perf_map_names_functions_whose_stacks_reach_the_root(self) -> None:
        self.assertNotIn("perf map", self.record_node("--perf-basic-prof"))
        self.assert_sampled("heavy", 0.3)
        rooted = sum(count * (1 if stack[0] == "_start" else -9) for stack, count in self.stacks() if "heavy" in stack)
        self.assertGreater(rooted, 0)

    def test_a_jitdump_that_is_written_at_exit_gives_lines(self) -> None:
        self.record_node("--perf-prof")
        self.assert_shares(self.costs("line"), {"split.js:3": 75, "split.js:4": 25}, 15)

    def test_a_stale_map_is_not_used_and_the_flag_is_suggested(self) -> None:
        said = self.record_node(before="echo 1 7fffffffffff stale >/tmp/perf-$$.map; touch -d 2001-01-01 /tmp/perf-$$.map")
        self.assertEqual(said.count("--perf-basic-prof"), 1)
        self.assertNotIn("stale", self.costs())

    def test_later_entries_win_and_malformed_ones_are_skipped(self) -> None:
        self.record_node(before=r"printf '1 7fffffffffff old\n2 7fffffffffff new one\r\nzz 1 x\n1\n-1 5 x\n"
                                r"ffffffffffffffff 9 x\n1 7fffffffffff cut' >/tmp/perf-$$.map; yes | head -99 >jit-$$.dump")
        self.assert_sampled("new one", 0.3)

    def test_attach_reads_the_map(self) -> None:
        with subprocess.Popen(["node", "--perf-basic-prof", SOURCES / "split.js", "20000"], cwd=self.folder,
                              stdout=subprocess.DEVNULL, start_new_session=True) as node:
            self.remove_map_later(node.pid)
            try:
                time.sleep(0.5)
                done = subprocess.run([LINECOST, "attach", str(node.pid), "--seconds", "2"], cwd=self.folder,
                                      capture_output=True, text=True, timeout=60)
            finally:
                end_group(node)
        if "ptrace_scope" in done.stderr:
            self.skipTest("this machine refuses attach")
        self.assert_sampled("heavy", 0.01)


if __name__ == "__main__":
    unittest.main()
