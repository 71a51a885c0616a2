"""Native allocations: counts, leaks and the peak are right, and the program comes to no harm."""
import collections
import os
import re
import shutil
import signal
import time
import unittest
from pathlib import Path

from harness import BUILD, LINECOST, PATIENCE, PROGRAMS, SOURCES, Case, Word

FAMILY, MOMENTS = PROGRAMS / "alloc_family", PROGRAMS / "alloc_moments"
FUTEX = 202  # the number of the system call
WAYS = ["by_" + name for name in re.findall(r"^    X\((\w+),", (SOURCES / "alloc_family.cpp").read_text(), re.M)]
ALLOCATORS = {"jemalloc": "libjemalloc.so.2", "mimalloc": "libmimalloc.so.2"}


class AllocationCase(Case):
    def exactly(self, *command: Word, status: int = 0) -> str:
        return self.record("-q", "--allocs=all", *command, status=status).stdout

    def metric(self, name: str, *options: Word) -> collections.Counter[str]:
        return self.costs("function", "--metric", name, *options)

    def assert_metric(self, name: str, truth: dict[str, int]) -> None:
        found = self.metric(name)
        wrong = {function: (found[function], value) for function, value in truth.items() if found[function] != value}
        self.assertFalse(wrong, f"{name}, found and true")

    def assert_near(self, found: float, truth: float, share: float) -> None:
        self.assertAlmostEqual(found, truth, delta=share * truth)


class Counts(AllocationCase):
    def test_exact_counts_leaks_and_peak_on_one_thread_and_several(self):
        for threads in (1, 3):
            self.exactly(PROGRAMS / "allocs", 100_000, threads)
            self.assert_metric("alloc-count", {"small": 100_000 * threads, "medium": 10_000 * threads, "big": 1})
            self.assert_metric("alloc-bytes", {"small": 3_200_000 * threads, "medium": 2_560_000 * threads})
            self.assert_metric("leaked-bytes", {"small": 0, "medium": 0, "big": 0, "leak": 100_000 * threads})
            self.assert_metric("peak-bytes", {"small": 0, "big": 64 << 20, "leak": 0})
            self.assertEqual(self.ask("info")["lost"], 0)

    def test_a_peak_that_many_threads_add_up_to_and_frees_by_other_threads(self):
        for threads in (2, 500):
            self.exactly(PROGRAMS / "alloc_crowd", threads)
            self.assert_metric("alloc-count", {"churning": 1000 * threads, "holding": threads})
            self.assert_metric("leaked-bytes", {"churning": 0, "holding": 0, "leaking": 100 * threads})
            self.assert_metric("peak-bytes", {"churning": 0, "holding": 30_000 * threads, "leaking": 0, "later": 0})
        self.record("-q", "--allocs=2000", PROGRAMS / "alloc_crowd", 500)
        self.assert_near(self.metric("alloc-bytes")["churning"], 32e6, 0.06)
        self.assert_near(self.metric("peak-bytes")["holding"], 15e6, 0.01)
        self.assert_metric("leaked-bytes", {"churning": 0, "holding": 0})

    def test_sampled_sizes_and_counts_are_near_and_cpu_is_sampled_too(self):
        for option in ("--allocs", "--allocs=20000", "--allocs-rate=0.01"):
            with self.subTest(option):
                self.record("-q", option, PROGRAMS / "allocs", 20_000_000)
                self.assert_near(self.metric("alloc-bytes")["small"], 640e6, 0.06)
                self.assert_near(self.metric("alloc-count")["medium"], 2e6, 0.06)
                self.assert_near(self.metric("leaked-bytes")["leak"], 20e6, 0.4)
                self.assertGreater(self.metric("cpu")["small"], 0)

    def test_a_narrow_table_cuts_the_source_and_not_a_short_place(self):
        self.record("-q", "--allocs", PROGRAMS / "allocs", 5_000_000)
        table = self.call("env", "COLUMNS=60", LINECOST, "top", "--metric", "alloc-bytes").stdout
        self.assertRegex(table, r"  allocs\.c:\d+  .*(…|\.\.\.)")
        self.assertNotRegex(table, r"(…|\.\.\.)\w*\.c:")

    def test_a_rate_of_zero_records_nothing_not_even_mappings(self):
        self.record("-q", "--allocs-rate=0", FAMILY, 10)
        self.assertEqual(self.ask("top", "--metric", "alloc-bytes")["total"], 0)

    def test_fortran(self):
        self.call("gfortran", "-g", SOURCES / "allocs.f90", "-o", "program")
        self.assert_churns()

    @unittest.skipUnless(shutil.which("rustc"), "rustc is not on PATH")
    def test_rust(self):
        self.call("rustc", "-g", SOURCES / "allocs.rs", "-o", "program")
        self.assert_churns()

    def assert_churns(self):
        self.exactly("./program")
        for metric, truth in (("alloc-bytes", 800_000), ("alloc-count", 100), ("leaked-bytes", 0)):
            self.assertEqual(sum(value for name, value in self.metric(metric).items() if "churn" in name), truth)

    def test_a_program_that_is_not_position_independent(self):
        self.exactly("/usr/bin/python3", "-c", "for _ in range(1000): bytearray(1000_000)")
        self.assert_near(self.ask("top", "--metric", "alloc-bytes")["total"], 1e9, 0.02)
        self.assertLess(self.ask("top", "--metric", "peak-bytes")["total"], 10e6)

    def test_sqlite_has_as_many_calls_as_heaptrack_sees(self):
        command = ("sqlite3", ":memory:", "create table t as select value, hex(value) h from generate_series(1, 30000);"
                                          "create index i on t(h); select count(distinct upper(h) || value) from t")
        said = self.call("heaptrack", "-o", "peer", *command)
        [theirs] = re.findall(r"^\s+allocations:\s+(\d+)", said.stdout + said.stderr, re.M)
        self.exactly(*command)
        self.assertGreater(int(theirs), 30_000)
        self.assertAlmostEqual(self.ask("top", "--metric", "alloc-count")["total"], int(theirs), delta=10)


