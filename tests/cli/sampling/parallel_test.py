"""A real parallel program's report leads with the line that holds up the clock. Sharper tests run on simulated profiles,
since these must pass on a machine that has no core to spare."""
import os
import unittest

from harness import JULIAS, LINECOST, PROGRAMS, SOURCES, Case, line_of

SCALING = PROGRAMS / "scaling"


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "there is only one core")
class Parallel(Case):
    def kinds_at(self, file: str, mark: str) -> list[str]:
        name = f"{file}:{line_of(file, mark)}"
        return [finding["kind"] for row in self.ask("top")["rows"] if row["name"] == name
                for finding in row["findings"] or []]

    def test_the_report_leads_with_elapsed_time_and_names_the_serial_line(self) -> None:
        report = self.record("env", "OMP_WAIT_POLICY=passive", SCALING, "serial").stderr
        self.assertIn("serial", self.kinds_at("scaling.c", "// serial"))
        for text in report, self.call(LINECOST, "report").stdout:
            self.assertRegex(text, r"On average [\d.]+ of \d+ cores were busy.*\n\nElapsed: ")
            self.assertIn("It ran alone for", text)
        elapsed = self.ask("top", "--metric", "elapsed")
        self.assertAlmostEqual(elapsed["total"] / self.ask("info")["duration_ns"], 1, delta=0.01)
        # Whatever else runs, the line has the clock to itself for as long as it has a processor.
        cpu = self.costs()["alone"]
        self.assertAlmostEqual(self.costs("function", "--metric", "elapsed")["alone"] / cpu, 1.2, delta=0.4)

    def test_uneven_work_is_named_where_it_is_handed_out(self) -> None:
        for name, mark in ("uneven", "// uneven-loop"), ("uneven-threads", "// uneven-threads"):
            with self.subTest(name):
                self.record("env", "OMP_WAIT_POLICY=passive", SCALING, name)
                self.assertEqual(self.kinds_at("scaling.c", mark), ["imbalance"])

    @unittest.skipUnless(JULIAS, "LINECOST_TEST_JULIAS names no Julia")
    def test_julia_s_serial_line(self) -> None:
        self.record(JULIAS[0], "--startup-file=no", "-t2", SOURCES / "scaling.jl", "serial")
        self.assertIn("serial", self.kinds_at("scaling.jl", "# serial"))

    def test_one_thread_gets_the_usual_report_and_elapsed_when_asked(self) -> None:
        self.assertNotIn("Elapsed", self.record(PROGRAMS / "split", 300).stderr)
        self.assertGreater(self.costs("function", "--metric", "elapsed")["sixty"], 0)
        self.call(LINECOST, "html", "--metric", "elapsed", "-o", "page.html")
        self.assertTrue(self.ask("diff", "linecost.lcp", "linecost.lcp", "--metric", "elapsed")["rows"])

    def test_a_file_without_times_says_so(self) -> None:
        (self.folder / "stacks.folded").write_text("main;work 5\n")
        failure = self.call(LINECOST, "top", "stacks.folded", "--metric", "elapsed", status=1)
        self.assertIn("needs the moment of each sample", failure.stderr)


if __name__ == "__main__":
    unittest.main()
