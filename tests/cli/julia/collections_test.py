"""Julia's garbage collections go to the lines that made the garbage."""
import collections
import unittest

from harness import LINECOST, SOURCES, Word, line_of, with_each_julia
from package_harness import PackageCase

LOAD = f'include("{SOURCES}/garbage.jl")\n'
THIRDS = dict.fromkeys(["first third", "second third", "last third"], 100 / 3)
SIZES = {"80 KB of small objects": 25, "one array of 160 KB": 50, "80 KB of short arrays": 25}


class Collections(PackageCase):
    def by_comment(self, comments, *options: Word) -> collections.Counter[str]:
        rows = {row["name"]: row["self"] for row in self.ask("top", *options)["rows"]}
        return collections.Counter({each: rows.get(f"garbage.jl:{line_of('garbage.jl', each)}", 0) for each in comments})

    def assert_collector_is_shared(self, truth, *options: Word, points: float = 12) -> None:
        self.assert_shares(self.by_comment(truth, "--only", "cause:gc", *options), truth, points)

    @with_each_julia
    def test_lines_pay_by_their_bytes_on_every_thread(self, julia):
        (self.folder / "script.jl").write_text(LOAD + """
            GC.gc(); repeatedly(() -> thirds(10_000), 1500)
            GC.gc(); with_bystander(() -> repeatedly(() -> sizes(1), 2500))
            asks(); compiles()
            print(Base.gc_num().pause)""")
        done = self.record("--wall", "--", julia, "--startup-file=no", "-t2", "--gcthreads=2", "script.jl")
        for metric in ("cpu", "wall"):
            self.assert_collector_is_shared(THIRDS, "--metric", metric)
            self.assert_collector_is_shared(SIZES, "--metric", metric)
            collecting = self.by_comment([*SIZES, "makes no garbage", "# explicit", "# compiles"],
                                         "--only", "cause:gc", "--metric", metric)
            self.assertLess(collecting["makes no garbage"], 0.05 * sum(collecting[each] for each in SIZES))
            self.assertGreater(collecting["# explicit"], 0)
            self.assertEqual(collecting["# compiles"], 0)
        self.assertEqual(self.ask("top", "--only", "cause:gc", "--under", "compiles")["total"], 0)
        self.assertTrue(any("thirds" in stack and "_jl_gc_collect" in stack for stack, _ in self.stacks()))
        # Julia also counts a second sweep within one collection.
        count = self.ask("info")["collections"]
        self.assertAlmostEqual(count, int(done.stdout), delta=0.25 * count)
        self.assertRegex(self.call(LINECOST, "top", "--under", "thirds").stdout, rf"had\s+{count}\s+collections")

    @with_each_julia
    def test_a_session_shares_them_beside_allocations_and_among_zones(self, julia):
        self.julia(julia, "using LineCost\n" + LOAD + """
            halves(n) = repeatedly(n) do; @zone "A" "one" thirds(3000); @zone "A" "three" thirds(9000) end
            halves(1)
            @profview halves(1500) zones="+GC" allocs=true output="linecost.lcp" view=:none""")
        self.assert_collector_is_shared(THIRDS, "--metric", "cpu")
        zones = {row["name"]: row for row in
                 self.ask("top", "--by", "zone", "--metric", "cpu", "--only", "cause:gc")["rows"]}
        self.assert_shares({name: zones[name]["total"] for name in ("one", "three")}, {"one": 25, "three": 75}, 12)
        self.assertGreater(zones["GC"]["self"], 0)


if __name__ == "__main__":
    unittest.main()
