"""`run` on statically linked programs, which are sampled from outside."""
import os
import shutil
import signal
import unittest

from harness import AS_NOBODY, BUILD, IS_ROOT, LINECOST, PROGRAMS, Case, Running, WithoutPerf


class Static(Case):
    def test_lines_get_their_shares(self) -> None:
        for program in ("static_split", "static_pie_split"):
            with self.subTest(program=program):
                self.assertNotIn("without being sampled", self.record(PROGRAMS / program, 1500).stderr)
                self.assert_shares(self.costs(), {"sixty": 60, "thirty": 30, "ten": 10})
                self.assert_stacks_are_whole()
                self.assertIn(self.ask("info")["engine"], ["ptrace"] if self.wrapper else ["perf", "ptrace"])

    def test_a_program_without_libc_or_unwind_tables(self) -> None:
        self.record(PROGRAMS / "no_libc", status=7)
        self.assert_shares(self.costs(), {"three_parts": 75, "one_part": 25})

    def test_static_and_dynamic_programs_that_start_each_other_are_counted_once(self) -> None:
        static, dynamic = PROGRAMS / "static_steady", PROGRAMS / "steady"
        for command in ([PROGRAMS / "static_launcher", dynamic, 800], [PROGRAMS / "static_launcher", static, 800],
                        ["sh", "-c", '"$0" 800; true', static], ["sh", "-c", 'exec "$0" 800', static]):
            with self.subTest(command=command):
                self.record(*command)
                self.assertAlmostEqual(self.costs()["working"] / 0.8e9, 1, delta=0.3)

    def test_forks_and_execs_of_itself_are_followed(self) -> None:
        self.record(PROGRAMS / "static_fork_tree")
        for function in ("in_parent", "in_forked", "in_execed"):
            self.assert_sampled(function, 0.02)

    def test_no_call_is_interrupted(self) -> None:
        self.record("--rate", 10000, PROGRAMS / "static_sleeper")

    def test_reads_and_writes_stay_whole(self) -> None:
        for ignored in (0, signal.SIGWINCH.value):
            with self.subTest(ignored=ignored):
                self.assertEqual(self.record("--rate", 10000, PROGRAMS / "static_transfers", 2, ignored).stdout, "done\n")
                self.assert_sampled("read_devices", 0.005)

    def test_signals_are_passed_on_once(self) -> None:
        running = self.start(PROGRAMS / "static_count_signal", signal.SIGTERM.value)
        running.expect("ready")
        running.process.terminate()
        running.expect("got 1\n")
        self.assertEqual(running.finish()[0], 0)

    def test_ctrl_z_fg_and_ctrl_c_in_a_shell(self) -> None:
        shell = Running(["bash", "--norc", "-i"], self.folder, on_terminal=True)
        self.addCleanup(shell.close)
        shell.send(" ".join(f"'{word}'" for word in self.run_command(PROGRAMS / "static_steady", 50, 20000)) + "\n")
        shell.expect("ready")
        shell.send("\n")
        for seconds in (0.2, 1):
            self.wait_until_saved(seconds)
            shell.send("\x1a")
            shell.expect("Stopped")
            shell.send("fg\n")
        self.wait_until_saved(2)
        shell.send("\x03")
        shell.expect("steady.c:")
        shell.send("status=$? HISTFILE=; exit $status\n")
        self.assertEqual(shell.finish()[0], 128 + signal.SIGINT)


class StaticWithoutPerf(WithoutPerf, Static):
    pass


@unittest.skipUnless(IS_ROOT, "only root can give a file to another user")
class Privileges(Case):
    def test_a_setuid_program_keeps_its_privileges_whenever_it_is_started(self) -> None:
        self.folder.chmod(0o777)
        for path in (LINECOST, BUILD / "liblinecost-agent.so", PROGRAMS / "static_privileged"):
            shutil.copy(path, self.folder)
        os.chown(raised := shutil.copy(PROGRAMS / "static_privileged", self.folder / "raised"), 65533, -1)
        os.chmod(raised, 0o4755)
        if self.call(*AS_NOBODY, "./static_privileged", "./raised", 1).stdout != "0 of 1 lacked privileges\n":
            self.skipTest("setuid has no effect here")
        done = self.call(*AS_NOBODY, "./linecost", "run", "--engine=timer", "--rate=10000", "./static_privileged", "./raised", 10)
        self.assertEqual(done.stdout, "0 of 10 lacked privileges\n")


if __name__ == "__main__":
    unittest.main()
