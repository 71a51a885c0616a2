"""OpenMP's barriers are charged to their directives, and only busy waiting is called spin."""
import os
import unittest
from unittest import mock

from harness import PROGRAMS, SOURCES, Case, Word, needs_tool


def waiting_lines(file: str) -> dict[int, str]:
    lines = enumerate((SOURCES / file).read_text().splitlines(), 1)
    return {number: text.partition(" waits: ")[2] for number, text in lines if " waits: " in text}


class Barriers(Case):
    def assert_waits(self, file: str, cause: str, *options: Word, unseen: str = "") -> None:
        rows = self.ask("top", "--only", f"cause:{cause}", *options)["rows"]
        marked = waiting_lines(file)
        found = {marked[row["line"]]: row["self"] for row in rows if row["line"] in marked}
        self.assertLessEqual(set(marked.values()) - {unseen}, set(found), rows)
        self.assertGreater(sum(found.values()), 0.9 * sum(row["self"] for row in rows if row["line"]), rows)

    def assert_sleeps(self, program: Word, file: str, unseen: str = "") -> None:
        with mock.patch.dict(os.environ, OMP_WAIT_POLICY="passive"):
            self.record("-q", "--wall", program)
        self.assert_waits(file, "lock", "--metric", "wall", unseen=unseen)
        top = self.ask("top", "--metric", "wall")
        self.assertLess(top["causes"].get("spin", 0), 0.05 * top["total"])

    def test_a_sleep_at_a_barrier_is_a_lock_on_its_directive(self) -> None:
        self.assert_sleeps(PROGRAMS / "barriers", "barriers.c")

    def test_so_it_is_in_fortran(self) -> None:
        self.call("gfortran", "-O2", "-g", "-fopenmp", SOURCES / "barriers.f90", "-o", "barriers")
        self.assert_sleeps("./barriers", "barriers.f90")

    @needs_tool("clang")
    def test_so_it_is_with_llvm_whose_own_work_is_not_spin(self) -> None:
        self.call("clang", "-O2", "-g", "-w", "-fopenmp", SOURCES / "barriers.c", "-o", "barriers")
        self.assert_sleeps("./barriers", "barriers.c", "the worker, at the end")
        self.record("-q", "./barriers", "tasks")
        top = self.ask("top")
        self.assertLess(top["causes"].get("spin", 0), 0.25 * top["total"])

    def test_spinning_is_on_the_directive_and_a_worker_shows_whether_its_region_is_over(self) -> None:
        with mock.patch.dict(os.environ, OMP_WAIT_POLICY="active"):
            self.record("-q", PROGRAMS / "barriers")
        self.assert_waits("barriers.c", "spin")
        waits = [stack for stack, _ in self.stacks() if "start_thread" in stack and "constructs" in stack
                 and "constructs" not in stack[stack.index("start_thread"):]]
        self.assertEqual({"[barrier]" in stack for stack in waits}, {True, False})


if __name__ == "__main__":
    unittest.main()
