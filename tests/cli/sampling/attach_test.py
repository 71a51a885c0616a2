"""`attach`, to processes that these tests start."""
import os
import random
import shutil
import signal
import sys
import time
import unittest
from pathlib import Path

from harness import (AS_NOBODY, IS_ROOT, LINECOST, PATIENCE, PROGRAMS, SOURCES, Case, Running, WithoutPerf, Word,
                     children_of, line_of, with_each_julia)

YAMA = Path("/proc/sys/kernel/yama/ptrace_scope")


def status_of(pid: int, field: str) -> str:
    return Path(f"/proc/{pid}/status").read_text().split(f"\n{field}:")[1].split()[0]


@unittest.skipIf(not IS_ROOT and YAMA.exists() and YAMA.read_text() != "0\n", "kernel.yama.ptrace_scope refuses it")
class AttachCase(Case):
    def launch(self, *command: Word) -> Running:
        running = Running(command, self.folder, on_terminal=False)
        self.addCleanup(running.close)
        return running

    def ready(self, *command: Word) -> Running:
        running = self.launch(*command)
        running.expect("ready")
        return running

    def attach(self, program: Running, *options: Word) -> Running:
        recorder = self.launch(*self.wrapper, LINECOST, "attach", program.process.pid, *options)
        recorder.expect("recording process")
        return recorder

    def record_for(self, program: Running, cpu_seconds: float, *options: Word) -> str:
        # An earlier recording keeps the name until the new one has samples, and would end the wait at once.
        (self.folder / "linecost.lcp").unlink(missing_ok=True)
        recorder = self.attach(program, *options)
        self.wait_until_saved(cpu_seconds)
        recorder.process.send_signal(signal.SIGINT)
        status, output = recorder.finish()
        self.assertEqual(status, 0, output)
        return output

    def assert_unharmed(self, program: Running) -> None:
        program.send("\n")
        self.assertEqual(program.finish(), (0, "ready\nunharmed\n"))

    def assert_state_becomes(self, program: Running, states: str) -> None:
        deadline = time.monotonic() + PATIENCE
        while status_of(program.process.pid, "State") not in states:
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)


