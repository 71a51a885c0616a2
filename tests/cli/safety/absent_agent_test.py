"""Programs that the agent could harm: it stays out, stops, or works beneath their tools, and they are still sampled."""
import os
import re
import shutil
import unittest
from pathlib import Path

from harness import AS_NOBODY, BUILD, IS_ROOT, LINECOST, PROGRAMS, SOURCES, Case, WithoutPerf, needs, needs_tool

LIBC_32 = Path("/lib32/libc.so.6")


class Unharmed(Case):
    def finishes(self, *command, note=None, works_in="working", options=()):
        """With no note, the agent must have sampled all of it."""
        done = self.record("-q", "--rate", 5000, *options, "--", *command)
        self.assertTrue(done.stdout.endswith("done\n"), done.stdout)
        self.assertEqual([line for line in done.stderr.splitlines() if not line.startswith("linecost: ")], [])
        notes = " ".join(self.ask("info")["notes"])
        if note:
            self.assertIn(note, notes)
        else:
            self.assertNotIn("agent", notes)
        if works_in:
            self.assert_sampled(works_in, 0.02)

    def build(self, compiler, *flags):
        self.call(compiler, "-O1", "-g", "-pthread", *flags, SOURCES / "one_thread.c", "-o", "built")
        return self.folder / "built"


class Restricted(Unharmed):
    def test_the_agent_stops_before_a_seccomp_filter_that_forbids_its_calls(self):
        for mode in ("prctl", "seccomp", "strict", "threads", "fork", "exec"):
            # A process that has a filter already cannot enter strict mode.
            if mode == "strict" and (self.wrapper or "Seccomp:\t0" not in Path("/proc/self/status").read_text()):
                continue
            with self.subTest(mode):
                self.finishes(PROGRAMS / "restricted", mode, note="installed a seccomp filter", works_in="after")
                self.assert_sampled("before", 0.02)

    def test_a_filter_may_be_installed_without_libc(self):
        for program in ("inline_restricted", "raw_restricted"):
            with self.subTest(program):
                self.finishes(PROGRAMS / program, "threads", note="has code for a seccomp filter", works_in="after")

    def test_a_program_too_large_to_search_at_its_start_is_searched_when_it_gives_up_privileges(self):
        (self.folder / "padding.c").write_text('__asm__(".text; .fill 9000000, 1, 0x90");')
        self.call("cc", "-O1", "-g", "-pthread", "-D_GNU_SOURCE", "-DWITHOUT_LIBC", SOURCES / "restricted.c", "padding.c")
        self.finishes("env", "ALSO_BY_LIBC=1", "./a.out", "threads", note="prepared for a seccomp filter", works_in="after")

    def test_no_sample_lands_on_a_freed_stack_that_the_agent_could_not_stand_in_for(self):
        for program, mode, note in (("inline_alternate_stacks", "freed", "has code for an alternate signal stack"),
                                    ("alternate_stacks", "disarming", "SS_AUTODISARM")):
            with self.subTest(program):
                self.finishes("sh", "-c", '"$@" && echo done', "sh", PROGRAMS / program, mode, note=note, works_in=None)

    def test_allocations_and_zones_stop_too(self):
        self.finishes(PROGRAMS / "restricted", "threads", note="only by the agent", works_in="after",
                      options=("--allocs=all", "--zones", "--wall"))

    def test_a_filter_that_allows_the_agent_changes_nothing(self):
        self.finishes(PROGRAMS / "restricted", "harmless", works_in="after")

    def test_the_agent_stays_out_under_a_filter_that_it_did_not_see(self):
        self.finishes("env", f"THEN={PROGRAMS / 'restricted'}", PROGRAMS / "static_restricted", "exec",
                      note="inherited a seccomp filter", works_in="after")

    def test_few_pending_signals_from_the_start_or_later(self):
        self.finishes(PROGRAMS / "restricted", "signals", note="pending signals", works_in="after")
        self.finishes("prlimit", "--sigpending=1", PROGRAMS / "one_thread", note="pending signals")
        self.wrapper = (*self.wrapper, "prlimit", "--sigpending=100")
        self.finishes(PROGRAMS / "one_thread", note="few pending signals", works_in=None)


class RestrictedWithoutPerf(WithoutPerf, Restricted):
    pass


