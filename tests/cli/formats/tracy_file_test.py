"""Saved Tracy files. No package has tracy-csvexport, so a script stands in for it, and prints what the tool of Tracy
0.14.0 once printed with `-u -p`. The expected self times are those that it gave for the same file with `-e`."""
import os
import unittest
from pathlib import Path
from unittest import mock

from harness import LINECOST, ROOT, Case

SAVED = ROOT / "tests/format/tracy-csvexport.txt"
SELF_NS = {"outer": 13836608, "save": 5811377, "quick": 290, "map<int, long>": 26960562}
MAGIC = b"tr\xfdP\1\1"


class SavedFiles(Case):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "a.tracy").write_bytes(MAGIC)
        self.enterContext(mock.patch.dict(os.environ, PATH=str(self.folder)))

    def install(self, script: str) -> None:
        (self.folder / "tracy-csvexport").write_text(f"#!/bin/sh\nPATH=/usr/bin:/bin\n{script}\n")
        (self.folder / "tracy-csvexport").chmod(0o755)

    def assert_zones(self, file: str | Path) -> None:
        self.assertEqual({name: round(us * 1000) for name, us in self.costs("function", file).items()}, SELF_NS)
        calls = self.ask("calls", file, "--of", "map<int, long>")["first"]
        self.assertEqual([(call["size"], call["text"]) for call in calls], [(255, "first, and\nsecond")] * 2)
        self.assertEqual(min(self.costs("thread", file).values()), SELF_NS["save"] / 1000)
        self.assertTrue(self.ask("info", file)["complete"])

    def test_the_tools_output_is_read_with_its_plots(self) -> None:
        self.assert_zones(SAVED)
        self.call(LINECOST, "merge", SAVED, "-o", "linecost.lcp")
        self.assertEqual([event["args"]["value"] for event in self.exported("C") if event["name"] == "res"], [0, 0.5])

    def test_a_saved_file_goes_through_the_tool(self) -> None:
        self.install(f'test "$1" = -u && cmp "$4" a.tracy && sed -E "s/,([^ ]|$)/$3\\1/g; s/,([^ ]|$)/$3\\1/g" {SAVED}')
        self.assert_zones("a.tracy")

    def test_each_failure_names_the_next_step(self) -> None:
        def complaint(file: str) -> str:
            return self.call(LINECOST, "top", file, status=1).stderr

        self.assertIn("bring the output of `tracy-csvexport -u FILE`", complaint("a.tracy"))
        self.install("echo \"terminate called after throwing an instance of 'tracy::UnsupportedVersion'\" >&2; exit 1")
        self.assertIn("the Tracy release that saved it", complaint("a.tracy"))
        (self.folder / "sums").write_text("name,src_file,src_line,total_ns,total_perc\nouter,c.cpp,8,13836608,1.19\n")
        self.assertIn("Export with tracy-csvexport -u", complaint("sums"))


if __name__ == "__main__":
    unittest.main()
