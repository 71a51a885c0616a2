"""Julia's allocations. The truth is Julia's own count, which `@allocated` reads."""
import unittest

from harness import LINECOST, SOURCES, line_of, with_each_julia
from package_harness import PackageCase

KINDS = f'include("{SOURCES}/allocation_kinds.jl")\n'
WITH_PACKAGE = "using LineCost; " + KINDS
QUIETLY = 'output="linecost.lcp" view=:none'


class JuliaAllocations(PackageCase):
    def under(self, function: str, metric: str = "alloc-bytes", profile: str = "linecost.lcp") -> dict[str, float]:
        """By type."""
        rows = self.ask("top", profile, "--by", "type", "--metric", metric, "--under", function,
                        "--not-under", "precompile")["rows"]
        return {row["name"]: row["self"] for row in rows}

    def assert_agrees_with_julia(self, printed: str) -> None:
        truths = [line.split() for line in printed.splitlines() if line.count(" ") == 2 and line[-1].isdigit()]
        self.assertEqual(len(truths), 9, printed)
        for kind, size, count in truths:
            with self.subTest(kind=kind):
                self.assertEqual(sum(self.under(kind, "alloc-count").values()), int(count))
                # Julia 1.12 adds malloc's rounding to the digits of a BigInt.
                slack = 0.15 * int(size) if kind == "big_integers" else 0
                self.assertAlmostEqual(sum(self.under(kind).values()), int(size), delta=slack)
        self.assertEqual(self.under("pooled"), {"Particle": 3000 * 48})
        self.assertEqual(self.ask("top", "--by", "type")["metric"], "alloc-bytes")
        row = self.ask("top", "--metric", "alloc-count", "--under", "pooled", "--not-under", "precompile")["rows"][0]
        self.assertEqual(row["line"], line_of("allocation_kinds.jl", "pooled() ="))
        self.assertEqual(self.under("boxes", "alloc-count"), {"Int64": 3000})
        self.assertEqual(self.under("strings", "alloc-count")["String"], 3000)
        self.assertEqual(self.under("big_objects", "alloc-count"), {"Huge": 300})
        self.assertLessEqual(set(self.under("large_arrays")), {"Vector{Float64}", "Memory{Float64}"})
        self.assertLessEqual(set(self.under("growing")), {"Vector{Int32}", "Memory{Int32}"})

    @with_each_julia
    def test_a_whole_program_agrees_with_julia(self, julia: str) -> None:
        (self.folder / "script.jl").write_text(KINDS + "truths()")
        self.assert_agrees_with_julia(self.record("-q", "--allocs=all", julia, "--startup-file=no", "script.jl").stdout)

    @with_each_julia
    def test_an_expression_agrees_with_julia(self, julia: str) -> None:
        self.assert_agrees_with_julia(self.julia(julia, WITH_PACKAGE + f"@profview truths() allocs=:all {QUIETLY}"))

    @with_each_julia
    def test_samples_of_tasks_on_several_threads_add_up(self, julia: str) -> None:
        self.julia(julia, WITH_PACKAGE + f"""
            work() = for _ in 1:500; pooled(); yield(); end
            spread() = (foreach(wait, [Threads.@spawn work() for _ in 1:4]); large_arrays())
            @profview_allocs spread() {QUIETLY}
            @profview_allocs spread() sample_rate=0.01 output="by_count.lcp" view=:none""", "--threads=3")
        for profile in ("linecost.lcp", "by_count.lcp"):
            self.assertAlmostEqual(self.under("pooled", profile=profile)["Particle"] / (2000 * 3000 * 48), 1, delta=0.1)
        self.assertAlmostEqual(sum(self.under("large_arrays").values()) / 240e6, 1, delta=0.01)

    @with_each_julia
    def test_neither_the_package_nor_the_compiler_s_mallocs_are_counted(self, julia: str) -> None:
        printed = self.julia(julia, WITH_PACKAGE + f"""
            boxes()
            @profview_allocs boxes() sample_rate=1 {QUIETLY}
            @profview_allocs boxes() sample_rate=0.0 output="none.lcp" view=:none
            compiling() = eval(:(sum(sin(x)^2 for x in Float32[1, 2])))
            measure() = @allocated compiling()
            precompile(measure, ())
            println("bytes ", @profview measure() allocs=:all output="compiling.lcp" view=:none)""")
        self.assertEqual(self.ask("top", "--metric", "alloc-count")["total"], 3000)
        self.assertNotIn("boxes", self.call(LINECOST, "export", "none.lcp", "--to", "folded", "--metric", "alloc-count",
                                            status=0).stdout)
        total = self.ask("top", "compiling.lcp", "--metric", "alloc-bytes")["total"]
        self.assertAlmostEqual(total / int(printed.split()[1]), 1, delta=0.05)

    @with_each_julia
    def test_exceptions_and_julia_s_own_profiler_change_nothing(self, julia: str) -> None:
        printed = self.julia(julia, WITH_PACKAGE + f"""
            using Profile
            deeper(n) = (KEPT[] = Ref(n); deeper(n + 1) + 1)
            failure(action) = try Base.invokelatest(action) catch error; println(typeof(error)) end
            LineCost.start(allocs=256, output="thrown.lcp", view=:none)
            failure(() -> wait(schedule(Task(() -> failure(() -> deeper(1)), 1 << 17))))
            failure(() -> KEPT[] = Vector{{UInt8}}(undef, 1 << 60))
            for _ in 1:100; pooled(); end
            LineCost.stop()
            boxes()
            LineCost.start(allocs=:all, output="linecost.lcp", view=:none)
            Profile.Allocs.start(sample_rate=1); boxes(); Profile.Allocs.stop()
            pooled()
            LineCost.stop()
            println("boxes: ", count(each -> each.type === Int, Profile.Allocs.fetch().allocs) >= 3000)
            failure(() -> @profview_allocs 1 sample_rate=1.5)
            try @profview_allocs 1 sample_rate=-1 catch error; showerror(stdout, error) end""")
        for expected in ("StackOverflowError", "OutOfMemoryError", "boxes: true", "ArgumentError", "from 0 to 1"):
            self.assertIn(expected, printed)
        self.assertAlmostEqual(self.under("pooled", "alloc-count", "thrown.lcp")["Particle"] / 300_000, 1, delta=0.05)
        self.assertEqual(self.under("boxes", "alloc-count"), {"Int64": 3000})
        self.assertEqual(self.under("pooled", "alloc-count"), {"Particle": 3000})


if __name__ == "__main__":
    unittest.main()
