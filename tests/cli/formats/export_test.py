"""Each export, as the tool that it is written for reads it. tests/cli/write_sketch.c has the expected figures."""
import csv
import io
import json
import os
import re
import subprocess
import unittest
from xml.etree import ElementTree

from harness import BUILD, LINECOST, PROGRAMS, ROOT, Case, Running, Word, needs_tool

FORMATS = ("folded", "pprof", "speedscope", "trace", "firefox", "callgrind", "csv", "svg")
SVG = "{http://www.w3.org/2000/svg}"
ODD_NAMES = ["=cmd|'/C calc'!A0", "+", "-1+1", "@sum(1)", 'say "a,b"', "<script>alert(1)</script>", "a&b]]>", "größe"]


class Exports(Case):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "linecost.lcp").write_bytes(subprocess.check_output(BUILD / "tests/cli/write_sketch"))

    def export(self, form: str, *options: Word) -> str:
        self.call(LINECOST, "export", *options, "--to", form, "-o", f"out.{form}")
        return f"out.{form}"

    def text(self, form: str, *options: Word) -> str:
        return (self.folder / self.export(form, *options)).read_text(encoding="utf-8")

    def odd_names(self) -> str:
        (self.folder / "odd").write_text("".join(f"main;{name} 10\n" for name in ODD_NAMES), encoding="utf-8")
        return "odd"

    def pprof(self, *options: Word) -> dict[str, tuple[str, str]]:
        """Flat and cumulative cost, by the row's name."""
        table = self.call("go", "tool", "pprof", "-top", "-nodefraction=0", *options).stdout.partition("cum%\n")[2]
        return {row[5]: (row[0], row[3]) for row in (line.split(maxsplit=5) for line in table.splitlines())}

    @needs_tool("go")
    def test_pprof_shows_lines_metrics_and_threads(self) -> None:
        file = self.export("pprof")
        rows = self.pprof("-lines", file)
        self.assertEqual([rows[name] for name in ("memcpy", "step solve.c:3", "step solve.c:2", "walk solve.c:8")],
                         [("400ms", "400ms"), ("300ms", "300ms"), ("0", "600ms"), ("0", "100ms")])
        self.assertEqual(self.pprof("-sample_index=alloc-bytes", "-unit=B", file)["malloc"], ("10000B", "10000B"))
        self.assertEqual(set(self.pprof("-tagfocus=thread=helper", file)), {"worker", "walk", "malloc"})

    @needs_tool("go")
    def test_pprof_agrees_on_a_recording(self) -> None:
        self.record("-q", PROGRAMS / "split", 200)
        rows = self.pprof("-unit=ns", self.export("pprof"))
        ours = {row["name"]: row["total"] for row in self.ask("top", "--all", "--by", "function")["rows"]}
        for name in ("sixty", "thirty", "main"):
            [theirs] = [total for row, (_, total) in rows.items() if row.split()[0] == name]
            self.assertEqual(theirs, f"{ours[name]}ns")

    @needs_tool("callgrind_annotate")
    def test_callgrind_annotate_shows_own_and_inclusive_costs_and_lines(self) -> None:
        (self.folder / "solve.c").write_text("".join(f"line {number}\n" for number in range(1, 10)))
        file = self.export("callgrind")
        own = self.call("callgrind_annotate", "--show-percs=no", file)
        self.assertEqual(own.stderr, "")
        for row in (r"1,000,000,000 +10,000 +PROGRAM TOTALS", r"400,000,000 +0 +\?\?\?:memcpy",
                    r"300,000,000 +0 +solve.c:step", r"300,000,000 +0 +line 3", r"600,000,000 +0 +=> \?\?\?:qsort"):
            self.assertRegex(own.stdout, row)
        inclusive = self.call("callgrind_annotate", "--show-percs=no", "--inclusive=yes", file).stdout
        self.assertRegex(inclusive, r"900,000,000 +0 +solve.c:step")
        self.assertRegex(inclusive, r"100,000,000 +10,000 +solve.c:walk")  # once, though it is three deep

    @needs_tool("chromium")
    def test_speedscope_opens_its_own_format_and_a_trace(self) -> None:
        subprocess.run([ROOT / "scripts/npm-install", "test"], check=True)
        tables = json.loads(self.call("node", ROOT / "tests/format/speedscope_table.mjs", self.export("speedscope"),
                                      self.export("trace")).stdout)
        self.assertEqual(len(tables), 2)
        for table in tables:
            rows = {(name.split()[0], total.split()[0], own.split()[0]) for total, own, name in table}
            self.assertLessEqual({("memcpy", "400.00ms", "400.00ms"), ("step", "300.00ms", "300.00ms"),
                                  ("step", "600.00ms", "0.00ns"), ("main", "900.00ms", "0.00ns")}, rows)

    def test_a_profile_without_stacks_keeps_its_calls_and_gains_none(self) -> None:
        main = "fn=main\n3 5 1\ncfn=f\ncalls=2 7\n4 20 2\n"
        (self.folder / "calls").write_text(f"events: Ir Dr\nfl=a.c\n{main}fn=f\n8 20 2\n")
        copy = self.export("callgrind", "calls")
        for metric, totals in {"Ir": {"main": 25, "f": 20}, "Dr": {"main": 3, "f": 2}}.items():
            rows = self.ask("top", copy, "--by", "function", "--metric", metric)["rows"]
            self.assertEqual({row["name"]: row["total"] for row in rows}, totals)
        rows = {(row["metric"], row["line"]): (row["self"], row["total"])
                for row in csv.DictReader(io.StringIO(self.text("csv", "calls")))}
        self.assertEqual(rows, {("Ir", "3"): ("5", "5"), ("Ir", "4"): ("0", "20"), ("Ir", "8"): ("20", "20"),
                                ("Dr", "3"): ("1", "1"), ("Dr", "4"): ("0", "2"), ("Dr", "8"): ("2", "2")})
        self.assertIn("costs of calls are left out", self.call(LINECOST, "export", "calls", "--to", "svg").stderr)
        self.assertEqual(sorted(self.text("folded", "calls").splitlines()), ["f 20", "main 5"])

    def test_callgrind_comes_back_in_its_unit_and_claims_no_samples(self) -> None:
        copy = self.export("callgrind")
        ours, theirs = self.ask("top"), self.ask("top", copy)
        for key in ("metric", "unit", "total"):
            self.assertEqual(theirs[key], ours[key])
        self.assertNotIn("sample", self.call(LINECOST, "top", copy).stdout)

    def test_negative_costs_are_left_out_with_a_warning(self) -> None:
        frames = {"frames": [{"name": "grew"}, {"name": "shrank"}]}
        profile = {"type": "sampled", "unit": "bytes", "samples": [[0], [1], [0]], "weights": [30, -5, -10]}
        (self.folder / "delta").write_text(json.dumps({"shared": frames, "profiles": [profile]}))
        for form in ("speedscope", "trace", "firefox", "callgrind"):
            self.assertIn("left out: 1.", self.call(LINECOST, "export", "delta", "--to", form, "-o", "out").stderr)
            self.assertEqual(self.costs("function", "out"), {"grew": 20})
        self.assertEqual(self.costs("function", self.export("pprof", "delta")), {"grew": 20, "shrank": -5})

    def test_a_trace_puts_each_thread_at_its_time(self) -> None:
        events = json.loads(self.text("trace"))["traceEvents"]
        self.assertEqual({event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"},
                         {7: "solve", 8: "helper"})
        # A sample stands for the time before it, and the helper's first is at 900 ms.
        self.assertEqual([(event["ph"], event["tid"], event["ts"]) for event in events if event["name"] == "worker"],
                         [("B", 8, 890_000), ("E", 8, 990_000)])

    @needs_tool("micromamba")
    def test_duckdb_sums_the_csv(self) -> None:
        prefix = subprocess.check_output([ROOT / "scripts/conda-tool", "duckdb", "duckdb-cli"], text=True).strip()
        query = f"""SELECT thread, function, line, charged, total, alloc FROM '{self.export("csv")}'
                    WHERE metric = 'cpu' AND mine AND charged > 0 ORDER BY charged DESC"""
        rows = json.loads(self.call(f"{prefix}/bin/duckdb", "-json", "-c", query).stdout)
        self.assertEqual([tuple(row.values()) for row in rows],
                         [("solve", "step", 2, 6e8, 6e8, 0), ("solve", "step", 3, 3e8, 3e8, 0),
                          ("helper", "walk", 8, 1e8, 1e8, 1e8)])

    def test_names_stay_text_in_csv(self) -> None:
        names = {row["function"] for row in csv.DictReader(io.StringIO(self.text("csv", self.odd_names())))}
        self.assertEqual(names, {"main"} | {re.sub("^(?=[-=+@])", "'", name) for name in ODD_NAMES})

    def test_names_stay_text_in_svg(self) -> None:
        picture = ElementTree.fromstring(self.text("svg", self.odd_names()))
        self.assertEqual({element.tag.removeprefix(SVG) for element in picture.iter()},
                         {"svg", "style", "g", "title", "rect", "text"})
        self.assertLessEqual(set(ODD_NAMES), {title.text.split("\n")[0] for title in picture.iter(f"{SVG}title")})

    def test_the_svg_prints_no_false_digits(self) -> None:
        (self.folder / "few.folded").write_text("main;a 90\nmain;b 7\n")
        picture = ElementTree.fromstring(self.text("svg", "few.folded"))
        [small] = [title.text for title in picture.iter(f"{SVG}title") if title.text.startswith("b\n")]
        self.assertIn(", 7%", small)

    def test_the_boxes_of_the_svg_are_as_wide_as_their_costs(self) -> None:
        widths = {box.findtext(f"{SVG}title").split("\n")[0]: float(box.find(f"{SVG}rect").get("width"))
                  for box in ElementTree.fromstring(self.text("svg")).iter(f"{SVG}g")}
        for name, share in {"main": 0.9, "qsort": 0.6, "msort": 0.6, "memcpy": 0.4, "worker": 0.1}.items():
            self.assertAlmostEqual(widths[name] / widths["all"], share, delta=0.003)

    def test_filters_apply_to_every_format(self) -> None:
        for form in ("speedscope", "trace", "firefox", "callgrind", "csv", "svg"):
            with self.subTest(form):
                text = self.text(form, "--thread", "solve", "--hide", "msort", "--time", "0:0.6")
                self.assertEqual([bool(re.search(rf"\b{name}\b", text)) for name in ("memcpy", "qsort", "msort", "walk")],
                                 [True, True, False, False])
        self.assertEqual(self.ask("top", self.export("pprof", "--not-under", "qsort"))["total"], 4e8)

    def test_a_filter_that_leaves_nothing_gives_a_file_that_parses(self) -> None:
        nothing = ("--time", "5:6")
        self.assertEqual(json.loads(self.text("speedscope", *nothing))["profiles"][0]["samples"], [])
        self.assertEqual(json.loads(self.text("trace", *nothing))["traceEvents"], [])
        self.assertIn("totals: 0 0", self.text("callgrind", *nothing))
        self.assertEqual(self.text("csv", *nothing).count("\n"), 1)
        self.assertEqual(ElementTree.fromstring(self.text("svg", *nothing)).tag, f"{SVG}svg")
        self.assertEqual(self.ask("top", self.export("pprof", *nothing))["total"], 0)

    def test_a_failed_write_leaves_the_old_file(self) -> None:
        (self.folder / "kept").write_text("main;old 1\n")
        for form in FORMATS:
            with self.subTest(form):
                errors = self.call("prlimit", "--fsize=50", LINECOST, "export", "--to", form, "-o", "kept", status=1)
                self.assertIn("cannot write kept", errors.stderr)
                self.assertEqual((self.folder / "kept").read_text(), "main;old 1\n")
                self.assertEqual(sorted(os.listdir(self.folder)), ["kept", "linecost.lcp"])

    def test_pprof_is_not_written_to_a_terminal(self) -> None:
        running = Running([LINECOST, "export", "--to", "pprof"], self.folder, on_terminal=True)
        self.addCleanup(running.close)
        status, output = running.finish()
        self.assertEqual((status, "Name a file" in output), (2, True))


if __name__ == "__main__":
    unittest.main()
