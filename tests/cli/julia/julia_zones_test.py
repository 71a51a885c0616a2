"""Julia's zones: @zone, @track and the runtime's own, from a live session and under `linecost run`."""
import unittest

from harness import JULIAS, LINECOST, SOURCES, line_of, with_each_julia
from package_harness import START, PackageCase

SESSION = START + f"""include("{SOURCES}/zones.jl"); include("{SOURCES}/tracked_forms.jl")
described(0)
allocated() = @allocated described(1)
allocated(); println("off allocates ", allocated())
@zone "EARLY" "early" LineCost.start(zones="-INFERENCE,-SOLVER", output="first.lcp", view=:none)
compare_forms()
@zone "SOLVER" "off" 1 text=error("evaluated")
@zone "LATE" "late" LineCost.stop()
@profview described(2) output="none.lcp" view=:none
@profview (println("moves ", wander_in_tasks()); take_turns()) zones=true output="tasks.lcp" view=:none
@profview (foreach(described, 1:3); for n in 1:8 tracked(rand(1000n)) end) zones=true output="calls.lcp" view=:none
"""

ALLOCATING = """using LineCost
const kept = Ref{Any}()
@noinline boxes(count) = for i in 1:count kept[] = Ref(i) end
function task()
    for _ in 1:20
        @zone "TASK" "outer" begin
            yield(); boxes(1)
            @zone "TASK" "inner" (yield(); boxes(2))
        end
        try @zone "TASK" "thrown" (yield(); boxes(3); error()) catch end
        boxes(4)
    end
end
tasks() = foreach(wait, [Threads.@spawn task() for _ in 1:8])
tasks()
for output in ("first.lcp", "second.lcp")
    @profview tasks() zones=true allocs=:all output=output view=:none
end
"""

MOVING = """using LineCost
function move(until)
    passes = 0
    while time() < until
        @zone "TASK" "outer" (@zone "TASK" "inner" (yield(); yield()); yield())
        passes += 1
    end
    return passes
end
tasks(seconds) = sum(fetch, [Threads.@spawn move(time() + seconds) for _ in 1:16])
tasks(0)
@profview print("passes ", tasks(3), ";") zones=true output="moving.lcp" view=:none
"""

PACKAGE = """module Zoned
using LineCost
@track twice(x) = @zone "PACKAGE" "twice" sum(x) * 2
twice([1.0])
__init__() = nothing
end
"""

PROGRAM = """using LineCost, Zoned
@generated shape(x) = :(1)
fresh(x::Int8) = shape(x) + Zoned.twice([1.0, 2.0])
@zone "TEST" "compiling" Base.invokelatest(fresh, Int8(1))
@zone "TEST" "loading" using Base64
@zone "TEST" "failing" begin
    try @eval using Absent catch end
    try @eval @absent 1 catch end
    @zone "TEST" "after" 1
end
@zone "TEST" "collecting" (GC.gc(); GC.gc(false))
try @eval @zone "no name" 1 catch failure; println(failure.error.msg) end
try @eval @track x = 1 catch failure; println(failure.error.msg) end
"""

WORKERS = """using Distributed
addprocs(1; exeflags="--startup-file=no")
@everywhere using LineCost
@everywhere part(n) = @zone "SOLVER" "part" n text="on $(myid())" color=0x102030 size=n
@profview (part(1); remotecall_fetch(part, 2, 2)) zones=true output="workers.lcp" view=:none
"""

# The recorder sleeps through this destructor, which runs after the agent's.
LINGERING = """#include <signal.h>
#include <unistd.h>
#include "burn.h"
__attribute__((destructor)) static void linger(void) {
    char wake[64];
    sprintf(wake, "(sleep 1; kill -CONT %d) >/dev/null 2>&1 &", getppid());
    if (system(wake) == 0) kill(getppid(), SIGSTOP);
    BURN_SECONDS(0.05);
}
"""


