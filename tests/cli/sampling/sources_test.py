"""The profile holds the text that ran, or says that it may not."""
import os
import shutil
import time
import unittest

from harness import LINECOST, Case, needs_tool, with_each_julia

SPIN = """#include <time.h>

static volatile double sink;

int main(void) {
    while (clock() < CLOCKS_PER_SEC / 10)
        for (int i = 0; i < 100000; i++) sink += 2;
    return 0;
}
"""
RUST = """fn main() {
    let mut sum = 0u64;

    for i in 0..20_000_000u64 {
        sum = std::hint::black_box(sum ^ i);
    }
}
"""
GO = """package main

func main() {
\tsum := 0
\tfor i := 0; i < 200000000; i++ {
\t\tsum ^= i
\t}

\tprintln(sum)
}
"""
FORTRAN = """program spin
  integer :: i
  real, volatile :: total = 0

  do i = 1, 40000000
    total = total + 1
  end do
end program
"""


class Sources(Case):
    def build(self, *compiler, name="a.c", text=SPIN):
        self.source = self.folder / "src" / name
        self.source.parent.mkdir(exist_ok=True)
        self.source.write_text(text)
        self.call(*compiler, "-o", "app", self.source)

    def edit(self, old, new):
        self.source.write_text(self.source.read_text().replace(old, new, 1))

    def move_program_away(self):
        """As a copy on another machine, which is newer than any edit and has no original beside it."""
        shutil.copy(self.folder / "app", self.folder / "copy")
        os.remove(self.folder / "app")

    def listing(self, *command):
        if command:
            self.record("-q", *command)
        [file] = self.ask("source", "--file", self.source.name)["files"]
        return file["origin"], "\n".join(line["text"] for line in file["lines"])

    def assert_moved_lines_are_noticed(self, *compiler, **source):
        self.build(*compiler, **source)
        self.move_program_away()
        self.assertEqual(self.listing("./copy")[0], "stored")
        self.edit("", "\n")
        os.utime(self.source, (1.1e9, 1.1e9))
        self.assertEqual(self.listing("./copy")[0], "newer-than-code")

    def test_moved_lines_are_noticed_whatever_the_times_say(self):
        for flags in (["-O2", "-g"], ["-gdwarf-4", "-gz"], ["-g", "-save-temps"], ["-g", "-gsplit-dwarf"]):
            with self.subTest(flags=flags):
                self.assert_moved_lines_are_noticed("cc", *flags)
        self.assertIn("a.c changed after being compiled", self.call(LINECOST, "report").stdout)

    @needs_tool("gfortran")
    def test_in_fortran(self):
        self.assert_moved_lines_are_noticed("gfortran", "-g", "-O2", name="a.f90", text=FORTRAN)

    @unittest.skipUnless(shutil.which("rustc"), "rustc is not installed")
    def test_in_rust(self):
        self.assert_moved_lines_are_noticed("rustc", "-g", name="a.rs", text=RUST)

    @needs_tool("go")
    def test_in_go(self):
        self.assert_moved_lines_are_noticed("go", "build", name="a.go", text=GO)

    def test_a_quick_edit_within_a_line_is_noticed_also_in_a_copy(self):
        self.build("cc", "-g", "-Wl,--build-id")
        time.sleep(0.03)  # files are dated by a coarse clock
        self.edit("+= 2", "+= 3")
        shutil.copy(self.folder / "app", self.folder / "copy")
        for program in ("./app", "./copy"):
            self.assertEqual(self.listing(program)[0], "newer-than-code")

    def test_a_fresh_checkout_raises_no_alarm(self):
        if self.call("stat", "--format=%W", ".").stdout.strip() == "0":
            self.skipTest("the file system does not say when a file was created")
        self.build("cc", "-g")
        os.utime(self.folder / "app", (time.time() - 3600,) * 2)
        shutil.rmtree(self.source.parent)
        self.source.parent.mkdir()
        self.source.write_text(SPIN)
        self.assertEqual(self.listing("./app")[0], "stored")

    @needs_tool("clang")
    def test_a_checksum_decides_either_way(self):
        self.build("clang", "-gdwarf-5")
        os.utime(self.source, (time.time() + 60,) * 2)
        self.assertEqual(self.listing("./app")[0], "stored")
        self.edit("+= 2", "+= 3")
        self.move_program_away()
        self.assertEqual(self.listing("./copy")[0], "newer-than-code")

    @needs_tool("clang")
    def test_embedded_source_is_the_text_that_ran(self):
        self.build("clang", "-gdwarf-5", "-gembed-source")
        self.edit("", "/* new */\n")
        self.assertEqual(self.listing("./app"), ("changed", SPIN.rstrip()))
        self.source.unlink()
        self.assertEqual(self.listing("./app")[1], SPIN.rstrip())

    def test_a_file_that_is_edited_before_its_code_runs_keeps_its_text(self):
        (self.folder / "main.c").write_text("""
            #include <poll.h>
            int late(void);
            int main(void) { while (!poll(&(struct pollfd){0, POLLIN}, 1, 0)) continue; return late(); }""")
        late = SPIN.replace("main", "late").replace("    while (clock() <", "    clock_t from = clock();\n    while (clock() - from <")
        self.build("cc", "-g", "main.c", text=late)
        running = self.start("-q", "sh", "-c", "echo ready; exec ./app")
        running.expect("ready")
        while not (self.folder / "linecost.lcp").exists() or "main" not in self.costs():
            time.sleep(0.1)
        self.edit("", "/* new */\n")
        running.send("\n")
        self.assertEqual(running.finish()[0], 0)
        self.assertEqual(self.listing(), ("changed", late.rstrip()))

    @with_each_julia
    def test_julia_keeps_the_text_that_it_read_until_it_reads_the_file_again(self, julia):
        text = "const FIRST = 1\nwork(n) = sum(sin, FIRST:n)"
        self.source = self.folder / "work.jl"
        for ending, origin, stored in (("", "changed", text), ('include("work.jl")', "newer-than-code", "\n" + text)):
            self.source.write_text(text)
            # The marker shows that the recorder has come past the first include.
            script = f"""include("work.jl"); marker() = (start = time(); while time() - start < 0.05 end); marker()
                println("ready"); readline(); {ending}
                work(3 * 10^6)"""
            # Two words of the command end in work.jl, and neither is that file.
            (self.folder / "homework.jl").write_text(script)
            running = self.start("-q", "--", julia, "--startup-file=no", "homework.jl", "other/work.jl")
            running.expect("ready")
            while "marker" not in self.costs("function", "--all") and "time" not in self.costs("function", "--all"):
                time.sleep(0.1)
            self.edit("", "\n")
            running.send("\n")
            self.assertEqual(running.finish()[0], 0)
            self.assertEqual(self.listing(), (origin, stored))
            (self.folder / "linecost.lcp").unlink()


if __name__ == "__main__":
    unittest.main()
