"""`run` as a stand-in for its command: streams, status, signals and terminal."""
import os
import select
import shutil
import signal
import subprocess
import unittest

from harness import BUILD, LINECOST, PATIENCE, PROGRAMS, Case, Running


class Launch(Case):
    def test_streams_and_status_pass_through(self) -> None:
        done = self.record("-q", "sh", "-c", "cat; echo trouble >&2; exit 3", status=3, stdin="hello\n")
        self.assertEqual((done.stdout, done.stderr), ("hello\n", "trouble\n"))
        self.assertTrue(self.ask("info")["complete"])

    def test_arguments_after_the_command_are_its_own(self) -> None:
        self.assertEqual(self.record("printf", "[%s]", "-q", "", "a b", "--rate").stdout, "[-q][][a b][--rate]")

    def test_a_next_step_is_offered_only_for_a_file_that_can_be_read_again(self) -> None:
        self.assertIn("Next: linecost tree", self.record(PROGRAMS / "steady").stderr)
        self.assertTrue(self.record("-o", os.devnull, PROGRAMS / "steady").stderr.endswith("Saved to /dev/null.\n"))

    def test_death_by_a_signal_is_128_plus_its_number(self) -> None:
        for number in (signal.SIGTERM, signal.SIGPIPE, signal.SIGPROF):
            with self.subTest(signal=number.name):
                self.record("sh", "-c", f"kill -{number.value} $$", status=128 + number)

    def test_a_missing_command_is_127_and_spares_the_last_profile(self) -> None:
        self.record(PROGRAMS / "steady")
        self.assertIn("no-such-command", self.record("no-such-command", status=127).stderr)
        self.assert_sampled("working")

    def test_the_previous_profile_is_kept(self) -> None:
        self.record("true")
        previous = (self.folder / "linecost.lcp").read_bytes()
        self.record("true")
        self.assertEqual((self.folder / "linecost.lcp.old").read_bytes(), previous)

    def test_signals_from_a_scheduler_are_passed_on_once(self) -> None:
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2):
            with self.subTest(signal=number.name):
                running = self.start(PROGRAMS / "count_signal", number.value)
                running.expect("ready")
                running.process.send_signal(number)
                running.expect("got 1\n")
                self.assertEqual(running.finish()[0], 0)

    def test_ctrl_c_reaches_the_program_once_and_the_report_prints(self) -> None:
        running = self.start(PROGRAMS / "count_signal", signal.SIGINT.value, on_terminal=True)
        running.expect("ready")
        running.send("\x03")
        running.expect("got 1\r\n")
        running.expect("count_signal.c:")
        self.assertEqual(running.finish()[0], 0)

    def test_ctrl_c_ends_a_program_that_reads_the_terminal(self) -> None:
        running = self.start(PROGRAMS / "steady", on_terminal=True)
        running.expect("ready")
        running.send("\x03")
        running.expect("steady.c:")
        self.assertEqual(running.finish()[0], -signal.SIGINT)

    def test_ctrl_c_stops_a_shell_loop_unless_the_program_handles_it(self) -> None:
        for program, goes_on in ((["steady"], False), (["count_signal", signal.SIGINT.value], True)):
            with self.subTest(program=program):
                command = self.run_command("-q", PROGRAMS / program[0], *program[1:])
                shell = Running(["bash", "-c", '"$@"; echo went on', "bash", *command], self.folder, on_terminal=True)
                self.addCleanup(shell.close)
                shell.expect("ready")
                shell.send("\x03")
                self.assertEqual("went on" in shell.finish()[1], goes_on)

    def test_a_pipe_ends_when_the_program_closes_it(self) -> None:
        (other_end, extra), (gate, opener) = os.pipe(), os.pipe()
        command = self.run_command("-q", "bash", "-c", f"exec <&- >&- {extra}>&-; echo closed >&2; read <&{gate}")
        with subprocess.Popen(command, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
                              stderr=subprocess.PIPE, pass_fds=(extra, gate)) as run, open(opener, "wb"):
            os.close(extra)
            os.close(gate)
            self.addCleanup(os.close, other_end)
            self.assertEqual(run.stderr.readline(), b"closed\n")
            for end in (run.stdout.fileno(), other_end):
                self.assertTrue(select.select([end], [], [], PATIENCE)[0])
                self.assertEqual(os.read(end, 1), b"")
            self.assertRaises(BrokenPipeError, run.stdin.write, b"x")

    def test_run_ends_with_its_command_and_a_descendant_lives_on(self) -> None:
        running = self.start("sh", "-c", 'exec 3<&0; "$0" 50 300 <&3 &', PROGRAMS / "steady")
        self.assertEqual(running.process.wait(PATIENCE), 0)
        self.assertTrue(self.ask("info")["complete"])
        running.send("\n")
        running.expect("done")

    @unittest.skipUnless(os.geteuid() == 0, "only root can give a file to another user")
    def test_a_setuid_program_runs_with_a_message(self) -> None:
        program = shutil.copy(PROGRAMS / "launcher", self.folder)
        os.chown(program, 65534, -1)
        os.chmod(program, 0o4755)
        if self.call(program, "true").stdout != "secure 1\n":
            self.skipTest("setuid has no effect here")
        done = self.record(program, "false", status=1)
        self.assertEqual(done.stdout, "secure 1\n")
        self.assertIn("setuid", done.stderr)

    @unittest.skipUnless(os.geteuid() == 0, "only root can become another user")
    def test_a_path_with_a_space_serves_a_child_that_changes_its_user(self) -> None:
        home = self.folder / "my tools"
        home.mkdir()
        for path in (self.folder, home, shutil.copy(BUILD / "liblinecost-agent.so", home)):
            os.chmod(path, 0o755)
        linecost = shutil.copy(LINECOST, home)
        done = self.call(linecost, "run", "-q", "setpriv", "--reuid", 65534, "cat", "/proc/self/maps")
        self.assertIn(str(home), done.stdout)
        self.assertNotIn("LD_PRELOAD", done.stderr)


if __name__ == "__main__":
    unittest.main()
