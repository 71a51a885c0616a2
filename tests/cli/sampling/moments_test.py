"""Programs that keep step with the clock, or spend their time in the kernel, get the shares that they truly have."""
import json
import shutil
import unittest

from harness import AS_NOBODY, IS_ROOT, LINECOST, PROGRAMS, SOURCES, Case, Word

HALVES = {"first": 50, "second": 50}


class Moments(Case):
    def totals(self, *functions: str) -> dict[str, float]:
        stacks = self.stacks()
        return {name: sum(value for stack, value in stacks if name in stack) for name in functions}

    def record_with_perf(self, *command: Word) -> str:
        output = self.record("-q", *command).stdout
        if self.ask("info")["engine"] != "perf":
            self.skipTest("perf events are refused")
        return output

    def assert_own_account(self, output: str) -> None:
        """The program has timed its parts, and would have failed if a call had been cut short."""
        used = json.loads(output)
        truth = {name: 100 * time / sum(used.values()) for name, time in used.items()}
        self.assert_shares(self.totals(*used), truth, 12)

    def test_a_busy_loop_in_step_with_the_clock(self) -> None:
        for program in "in_step", "static_in_step":
            with self.subTest(program):
                self.record_with_perf(PROGRAMS / program, "busy", 2000)
                self.assert_shares(self.totals(*HALVES), HALVES)

    def test_a_loop_that_runs_between_the_ticks(self) -> None:
        self.record_with_perf(PROGRAMS / "in_step", "paced", 400)
        self.assert_shares(self.totals(*HALVES), HALVES)

    def test_loops_in_step_with_the_timer_alone(self) -> None:
        for mode, rounds in ("busy", 2000), ("paced", 500), ("ticked", 500):
            with self.subTest(mode):
                self.record("-q", "--engine", "timer", PROGRAMS / "in_step", mode, rounds)
                self.assert_shares(self.totals(*HALVES), HALVES, 15)
                self.assertGreater(self.ask("top")["total"], 0.3e9)

    def test_a_tick_does_not_break_off_a_call_that_a_stop_from_outside_has_woken(self) -> None:
        self.record("-q", "--engine", "timer", "--rate", 10000, PROGRAMS / "in_step", "polls", 100)
        self.assertGreater(self.totals("poll_many_times")["poll_many_times"], 0)

    def test_calls_that_run_between_the_ticks(self) -> None:
        self.assert_own_account(self.record_with_perf(PROGRAMS / "in_step", "kernel", 800))

    def test_calls_with_the_timer_alone(self) -> None:
        self.assert_own_account(self.record("-q", "--engine", "timer", PROGRAMS / "in_step", "mixed", 2500).stdout)

    def record_as_nobody(self, name: str, *arguments: Word) -> str:
        if not IS_ROOT:
            self.skipTest("only root can become another user")
        self.folder.chmod(0o777)
        for program in LINECOST, LINECOST.with_name("liblinecost-agent.so"), PROGRAMS / name:
            shutil.copy(program, self.folder)
        self.call(*AS_NOBODY, "./linecost", "run", "-q", "true")
        if self.ask("info")["engine"] != "perf":
            self.skipTest("perf events are refused")
        return self.call(*AS_NOBODY, "./linecost", "run", "-q", f"./{name}", *arguments).stdout

    def test_calls_of_a_static_program_for_an_ordinary_user(self) -> None:
        self.assert_own_account(self.record_as_nobody("static_in_step", "mixed", 1000))

    def test_calls_that_are_timed_are_not_cut_short(self) -> None:
        self.assertEqual(self.record_as_nobody("static_whole_calls", 1000), "unharmed\n")
        found = self.totals("send", "__libc_send", "main", "echo")
        self.assertGreater(found["send"] + found["__libc_send"], 0.05 * (found["main"] + found["echo"]))

    def test_a_signal_handler_is_not_the_kernel(self) -> None:
        for arguments in [], ["masked"]:
            with self.subTest(arguments):
                self.record("-q", PROGRAMS / "own_handler", *arguments)
                for as_library in [], ["--all", "--library", SOURCES, "--library", PROGRAMS]:
                    top = self.ask("top", "--by", "function", *as_library)
                    [row] = [row for row in top["rows"] if row["name"] == "handle"]
                    self.assertGreater(row["self"], (0.9 if arguments else 0.2) * top["total"])
                    self.assertLess((row["causes"] or {}).get("system", 0), 0.1 * row["self"])


if __name__ == "__main__":
    unittest.main()
