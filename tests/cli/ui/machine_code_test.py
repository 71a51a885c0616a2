"""Stalls, loops and instructions in the commands, the terminal interface and the editor.

The figures follow from tests/support/loop_sketch.h, from which the profile was made. Its binary does not exist.
"""
import base64
import csv
import gzip
import os
import re
import shutil
import unittest
from unittest import mock

from harness import LINECOST, ROOT, Case, Word
from lsp_client import Client
from screen_harness import ScreenCase

FIXTURES = ROOT / "tests/fixtures"
KERNEL = FIXTURES / "instructions.lcp"
MS = 1_000_000


class Commands(Case):
    def printed(self, *words: Word) -> str:
        return self.call("env", "LC_ALL=C", "COLUMNS=80", LINECOST, *words).stdout

    def test_asm_lists_each_instruction_with_its_cost_and_line(self) -> None:
        rows = self.ask("asm", KERNEL, "--of", "file:kernel.c:4-5")["instructions"]
        self.assertEqual([(row["address"], row["line"], row["self"] / MS, row["target"]) for row in rows],
                         [(0x1002, 5, 50, None), (0x1006, 5, 600, None), (0x100b, 4, 100, None), (0x100e, 4, 0, 0x1002)])
        self.assertEqual((rows[1]["text"], rows[1]["file"], rows[1]["causes"]),
                         ("addsd xmm0, [rcx+rax*8]", "/home/me/kernel.c", {"memory": 600 * MS}))
        text = self.printed("asm", KERNEL, "--of", "sum")
        self.assertRegex(text, r"60% #### \|\|  1006  :5  addsd xmm0, \[rcx\+rax\*8\]  memory 100%\n")
        self.assertRegex(text, r"\+-- 1010  :3  jb 0x1000.*\n +:\n +1020  :6  ret")

    def test_asm_says_what_is_lacking(self) -> None:
        (self.folder / "stacks.txt").write_text("main;sum 3\n")
        for profile, pattern, reason in ((FIXTURES / "version_1.lcp", "/./", "saved before linecost stored them"),
                                         ("stacks.txt", "sum", "another tool's"),
                                         (KERNEL, "file:kernel.c:10", "too cold to be stored"),
                                         (KERNEL, "sun", "matches nothing")):
            self.assertIn(reason, self.call(LINECOST, "asm", profile, "--of", pattern, status=1).stderr)
        self.assertIn("--of", self.call(LINECOST, "asm", KERNEL, status=2).stderr)

    def test_loops_have_their_widths_in_text_json_and_csv(self) -> None:
        truth = [(4, 5, 4, 750, 750), (9, 10, None, 50, 800), (3, 5, None, 0, 750), (None, None, None, 200, 200)]
        rows = self.ask("top", KERNEL, "--by", "loop")["rows"]
        self.assertEqual([(row["line"], row["last_line"], row["lanes"], row["self"] / MS, row["total"] / MS)
                          for row in rows], truth)
        self.assertEqual([[(each["kind"], each["stake"] / MS) for each in row["findings"]] for row in rows],
                         [[("stride", 600), ("subnormal", 100)], [], [], []])
        table = csv.DictReader(self.printed("export", KERNEL, "--to", "csv", "--by", "loop").splitlines())
        self.assertEqual([(*(int(row[name]) if row[name] else None for name in ("line", "last_line", "lanes")),
                           float(row["self"]) / MS, float(row["total"]) / MS) for row in table], truth)
        self.assertRegex(self.printed("top", KERNEL, "--by", "loop"), r"kernel.c:4-5 .* 4 wide +memory 80%")
        self.call(LINECOST, "export", KERNEL, "--to", "folded", "--by", "loop", status=2)
        self.assertIn("no loops", self.call(LINECOST, "top", FIXTURES / "version_1.lcp", "--by", "loop").stderr)

    def test_a_header_shows_the_total_of_its_loop(self) -> None:
        self.assertRegex(self.printed("source", KERNEL), r"\n +80% +9 +while \(more\(\)\)  loop\n")
        [listing] = self.ask("source", KERNEL, "--limit", 1)["files"]
        self.assertEqual({line["line"]: line["loop"]["total"] / MS for line in listing["lines"] if "loop" in line},
                         {3: 750, 4: 750})

    def test_a_line_is_one_place_whatever_its_stalls(self) -> None:
        table = list(csv.DictReader(self.printed("export", KERNEL, "--to", "csv").splitlines()))
        self.assertEqual(list(table[0])[18:], ["dispatch", "alloc", "gc", "compile", "lock", "spin", "system",
                                               "exception", "native", "memory", "branch", "divide", "atomic", "chain"])
        self.assertEqual([(float(row["self"]) / MS, float(row["memory"]) / MS) for row in table if row["line"] == "5"],
                         [(650, 600)])
        self.call(LINECOST, "merge", KERNEL, KERNEL, "-o", "twice.lcp")
        for words in (["top"], ["tree"], ["tree", "--top-down"], ["tree", "--invert"]):
            rows = [row for row in self.ask(*words, "twice.lcp")["rows"] if row["line"] == 5]
            self.assertEqual([(row["total"] / MS, row["causes"]) for row in rows], [(1300, {"memory": 1200 * MS})])
        self.assertEqual([each["stake"] / MS for each in rows[0]["findings"]], [1200, 200])
        for options, costs in (((), (650, 1300)), (("--only", "cause:memory"), (600, 1200))):
            rows = [row for row in self.ask("diff", KERNEL, "twice.lcp", *options)["rows"] if row["line"] == 5]
            self.assertEqual([(row["old"] / MS, row["new"] / MS) for row in rows], [costs])
        self.assertEqual(self.printed("export", KERNEL, "--to", "svg").count("<title>sum\n/home/me/kernel.c:5\n"), 1)

    def test_a_page_without_source_has_no_instructions_either(self) -> None:
        for options, is_held in (((), True), (("--no-source",), False)):
            [packed] = re.findall(r'<script type="application/x-linecost">([^<]+)', self.printed("html", KERNEL, "-o", "-", *options))
            profile = gzip.decompress(base64.b64decode(packed))
            self.assertIn(b"Swap the loops", profile)
            self.assertEqual(b"addsd" in profile, is_held)


