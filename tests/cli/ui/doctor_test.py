"""What `linecost doctor` finds."""
import re
import shutil
import unittest
from pathlib import Path

from harness import JULIAS, LINECOST, PROGRAMS, Case, with_each_julia


class Doctor(Case):
    def test_refused_perf_is_a_limit_with_a_remedy_and_recording_still_works(self):
        said = self.call("env", "PATH=/nowhere", PROGRAMS / "noperf", LINECOST, "doctor").stdout
        self.assertRegex(said, r"limited +perf events: .*refused")
        self.assertIn("perf_event_paranoid", said)
        self.assertRegex(said, r"ok +recording: .* [1-9]\d* samples")

    def test_a_missing_julia_says_where_to_get_one(self):
        self.assertRegex(self.call("env", "PATH=/nowhere", LINECOST, "doctor").stdout, r"Julia: not on PATH.*\n.*julialang")

    def julia_features(self, julia, *settings):
        said = self.call("env", f"PATH={Path(julia).parent}:/usr/bin:/bin", *settings, LINECOST, "doctor").stdout
        lines = re.findall(r"(?m)^(\w+) +Julia: (?!julia version)([^:,\n]*)", said)
        return {feature: verdict for verdict, feature in lines}

    @with_each_julia
    def test_every_feature_works_on_a_known_julia(self, julia):
        features = self.julia_features(julia)
        self.assertLessEqual({"lines of interpreted code", "allocations", "the waits of tasks"}, set(features))
        self.assertEqual(set(features.values()), {"ok"}, features)

    @unittest.skipUnless(JULIAS, "LINECOST_TEST_JULIAS names no Julia")
    def test_a_feature_that_fails_and_a_hook_that_is_missing_are_named(self):
        features = self.julia_features(JULIAS[0], f"LD_PRELOAD={PROGRAMS / 'unknown_julia.so'}")
        self.assertEqual(features["lines of compiled code"], "ok")
        self.assertEqual(features["lines of interpreted code"], "limited")
        self.assertEqual(features["This Julia's ijl_restore_incremental could not be hooked"], "limited")

    def test_a_missing_agent_is_a_failure(self):
        said = self.call("env", "PATH=/nowhere", shutil.copy(LINECOST, self.folder), "doctor", status=1).stdout
        self.assertRegex(said, r"BROKEN +recording: cannot find liblinecost-agent.so")


if __name__ == "__main__":
    unittest.main()
