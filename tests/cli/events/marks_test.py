"""NVTX and Intel's ITT, with their makers' own headers and stub."""
import subprocess
import unittest

from harness import IN_CI, LINECOST, ROOT, SOURCES, Case, line_of


class Marks(Case):
    @classmethod
    def setUpClass(cls):
        found = subprocess.run([ROOT / "scripts/conda-tool", "marks", "ittapi-static", "cuda-nvtx-dev"],
                               stdout=subprocess.PIPE, text=True, check=IN_CI)
        if found.returncode:
            raise unittest.SkipTest("ITT and NVTX could not be installed")
        cls.prefix = found.stdout.strip()

    def build(self, name, *libraries):
        self.call("cc", "-O2", "-g", "-D_GNU_SOURCE", "-isystem", f"{self.prefix}/include", "-isystem",
                  f"{self.prefix}/targets/x86_64-linux/include", SOURCES / f"marks/{name}.c", *libraries, "-pthread")

    def build_and_record(self, name, *libraries):
        self.build(name, *libraries)
        return self.record("-q", "--zones", "./a.out")

    def zones(self):
        return {row["name"]: row for row in self.ask("top", "--by", "zone", "--metric", "zone")["rows"]}

    def thread_names(self):
        return [thread["name"] for thread in self.ask("info")["threads"]]

    def test_nvtx(self):
        run = self.build_and_record("nvtx")
        self.assertEqual(run.stdout, "0 0 0 0 -1\n")
        self.assertIn("1 zone was never ended", run.stderr)
        self.assertIn("1 end of a zone had no beginning", run.stderr)
        self.assert_shares(self.costs("zone"), {"forward": 75, "backward": 25})
        zones = self.zones()
        self.assertEqual({name: row["module"] for name, row in zones.items()},
                         {"forward": "solver", "overlap": "solver", "backward": "NVTX", "größe ∑😀": "NVTX",
                          "handed over": "NVTX", "never ended": "NVTX"})
        self.assertEqual(zones["backward"]["line"], line_of("marks/nvtx.c", '"backward"'))
        self.assertEqual([call["size"] for call in self.ask("calls", "--of", "forward")["first"]], [1, 2, 3, 4, 5])
        self.assertEqual([event["name"] for event in self.exported("i")], ["moment"])
        self.assertIn("finisher", self.thread_names())

    def test_allocations_on_one_stack_know_their_ranges(self):
        self.build("allocating", "-O0")
        truth = {"b": 2e6, "a": 4e6, "(no zone)": 8e6}
        for option, error in ("--allocs=all", 0), ("--allocs=2000", 0.15):
            self.record("-q", "--zones", option, "./a.out")
            found = self.costs("zone", "--metric", "alloc-bytes")
            for zone, size in truth.items():
                self.assertAlmostEqual(found[zone], size, delta=error * size + 2e4, msg=(option, found))
            self.assertEqual(list(+self.costs("zone", "--metric", "leaked-bytes", "--under", "zone:a")), ["a"])

    def test_itt(self):
        run = self.build_and_record("itt", f"{self.prefix}/lib/libittnotify.a")
        self.assertEqual(run.stderr, "linecost: The program paused the recording with ITT, so that time is left out.\n")
        self.assertEqual({name: row["module"] for name, row in self.zones().items()},
                         {"solve": "early", "overlapped": "late", "frame": "late", "GC": "GC"})
        self.assert_shares(self.costs("zone"), {"solve": 33, "GC": 33, "(no zone)": 33})
        self.assertNotIn("unwanted", self.costs())
        self.assertGreater(self.costs("line", "--under", "count_down")["script.toy:20"], 0.15e9)
        self.assertEqual(self.ask("calls", "--of", "solve")["first"][0]["size"], 42)
        self.assertEqual([event["name"] for event in self.exported("i")], ["moment"])
        points = sorted(self.exported("C"), key=lambda event: event["ts"])
        self.assertEqual([(event["name"], *event["args"].values()) for event in points],
                         [("residual", 0.5), ("steps", 7), ("steps", 6)])
        self.assertIn("conductor", self.thread_names())


if __name__ == "__main__":
    unittest.main()
