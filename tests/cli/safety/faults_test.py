"""When something breaks, the program still finishes, what was recorded is kept, and one message names the cause."""
import os
import random
import resource
import shutil
import signal
import unittest

from harness import LINECOST, PROGRAMS, Case


class Faults(Case):
    def copy_of(self, program: str) -> str:
        shutil.copy(PROGRAMS / program, self.folder / "solver")
        return "./solver"

    def test_a_killed_program_leaves_its_profile(self) -> None:
        for number in (signal.SIGTERM, signal.SIGKILL):
            with self.subTest(signal=number.name):
                running = self.start("sh", "-c", 'echo $$ >pid; exec "$0" 400', PROGRAMS / "steady")
                running.expect("ready")
                os.kill(int((self.folder / "pid").read_text()), number)
                self.assertEqual(running.finish()[0], 128 + number)
                self.assert_sampled("working", 0.3)

    def test_a_killed_recorder_leaves_its_profile_and_the_program_finishes(self) -> None:
        running = self.start("sh", "-c", '"$0" 400 400 && "$0" 50 </dev/null && echo finished', PROGRAMS / "steady")
        running.expect("ready")
        self.wait_until_saved(0.3)
        running.process.kill()
        running.send("\n")
        running.expect("finished")
        self.assertFalse(self.ask("info")["complete"])
        self.assert_sampled("working", 0.25)
        self.assertIn("BURN_SECONDS", self.call(LINECOST, "source").stdout)

    def test_a_cut_profile_opens_and_says_so(self) -> None:
        running = self.start(PROGRAMS / "steady", 300, 100)
        running.expect("ready")
        self.wait_until_saved(0.2)
        running.send("\n")
        running.finish()
        profile = self.folder / "linecost.lcp"
        profile.write_bytes(profile.read_bytes()[:-1])
        self.assertFalse(self.ask("info")["complete"])
        done = self.call(LINECOST, "top")
        self.assertIn("steady.c:", done.stdout)
        self.assertIn("cut or damaged", done.stdout + done.stderr)

    def test_an_unwritable_output_is_found_before_the_program_starts(self) -> None:
        (self.folder / "folder").mkdir()
        for output, cause in [("missing/out.lcp", "No such file"), ("folder", "directory")]:
            with self.subTest(output=output):
                done = self.record("-o", output, "echo", "started", status=1)
                self.assertEqual(done.stdout, "")
                [message] = done.stderr.splitlines()
                self.assertIn(output, message)
                self.assertIn(cause, message)

    def test_a_full_disk_keeps_what_was_written(self) -> None:
        running = self.start(PROGRAMS / "steady", 300, 1200)
        running.expect("ready")
        self.wait_until_saved(0.2)
        room = (self.folder / "linecost.lcp").stat().st_size + 10
        resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (room, room))
        running.send("\n")
        running.expect("done")
        status, output = running.finish()
        self.assertEqual(status, 0, output)
        self.assertEqual(output.count("too large"), 1, output)
        self.assertFalse(self.ask("info")["complete"])
        self.assert_sampled("working")

    def test_a_limit_on_file_size_does_not_stop_the_program(self) -> None:
        self.wrapper = ("prlimit", "--fsize=1000000")
        self.assertEqual(self.record(PROGRAMS / "steady").stdout, "ready\ndone\n")

    def test_a_full_ring_loses_samples_and_says_so(self) -> None:
        running = self.start(PROGRAMS / "wander", 3000)
        running.expect("ready")
        running.process.send_signal(signal.SIGSTOP)
        running.send("\n")
        running.expect("done")
        running.process.send_signal(signal.SIGCONT)
        status, output = running.finish()
        self.assertEqual(status, 0, output)
        self.assertIn("lost", output)
        info = self.ask("info")
        self.assertTrue(info["lost"] > 0 and info["samples"] > 0, info)

    def test_corrupt_debug_information_leaves_function_names(self) -> None:
        (self.folder / "rubbish").write_bytes(random.Random(1).randbytes(4000))
        for section in (".debug_info", ".debug_abbrev", ".debug_line"):
            with self.subTest(section=section):
                self.call("objcopy", "--update-section", f"{section}=rubbish", self.copy_of("steady"))
                self.assertRegex(self.record("./solver").stderr, r"(?is)debug.*solver|solver.*debug")
                self.assertGreater(self.costs("function", "--all")["working"], 1e8)

    def test_a_corrupt_separate_debug_file_is_named(self) -> None:
        self.call("objcopy", "--only-keep-debug", self.copy_of("steady"), "solver.debug")
        self.call("objcopy", "--strip-debug", "--add-gnu-debuglink=solver.debug", "solver")
        self.assertIn("steady.c:", self.record("./solver").stderr)
        os.truncate(self.folder / "solver.debug", 1000)
        self.assertIn("solver.debug", self.record("./solver").stderr)
        self.assertGreater(self.costs("function", "--all")["working"], 1e8)

    def test_a_stripped_binary_shows_offsets_and_one_hint(self) -> None:
        self.call("strip", self.copy_of("steady"))
        report = self.record("./solver").stderr
        self.assertRegex(report, r"solver\+0x[0-9a-f]+")
        self.assertEqual(report.count(" -g"), 1, report)

    def test_a_deleted_binary_is_read_anyway_or_named(self) -> None:
        done = self.record("sh", "-c", 'exec 3<"$0"; rm "$0"; exec /proc/self/fd/3', self.copy_of("steady"))
        self.assertEqual(done.stdout, "ready\ndone\n")
        self.assertRegex(done.stderr, r"steady\.c:|deleted")
        self.assertGreater(self.ask("top")["total"], 2e8)

    def test_a_binary_rebuilt_during_the_run_keeps_its_own_names(self) -> None:
        script = '"$0" 300; rm "$0"; cp "$1" "$0"; "$0" 10 300'
        self.record("sh", "-c", script, self.copy_of("steady"), PROGRAMS / "deep")
        self.assert_shares(self.costs(), {"working": 50, "leaf": 50}, 15)

    def test_too_few_samples_are_called_so(self) -> None:
        self.assertRegex(self.record(PROGRAMS / "steady", 20).stderr, r"(?i)too few")


if __name__ == "__main__":
    unittest.main()
