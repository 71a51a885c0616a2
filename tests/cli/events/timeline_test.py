"""`calls`, the terminal's timeline, and spans through export, merge and info. The truth is in the trace below."""
import json
import unittest

from harness import LINECOST, PROGRAMS, Case
from screen_harness import ScreenCase


def event(phase, name, ts, tid=1, **more):
    return {"ph": phase, "name": name, "pid": 1, "tid": tid, "ts": ts} | more


# `step` takes size^2 ms, but the first is slow, as if it had to be compiled.
STEPS = [event("X", "step", 100_000 * n, dur=1000 * n * n if n > 1 else 50_000,
               args={"size": n, "text": f"grid {n}", "color": "#d04040"}) for n in range(1, 10)]
TRACE = [event("M", "thread_name", 0, args={"name": "main"}), event("X", "solve", 0, dur=1_000_000), *STEPS,
         event("b", "fetch", 100_000, 2, id=1), event("b", "fetch", 200_000, 2, id=2),
         event("e", "fetch", 300_000, 2, id=1), event("e", "fetch", 600_000, 2, id=2),
         event("i", "saved", 500_000), event("C", "heap", 0, args={"value": 5}),
         event("C", "heap", 500_000, args={"value": 10})]


class Calls(Case):
    def setUp(self):
        super().setUp()
        (self.folder / "t.json").write_text(json.dumps(TRACE))

    def test_figures_and_growth(self):
        calls = self.ask("calls", "t.json", "--of", "step")
        self.assertEqual([calls[key] for key in ("count", "median", "p99")], [9, 36e6, 81e6])
        self.assertAlmostEqual(calls["growth"], 2)
        self.assertEqual([calls["first"][1][key] for key in ("size", "cpu", "gpu", "text", "color")],
                         [2, 4e6, None, "grid 2", 0xd04040])
        self.assertIn("Time grows as size^2.0.", self.call(LINECOST, "calls", "t.json", "--of", "step").stdout)
        late = self.ask("calls", "t.json", "--of", "step", "--time", "0.5:")
        self.assertEqual((late["count"], late["points"]), (5, []))
        for words, said in (("stp",), "It has solve, step, fetch"), (("step", "--thread", "2"), "filters leave no"):
            self.assertIn(said, self.call(LINECOST, "calls", "t.json", "--of", *words, status=1).stderr)

    def test_ranges_overlap_and_add_to_no_total(self):
        self.assertEqual([call["cpu"] for call in self.ask("calls", "t.json", "--of", "fetch")["first"]], [2e8, 4e8])
        self.assertEqual(self.ask("top", "t.json")["total"], 1e6)

    def test_export_and_merge_keep_every_span(self):
        self.call(LINECOST, "export", "t.json", "--to", "trace", "-o", "again.json")
        self.call(LINECOST, "merge", "t.json", "t.json", "-o", "twice.lcp")
        self.assertEqual([self.ask("info", name)["spans"] for name in ("t.json", "again.json", "twice.lcp")],
                         [15, 15, 30])
        self.assertEqual(self.ask("top", "again.json")["total"], 1e6)
        for name in "step", "fetch":
            before, after = (self.ask("calls", file, "--of", name)["first"] for file in ("t.json", "again.json"))
            self.assertEqual([call | {"thread": 0} for call in before], [call | {"thread": 0} for call in after])

    def test_a_recording_has_every_invocation(self):
        self.record("-q", "--zones", PROGRAMS / "zones", "threads", 7)
        self.assertEqual(self.ask("calls", "--of", "tick")["count"], 7000)


class Terminal(ScreenCase):
    def test_it_moves_zooms_searches_and_lists_calls(self):
        (self.folder / "t.json").write_text(json.dumps(TRACE))
        self.open("linecost tui t.json")
        self.press("7")
        self.expect("main 1  10 zones", "solve 1.00 s", "◆", "fetch 400 ms", "heap  2 points", "200 ms")
        self.press("Down Right")
        self.expect("4.00 ms at 200.0 ms, size 2: grid 2")
        self.press("Enter")
        self.expect("step 4.00 ms", "202 ms")
        self.press("0 / 'grid 7' Enter")
        self.expect("size 7: grid 7", without="202 ms")
        self.press("c")
        self.expect("9 calls", "Time grows as size^2.0.")


if __name__ == "__main__":
    unittest.main()
