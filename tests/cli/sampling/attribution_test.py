"""The line that is blamed is the one that holds the processor up, and a tail call does not hide it."""
import shutil
import unittest
from pathlib import Path

from harness import PROGRAMS, SOURCES, Case, WithoutPerf, line_of, needs_tool, with_each_julia
from sampling.attach_test import AttachCase

# The goals are in bench/truth.py. Samples as they land give these lines under 10%, and under 50% for the last three.
STALLS = {"stride": 70, "chase": 70, "gather": 70, "divide": 60, "sharing": 70, "chain": 60, "branch": 60, "pointer": 60}


def share_of_function(case: Case, file: str, function: str, marker: str) -> float:
    rows = [row for row in case.ask("top", "--hide", "cause:compile")["rows"]
            if Path(row["file"] or "").name == file and row["function"] == function]
    line = line_of(file, marker)
    return 100 * sum(row["self"] for row in rows if row["line"] == line) / sum(row["self"] for row in rows)


class Stalls(Case):
    names = tuple(STALLS)

    def check(self, program: str, name: str) -> None:
        with self.subTest(program=program, name=name):
            self.record(PROGRAMS / program, name, 600 if self.wrapper else 300)
            self.assertGreater(share_of_function(self, "stalls.c", name, f"// {name}"), STALLS[name])

    def test_native_code(self) -> None:
        for name in self.names:
            self.check("stalls", name)

    def test_a_static_program(self) -> None:
        self.check("static_stalls", "chase")


class StallsWithoutPerf(WithoutPerf, Stalls):
    names = ("stride", "chase")


class Loads(Case):
    def check(self, program: Path) -> None:
        self.record(program, 250)
        for name in "list", "field", "column", "row":
            self.assertGreater(share_of_function(self, "loads.c", name, f"// {name}"), 60, name)

    def test_a_load_that_was_folded_into_its_use(self) -> None:
        self.check(PROGRAMS / "loads")

    @needs_tool("clang")
    def test_a_load_that_clang_gives_no_line(self) -> None:
        self.call("clang", "-O2", "-g", "-D_GNU_SOURCE", SOURCES / "loads.c", "-o", "loads")
        self.check(self.folder / "loads")

    @needs_tool("clang++")
    def test_a_line_that_names_a_member_keeps_its_load(self) -> None:
        self.call("clang++", "-O2", "-g", SOURCES / "member_load.cpp", "-o", "member")
        self.record("./member", 300)
        self.assertGreater(share_of_function(self, "member_load.cpp", "Item::scaled", "; // member"), 60)


class Attached(AttachCase):
    def test_a_running_process(self) -> None:
        self.record_for(self.ready(PROGRAMS / "stalls", "chase", 60000), 0.3)
        self.assertGreater(share_of_function(self, "stalls.c", "chase", "// chase"), STALLS["chase"])


class OtherCode(Case):
    @with_each_julia
    def test_julias_compiled_code(self, julia: str) -> None:
        names = ["stride", "chase", "divide", "chain", "list", "field"]
        self.record(julia, "--startup-file=no", SOURCES / "stalls.jl", "0.5", *names)
        for name in names:
            self.assertGreater(share_of_function(self, "stalls.jl", name, f"# {name}"), STALLS.get(name, 60), name)

    @unittest.skipUnless(shutil.which("node"), "node is not on PATH")
    def test_code_from_a_jitdump(self) -> None:
        pid = self.record("node", "--perf-prof", SOURCES / "stalls.js").stdout.strip()
        self.addCleanup(Path(f"/tmp/perf-{pid}.map").unlink, missing_ok=True)
        self.assertGreater(share_of_function(self, "stalls.js", "chase", "// chase"), STALLS["chase"])

    def test_code_that_the_program_rewrote_keeps_samples_where_they_land(self) -> None:
        for arguments, marker in ([], "// slow"), (["yes"], "// next"):
            self.record(PROGRAMS / "rewritten", *arguments)
            self.assertGreater(share_of_function(self, "rewritten.c", "divide", marker), 50, arguments)


class TailCalls(Case):
    def total_of(self, line: int | None, function: str) -> float:
        top = self.ask("top")
        return sum(row["total"] for row in top["rows"]
                   if row["function"] == function and (row["line"] or None) == line) / top["total"]

    def test_the_line_that_jumped_is_on_the_stack(self) -> None:
        for program in "tail_calls", "static_tail_calls":
            for name, function in (("library", "into_library"), ("pointer", "through_pointer"), ("callback", "callback"),
                                   ("chain", "first_hop")):
                with self.subTest(program=program, name=name):
                    self.record(PROGRAMS / program, name)
                    self.assertGreater(self.total_of(line_of("tail_calls.c", f"// {name}"), function), 0.8)
            self.assertGreater(self.total_of(line_of("tail_calls.c", "// second hop"), "second_hop"), 0.8)

    def test_a_pointer_to_a_library_function_gets_no_frame_between(self) -> None:
        self.record(PROGRAMS / "tail_calls", "direct")
        self.assertGreater(self.total_of(line_of("tail_calls.c", "// direct"), "call_back"), 0.8)
        self.assertEqual(self.total_of(line_of("tail_calls.c", "// callback"), "callback"), 0)

    def test_where_two_lines_could_have_jumped_the_function_is_shown_without_a_line(self) -> None:
        self.record(PROGRAMS / "tail_calls", "either")
        self.assertGreater(self.total_of(None, "either"), 0.8)


if __name__ == "__main__":
    unittest.main()