class JuliaZones(PackageCase):
    def zones(self, profile, *options):
        rows = self.ask("top", profile, "--by", "zone", "--metric", "zone", *options)["rows"]
        return {row["name"]: row for row in rows}

    def calls(self, profile, pattern):
        return self.ask("calls", profile, "--of", pattern)

    def notes(self, profile):
        return self.call(LINECOST, "top", profile, "--metric", "zone").stdout.partition("Note:")[2]

    @with_each_julia
    def test_a_live_session(self, julia):
        said = self.julia(julia, SESSION, "--threads=3", "-O1")
        self.assertIn("off allocates 0", said)
        self.assertNotIn("DIFFERS", said)
        self.assertIn("compared 25", said)

        first = self.zones("first.lcp")
        self.assertLessEqual({"form", "gather", "late", "CODEGEN"}, set(first))
        self.assertFalse({"INFERENCE", "early", "off"} & set(first))
        self.assertIn("1 zone was never ended", self.notes("first.lcp"))
        self.assertNotIn("no beginning", self.notes("first.lcp"))
        self.assertIn("with --zones", self.call(LINECOST, "top", "none.lcp", "--metric", "zone", status=1).stderr)

        self.assertNotIn("moves 0", said)
        self.assertNotIn("zone", self.notes("tasks.lcp"))
        for name in "outer", "inner", "thrown", "caught":
            self.assertEqual(self.calls("tasks.lcp", f"zone:{name}")["count"], 8 * 40, name)
        tasks = self.zones("tasks.lcp", "--under", "zone:outer")
        self.assertLessEqual({"inner", "thrown", "caught"}, set(tasks))
        self.assertNotIn("caught", self.zones("tasks.lcp", "--under", "zone:thrown"))
        cpu = self.costs("zone", "tasks.lcp")
        self.assertGreater(cpu["working"], 0.1e9)
        self.assertLess(cpu["waiting"], 0.05e9)
        self.assertGreater(self.zones("tasks.lcp")["waiting"]["total"], 0.2e9)

        self.assertEqual([call["size"] for call in self.calls("calls.lcp", "zone:step")["first"]], [1, 2, 3])
        self.assertIn("grid 3", self.call(LINECOST, "calls", "calls.lcp", "--of", "zone:step").stdout)
        calls = {name: row["line"] for name, row in self.zones("calls.lcp").items() if row["module"] == "TRACK"}
        last = line_of("zones.jl", "return sum(")
        self.assertEqual(calls, {"sort": last - 2, ".-": last - 1, ".*": last, "sum": last})
        sizes = [size for size, _ in self.calls("calls.lcp", "zone:sum")["points"]]
        self.assertEqual(sizes, [*range(1000, 9000, 1000)])

    @with_each_julia
    def test_tasks_that_keep_changing_threads_keep_their_zones_in_order(self, julia):
        passes = int(self.julia(julia, MOVING, "--threads=4").partition("passes ")[2].partition(";")[0])
        self.assertNotIn("zone", self.notes("moving.lcp"))
        self.assertEqual([self.calls("moving.lcp", f"zone:{name}")["count"] for name in ("outer", "inner")], [passes] * 2)

    @with_each_julia
    def test_allocations_know_the_zones_of_their_tasks(self, julia):
        self.julia(julia, ALLOCATING, "--threads=3")
        for profile in "first.lcp", "second.lcp":
            counts = self.costs("zone", profile, "--metric", "alloc-count", "--under", "boxes")
            self.assertEqual(+counts, {"outer": 160, "inner": 320, "thrown": 480, "(no zone)": 640})

    @with_each_julia
    def test_the_runtime_and_a_precompiled_package(self, julia):
        (self.folder / "code").mkdir(exist_ok=True)
        (self.folder / "code/Zoned.jl").write_text(PACKAGE)
        (self.folder / "program.jl").write_text(PROGRAM)
        said = self.record("-q", "--zones", julia, "--startup-file=no", "program.jl").stdout
        self.assertRegex(said, "@zone takes a subsystem.*\n@track goes before")
        zones = self.zones("linecost.lcp")
        self.assertLessEqual({"GC", "INFERENCE", "CODEGEN", "LLVM_JIT", "LOWERING", "STAGED_FUNCTION", "LOAD_MODULE",
                              "LOAD_IMAGE", "INIT_MODULE", "twice", "sum"}, set(zones))
        self.assertEqual(self.calls("linecost.lcp", "zone:twice")["count"], 1)
        self.assertNotIn("zone", self.notes("linecost.lcp"))
        for subsystem, phase, text in (("INFERENCE", "compiling", "Main.fresh(::Int8)"),
                                       ("STAGED_FUNCTION", "compiling", "Main.shape(::Int8)"),
                                       ("LOAD_MODULE", "loading", "Base64"), ("LOAD_MODULE", "failing", "Absent"),
                                       ("LOWERING", "failing", "Main"), ("GC", "collecting", "GC.gc(false)")):
            calls = self.call(LINECOST, "calls", "--of", f"zone:{subsystem}", "--under", f"zone:{phase}")
            self.assertIn(text, calls.stdout)
        for thrown_out_of in "LOAD_MODULE", "LOWERING":
            self.assertNotIn("after", self.zones("linecost.lcp", "--under", f"zone:{thrown_out_of}"))

    @with_each_julia
    def test_inference_after_the_run_takes_no_zone_away_and_lengthens_none(self, julia):
        (self.folder / "last.jl").write_text('''using LineCost
            work(xs) = for _ in 1:50 foreach(sin, xs) end
            finish() = @zone "TEST" "open" (foreach(i -> (@zone "TEST" "last" i), 1:1000); exit())
            work(Any[1.0 * i for i in 1:100_000]); finish()''')
        self.record("-q", "--zones", "--infer", julia, "--startup-file=no", "last.jl")
        self.assertEqual(self.calls("linecost.lcp", "zone:last")["count"], 1000)
        self.assertIn("1 zone was never ended", self.notes("linecost.lcp"))
        [call] = self.calls("linecost.lcp", "zone:open")["first"]
        self.assertLess(call["start"] + call["cpu"], 1.2 * self.ask("info")["duration_ns"])

    @with_each_julia
    def test_the_lints_own_zones_are_not_reported_as_lost(self, julia):
        self.julia(julia, START + """
            work(n) = sum(sin, 1:n); work(1)
            @profview work(10^7) zones=true lint=true output="linted.lcp" view=:none""")
        self.assertNotIn("lost", self.call(LINECOST, "report", "linted.lcp").stdout)

    @unittest.skipUnless(JULIAS, "LINECOST_TEST_JULIAS names no Julia")
    def test_a_worker_has_zones_too(self):
        self.julia(JULIAS[-1], WORKERS, "-O0")
        calls = self.calls("workers.lcp", "zone:part")["first"]
        self.assertCountEqual([[call[key] for key in ("size", "text", "color")] for call in calls],
                              [[1, "on 1", 0x102030], [2, "on 2", 0x102030]])

    @with_each_julia
    def test_the_frames_that_call_exit_are_named(self, julia):
        (self.folder / "linger.c").write_text(LINGERING)
        self.call("cc", "-shared", "-fPIC", f"-I{SOURCES}", "linger.c", "-o", "linger.so")
        code = """Base.Libc.Libdl.dlopen("./linger.so")
                  @noinline leave(::Int8) = ccall(:exit, Cvoid, (Cint,), 1)
                  leave(Int8(1))"""
        self.assertEqual(self.record("-q", "--zones", julia, "--startup-file=no", "-e", code, status=1).stderr, "")
        rows = self.ask("top", "--by", "function", "--under", "linger", "--all")["rows"]
        self.assertEqual([row["signature"] for row in rows if row["name"] == "leave"], ["(::Int8)"])


if __name__ == "__main__":
    unittest.main()
