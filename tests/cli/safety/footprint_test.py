"""The agent's address space, which counts against the program's `ulimit -v`, and against `ulimit -l` after mlockall."""
import unittest

from harness import PROGRAMS, Case

RESERVED = PROGRAMS / "reserved"


class Footprint(Case):
    def added_kilobytes(self, threads: int, *options: str) -> int:
        return int(self.record("-q", *options, RESERVED, threads).stdout) - int(self.call(RESERVED, threads).stdout)

    def test_it_reserves_4_mb_at_most_and_256_kb_for_a_thread(self) -> None:
        for options in ((), ("--allocs",), ("--allocs=all",), ("--wall",), ("--zones",)):
            with self.subTest(options):
                one, many = self.added_kilobytes(1, *options), self.added_kilobytes(21, *options)
                self.assert_sampled("descend", 0.05)
                self.assertLessEqual(one, 4096)
                self.assertLessEqual(many - one, 20 * 256)

    def test_zones_are_recorded_in_a_small_address_space(self) -> None:
        self.record("-q", "--zones", "prlimit", f"--as={60 << 20}", RESERVED, 0, "zoned")
        self.assertIn("descent", self.costs("zone", "--metric", "zone"))

    def test_with_no_memory_to_be_had_the_program_goes_on_and_deep_stacks_are_cut_short(self) -> None:
        for options in ((), ("--allocs=all",)):
            with self.subTest(options):
                self.record("-q", *options, RESERVED, 5, "starved")
                self.assert_sampled("descend", 0.02)
                self.assertGreater(self.ask("info")["truncated"], 0)

    def test_room_for_frames_grows_until_the_deepest_stacks_are_whole(self) -> None:
        self.record("-q", "sh", "-c", 'ulimit -s 20000; exec "$@"', "sh", PROGRAMS / "deep", 31900)
        self.assert_stacks_are_whole()
        self.assertEqual(self.ask("info")["lost"], 0)


if __name__ == "__main__":
    unittest.main()