class Attach(AttachCase):
    def test_lines_get_their_shares_and_ctrl_c_prints_the_report(self) -> None:
        program = self.launch(PROGRAMS / "split", 1000000)
        self.assertIn("split.c:", self.record_for(program, 1.2))
        self.assertIsNone(program.process.poll())
        self.assert_shares(self.costs(), {"sixty": 60, "thirty": 30, "ten": 10})
        self.assert_stacks_are_whole()
        info = self.ask("info")
        self.assertIn(info["engine"], ["ptrace"] if self.wrapper else ["perf", "ptrace"])
        self.assertTrue(info["complete"])
        self.assertAlmostEqual(self.ask("top")["total"] / info["cpu_time_ns"], 1, delta=0.25)

    def test_seconds_ends_it_and_earlier_time_is_not_counted(self) -> None:
        program = self.ready(PROGRAMS / "steady", 300)
        self.assertEqual(self.attach(program, "--seconds", 0.2).finish()[0], 0)
        self.assertEqual(self.ask("info")["samples"], 0)
        program.send("\n")
        self.assertEqual(program.finish(), (0, "ready\ndone\n"))

    def test_new_children_and_exec_are_followed_until_the_process_ends(self) -> None:
        program = self.ready("sh", "-c", 'echo ready; read _; "$0" 300 </dev/null; exec "$1" 500', PROGRAMS / "steady",
                             PROGRAMS / "split")
        recorder = self.attach(program)
        program.send("\n")
        self.assertEqual(recorder.finish()[0], 0)
        self.assertEqual(program.finish()[0], 0)
        self.assert_sampled("working")
        self.assert_sampled("sixty", 0.05)

    def test_children_that_are_there_already_are_sampled(self) -> None:
        program = self.ready("sh", "-c", '"$0" 1000000 & echo ready; wait', PROGRAMS / "split")
        self.record_for(program, 0.4)
        self.assert_sampled("sixty")

    def test_no_wait_is_interrupted(self) -> None:
        program = self.ready(PROGRAMS / "bystander", "waits")
        self.record_for(program, 0.5, "--rate", 10000)
        self.assert_unharmed(program)

    def test_no_signal_is_lost(self) -> None:
        program = self.ready(PROGRAMS / "bystander", "signals")
        self.record_for(program, 0.5, "--rate", 10000)
        self.assert_unharmed(program)

    def test_threads_and_children_come_and_go(self) -> None:
        program = self.ready(PROGRAMS / "bystander", "churn")
        self.record_for(program, 1, "--rate", 5000)
        self.assert_unharmed(program)
        self.assert_sampled("spinning", 0.005)

    def test_a_stopped_process_stays_stopped_until_it_is_continued(self) -> None:
        program = self.ready(PROGRAMS / "bystander", "signals")
        recorder = self.attach(program)
        for _ in range(10):
            program.process.send_signal(signal.SIGCONT)
            time.sleep(0.02)
            program.process.send_signal(signal.SIGSTOP)
            self.assert_state_becomes(program, "T")
        recorder.process.terminate()
        self.assertEqual(recorder.finish()[0], 0)
        self.assertEqual(status_of(program.process.pid, "State"), "T")
        program.process.send_signal(signal.SIGCONT)
        self.assert_unharmed(program)

    def test_killing_the_recorder_leaves_the_program_running(self) -> None:
        program = self.ready(PROGRAMS / "bystander", "signals")
        delays = random.Random(1)
        for _ in range(20):
            recorder = self.attach(program, "--rate", 20000)
            time.sleep(delays.uniform(0, 0.03))
            [tracer] = children_of(recorder.process.pid)
            os.kill(tracer, signal.SIGKILL)
            recorder.finish()
            self.assertEqual(status_of(program.process.pid, "TracerPid"), "0")
        self.assert_unharmed(program)

    def test_system_time_goes_to_its_caller(self) -> None:
        self.record_for(self.ready(PROGRAMS / "bystander", "system"), 1.2)
        self.assert_shares(self.costs(), {"in_kernel": 50, "in_user_code": 50}, 15)

    def test_a_stack_too_deep_for_the_copy_is_truncated(self) -> None:
        self.record_for(self.launch(PROGRAMS / "deep", 1000, 60000), 0.3)
        info = self.ask("info")
        if info["engine"] == "perf":
            self.assertGreater(info["truncated"], 0.9 * info["samples"])
        else:
            self.assert_stacks_are_whole()
        self.assert_sampled("leaf")

    @with_each_julia
    def test_julia_gets_names_lines_and_modules(self, julia: str) -> None:
        script = 'include(popfirst!(ARGS)); println("ready"); rounds(10^9)'
        program = self.ready(julia, "--startup-file=no", "-e", script, SOURCES / "split.jl", 1)
        self.record_for(program, 1.2)
        program.process.kill()
        truth = {f"split.jl:{line_of('split.jl', text)}": share
                 for text, share in {"6UNIT": 60, "3UNIT": 30, "UNIT[] ÷": 10}.items()}
        self.assert_shares(self.costs("line"), truth)
        first = self.ask("top")["rows"][0]
        self.assertEqual((first["function"], first["module"]), ("sixty", "Main"))
        self.assert_stacks_are_whole()