class Screens(ScreenCase):
    def test_instructions_open_under_a_line_and_a_table_has_the_loops(self) -> None:
        shutil.copy(KERNEL, self.folder / "linecost.lcp")
        self.open()
        self.press("i")
        self.expect("1006  :5  addsd xmm0, [rcx+rax*8]  memory 100%", "loop, 4 wide", without="inc rdx")
        self.press("Up i")
        self.expect("┌→ 1002  :5  mov rcx", "└─ 100e  :4  jnz 0x1002")
        self.press("Down Down i")
        self.expect("loop, 4 wide", without="addsd")
        self.press("5 Left")
        self.expect("4 wide   kernel.c:4-5", "(in no loop)")
        self.press("f")
        self.expect("--under file:kernel.c:4-5", without="(in no loop)")


class Editor(Case):
    def test_a_header_has_the_hint_of_its_loop_and_a_hover_has_instructions(self) -> None:
        shutil.copy(KERNEL, self.folder / "linecost.lcp")
        [listing] = self.ask("source", KERNEL, "--file", "kernel.c")["files"]
        text = "".join(line["text"] + "\n" for line in listing["lines"])
        source = self.folder.resolve() / "kernel.c"
        source.write_text(text)
        self.enterContext(mock.patch.dict(os.environ, {"LC_ALL": "C"}))
        client = Client(LINECOST, source.parent)
        self.addCleanup(client.close)
        client.start()
        client.open(source, text)
        hints = {line + 1: label.split(" ", 1)[1] for (line, _), label in client.hints().items()}
        self.assertEqual([hints[line] for line in (3, 4, 5, 9)],
                         ["75% in loop", "75% in loop, 4 wide", "65% memory 92%", "80% in loop"])
        self.assertRegex(client.hover(4) or "", r"60% █+ +1006  :5  addsd")
        self.assertNotIn("Go through the data", client.hover(4) or "")
        self.assertIn("Call fsync once", client.hover(10) or "")
        listings = [client.about("linecost/instructions", position={"line": line}) for line in (2, 10, 0)]
        self.assertRegex(listings[0], r"(?s)┌─→ 1000 .*└── 1010")
        self.assertIn("in the functions that it calls", listings[1])
        self.assertIsNone(listings[2])


if __name__ == "__main__":
    unittest.main()
