"""Other tools' texts through the commands, and the files of the real perf and callgrind."""
import gzip
import json
import re
import struct
import subprocess
import unittest

from harness import LINECOST, PATIENCE, PROGRAMS, ROOT, Case, needs_tool

CORPUS = ROOT.parent / "shared/corpus"
TEXTS = {
    "folded": "main (a.py:1);work (a.py:7) 30\n",
    "perf script": "app 7 1.5: cycles:\n\t1a work (/app)\n  /a.c:7\n\t2b main (/app)\n  /a.c:1\n" * 30,
    "callgrind": "events: Ir\nfl=/a.c\nfn=main\ncfn=work\ncalls=1 7\n1 30\nfn=work\n7 30\n",
    "Profile.print": "  ╎30 /a.jl:1  main()\n30╎ 30 /a.jl:7  work()\nTotal snapshots: 30\n",
}


class ForeignText(Case):
    def test_every_command_shows_each_format_from_a_pipe(self) -> None:
        for name, text in TEXTS.items():
            for command in (["top"], ["tree"], ["source"], ["flame"], ["callers", "--of", "/work/"]):
                with self.subTest(name=name, command=command):
                    shown = self.call(LINECOST, *command, "-", stdin=text).stdout
                    self.assertEqual(shown.splitlines()[0], "30 of Ir" if name == "callgrind" else "30 samples")
                    self.assertIn("100%", shown)
            self.assertRegex(self.call(LINECOST, "info", "-", stdin=text).stdout, f"format +{name}\n")

    def test_idle_samples_are_named_as_samples(self) -> None:
        text = "main (/a.jl:1) 30\njl_start_task;ijl_task_get_next 107\n"
        self.assertIn("idled for 107 samples", self.call(LINECOST, "top", "-", stdin=text).stdout)

    def test_a_browsers_trace_opens_on_its_events_and_names_its_other_metrics(self) -> None:
        script = {"functionName": "hot", "url": "file:///app/a.js", "lineNumber": 2}
        samples = {"nodes": [{"id": 1, "callFrame": script}], "samples": [1, 1]}
        data = {"cpuProfile": samples, "timeDeltas": [5, 20], "lines": [4, 4]}
        events = [{"name": "Layout", "ph": "X", "dur": 30}, {"name": "Profile", "ph": "P", "id": "0x1"},
                  {"name": "ProfileChunk", "ph": "P", "id": "0x1", "args": {"data": data}}]
        (self.folder / "a.json").write_text(json.dumps([{"pid": 1, "tid": 1, "ts": 0, **event} for event in events]))
        self.assertEqual(self.costs("function", "a.json"), {"Layout": 30})
        self.assertIn("also has js-time, samples", self.call(LINECOST, "top", "a.json").stdout)
        shown = self.call(LINECOST, "top", "a.json", "--metric", "js-time").stdout
        self.assertIn("a.js:4", shown)
        self.assertNotIn("also has", shown)

    def test_a_task_that_sleeps_is_no_work_in_the_kernel(self) -> None:
        text = "  ╎30 /a.jl:1  main()\n30╎ 30 @Base/task.jl:1216  poptask(W)\nTotal snapshots: 30\n"
        self.assertEqual(self.call(LINECOST, "top", "-", stdin=text).stdout.count("kernel"), 0)

    def test_a_folder_from_perf_record_is_named(self) -> None:
        (self.folder / "data.0").touch()
        self.assertIn("perf script -i FOLDER", self.call(LINECOST, "top", ".", status=1).stderr)

    def test_what_is_no_profile_is_refused_from_its_first_bytes(self) -> None:
        endless = f"ulimit -v 500000; yes 'a line of a log' | {LINECOST} top -"
        self.assertIn("not a profile", self.call("sh", "-c", endless, status=1).stderr)
        endless = f"ulimit -v 500000; cat {LINECOST} /dev/zero | gzip -1 | {LINECOST} top -"
        self.assertIn("it is a program", self.call("sh", "-c", endless, status=1).stderr)

    def test_a_filter_says_that_it_has_no_stacks_to_see(self) -> None:
        said = self.call(LINECOST, "top", "-", "--under", "main", stdin=TEXTS["callgrind"]).stderr
        self.assertIn("no stacks", said)

    def test_perf_data_names_what_went_wrong_with_perf(self) -> None:
        (self.folder / "data").write_bytes(b"PERFILE2" + struct.pack("<6Q", 104, 0, 0, 0, 104, 5000))
        top = ("env", f"PATH={self.folder}", LINECOST, "top", "data")
        self.assertIn("Install it", self.call(*top, status=1).stderr)
        perf = self.folder / "perf"
        perf.write_text("#!/bin/sh\necho 'bad header' >&2; exit 1\n")
        perf.chmod(0o755)
        self.assertIn("perf script failed: bad header", self.call(*top, status=1).stderr)
        perf.write_text("#!/bin/sh\necho 'app 7 1.5: cycles: 1a work (/app)'\n")
        self.assertIn("cut short at byte 56", self.call(*top).stdout)

    @needs_tool("perf")
    def test_perf_data_has_lines_even_when_compressed(self) -> None:
        record = ["perf", "record", "-N", "-e", "cpu-clock:u", "-F", "500", "-o", "data", str(PROGRAMS / "split"), "300"]
        if subprocess.run(record, cwd=self.folder, capture_output=True, timeout=PATIENCE, check=False).returncode:
            self.skipTest("perf may not record here")
        (self.folder / "packed").write_bytes(gzip.compress((self.folder / "data").read_bytes()))
        rows = self.ask("top", "packed")["rows"]
        self.assertTrue(rows[0]["line"] and rows[0]["file"].startswith(str(ROOT)), rows[0])
        report = self.call("perf", "report", "-i", "data", "--stdio").stdout
        self.assertIn(f"Event count (approx.): {self.ask('top', 'data')['total']}\n", report)

    @needs_tool("valgrind")
    def test_a_total_agrees_with_callgrind_annotate(self) -> None:
        self.call("valgrind", "--tool=callgrind", "--callgrind-out-file=out", "--dump-instr=yes", "--collect-jumps=yes",
                  PROGRAMS / "split", 10)
        theirs = self.call("callgrind_annotate", "--inclusive=yes", "--threshold=100", "--auto=no", "out").stdout
        ours = self.ask("top", "out", "--by", "function")
        [main] = [row["total"] for row in ours["rows"] if row["function"] == "main"]
        for value, label in ((ours["total"], "PROGRAM TOTALS"), (main, "split.c:main")):
            self.assertRegex(theirs, f"(?m)^ *{value:,} .*{re.escape(label)}")
        self.assertTrue(self.ask("info", "out")["complete"])

    @unittest.skipUnless(CORPUS.exists(), "there are no public files beside the repository")
    def test_public_files_have_their_known_totals(self) -> None:
        for case in json.loads((CORPUS / "public/manifest.json").read_text()):
            if case["format"] in ("folded", "perf-script", "callgrind"):
                with self.subTest(file=case["file"]):
                    metric = ["--metric", case["metric"]] if case["format"] == "perf-script" else []
                    top = self.ask("top", CORPUS / "public" / case["file"], "--all", *metric)
                    self.assertEqual(top["total"], case["total"])


if __name__ == "__main__":
    unittest.main()
