"""diff and the TUI's comparison, on a program that is edited between two runs, and on other tools' files."""
import unittest

from harness import LINECOST, Case
from screen_harness import ScreenCase

PROGRAM = """#include <stdlib.h>
void *volatile kept;
int main(void) {
    for (int i = 0; i < 10; i++) kept = malloc(1000);
    for (int i = 0; i < 10; i++) kept = malloc(500);
}
"""
OLD = "main;same 5000\nmain;slower 1000\nmain;gone 500\n"
NEW = "main;same 4990\nmain;slower 2500\n"


class Recordings(Case):
    def build_and_record(self, name: str, text: str, *options: str) -> None:
        (self.folder / name).mkdir()
        (self.folder / name / "app.c").write_text(text)
        self.call("cc", "-g", "-O1", f"{name}/app.c", "-o", f"{name}/{name}")
        self.record("-q", "-o", f"{name}.lcp", *options, f"{name}/{name}")

    def test_lines_are_followed_through_an_edit_and_into_another_folder(self) -> None:
        self.build_and_record("old", PROGRAM, "--allocs=all")
        self.build_and_record("new", "/* One. */\n/* Two. */\n" + PROGRAM.replace("500", "650"), "--allocs=all")
        both = ("diff", "old.lcp", "new.lcp", "--metric", "alloc-bytes")
        rows = [(row["name"], row["old_line"], row["old"], row["new"], row["significant"])
                for row in self.ask(*both, "--under", "main")["rows"]]
        self.assertEqual(rows, [("app.c:7", 5, 5000, 6500, True), ("app.c:6", 4, 10000, 10000, False)])
        self.assertEqual([row["name"] for row in self.ask(*both, "--by", "module", "--under", "main")["rows"]], ["new"])
        self.call(LINECOST, *both, "--under", "main", "--fail-above", 10)
        done = self.call(LINECOST, *both, "--under", "main", "--fail-above", 9.9, status=3)
        self.assertIn("was: for", done.stdout)
        self.assertIn("app.c:7 grew from 5.00 kB to 6.50 kB", done.stderr)
        errors = self.call(LINECOST, "diff", "old.lcp", "-", status=1, stdin=NEW).stderr
        self.assertRegex(errors, r"cpu \(in ns\).*samples")


class Folded(Case):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "old").write_text(OLD)

    def diff(self, new: str, *options: object, status: int = 0) -> str:
        done = self.call(LINECOST, "diff", "old", "-", *map(str, options), status=status, stdin=new)
        return done.stdout + done.stderr

    def test_the_largest_change_is_first_and_noise_is_marked(self) -> None:
        self.assertEqual([line.split() for line in self.diff(NEW).splitlines()[:6]], [
            "Total samples, 6,500 to 7,490: +990 (+15%)".split(), [], "change old new line".split(),
            "+1,500 +150% 1,000 2,500 slower".split(), "-500 gone 500 0 gone".split(),
            "-10 -0.2% noise 5,000 4,990 same".split()])

    def test_the_guard_takes_a_row_or_the_total_whatever_is_printed(self) -> None:
        self.assertIn("slower grew", self.diff(NEW, "--fail-above", "20%", "--limit", 1, "--reverse", status=3))
        self.diff(NEW, "--fail-above", 25)
        self.diff(NEW, "--fail-above", 1, "--not-under", "slower")
        self.assertIn("the total grew", self.diff(OLD + "a 500\nb 500\n", "--fail-above", 10, status=3))
        self.assertIn("nothing to judge", self.diff(NEW, "--fail-above", 1, "--under", "slowr", status=1))

    def test_timed_events_have_no_sampling_noise(self) -> None:
        trace = '[{"ph": "X", "name": "load", "pid": 1, "tid": 1, "ts": 0, "dur": %d}]'
        (self.folder / "old").write_text(trace % 100)
        self.assertIn("load grew from 100 us to 103 us", self.diff(trace % 103, "--fail-above", 2, status=3))

    def test_callgrind_is_exact_and_its_totals_include_calls(self) -> None:
        text = "events: Ir\nfl=a.c\nfn=main\n1 5\ncfn=f\ncalls=1 9\n2 {0}\nfn=f\n9 {0}\n"
        (self.folder / "old").write_text(text.format(1000))
        (self.folder / "new").write_text(text.format(1001))
        rows = self.ask("diff", "old", "new", "--by", "function")["rows"]
        self.assertEqual([(row["name"], row["significant"], row["total"]["old"], row["total"]["new"]) for row in rows],
                         [("f", True, 1000, 1001), ("main", False, 1005, 1006)])

    def test_a_run_without_stacks_is_not_compared_with_lines_charged_for_libraries(self) -> None:
        (self.folder / "old").write_text("main (/a.c:3);pow 900\n")
        self.call(LINECOST, "export", "old", "--to", "callgrind", "-o", "new")
        self.assertIn("new profile has no stacks", self.call(LINECOST, "diff", "old", "new", status=1).stderr)
        self.call(LINECOST, "diff", "old", "new", "--all", "--fail-above", 1)

    def test_bad_usage_is_named(self) -> None:
        for value in ("-1", "nan", "inf", "5x", "%"):
            self.assertIn("takes a percentage", self.diff(NEW, "--fail-above", value, status=2))
        self.assertIn("two profiles", self.call(LINECOST, "diff", "old", status=2).stderr)
        self.assertIn("only one", self.call(LINECOST, "diff", "-", "-", status=2).stderr)
        self.assertIn("absent", self.call(LINECOST, "diff", "old", "absent", status=1).stderr)


class Screens(ScreenCase):
    def test_the_tui_shows_the_changes_and_a_red_and_blue_flame_graph(self) -> None:
        (self.folder / "old").write_text(OLD)
        (self.folder / "new").write_text(NEW)
        self.open("linecost tui old new")
        self.expect_lines("""
            |    change                   old      new  line
            |    +1,500  +150%          1,000    2,500  slower
            |      -500   gone            500        0  gone
            |       -10  -0.2% noise    5,000    4,990  same""")
        self.press("Right")
        self.expect("new  function")
        self.press("X")
        self.expect("--not-under function:slower", "5,500 to 4,990")
        self.press("u s")
        self.expect("A comparison has two views")
        self.press("Tab Down Down")
        self.expect("slower +150%", "same ~", "5,000 to 4,990: -10 (-0.2%), within noise")
        self.wait_for(lambda screen: "[41m▏slower" in screen and "[44m▏" in screen, "red and blue", "-e")
        (self.folder / "next").write_text(NEW + "main;slower 500\n")
        (self.folder / "next").replace(self.folder / "new")
        self.expect("slower +200%")
        self.press("q")
        self.expect("ended 0")


if __name__ == "__main__":
    unittest.main()
