"""Runtimes that depend on which stack their signal handlers run on."""
import sys
import unittest

from harness import PROGRAMS, SOURCES, Case, needs_tool

RUST = """fn descend(depth: u64) -> u64 {
    let room = std::hint::black_box([depth; 100]);
    if depth == u64::MAX { 0 } else { descend(depth + 1) + room[3] }
}
fn main() { std::thread::spawn(|| descend(0)).join().unwrap(); }
"""


class Handlers(Case):
    def behaves_as_it_does_alone(self, mode: str) -> None:
        self.call(PROGRAMS / "alternate_stacks", mode)
        self.record("-q", PROGRAMS / "alternate_stacks", mode)

    def test_one_that_ends_a_wait_has_the_mask_of_that_wait(self) -> None:
        self.behaves_as_it_does_alone("waits")

    def test_a_child_of_vfork_changes_only_its_own(self) -> None:
        self.behaves_as_it_does_alone("vfork")

    def test_one_may_switch_to_another_coroutine(self) -> None:
        self.behaves_as_it_does_alone("switching")


class Runtimes(Case):
    @needs_tool("go")
    def test_a_go_library_in_a_program_that_has_an_alternate_stack(self) -> None:
        self.call("go", "build", "-buildmode=c-shared", "-o", "work.so", SOURCES / "go_library.go")
        self.record("-q", sys.executable, "-X", "faulthandler", "-c", "import ctypes; ctypes.CDLL('./work.so').Work()")

    @needs_tool("go")
    def test_a_go_library_that_hides_the_symbols_of_its_runtime(self) -> None:
        self.call("go", "build", "-buildmode=c-archive", "-o", "work.a", SOURCES / "go_library.go")
        (self.folder / "exports").write_text("{ global: Work; local: *; };")
        self.call("cc", "-shared", "-pthread", "-Wl,-u,Work,--version-script=exports", "work.a", "-o", "work.so")
        self.record("-q", sys.executable, "-X", "faulthandler", "-c", "import ctypes; ctypes.CDLL('./work.so').Work()")

    @needs_tool("rustc")
    def test_rust_still_reports_an_overflow(self) -> None:
        (self.folder / "deep.rs").write_text(RUST)
        self.call("rustc", "deep.rs")
        ended = self.record("-q", "sh", "-c", "ulimit -c 0; exec ./deep", status=134)
        self.assertIn("has overflowed its stack", ended.stderr)


if __name__ == "__main__":
    unittest.main()
