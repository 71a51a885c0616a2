"""Zones from linecost.h, from the program to the file."""
import os
import unittest
from unittest import mock

from harness import LINECOST, PROGRAMS, ROOT, SOURCES, Case, line_of

ZONES = PROGRAMS / "zones"


class Zones(Case):
    def zones(self, *options):
        return {row["name"]: row for row in self.ask("top", "--by", "zone", "--metric", "zone", *options)["rows"]}

    def count(self, name):
        return self.ask("calls", "--of", f"zone:{name}")["count"]

    def test_samples_know_their_zones(self):
        report = self.record("--zones", ZONES, "nested").stderr
        self.assertRegex(report, r"In zones.*\n.*\n.* inner")
        self.assert_shares(self.costs("zone"), {"inner": 50, "outer": 17, "save": 17, "(no zone)": 17}, 6)
        self.assert_shares(self.costs("function", "--under", "zone:outer"), {"inner": 60, "nested": 20, "save": 20}, 6)
        self.assertEqual(self.costs("function", "--under", "zone:IO").most_common(1)[0][0], "save")
        self.assertNotIn("inner", self.costs("function", "--not-under", "zone:inner"))
        self.assertIn("zone:inner", self.call(LINECOST, "top", "--under", "zone:iner").stderr)

        calls = self.ask("calls", "--of", "inner")["first"]
        self.assertEqual([[call[key] for key in ("size", "text", "color")] for call in calls],
                         [[size, "first\nsecond", 0xd04040] for size in range(1, 6)])
        zones = self.zones()
        self.assertEqual(zones["outer"]["total"], sum(row["self"] for row in zones.values()))
        self.assertGreater(zones["inner"]["self"], 0.3e9)
        self.assertEqual([zones["save"][key] for key in ("module", "file", "line")],
                         ["IO", str(SOURCES / "zones.c"), line_of("zones.c", '"save"')])

    def test_allocations_are_not_passed_off_as_outside_zones(self):
        self.record("-q", "--zones", "--allocs=all", ZONES, "loop", 5_000_000)
        self.assertIn("allocated", self.call(LINECOST, "top", "--by", "thread").stdout)
        self.assertNotIn("allocated", self.call(LINECOST, "top", "--by", "zone").stdout)
        refusal = self.call(LINECOST, "top", "--metric", "alloc-bytes", "--under", "zone:tick").stderr
        self.assertIn("No sample is left after --under zone:tick", refusal)

    def test_switches_apply_after_julias_variable(self):
        with mock.patch.dict(os.environ, JULIA_TIMING_SUBSYSTEMS="-SOLVER,-IO"):
            said = self.record("-q", "--zones=+IO,+SOLVR", ZONES, "nested").stderr
        self.assertEqual(list(self.zones()), ["save"])
        self.assertIn("No zone had the subsystem SOLVR. Those seen: SOLVER, IO.", said)

    def test_nothing_is_recorded_unless_asked(self):
        self.record("-q", ZONES, "loop")
        self.assertIn("record with --zones", self.call(LINECOST, "top", "--metric", "zone", status=1).stderr)
        self.assertIn("marked no zones", self.record("-q", "--zones", "true").stderr)

    def test_none_is_lost(self):
        scenes = ("loop", 1000000, 1000000), ("threads", 7, 7000), ("unheard", 7, 7000), ("forks", 50000, 100000)
        for scene, count, truth in scenes:
            with self.subTest(scene):
                self.assertEqual(self.record("-q", "--zones", ZONES, scene, count).stderr, "")
                self.assertEqual(self.count("tick"), truth)
                if scene == "loop":
                    self.assertLess((self.folder / "linecost.lcp").stat().st_size, 8 * count)

    def test_a_killed_program_keeps_its_zones(self):
        said = self.record("-q", "--zones", ZONES, "killed", status=128 + 9).stderr
        self.assertIn("1 zone was never ended", said)
        self.assertEqual(set(self.zones()), {"doomed", "tick"})

    def test_a_zone_that_is_jumped_out_of_ends_with_the_one_around(self):
        self.assertIn("1 zone was never ended", self.record("-q", "--zones", ZONES, "jumps").stderr)
        self.assertEqual(set(self.zones("--under", "zone:around")), {"around", "left"})

    def test_zones_go_on_after_a_handler_jumps_out_of_one(self):
        self.record("-q", "--zones", ZONES, "interrupts", 1000)
        self.assertEqual(self.count("tick"), 1000)

    def test_waits_know_their_zones(self):
        self.record("-q", "--zones", "--wall", ZONES, "sleeps")
        self.assert_shares(self.costs("zone", "--metric", "wall"), {"nap": 50, "(no zone)": 50}, 25)

    def test_the_header_works_however_it_is_built(self):
        (self.folder / "a.c").write_text('#include <linecost.h>\nvoid b(void);\n'
                                         'int main(void) { LC_ZONE("S", "a"); LC_ZONE_SIZE(3); b(); return 0; }\n')
        (self.folder / "b.c").write_text('#include <linecost.h>\nvoid b(void);\n'
                                         'void b(void) { LC_ZONE("S", "b"); LC_ZONE("S", "c"); LC_ZONE_TEXT("t"); }\n')
        strict = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Werror", f"-I{ROOT}/include"]
        self.call("gcc", *strict, "-shared", "-fPIC", "b.c", "-o", "libb.so")
        for build in (["gcc", "-std=c99", "-no-pie", "-fno-pie", "-s", "a.c", "b.c"],
                      ["gcc", "-O2", "-flto", "-Wl,--gc-sections", "a.c", "b.c"],
                      ["g++", "-Wold-style-cast", "a.c", "b.c"],
                      ["clang", "-O2", "-flto", "-fuse-ld=lld", "-Wl,--gc-sections", "a.c", "b.c"],
                      ["gcc", "a.c", "./libb.so"]):
            with self.subTest(build):
                self.call(*build, *strict)
                self.record("-q", "--zones", "./a.out")
                self.assertEqual(set(self.zones()), {"a", "b", "c"})
        self.call("gcc", *strict, "-DLINECOST_DISABLE", "a.c", "b.c")
        self.assertIn("marked no zones", self.record("-q", "--zones", "./a.out").stderr)


if __name__ == "__main__":
    unittest.main()
