"""Each cause, on programs that are slow for one known reason in each place."""
import unittest
from typing import Any

from harness import LINECOST, PROGRAMS, SOURCES, Case, line_of, with_each_julia


def share(row: Any, *causes: str) -> float:
    return float(sum(row["causes"].get(cause, 0) for cause in causes) / row["self"])


class Causes(Case):
    def test_native_causes(self) -> None:
        self.record("-q", PROGRAMS / "native_causes")
        rows = {row["name"]: row for row in self.ask("top", "--by", "function")["rows"]}
        for function, cause in {"alloc": "alloc", "lock": "lock", "spin": "spin", "system_call": "system",
                                "page_fault": "system", "exception": "exception"}.items():
            with self.subTest(function):
                self.assertGreater(share(rows[function], cause), 0.5, rows[function])
        self.assertLess(share(rows["plain"], *rows["plain"]["causes"]), 0.2, rows["plain"])
        lines = {row["line"]: row for row in self.ask("top")["rows"]}
        self.assertGreater(share(lines[line_of("native_causes.cpp", "// touch")], "system"), 0.3)
        self.assertNotIn("[kernel]", self.costs("function", "--all"))
        self.assertFalse([stack for stack, _ in self.stacks() if "[kernel]" in stack])

    @with_each_julia
    def test_julia_causes(self, julia: str) -> None:
        report = self.record(julia, SOURCES / "causes.jl").stderr
        rows = {row["line"]: row for row in self.ask("top")["rows"]}
        for comment, causes in {"dispatch": ["dispatch"], "garbage": ["alloc", "gc"], "native": ["native"],
                                "compile": ["compile"], "exception": ["exception"], "locks": ["lock"]}.items():
            row = rows[line_of("causes.jl", f"# {comment}")]
            self.assertGreater(share(row, *causes), 0.4, row)
            self.assertTrue(all(share(row, cause) > 0 for cause in causes), row)
        self.assertLess(share(rows[line_of("causes.jl", "# plain")], "dispatch", "alloc", "gc", "native"), 0.05)
        self.assertRegex(report, r"(?s)Running: .*Compiling: .*causes\.jl:9 ")
        whole, warm = self.ask("top"), self.ask("top", "--hide", "cause:compile")
        self.assertAlmostEqual(warm["total"], whole["total"] - whole["causes"]["compile"], delta=1000)
        self.assertTrue(any(name.startswith("dispatching(") for name in self.costs("compiled")))


class Reading(Case):
    def test_bad_usage_names_the_fault(self) -> None:
        for words, fault in {"top --hide cause:slow": "the causes are dispatch, alloc", "top --by colour": "--by takes",
                             "top --limit -1": "whole number", "top --time 3:2": "FROM < TO", "top a b": "one too many",
                             "top --under /(/": "not a regular expression", "tree --json=1": "takes no value",
                             "top --metric": "needs a value", "export": "needs a format"}.items():
            with self.subTest(words):
                self.assertIn(fault, self.call(LINECOST, *words.split(), status=2).stderr)

    def test_info_reads_standard_input(self) -> None:
        self.record("-q", PROGRAMS / "split", 300)
        piped = self.call("sh", "-c", 'cat linecost.lcp | "$0" info -', LINECOST).stdout
        self.assertEqual(piped, self.call(LINECOST, "info").stdout)
        self.assertRegex(piped, r"(?s)command +\S*split 300\n.*complete +yes\n")

    def test_a_failed_export_leaves_the_old_file(self) -> None:
        self.record("-q", PROGRAMS / "split", 300)
        (self.folder / "out").write_text("old")
        script = 'trap "" XFSZ; ulimit -f 0; exec "$0" export --to folded -o out'
        self.assertIn("out", self.call("sh", "-c", script, LINECOST, status=1).stderr)
        self.assertEqual((self.folder / "out").read_text(), "old")


if __name__ == "__main__":
    unittest.main()