class OtherLoaders(Unharmed):
    @needs_tool("musl-gcc")
    def test_musl_however_it_is_started(self):
        program = self.build("musl-gcc")
        for parent in ([], ["env"], ["sh", "-c", '"$0"; true'], [PROGRAMS / "static_launcher"]):
            with self.subTest(parent=parent):
                self.finishes(*parent, program, note="uses musl")

    @needs(LIBC_32.exists(), "there is no 32-bit libc")
    def test_a_32_bit_child_hears_nothing_of_the_agent(self):
        for parent in ("env", PROGRAMS / "static_launcher"):
            with self.subTest(parent=parent):
                done = self.record("-q", parent, LIBC_32)
                self.assertIn("GNU C Library", done.stdout)
                self.assertNotIn("ld.so", done.stderr)

    def test_a_child_with_an_older_glibc_is_not_given_the_agent(self):
        loader = Path("/lib64/ld-linux-x86-64.so.2").read_bytes()
        for version, is_given in ((b"2.17", False), (b"2.99", True)):
            at = loader.index(b" release version 2.") + len(b" release version ")
            (self.folder / "ld-other.so").write_bytes(loader[:at] + version + loader[at + 4:])
            (self.folder / "ld-other.so").chmod(0o755)
            (self.folder / "script").write_text("#!./ld-other.so /bin/sh\nenv\n")
            (self.folder / "script").chmod(0o755)
            for command in (["./ld-other.so", "/usr/bin/env"], ["env", "./script"]):
                with self.subTest(version=version, command=command):
                    self.assertEqual("liblinecost-agent" in self.record("-q", *command).stdout, is_given)

    def test_the_agent_loads_under_an_older_glibc_and_stays_out(self):
        versions = re.findall(r"Name: GLIBC_2\.(\d+)", self.call("readelf", "-V", BUILD / "liblinecost-agent.so").stdout)
        self.assertLessEqual(max(map(int, versions)), 17)
        (self.folder / "old.c").write_text('const char *gnu_get_libc_version(void) { return "2.17"; }')
        program = self.build("cc", "-rdynamic", "old.c")
        self.finishes(PROGRAMS / "static_launcher", program, note="uses an older glibc")

    def test_an_agent_that_stays_out_is_not_handed_on(self):
        done = self.record("-q", "env", "LD_PRELOAD=libm.so.6", "prlimit", "--sigpending=100", "sh", "-c", "echo $LD_PRELOAD")
        self.assertEqual(done.stdout, "libm.so.6\n")

    @unittest.skipUnless(IS_ROOT, "only root can become another user")
    def test_a_child_that_may_not_read_the_agent_hears_nothing_of_it(self):
        shutil.copy(BUILD / "liblinecost-agent.so", self.folder)
        linecost = shutil.copy(LINECOST, self.folder)
        for command in ([*AS_NOBODY, "echo", "done"],
                        ["python3", "-Sc", "import os; os.setuid(65534); os.system('echo done')"]):
            with self.subTest(command=command):
                done = self.call(linecost, "run", "-q", "-o", os.devnull, *command)
                self.assertEqual((done.stdout, done.stderr), ("done\n", ""))

    def test_a_static_program_that_is_known_to_confine_its_command_is_not_given_the_agent(self):
        for name, is_given in (("gosu", False), ("launcher", True)):
            launcher = shutil.copy(PROGRAMS / "static_launcher", self.folder / name)
            self.assertEqual("liblinecost-agent" in self.record("-q", launcher, "env").stdout, is_given)
        (self.folder / "chroot").symlink_to("/usr/bin/env")
        busybox = shutil.copy(PROGRAMS / "static_launcher", self.folder / "busybox")
        self.assertNotIn("liblinecost-agent", self.record("-q", "env", busybox, "./chroot").stdout)

    def test_the_agent_is_not_listed_among_a_programs_libraries(self):
        for command in (["ldd"], ["/lib64/ld-linux-x86-64.so.2", "--list"]):
            listed = self.record("-q", *command, "/bin/true").stdout
            self.assertIn("libc.so", listed)
            self.assertNotIn("liblinecost-agent", listed)


class Runtimes(Unharmed):
    @needs_tool("clang")
    def test_sanitized_builds_are_sampled_by_the_agent(self):
        for compiler, sanitizer in (("gcc", "thread"), ("gcc", "address"), ("gcc", "leak"), ("clang", "thread"),
                                    ("clang", "address"), ("clang", "memory")):
            with self.subTest(compiler=compiler, sanitizer=sanitizer):
                # Older sanitizers crash by themselves where addresses are very random.
                self.finishes("setarch", "-R", self.build(compiler, f"-fsanitize={sanitizer}"), options=["--allocs=all"])
                if compiler == "gcc":
                    self.assertGreaterEqual(self.costs("function", "--metric", "alloc-bytes")["working"], 1000000)

    @needs_tool("go")
    def test_go_with_a_loader_is_sampled_from_outside(self):
        for cgo, flags in (("0", "-buildid="), ("1", "-linkmode=external")):
            with self.subTest(cgo=cgo):
                self.call("env", f"GOCACHE={BUILD / 'tests/go-cache'}", f"CGO_ENABLED={cgo}", "go", "build", "-buildmode=pie",
                          f"-ldflags={flags}", "-o", "built", SOURCES / "goroutines.go")
                self.finishes("./built", note="is a Go program", works_in="main.working")

    @needs_tool("valgrind")
    def test_under_valgrind(self):
        self.finishes("valgrind", "-q", "--tool=none", PROGRAMS / "one_thread", works_in=None)

    @needs_tool("strace")
    def test_a_trace_shows_no_samples(self):
        self.finishes("strace", "-f", "-o", "trace", PROGRAMS / "one_thread", note="debugger or tracer", works_in=None)
        self.assertNotIn("--- SIG", (self.folder / "trace").read_text())

    @needs_tool("gdb")
    def test_a_debugger_is_not_stopped_by_samples(self):
        done = self.record("-q", "gdb", "-nx", "-batch", "-ex", "run", PROGRAMS / "one_thread")
        self.assertIn("exited normally", done.stdout)

    @needs_tool("strace")
    def test_a_late_agent_names_no_ptracer_where_the_recorder_needs_none(self):
        scope = Path("/proc/sys/kernel/yama/ptrace_scope")
        if scope.exists() and scope.read_text() != "0\n" and not IS_ROOT:
            self.skipTest("Yama makes the recorder need one")
        script = ("import ctypes, sys; agent = ctypes.CDLL(sys.argv[1]);"
                  "assert not agent.linecost_start(sys.argv[2].encode(), None) and not agent.linecost_stop()")
        trace = self.call("strace", "-e", "trace=prctl", "python3", "-c", script, BUILD / "liblinecost-agent.so", LINECOST)
        self.assertIn("PR_GET_NAME", trace.stderr)
        self.assertNotIn("PR_SET_PTRACER", trace.stderr)


if __name__ == "__main__":
    unittest.main()
