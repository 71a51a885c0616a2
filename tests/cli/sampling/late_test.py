"""The agent, loaded by a process that is already running."""
import shutil
import sys
import unittest

from harness import BUILD, LINECOST, PROGRAMS, SOURCES, Case, WithoutPerf, with_each_julia

AGENT = BUILD / "liblinecost-agent.so"
IN_PYTHON = f"""
import ctypes, os, time
agent = ctypes.CDLL({str(AGENT)!r})
for name in ("start", "flush", "stop"):
    getattr(agent, "linecost_" + name).restype = ctypes.c_char_p
def start(*options, linecost={str(LINECOST)!r}):
    return agent.linecost_start(linecost.encode(), (ctypes.c_char_p * 9)(*(option.encode() for option in options)))
def work():
    until = time.process_time() + 0.3
    while time.process_time() < until: sum(range(1000))
"""


class Late(Case):
    def python(self, script):
        return self.call(*self.wrapper, sys.executable, "-c", IN_PYTHON + script).stdout

    def test_finds_old_threads_and_reaches_deep_bound_libraries_in_each_of_two_recordings(self):
        self.call(*self.wrapper, PROGRAMS / "late_load", AGENT, LINECOST, PROGRAMS / "threaded_plugin.so")
        self.assert_sampled("in_child", 0.05)
        for _ in range(2):
            self.assert_shares(self.costs(), {"was_running": 50, "in_deep_thread": 50, "unrecorded": 0}, 15)
            self.assert_stacks_are_whole()
            self.assertTrue(self.ask("info")["complete"])
            shutil.copy(self.folder / "first.lcp", self.folder / "linecost.lcp")

    @with_each_julia
    def test_names_the_code_that_julia_compiled_before_and_after(self, julia):
        self.call(*self.wrapper, julia, "--startup-file=no", "-e", f"""
            push!(ARGS, "1"); include("{SOURCES}/split.jl")
            ccall((:linecost_start, "{AGENT}"), Cstring, (Cstring, Ptr{{Cvoid}}), "{LINECOST}", C_NULL) == C_NULL || exit(1)
            rounds(1400)
            @noinline later() = @burn 200_000_000
            later()
            ccall((:linecost_stop, "{AGENT}"), Cstring, ()) == C_NULL || exit(1)""")
        self.assert_shares(self.costs(), {"sixty": 60, "thirty": 30, "ten": 10}, 12)
        self.assert_sampled("later", 0.05)
        self.assert_stacks_are_whole()

    def test_fork_handlers_that_came_before_the_agent_may_start_and_join_threads(self):
        self.call(*self.wrapper, PROGRAMS / "late_fork", AGENT, LINECOST)
        self.assert_sampled("in_child")

    def test_a_flush_saves_all_so_far_and_the_recording_goes_on(self):
        self.python("""
assert start() is None
work()
assert agent.linecost_flush() is None
os.system("cp linecost.lcp middle.lcp")
work()
assert agent.linecost_stop() is None""")
        self.assertAlmostEqual(self.ask("top", "middle.lcp")["total"] / 1e9, 0.3, delta=0.06)
        self.assertAlmostEqual(self.ask("top")["total"] / 1e9, 0.6, delta=0.1)

    def test_failures_name_their_cause_and_leave_the_agent_usable(self):
        said = self.python("""
for failure in (agent.linecost_stop(), start(linecost="/no/linecost"), start("-o", "/no/folder/x.lcp"),
                start("--rate", "0"), start(), start(), agent.linecost_stop()):
    print(failure)""").splitlines()
        expected = ["no recording is running", "cannot run /no/linecost", "cannot write /no/folder/x.lcp", "--rate",
                    "None", "already running", "None"]
        for line, part in zip(said, expected, strict=True):
            self.assertIn(part, line)

    def test_a_process_that_never_stops_the_recording_still_gets_its_profile(self):
        self.python("start(); work()")
        self.wait_until_saved(0.2)


class LateWithoutPerf(WithoutPerf, Late):
    pass


if __name__ == "__main__":
    unittest.main()
