"""The program behaves as it does without a profiler: no hang, no interrupted call, and its resources are its own.

Most of these workloads check themselves and exit with 1. The tests add that sampling really went on meanwhile.
"""
import unittest

from harness import PROGRAMS, Case, WithoutPerf


class Harmless(Case):
    def survive(self, program: str) -> None:
        self.record("--rate", 10000, PROGRAMS / program)
        info = self.ask("info")
        self.assertTrue(info["complete"])
        self.assertGreater(info["samples"] + info["lost"], 0)

    def test_a_fork_that_outlasts_a_period_finishes(self) -> None:
        self.survive("big_fork")

    def test_threads_throw_trace_and_load_libraries_while_sampled(self) -> None:
        self.survive("loader_races")
        for function in ("throwing", "tracing", "loading"):
            self.assert_sampled(function, 0.02)

    def test_a_first_sample_may_land_inside_malloc(self) -> None:
        self.survive("malloc_threads")
        self.assert_sampled("allocating", 0.02)

    def test_short_waits_between_work_are_never_interrupted(self) -> None:
        self.survive("sleeper")

    def test_long_waits_beside_work_are_never_interrupted(self) -> None:
        self.survive("long_waits")

    def test_a_sample_may_land_in_a_handler_on_a_small_alternate_stack(self) -> None:
        self.survive("small_altstack")

    def test_a_tiny_coroutine_a_jump_out_of_a_handler_and_glibcs_own_thread_are_all_sampled(self) -> None:
        for mode in ("coroutine", "jump", "aio"):
            with self.subTest(mode):
                self.record("-q", PROGRAMS / "tight_spots", mode)
                self.assert_sampled("spin")

    def test_no_sample_is_written_to_an_alternate_stack_that_was_given_back(self) -> None:
        for mode in ("freed", "returned", "thread"):
            with self.subTest(mode):
                self.record("-q", PROGRAMS / "alternate_stacks", mode)
                self.assert_sampled("spin", 0.01)

    def test_handlers_run_on_the_stack_and_with_the_mask_that_they_asked_for(self) -> None:
        for mode in ("handlers", "overflow", "roomy", "coroutine"):
            with self.subTest(mode):
                self.call(PROGRAMS / "alternate_stacks", mode)
                self.record("-q", "--rate", 10000, PROGRAMS / "alternate_stacks", mode)
                self.assert_sampled("spin", 0.01)

    def test_a_smashed_stack_is_counted_as_truncated(self) -> None:
        self.survive("bad_stack")
        self.assert_sampled("smashed")
        self.assertGreater(self.ask("info")["truncated"], 0)

    def test_descriptors_limits_and_signal_settings_are_the_programs_own(self) -> None:
        for limits in ("ulimit -Sn 64", "ulimit -n 64"):
            with self.subTest(limits=limits):
                shell = ("env", "--ignore-signal=HUP", "--block-signal=USR2", "sh", "-c", f'{limits}; exec "$@"', "sh")
                alone = self.call(*shell, PROGRAMS / "resources").stdout
                self.assertIn("limit 64 of", alone)
                self.assertEqual(self.call(*shell, *self.run_command(PROGRAMS / "resources")).stdout, alone)
                self.assert_sampled("after_closing")

    def test_a_program_keeps_its_own_sigprof_handler(self) -> None:
        self.record(PROGRAMS / "own_sigprof")
        self.assert_shares(self.costs(), {"with_handler": 50, "with_timer": 50}, 15)

    def test_threads_that_block_every_signal_are_sampled_and_see_their_mask(self) -> None:
        self.record(PROGRAMS / "masked")
        self.assert_shares(self.costs(), {"masks_itself": 50, "born_masked": 50}, 15)

    def test_a_program_at_a_fixed_address_calls_a_hooked_function_by_pointer(self) -> None:
        self.record(PROGRAMS / "fixed_address")
        self.assert_sampled("after_the_call")

    def test_a_library_that_the_user_preloads_stays_loaded(self) -> None:
        self.wrapper = (*self.wrapper, "env", f"LD_PRELOAD={PROGRAMS / 'plugin_a.so'}")
        self.assertIn("plugin_a.so", self.record("cat", "/proc/self/maps").stdout)


class HarmlessWithoutPerf(WithoutPerf, Harmless):
    pass


if __name__ == "__main__":
    unittest.main()