class Family(AllocationCase):
    def assert_whole_family(self, *command: Word) -> None:
        self.assertEqual(self.exactly(*command), self.call(*command).stdout)
        self.assertGreater(len(WAYS), 20)
        self.assert_metric("alloc-count", dict.fromkeys(WAYS, 10) | {"failing": 1, "empty": 2, "handed_over": 3})
        self.assert_metric("alloc-bytes", dict.fromkeys(WAYS, 40960) | {"punched": 10 * 4096, "remapped": 44 * 4096})
        self.assert_metric("leaked-bytes", dict.fromkeys(WAYS, 0) | {
            "failing": 777, "empty": 0, "handed_over": 0, "punched": 7 * 4096, "remapped": 40 * 4096})
        # An allocator's own mappings would add megabytes.
        self.assertLess(self.ask("top", "--metric", "alloc-bytes")["total"], 40960 * len(WAYS) + 500_000)

    def test_glibc(self):
        self.assert_whole_family(FAMILY, 10, "throw")

    def test_other_allocators_preloaded_and_linked(self):
        self.call("g++", "-std=c++17", "-O1", "-g", "-w", "-c", SOURCES / "alloc_family.cpp", "-o", "family.o")
        for name, library in ALLOCATORS.items():
            arguments = (10, "throw") if name == "jemalloc" else (10,)
            with self.subTest(f"{name}, preloaded"):
                self.assert_whole_family("env", f"LD_PRELOAD={library}", FAMILY, *arguments)
            with self.subTest(f"{name}, linked"):
                self.call("g++", "family.o", f"-l:{library}", "-pthread", "-o", "linked")
                self.assert_whole_family("./linked", *arguments)

    def test_an_allocator_called_by_its_own_names_has_its_blocks_counted_and_not_its_reservations(self):
        own = {"by_mapping": 3 << 20, "by_reserving": 5 << 20}
        names = (ALLOCATORS["mimalloc"], "mi_malloc", "mi_free")
        for preloaded in ("", *ALLOCATORS.values()):
            with self.subTest(preloaded=preloaded):
                self.exactly("env", f"LD_PRELOAD={preloaded}", PROGRAMS / "other_allocator", *names)
                self.assert_metric("alloc-bytes", {"by_allocator": 1_000_000, **own})
                self.assert_metric("leaked-bytes", {"by_allocator": 10_000})

    def test_a_malloc_that_forwards_to_such_a_name_counts_once(self):
        (self.folder / "layer.c").write_text("""void *mi_malloc(unsigned long), mi_free(void *);
            void *malloc(unsigned long size) { return mi_malloc(size); }
            void free(void *block) { mi_free(block); }""")
        self.call("cc", "-O2", "-shared", "-fPIC", "layer.c", f"-l:{ALLOCATORS['mimalloc']}", "-o", "layer.so")
        self.exactly("env", "LD_PRELOAD=./layer.so", PROGRAMS / "other_allocator", "./layer.so", "malloc", "free")
        self.assertEqual(self.ask("top", "--metric", "alloc-count", "--under", "by_allocator")["total"], 1000)

    def test_an_allocator_that_is_linked_in_keeps_its_reservations_apart_from_the_programs_mappings(self):
        self.call("cc", "-O1", "-g", "-DLINKED_MALLOC=mi_malloc", "-DLINKED_FREE=mi_free",
                  SOURCES / "other_allocator.c", SOURCES / "libraries/linked_allocator.c", "-o", "linked")
        self.call("strip", "linked", "-o", "stripped")
        # With no names, the program's own MAP_NORESERVE looks like the allocator's.
        for program, mebibytes in (("./linked", 8), ("./stripped", 3)):
            self.exactly(program)
            self.assertEqual(self.ask("top", "--metric", "alloc-bytes")["total"], mebibytes << 20, program)

    def test_sampling_counts_nothing_twice_where_one_entry_calls_another(self):
        for option in ("--allocs=8192", "--allocs-rate=0.4"):
            self.record("-q", option, FAMILY, 5000)
            found = self.metric("alloc-count")
            for way in WAYS:
                with self.subTest(option=option, way=way):
                    self.assert_near(found[way], 5000, 0.11)


