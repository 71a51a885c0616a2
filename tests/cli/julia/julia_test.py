"""Julia programs whose true profile is known, with every Julia that LINECOST_TEST_JULIAS names."""
import os
import unittest
from pathlib import Path

from harness import SOURCES, Case, WithoutPerf, with_each_julia


class Julia(Case):
    @with_each_julia
    def test_cost_lands_on_its_line_and_idle_threads_add_nothing(self, julia: str) -> None:
        self.record(julia, "--startup-file=no", "--threads=8", SOURCES / "split.jl", 1800)
        lines = self.costs("line")
        truth = {"split.jl:4": 60, "split.jl:5": 30, "split.jl:6": 10}
        self.assert_shares(lines, truth)
        self.assertGreater(sum(lines[line] for line in truth) / lines.total(), 0.5, lines)

    @with_each_julia
    def test_depth_does_not_change_a_share(self, julia: str) -> None:
        self.record(julia, "--startup-file=no", SOURCES / "depth.jl", 40)
        self.assert_shares(self.costs("line"), {"depth.jl:3": 50, "depth.jl:4": 50}, 12)
        self.assert_stacks_are_whole()


class JuliaWithoutPerf(WithoutPerf, Julia):
    pass


class JuliaInUse(Case):
    @with_each_julia
    def test_a_script_is_reported_by_its_own_lines(self, julia: str) -> None:
        self.wrapper = ("env", f"PATH={Path(julia).parent}:{os.environ['PATH']}")
        report = self.record(SOURCES / "slices.jl").stderr
        rows = self.ask("top")["rows"]
        mine = [row["line"] for row in rows if Path(row["file"] or "").name == "slices.jl"]
        self.assertLessEqual(len(rows) - len(mine), 2, rows)
        hottest = next(line for line in mine if line != 10)  # line 10 pays for compilation
        self.assertIn(hottest, range(4, 8))
        self.assertIn(f"slices.jl:{hottest}", report)
        self.assertLessEqual(report.count("\n"), 24)
        self.assert_stacks_are_whole()

    @with_each_julia
    def test_the_repl_works_and_its_input_is_mine(self, julia: str) -> None:
        repl = self.start(julia, "--startup-file=no", "--history-file=no", "--banner=no", on_terminal=True)
        repl.expect("julia>")
        repl.send("spin(n) = (x = 0.0; for i in 1:n; x = sin(x + i); end; x); spin(20_000_000); 111 * 111\r")
        repl.expect("12321")
        repl.expect("julia>")
        repl.send("exit(5)\r")
        status, output = repl.finish()
        self.assertEqual(status, 5, output)
        self.assertIn("REPL[1]:1", output)
        self.assert_sampled("spin")


if __name__ == "__main__":
    unittest.main()
