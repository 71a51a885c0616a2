"""Profiles from this Python's cProfile and profile, against what its module pstats says of them."""
import marshal
import pstats
import sys
import unittest

from harness import LINECOST, Case

SCRIPT = """import json; CONSTANTS = (2j, ..., 1e999, 1 << 100, b"", 3 in {1, 2}, "abc"[1:])
def größe(n):
    return sum(range(n))
def fib(n):
    return n if n < 2 else fib(n - 1) + fib(n - 2) + 0 * größe(20)
def main():
    for _ in range(20):
        größe(20000)
    json.dumps([fib(14)])
main()
"""


class Pstats(Case):
    def save(self, module):
        (self.folder / "work.py").write_text(SCRIPT, encoding="utf-8")
        self.call(sys.executable, "-S", "-m", module, "-o", "out", "work.py")
        return pstats.Stats(str(self.folder / "out")).stats

    def rows(self, *options):
        return {row["function"]: row for row in self.ask("top", "out", "--by", "function", *options)["rows"]}

    def assert_agrees(self, stats, *, totals):
        times, calls = self.rows("--all"), self.rows("--all", "--metric", "calls")
        self.assertAlmostEqual(self.ask("top", "out")["total"] / 1e9, sum(each[2] for each in stats.values()), 6)
        mine = {key: each for key, each in stats.items() if key[0] == "work.py" and key[2] != "<module>"}
        self.assertEqual(len(mine), 3)
        for (_, _, name), (_, count, own, total, _) in mine.items():
            self.assertEqual(calls[name]["self"], count)
            self.assertAlmostEqual(times[name]["self"] / 1e9, own, 6)
            if name in totals:
                self.assertAlmostEqual(times[name]["total"] / 1e9, total, 6)

    def test_cprofile_in_each_version_of_marshal(self):
        stats = self.save("cProfile")
        self.assert_agrees(stats, totals=("größe", "fib", "main"))
        lines = self.costs("line", "out")
        self.assertLessEqual({"work.py:2", "work.py:4", "work.py:6"}, set(lines))
        self.assertEqual({row["file"] for row in self.rows().values()} - {None}, {"work.py"})
        for version in range(marshal.version):
            (self.folder / "out").write_bytes(marshal.dumps(stats, version))
            self.assertEqual(self.costs("line", "out"), lines)

    def test_profile_which_only_counts_the_calls_of_each_caller(self):
        self.assert_agrees(self.save("profile"), totals=("größe",))
        self.assertIn("only counts the calls", " ".join(self.call(LINECOST, "top", "out").stdout.split()))

    def test_a_sampled_profile_has_no_count_of_calls(self):
        stats = {("a.py", 3, "f"): (5, 5, 0.5, 0.5, {}), ("__sampled__",): True}
        (self.folder / "out").write_bytes(marshal.dumps(stats))
        info = self.ask("info", "out")
        self.assertEqual((len(info["metrics"]), info["complete"]), (1, True))
        self.assertEqual(self.costs("line", "out"), {"a.py:3": 5e8})


if __name__ == "__main__":
    unittest.main()
