"""Native programs whose true profile is known."""
import shutil
import unittest

from harness import LINECOST, PROGRAMS, SOURCES, Case, WithoutPerf, line_of


class Native(Case):
    def test_cost_lands_on_its_line_even_when_inlined(self) -> None:
        report = self.record(PROGRAMS / "split", 2500).stderr
        truth = {f"split.c:{line_of('split.c', f'BURN({units} * unit)')}": 10 * units for units in (6, 3, 1)}
        self.assert_shares(self.costs("line"), truth)
        for line in truth:
            self.assertIn(line, report)
        self.assertIn("BURN(6 * unit)", report)
        self.assertLessEqual(report.count("\n"), 24)
        self.assertLessEqual(max(map(len, report.splitlines())), 80)
        info = self.ask("info")
        self.assertEqual((info["complete"], info["lost"]), (True, 0))
        self.assertIn(info["engine"], ["timer"] if self.wrapper else ["perf", "timer"])

    def test_system_time_counts_and_lands_on_its_function(self) -> None:
        done = self.record("-q", "env", "LC_ALL=C", "bash", "-c", "TIMEFORMAT='%3U %3S'; time \"$0\"", PROGRAMS / "faults")
        faulting, seconds = float(done.stdout), sum(map(float, done.stderr.split()[-2:]))
        self.assertAlmostEqual(self.ask("top")["total"] / 1e9 / seconds, 1, delta=0.15)
        self.assert_shares(self.costs(), {"faulting": faulting, "computing": 100 - faulting}, 12)

    def test_a_conda_environment_is_installed_code_wherever_it_lies(self) -> None:
        (self.folder / "any/bin").mkdir(parents=True)
        program = shutil.copy(PROGRAMS / "split", self.folder / "any/bin")
        self.assertIn("split.c:", self.record(program, 300).stderr)
        (self.folder / "any/conda-meta").mkdir()
        self.assertIn("--mine", self.record(program, 300).stderr)

    def test_a_deep_stack_has_every_frame(self) -> None:
        self.record(PROGRAMS / "deep", 1000, 200)
        depths = {stack.count("descend") for stack, _ in self.stacks() if "leaf" in stack and "main" in stack}
        self.assertEqual(depths, {1000})
        self.assert_stacks_are_whole()

    def test_a_costly_handler_lowers_its_rate_and_the_total_stays_true(self) -> None:
        self.record("--rate", 10000, PROGRAMS / "deep", 16370, 1000)
        self.assertLess(self.ask("info")["rate_hz"], 5000)
        self.assertAlmostEqual(self.ask("top")["total"] / 1e9, 1, delta=0.25)
        self.assertEqual({stack.count("descend") for stack, _ in self.stacks() if "leaf" in stack}, {16370})

    def test_recursion_counts_once(self) -> None:
        self.record(PROGRAMS / "recursion")
        for by in ("line", "function"):
            top = self.ask("top", "--by", by)
            largest = max(row["total"] for row in top["rows"] if row["function"] == "branch")
            self.assertTrue(0.8 * top["total"] <= largest <= top["total"], top)

    def test_stacks_are_whole_while_an_exception_lands(self) -> None:
        self.record("--rate", 10000, PROGRAMS / "exceptions", 100000)
        info = self.ask("info")
        self.assertLessEqual(info["truncated"], 0.005 * info["samples"] + 5, info)

    def test_real_programs_unwind_to_their_root(self) -> None:
        for command in [("sqlite3", ":memory:", f".read '{SOURCES}/query.sql'"), ("python3", SOURCES / "json_loop.py"),
                        ("g++", "-O2", "-c", SOURCES / "compile_me.cpp"), (PROGRAMS / "exceptions", 20000)]:
            with self.subTest(command=command[0]):
                self.record(*command)
                self.assert_stacks_are_whole()
                stacks = self.stacks()
                # The loader runs before main, and starts the rest.
                rooted = sum(count for stack, count in stacks if any("libc_start" in name for name in stack[:4]))
                self.assertGreater(rooted / sum(count for _, count in stacks), 0.85)

    def test_threads_shorter_than_a_period_get_their_share(self) -> None:
        self.record(PROGRAMS / "threads")
        self.assert_shares(self.costs(), {"long_lived": 50, "short_lived": 50}, 20)

    def test_a_thread_keeps_the_name_it_took_late(self) -> None:
        self.record(PROGRAMS / "named_threads")
        self.assertGreater(self.ask("top", "--thread", "late name")["total"], 1e9)

    def test_forks_and_execs_are_followed(self) -> None:
        self.record(PROGRAMS / "fork_tree")
        self.assert_shares(self.costs(), {"in_parent": 33, "in_forked": 33, "in_execed": 33})

    def test_a_child_with_an_empty_environment_is_followed(self) -> None:
        self.record("env", "-i", PROGRAMS / "steady")
        self.assert_sampled("working")

    def test_libraries_that_share_an_address_are_told_apart(self) -> None:
        self.record(PROGRAMS / "dlopen_loop", 400)
        self.assert_shares(self.costs(), {"plugin_a": 75, "plugin_b": 25}, 12)

    def test_a_profile_outlives_its_binary_and_source(self) -> None:
        for name in ("split.c", "burn.h"):
            self.call("cp", SOURCES / name, name)
        self.call("cc", "-O2", "-g", "split.c", "-o", "split")
        self.record("./split", 300)
        self.call("rm", "split", "split.c")
        self.assertIn("BURN(6 * unit)", self.call(LINECOST, "source").stdout)


class NativeWithoutPerf(WithoutPerf, Native):
    pass


if __name__ == "__main__":
    unittest.main()
