"""The metric blocking: a wait for a lock is charged to the lines that its holder ran."""
import collections
import subprocess
import unittest

from harness import LINECOST, PROGRAMS, SOURCES, Case, Word, end_group, line_of, needs_tool, with_each_julia


class Blocking(Case):
    def blame(self, file: str, *options: Word) -> collections.Counter[str]:
        """By the comment on the line."""
        lines = (SOURCES / file).read_text().splitlines()
        found = collections.Counter[str]()
        for row in self.ask("top", *options, "--metric", "blocking")["rows"]:
            text = lines[row["line"] - 1] if row["name"].startswith(file) else ""
            found[text.rpartition("// " if file.endswith("cpp") else "# ")[2]] += row["self"]
        return found

    def assert_holders(self, file: str, *cases: str) -> None:
        blame = self.blame(file)
        self.assertLess(blame["innocent"], 0.1 * sum(blame[f"holds: {case}"] for case in cases), blame)
        rows = self.ask("top", "--metric", "wall")["rows"]
        for case in cases:
            self.assertGreater(blame[f"holds: {case}"], 0, blame)
            waiter = line_of(file, f"waits: {case}")
            messages = [finding["message"] for row in rows if row["name"] == f"{file}:{waiter}"
                        for finding in row["findings"] if finding["kind"] == "contention"]
            holder = line_of(file, f"holds: {case}")
            self.assertRegex("".join(messages), rf"was at {file}:{holder} \(", case)

    def test_each_kind_of_lock_is_blamed_on_its_holder(self) -> None:
        cases = ("brief", "sleeping", "reading", "condition", "critical", "openmp")
        self.record("-q", "--wall", PROGRAMS / "locks", *cases)
        self.assert_holders("locks.cpp", *cases)

    def test_the_blame_adds_up_to_the_waits_of_a_crowd_and_survives_a_merge(self) -> None:
        report = self.record("--wall", PROGRAMS / "locks", "crowd").stderr
        self.assertIn("by the line that their holder ran", report)
        self.assert_holders("locks.cpp", "crowd")
        blame = self.blame("locks.cpp")["holds: crowd"]
        waiter = f"file:locks.cpp:{line_of('locks.cpp', 'waits: crowd')}"
        self.assertAlmostEqual(blame / self.ask("top", "--metric", "wall", "--under", waiter)["total"], 1, delta=0.25)
        self.call("cp", "linecost.lcp", "copy.lcp")
        self.call(LINECOST, "merge", "linecost.lcp", "copy.lcp", "-o", "both.lcp")
        self.assertAlmostEqual(self.blame("locks.cpp", "both.lcp")["holds: crowd"] / blame, 2, delta=0.01)

    def test_a_free_lock_blocks_nobody(self) -> None:
        self.record("-q", "--wall", PROGRAMS / "locks", "loop", "critical", 5000000, "loop", "mutex", 5000000)
        self.assertEqual(self.ask("top", "--metric", "blocking")["total"], 0)

    def test_locks_give_the_results_that_they_would_without_hooks(self) -> None:
        self.record("-q", "--wall", PROGRAMS / "lock_results")

    @needs_tool("clang++")
    def test_llvms_openmp(self) -> None:
        self.call("clang++", "-std=c++17", "-O1", "-g", "-w", "-fopenmp", SOURCES / "locks.cpp", "-o", "locks")
        # On a busy machine, a waiter that yields would hardly run, and so have no samples.
        self.record("-q", "--wall", "env", "KMP_USE_YIELD=0", "./locks", "critical", "openmp")
        self.assert_holders("locks.cpp", "critical", "openmp")

    def test_under_attach_a_mutex_names_its_owner(self) -> None:
        program = subprocess.Popen([PROGRAMS / "locks", "endless"], start_new_session=True)
        self.addCleanup(end_group, program)
        self.call(LINECOST, "attach", program.pid, "--wall", "--seconds", 2, "-q")
        self.assert_holders("locks.cpp", "crowd")

    @with_each_julia
    def test_julias_locks(self, julia: str) -> None:
        self.record("-q", "--wall", julia, "--startup-file=no", "-t3", SOURCES / "locks.jl")
        self.assert_holders("locks.jl", "running", "suspended", "blocked", "spinning")


if __name__ == "__main__":
    unittest.main()
