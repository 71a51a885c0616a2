"""--lint, with what real compilers print."""
import unittest

from harness import LINECOST, Case

SOURCE = """#include <time.h>
int main(void) {
    int unused;
    int *nothing = 0;
    while (clock() < CLOCKS_PER_SEC / 20) continue;
    return clock() ? 0 : *nothing;
}
"""


class LintFiles(Case):
    def test_findings_of_several_tools_stand_beside_their_lines(self) -> None:
        (self.folder / "my code").mkdir()
        (self.folder / "my code/spin.c").write_text(SOURCE)
        built = self.call("gcc", "-g", "-Wall", "-fdiagnostics-color=always", "my code/spin.c", "-o", "spin")
        (self.folder / "gcc.log").write_text(built.stderr)
        self.call("clang", "--analyze", "--analyzer-output", "sarif", "my code/spin.c", "-o", "clang.sarif")
        self.record("-q", "./spin")
        shown = self.call(LINECOST, "source", "--file", "spin.c", "--lint", "gcc.log", "--lint", "clang.sarif").stdout
        self.assertRegex(shown, r"int unused;\n.*unused variable .unused.\n")
        self.assertRegex(shown, r"\*nothing;\n.*Dereference of null pointer")

    def test_a_file_that_gives_no_finding_says_so(self) -> None:
        (self.folder / "quiet.log").write_text("2026-01-01T10:00:00.1234567Z Build succeeded\n", encoding="utf-16")
        shown = self.call(LINECOST, "source", "-", "--lint", "quiet.log", stdin="main (a.c:1) 3\n").stdout
        self.assertIn("No finding was read from quiet.log", shown)

    def test_a_missing_file_is_named(self) -> None:
        self.assertIn("absent.log", self.call(LINECOST, "source", "--lint", "absent.log", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
