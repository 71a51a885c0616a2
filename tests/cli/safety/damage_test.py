"""Whatever reached the file opens, in every command: after a kill at any moment, a full disk, a cut or damage."""
import os
import random
import shutil
import struct
import time
import unittest

from harness import LINECOST, PROGRAMS, ROOT, Case

FILE_HEADER, CHUNK_HEADER = 12, 12
READERS = [("top",), ("tree",), ("source",), ("info",), ("html",), ("export", "--to", "trace"), ("diff", "linecost.lcp"),
           ("merge", "-o", "merged.lcp")]


def chunk_starts(profile: bytes) -> list[int]:
    starts = [FILE_HEADER]
    while (end := starts[-1] + CHUNK_HEADER + struct.unpack_from("<I", profile, starts[-1] + 8)[0]) < len(profile):
        starts.append(end)
    return starts


class Damage(Case):
    def assert_every_command_reads(self) -> None:
        for command, *options in READERS:
            self.call(LINECOST, command, "linecost.lcp", *options)

    def test_every_command_reads_the_first_versions_file(self) -> None:
        shutil.copy(ROOT / "tests/fixtures/version_1.lcp", self.folder / "linecost.lcp")
        self.assert_every_command_reads()
        for metric, cost in {"cpu": 7e6, "wall": 37e6, "leaked-bytes": 3072}.items():
            self.assertEqual(self.ask("top", "--metric", metric)["total"], cost)
        self.assertEqual(self.ask("calls", "--of", "sweep")["count"], 2)

    def test_a_recording_opens_up_to_a_cut_or_damage_at_each_chunk(self) -> None:
        running = self.start("--wall", "--allocs", "--zones", "sh", "-c", '"$0" nested; "$1" 100', PROGRAMS / "zones", PROGRAMS / "steady")
        running.expect("ready")
        self.wait_until_saved(0.05)
        running.send("\n")
        running.finish()
        file = self.folder / "linecost.lcp"
        whole, counts = file.read_bytes(), [self.ask("info")["samples"]]
        for start in reversed(chunk_starts(whole)):
            file.write_bytes(whole[:start])
            counts.append(self.ask("info")["samples"])
            file.write_bytes(whole[:start + CHUNK_HEADER] + b"rubbish" + whole[start + CHUNK_HEADER + 7:])
            info = self.ask("info")
            self.assertEqual((info["samples"], info["complete"]), (counts[-1], False))
            if counts[-1]:
                self.assert_every_command_reads()
        self.assertEqual(counts, sorted(counts, reverse=True))
        self.assertTrue(counts[1] > 0 and counts[-1] == 0, counts)

    def test_a_recorder_killed_while_it_starts_leaves_a_profile_that_opens(self) -> None:
        dice = random.Random(1)
        self.record("-q", "true")
        for _ in range(30):
            running = self.start("-q", "sh", "-c", "echo begun; echo ended")
            time.sleep(dice.uniform(0, 0.01))
            running.process.kill()
            self.assertIn(running.finish()[1], ("", "begun\nended\n"))
            self.ask("info", min(self.folder.glob("linecost.lcp"), default="linecost.lcp.old"))

    @unittest.skipUnless(os.geteuid() == 0, "only root can mount a small disk")
    def test_a_disk_that_is_full_from_the_start_keeps_the_previous_profile(self) -> None:
        script = """mkdir disk && mount -t tmpfs -o size=64k none disk || exit 0
                    cd disk; cp "$1" linecost.lcp; cat /dev/zero >filler 2>&-
                    "$0" run echo started; echo "status $?"; cmp "$1" linecost.lcp; ls"""
        done = self.call("sh", "-c", 'unshare --mount true || exit 0; exec unshare --mount sh -c "$@"', "sh", script, LINECOST,
                         ROOT / "tests/fixtures/version_1.lcp")
        if not done.stdout:
            self.skipTest(done.stderr)
        self.assertEqual(done.stdout, "status 1\nfiller\nlinecost.lcp\n", done.stderr)
        self.assertIn("No space left", done.stderr)


if __name__ == "__main__":
    unittest.main()
