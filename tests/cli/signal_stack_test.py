"""Runtimes that depend on which stack their signal handlers run on."""
import sys
import unittest

from harness import SOURCES, Case, needs_tool

RUST = """fn descend(depth: u64) -> u64 {
    let room = std::hint::black_box([depth; 100]);
    if depth == u64::MAX { 0 } else { descend(depth + 1) + room[3] }
}
fn main() { std::thread::spawn(|| descend(0)).join().unwrap(); }
"""


class Runtimes(Case):
    @needs_tool("go")
    def test_a_go_library_in_a_program_that_has_an_alternate_stack(self) -> None:
        self.call("go", "build", "-buildmode=c-shared", "-o", "work.so", SOURCES / "go_library.go")
        self.record("-q", sys.executable, "-X", "faulthandler", "-c", "import ctypes; ctypes.CDLL('./work.so').Work()")

    @needs_tool("rustc")
    def test_rust_still_reports_an_overflow(self) -> None:
        (self.folder / "deep.rs").write_text(RUST)
        self.call("rustc", "deep.rs")
        ended = self.record("-q", "sh", "-c", "ulimit -c 0; exec ./deep", status=134)
        self.assertIn("has overflowed its stack", ended.stderr)


if __name__ == "__main__":
    unittest.main()
