"""What `linecost doctor` finds."""
import shutil
import unittest

from harness import LINECOST, PROGRAMS, Case


class Doctor(Case):
    def test_refused_perf_is_a_limit_with_a_remedy_and_recording_still_works(self):
        said = self.call(PROGRAMS / "noperf", LINECOST, "doctor").stdout
        self.assertRegex(said, r"limited +perf events: .*refused")
        self.assertIn("perf_event_paranoid", said)
        self.assertRegex(said, r"ok +recording: .* [1-9]\d* samples")

    def test_a_missing_julia_says_where_to_get_one(self):
        self.assertRegex(self.call("env", "PATH=/nowhere", LINECOST, "doctor").stdout, r"Julia: not on PATH.*\n.*julialang")

    def test_a_missing_agent_is_a_failure(self):
        said = self.call(shutil.copy(LINECOST, self.folder), "doctor", status=1).stdout
        self.assertRegex(said, r"BROKEN +recording: cannot find liblinecost-agent.so")


if __name__ == "__main__":
    unittest.main()
