"""Cost that Julia's own line tables put on the wrong line is on the right one."""
import collections
import statistics
import unittest

from harness import SOURCES, Case, line_of, with_each_julia
from sampling.attach_test import AttachCase

SOURCE = SOURCES / "misplaced.jl"
LINES = SOURCE.read_text().splitlines()


def line_with(text):
    return next(number for number, line in enumerate(LINES, 1) if text in line and not line.startswith("#"))


class JuliaLines(Case):
    def by_line(self, column, *options):
        found = collections.Counter()
        for row in self.ask("top", "--hide", "cause:compile", *options)["rows"]:
            if row["file"] == str(SOURCE):
                found[row["line"]] += row[column]
        return found

    def assert_equal_work(self, *labels):
        total = self.by_line("total", "--not-under", "cause:gc")
        costs = {label: total[line_with(f"# {label}")] for label in labels}
        usual = statistics.median(costs.values())
        self.assertGreater(usual, 0, total)
        for label, cost in costs.items():
            self.assertTrue(usual / 1.8 < cost < usual * 1.8, f"{label} in {costs}")
        return usual

    @with_each_julia
    def test_lines_of_one_process(self, julia):
        self.record(julia, "-t2", SOURCE)
        usual = self.assert_equal_work(
            "inner constructor", "call: first", "call: second", "call: inlined", "call: unnamed", "threaded",
            "base: dictionary", "base: reduction",
            "loop header", "macro body", "macro: own work", "macro: first argument", "macro: second argument",
            "macro: first operand", "macro: second operand")
        total = self.by_line("total")
        for label in ("constructor: plain", "constructor: keywords"):
            self.assertGreater(total[line_with(f"# {label}")], 0, label)
        rows = self.ask("top", "--hide", "cause:compile", "--under", "constructors")["rows"]
        in_structs = {line_with(text) for text in ("struct Hit", "distance::Float64", "struct Options", "size::T")}
        self.assertEqual(in_structs & {row["line"] for row in rows}, set())
        self.assertEqual(total[line_with("$(esc(code))")], 0)
        self.assertLess(total[line_with("2 * $(esc(code))")], usual / 5)
        self.assertLess(total[line_with("function lost_calls")], usual / 5)
        self.assertLess(total[line_with("function calls_through_base")] + total[line_with("sum(part)")], usual / 5)
        self.assertEqual(total[line_with("# loop header") + 2], 0, "the loop's end")

        statement = f"file:{SOURCE.name}:{line_with('# top level')}"
        callees = self.ask("callers", "--of", statement, "--hide", "cause:compile")["callees"]
        self.assertEqual(callees[0]["function"], "lost_calls")

    @with_each_julia
    def test_a_closure_that_is_sent_to_a_worker_keeps_its_lines(self, julia):
        self.record(julia, SOURCE, "sent")
        self.assert_equal_work("sent: call", "sent: inlined", "sent: same call", "sent: alias", "sent: dynamic",
                               "distributed")
        self.assertEqual([row["name"] for row in self.ask("top")["rows"] if "2147483647" in row["name"]], [])


class JuliaLinesFromOutside(AttachCase):
    @with_each_julia
    def test_interpreted_statements_get_their_lines(self, julia):
        name = "top_level_calls.jl"
        program = self.ready(julia, "--startup-file=no", SOURCES / name, "forever")
        self.record_for(program, 0.8)
        program.process.kill()
        costs = self.costs("line", "--not-under", "cause:gc")
        for label in ("first sort", "second sort"):
            self.assertGreater(costs[f"{name}:{line_of(name, label)}"], sum(costs.values()) / 8, costs)

    @with_each_julia
    def test_a_statement_that_is_being_compiled_gets_its_line_or_that_of_its_include(self, julia):
        (self.folder / "loops.jl").write_text("first = 1\n\nfor i in 1:9 Base.donotdelete(sqrt(i)) end\nlast = 1\n")
        (self.folder / "main.jl").write_text('again() = while true include("loops.jl") end\nprintln("ready")\nagain()\n')
        program = self.ready(julia, "--startup-file=no", "main.jl")
        self.record_for(program, 0.3)
        program.process.kill()
        is_old = any(f" 1.{minor}." in self.call(julia, "--version").stdout for minor in (9, 10, 11))
        self.assertEqual(self.costs("line").most_common(1)[0][0], "main.jl:1" if is_old else "loops.jl:3")


if __name__ == "__main__":
    unittest.main()
