"""The stacks of tasks, of threads and of pool workers continue into the place that gave them their work."""
import collections
import os
import shutil
import unittest
from pathlib import Path
from unittest import mock

from harness import BUILD, LINECOST, PROGRAMS, SOURCES, Case, line_of, with_each_julia


class Origins(Case):
    def under(self, leaf, callers):
        """The samples with `leaf` on their stack, by which of the callers is there too."""
        found = collections.Counter()
        for stack, samples in self.stacks():
            if any(leaf in frame for frame in stack):
                found[next((name for name in callers if name in stack), "neither")] += samples
        return found

    def assert_regions(self, program, prefix=""):
        with mock.patch.dict(os.environ, OMP_WAIT_POLICY="passive"):
            self.record("-q", program)
        truth = {prefix + "large": 75, prefix + "small": 25, "neither": 0}
        self.assert_shares(self.under("work", truth), truth)

    def test_an_openmp_worker_continues_into_its_region_in_c(self):
        self.assert_regions(PROGRAMS / "regions")
        line = line_of("regions.c", "omp parallel num_threads")
        self.assertGreater(self.ask("top", "--under", f"file:regions.c:{line}")["total"], self.ask("top")["total"] / 2)

    def test_an_openmp_worker_continues_into_its_region_in_fortran(self):
        self.call("gfortran", "-O1", "-fno-inline", "-g", "-fopenmp", SOURCES / "regions.f90", "-o", "regions")
        self.assert_regions("./regions", "phases::")

    def test_each_copy_of_openmp_has_its_own_workers_whatever_its_name(self):
        runtime = Path(self.call("cc", "-print-file-name=libgomp.so.1").stdout.strip()).read_bytes()
        self.call("cc", "-O1", "-g", "-shared", "-fPIC", "-fopenmp", "-Wl,-rpath,$ORIGIN",
                  SOURCES / "libraries/region.c", "-o", "region.so")
        for copy in "abcde":
            name = f"libcop{copy}.so.1"
            for file, content in ((name, runtime), (f"{copy}.so", (self.folder / "region.so").read_bytes())):
                (self.folder / file).write_bytes(content.replace(b"libgomp.so.1", name.encode()))
        with mock.patch.dict(os.environ, OMP_WAIT_POLICY="passive"):
            self.record("-q", PROGRAMS / "many_pools", *(f"./{copy}.so" for copy in "abcde"))
        truth = {"large": 75, "small": 25, "tiny": 0, "neither": 0}
        self.assert_shares(self.under("work", truth), truth)

    @with_each_julia
    def test_a_blas_worker_follows_its_own_caller_with_one_copy_or_two(self, julia):
        find = "using LinearAlgebra; print(BLAS.get_config().loaded_libs[1].libname)"
        library = self.call(julia, "-e", find).stdout
        for second in (library, shutil.copy(library, self.folder / "libscipy_openblas64_-1234.so")):
            self.record("-q", PROGRAMS / "blas_callers", library, second)
            found = collections.Counter()
            for stack, samples in self.stacks():
                if "for_early" in stack:
                    found["for_late" in stack, "late" in stack, "early" in stack] += samples
            truth = {(True, True, False): 50, (False, False, True): 50}
            self.assert_shares(found, truth, 15)
            self.assertGreater(sum(found[key] for key in truth), 0.9 * found.total(), found)

    def test_a_blas_that_calls_its_dispatcher_directly_under_a_suffixed_name(self):
        # OpenBLAS's dispatcher starts by saving registers, and so must the mock's.
        self.call("gcc", "-O2", "-fno-shrink-wrap", "-g", "-shared", "-fPIC", "-Wl,-Bsymbolic-functions",
                  SOURCES / "libraries/mock_blas.c", "-o", "a.so")
        self.record("-q", PROGRAMS / "many_pools", "./a.so", shutil.copy(self.folder / "a.so", self.folder / "b.so"))
        truth = {"large": 75, "small": 25, "tiny": 0, "neither": 0}
        self.assert_shares(self.under("compute", truth), truth)

    def started_at(self, mark, *options):
        line = line_of("thread_starts.cpp", f"// {mark}")
        rows = self.ask("top", *options)["rows"]
        return sum(row["self"] for row in rows if row["name"] == f"thread_starts.cpp:{line}")

    def test_a_thread_belongs_to_the_line_that_started_it_unless_that_made_a_pool(self):
        self.record("-q", PROGRAMS / "thread_starts", "work")
        whole = self.ask("top")["total"]
        for mark in ("async", "plain", "posix", "c11", "inner"):
            self.assertGreater(self.started_at(mark), 0.04 * whole, mark)
        self.assertLess(self.started_at("pool"), 0.02 * whole)
        outer = f"file:thread_starts.cpp:{line_of('thread_starts.cpp', '// outer')}"
        self.assertEqual(self.started_at("inner", "--under", outer), self.started_at("inner"))
        self.assert_stacks_are_whole()

    def test_so_do_its_waits_and_allocations(self):
        self.record("-q", "--wall", "--allocs=all", PROGRAMS / "thread_starts")
        self.assertGreater(self.started_at("sleeps", "--metric", "wall"), 0.25e9)
        self.assertGreaterEqual(self.started_at("allocates", "--metric", "alloc-bytes"), 50_000_000)

    def assert_spawners(self):
        truth = {"assemble": 75, "outer": 25, "neither": 0}
        self.assert_shares(self.under("chunk", truth), truth)

    @with_each_julia
    def test_a_task_continues_into_its_spawner_and_recursion_does_not_multiply_stacks(self, julia):
        self.record("-q", julia, "-t2", "-L", SOURCES / "spawners.jl", "-e", "rounds(30); halve(12)")
        self.assert_spawners()
        self.assertLessEqual(max(stack.count("halve") for stack, _ in self.stacks()), 6)

    @with_each_julia
    def test_in_a_flood_of_deep_spawns_each_task_keeps_its_own_spawning_line(self, julia):
        (self.folder / "flood.jl").write_text("""
            @noinline burn_left() = sum(sin, 1:4000)
            @noinline burn_right() = sum(cos, 1:4000)
            @noinline left() = @async burn_left()
            @noinline right() = @async burn_right()
            deep(n) = n == 0 ? [side() for _ in 1:3000 for side in (left, right)] : copy(deep(n - 1))
            foreach(wait, deep(2000))""")
        self.record("-q", julia, "flood.jl")
        for own, other in (("left", "right"), ("right", "left")):
            found = self.under(f"burn_{own}", [own, other])
            self.assertTrue(found[own] > 0 and found[other] == 0, found)

    @with_each_julia
    def test_a_late_agent_sees_spawns_by_code_that_was_compiled_before_it(self, julia):
        agent = BUILD / "liblinecost-agent.so"
        self.call(julia, "-t2", "-L", SOURCES / "spawners.jl", "-e", f"""
            rounds(1)
            ccall((:linecost_start, "{agent}"), Cstring, (Cstring, Ptr{{Cvoid}}), "{LINECOST}", C_NULL)
            rounds(30)
            ccall((:linecost_stop, "{agent}"), Cstring, ())""")
        self.assert_spawners()

    @with_each_julia
    def test_blas_and_gc_threads_are_charged_to_the_line_that_set_them_off(self, julia):
        (self.folder / "pools.jl").write_text("""using LinearAlgebra
            BLAS.set_num_threads(2)
            @noinline multiply(a) = for _ in 1:12; a * a; end
            @noinline collect_all() = for _ in 1:4; GC.gc(); end
            const KEPT = [Ref{Any}(Ref(i)) for i in 1:1_000_000]
            collect_all()
            multiply(rand(900, 900))""")
        self.record("-q", julia, "--gcthreads=2", "pools.jl")
        in_blas = collections.Counter()
        for stack, samples in self.stacks():
            if "blas_thread_server" in stack and any("dgemm" in frame for frame in stack):
                in_blas["multiply" in stack] += samples
        self.assert_shares(in_blas, {True: 100, False: 0}, 1)
        in_worker = ("top", "--under", "blas_thread_server", "--under", "/dgemm/")
        self.assertGreater(self.ask(*in_worker, "--only", "cause:native")["total"], 0.5 * self.ask(*in_worker)["total"])
        self.assertGreater(self.under("gc_mark_threadfun", ["collect_all"])["collect_all"] +
                           self.under("parallel_gc_threadfun", ["collect_all"])["collect_all"], 0)


if __name__ == "__main__":
    unittest.main()