class Moments(AllocationCase):
    def test_before_main_after_exit_in_dlsym_and_in_a_handler(self):
        self.exactly(MOMENTS, "edges")
        moments = ("before_main", "in_destructor", "at_exit", "in_last_flush", "in_handler")
        self.assert_metric("alloc-count", dict.fromkeys(moments, 100))
        self.assert_near(self.metric("alloc-bytes")["in_dlsym"], 1 << 20, 0.01)

    def test_a_handler_that_interrupts_a_hook_is_counted_or_reported_lost(self):
        calls = 100 * int(self.exactly(MOMENTS, "storm"))
        counted = self.metric("alloc-count")["in_handler"]
        self.assertLessEqual(counted, calls)
        self.assertGreaterEqual(counted + self.ask("info")["lost"], calls)

    def test_across_fork_vfork_and_exec(self):
        self.exactly(MOMENTS, "forks")
        self.assert_metric("alloc-count", {"in_child": 2000, "before_main": 300, "before_end": 300})

    def test_a_child_that_is_forked_without_handlers_is_unharmed(self):
        self.exactly(MOMENTS, "_Fork")
        self.assert_metric("alloc-count", {"before_end": 100})

    def test_every_way_out_keeps_the_last_allocations(self):
        for scene in ("_exit", "quick_exit"):
            self.exactly(MOMENTS, scene)
            self.assert_metric("alloc-count", {"before_end": 100})

    def test_a_killed_program_has_its_allocations_and_a_note(self):
        said = self.record("-q", "--allocs=all", MOMENTS, "killed", status=128 + signal.SIGKILL).stderr
        self.assertIn("last allocations and frees", said)
        self.assert_metric("alloc-count", {"before_end": 100})

    def test_a_second_recording_owes_nothing_to_the_first(self):
        self.call(PROGRAMS / "late_allocs", BUILD / "liblinecost-agent.so", LINECOST)
        self.assert_metric("alloc-count", {"first": 0, "second": 1000})
        self.assert_near(self.metric("alloc-bytes", "first.lcp")["first"], 1e9, 0.2)


class Faults(AllocationCase):
    def with_stopped_recorder(self):
        running = self.start("-q", "--allocs=all", MOMENTS, "stacks")
        running.expect("ready")
        os.kill(running.process.pid, signal.SIGSTOP)
        running.send("\n")
        deadline = time.monotonic() + PATIENCE
        while not self.waits_for_room(running.process.pid):
            self.assertLess(time.monotonic(), deadline, "the ring never filled")
            time.sleep(0.01)
        return running

    def waits_for_room(self, recorder):
        """The program has one thread, so only the agent makes it wait on a futex."""
        children = [Path("/proc", pid) for pid in Path(f"/proc/{recorder}/task/{recorder}/children").read_text().split()]
        [program] = [child for child in children if (child / "exe").resolve() == MOMENTS.resolve()]
        return (program / "syscall").read_text().startswith(f"{FUTEX} ")

    def test_exact_mode_waits_for_a_stopped_recorder(self):
        running = self.with_stopped_recorder()
        os.kill(running.process.pid, signal.SIGCONT)
        self.assertEqual(running.finish()[0], 0)
        self.assert_metric("alloc-count", {"branch": 1 << 17})

    def test_exact_mode_never_waits_for_a_killed_recorder(self):
        running = self.with_stopped_recorder()
        os.kill(running.process.pid, signal.SIGKILL)
        self.assertIn("done", running.finish()[1])

    def test_memory_that_was_not_seen_is_noted_and_only_then(self):
        self.assertIn("Most memory was not seen", self.record("--allocs", MOMENTS, "sbrk").stderr)
        said = self.record("--allocs", "/usr/bin/python3", "-c", "b'x' * (256 << 20)").stderr
        self.assertNotIn("not seen", said)

    def test_allocations_need_the_agent(self):
        self.assertIn("statically linked", self.record("-q", "--allocs", PROGRAMS / "static_split", 1).stderr)
        for command, is_static in ((["sh", "-c", '"$0" 300; true', PROGRAMS / "static_steady"], True),
                                   ([PROGRAMS / "static_launcher", PROGRAMS / "steady", 100], False)):
            self.assertEqual("statically linked" in self.record("-q", "--allocs", *command).stderr, is_static, command)
        said = self.call(LINECOST, "attach", "--allocs", "--seconds", 1, os.getpid(), status=2).stderr
        self.assertIn("linecost run --allocs", said)

    def test_bad_values_name_the_range(self):
        for value in ("0", "-5", "lots", "1.5", "9" * 30):
            self.assertIn("bytes from 1 to", self.record(f"--allocs={value}", "true", status=2).stderr)
        for value in ("-0.1", "1.01", "nan", "half"):
            self.assertIn("from 0 to 1", self.record(f"--allocs-rate={value}", "true", status=2).stderr)
        self.record("--allocs-rate=", "true", status=2)


if __name__ == "__main__":
    unittest.main()