class AttachWithoutPerf(WithoutPerf, Attach):
    def test_a_write_that_is_blocked_when_attach_is_killed_returns_its_whole_count(self) -> None:
        program = self.launch(sys.executable, "-Sc", "import os, select\n"
                              "data = bytes(1 << 27)\n"
                              "while not select.select([0], [], [], 0)[0]: assert os.write(1, data) == len(data)")
        pid, deadline = program.process.pid, time.monotonic() + PATIENCE
        recorder = self.attach(program, "--rate", 10000)
        # Once the pipe is full, a thread that is still traced is one whose write is being completed.
        while True:
            self.assertLess(time.monotonic(), deadline)
            for _ in range(500):
                os.read(program.reading, 1 << 16)
            self.assert_state_becomes(program, "S")
            if status_of(pid, "TracerPid") != "0":
                break
        os.killpg(recorder.process.pid, signal.SIGKILL)
        recorder.finish()
        self.assertTrue(self.ask("info")["complete"])
        program.send("\n")
        while os.read(program.reading, 1 << 16):
            pass
        self.assertEqual(program.process.wait(PATIENCE), 0)

    def test_a_traced_process_is_refused(self) -> None:
        trace_me = "import ctypes; ctypes.CDLL(None).ptrace(0, 0, 0, 0); print('ready', flush=True); input()"
        pid = self.ready(sys.executable, "-c", trace_me).process.pid
        self.assertIn(f"already traced by process {os.getpid()}",
                      self.call(*self.wrapper, LINECOST, "attach", pid, status=1).stderr)

    def test_asking_for_perf_says_what_refuses_it(self) -> None:
        pid = self.ready(PROGRAMS / "steady", 0).process.pid
        self.assertIn("seccomp", self.call(*self.wrapper, LINECOST, "attach", pid, "--engine=perf", status=1).stderr)


class Refusals(AttachCase):
    def test_bad_usage(self) -> None:
        for words in ([], ["julia"], ["0"], ["7", "8"], ["99999999999"], ["7", "--seconds", "0"]):
            with self.subTest(words=words):
                self.call(LINECOST, "attach", *words, status=2)

    def test_options_that_need_the_agent(self) -> None:
        for option in "--allocs", "--zones", "--gpu", "--infer", "--allocs-rate=1":
            said = self.call(LINECOST, "attach", 2**31 - 1, option, status=2).stderr
            self.assertIn(f"{option.removesuffix('=1')} needs the agent", said)

    def test_a_pid_that_cannot_exist_leaves_no_file(self) -> None:
        self.assertIn("no process 2147483647", self.call(LINECOST, "attach", 2**31 - 1, status=1).stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_process_that_has_ended(self) -> None:
        program = self.launch("true")
        self.assert_state_becomes(program, "Z")
        self.assertIn("has ended", self.call(LINECOST, "attach", program.process.pid, status=1).stderr)


@unittest.skipUnless(IS_ROOT and shutil.which("setpriv"), "only root can start processes as another user")
class AsAnOrdinaryUser(AttachCase):
    def setUp(self) -> None:
        super().setUp()
        self.folder.chmod(0o777)
        for program in (LINECOST, PROGRAMS / "bystander"):
            shutil.copy(program, self.folder)

    def refusal(self, program: Running) -> str:
        return self.call(*AS_NOBODY, "./linecost", "attach", program.process.pid, status=1).stderr

    def test_another_users_process_is_refused(self) -> None:
        self.assertIn("another user", self.refusal(self.ready("./bystander", "waits")))

    def test_a_process_that_is_not_dumpable_is_refused(self) -> None:
        self.assertIn("not dumpable", self.refusal(self.ready(*AS_NOBODY, "./bystander", "secret")))

    def test_system_time_is_counted_with_little_locked_memory(self) -> None:
        program = self.ready(*AS_NOBODY, "./bystander", "system")
        report = self.call("prlimit", "--memlock=0", *AS_NOBODY, "./linecost", "attach", program.process.pid,
                           "--seconds", 2).stderr
        self.assertAlmostEqual(self.ask("top")["total"] / self.ask("info")["cpu_time_ns"], 1, delta=0.25)
        if self.ask("info")["engine"] == "perf" and Path("/proc/sys/kernel/perf_event_paranoid").read_text() == "2\n":
            self.assertNotIn("charged to what ran next", report)


if __name__ == "__main__":
    unittest.main()
