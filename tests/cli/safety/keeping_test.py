"""No recording is lost, no other file is destroyed, and a program that failed is known to have."""
import os
import re
import shutil
import signal
import tempfile
import unittest
from pathlib import Path

from harness import LINECOST, PROGRAMS, ROOT, Case, Word
from screen_harness import ScreenCase

WORK = (PROGRAMS / "steady", 30)
FIXTURE = ROOT / "tests/fixtures/version_1.lcp"


class Keeping(Case):
    def files(self) -> dict[str, bytes]:
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def record_as(self, name: str, *options: Word) -> str:
        """The name is the last word of its command."""
        return self.record("-q", *options, "sh", "-c", '"$0" "$1"', *WORK, name).stderr

    def name_in(self, file: Word) -> str:
        return self.ask("info", file)["command"].split()[-1]

    def history(self) -> list[str]:
        return [self.name_in(entry["path"]) for entry in self.ask("history")["recordings"]]


class Recordings(Keeping):
    def test_a_recording_in_progress_keeps_its_name(self) -> None:
        self.record_as("before")
        first = self.start("-q", "sh", "-c", '"$0" "$1"', *WORK, "first")
        first.expect("ready")
        self.assertIn("saved to linecost.2.lcp", self.record_as("second"))
        self.assertIn("saved to linecost.3.lcp", self.record_as("third"))
        first.send("\n")
        self.assertEqual(first.finish()[0], 0)
        self.assertEqual({file: self.name_in(file) for file in self.files()},
                         {"linecost.lcp.old": "before", "linecost.lcp": "first", "linecost.2.lcp": "second",
                          "linecost.3.lcp": "third"})

    def test_runs_that_start_together_are_all_kept(self) -> None:
        self.call("sh", "-c", 'for n in 1 2 3 4 5 6; do "$0" run -q sh -c "$1 $2" $n & done; wait', LINECOST, *WORK)
        self.assertEqual(sorted([*map(self.name_in, self.files()), *self.history()]), list("123456"))

    def test_an_empty_run_displaces_nothing(self) -> None:
        self.record_as("a")
        self.record_as("b")
        before = self.files()
        for _ in range(2):
            self.assertIn("Saved to linecost.lcp.empty.", self.record("false", status=1).stderr)
        self.assertEqual(self.files(), before | {"linecost.lcp.empty": self.files()["linecost.lcp.empty"]})
        self.assertEqual(self.ask("info", "linecost.lcp.empty")["exit_status"], 1)

    def test_a_crash_with_no_samples_takes_the_name_and_loses_nothing(self) -> None:
        self.record_as("a", "-o", "p.lcp")
        self.record_as("b", "-o", "p.lcp")
        for _ in range(2):
            self.record("-o", "p.lcp", "sh", "-c", "ulimit -c 0; kill -SEGV $$", status=128 + signal.SIGSEGV)
        self.assertEqual(self.ask("info", "p.lcp")["signal"], "SIGSEGV")
        self.assertEqual((self.name_in("p.lcp.old"), self.history()), ("b", ["a"]))

    def test_a_missing_command_leaves_no_file(self) -> None:
        self.record("no-such-command", status=127)
        self.assertEqual(self.files(), {})

    def test_a_deleted_folder_is_made_again(self) -> None:
        for script in ("rm -r out", "rm -r out; mkdir out out/deep", "mv out moved"):
            with self.subTest(script):
                (self.folder / "out/deep").mkdir(parents=True, exist_ok=True)
                done = self.record("-o", "out/deep/p.lcp", "sh", "-ec", f'{script}; "$0" "$1"', *WORK)
                self.assertIn("Saved to out/deep/p.lcp.", done.stderr)
                info = self.ask("info", "out/deep/p.lcp")
                self.assertTrue(info["complete"] and info["samples"] and script in info["command"], info)

    def test_what_the_program_puts_in_the_way_is_left_alone(self) -> None:
        said = self.record("-q", "sh", "-c", 'rm linecost.lcp; echo mine >linecost.lcp; "$0" "$1"', *WORK, "a").stderr
        self.assertIn("linecost.2.lcp", said)
        self.assertEqual((self.files()["linecost.lcp"], self.name_in("linecost.2.lcp")), (b"mine\n", "a"))
        (self.folder / "out").mkdir()
        said = self.record("-q", "-o", "out/p.lcp", "sh", "-c", 'rm -r out; >out; "$0" "$1"', *WORK, "b").stderr
        self.assertEqual(self.history(), ["b"])
        self.assertIn(self.ask("history")["recordings"][0]["path"], said)


class History(Keeping):
    def test_it_keeps_what_leaves_the_default_name(self) -> None:
        self.assertIn("none yet", self.call(LINECOST, "history").stdout)
        for name in "abcd":
            self.record_as(name)
            self.record_as(name.upper(), "-o", "named.lcp")
        self.assertEqual((self.name_in("linecost.lcp.old"), self.history()), ("c", ["b", "a"]))
        newest = Path(self.ask("history")["recordings"][0]["path"])
        self.assertEqual([path.stat().st_mode & 0o777 for path in (newest, newest.parent)], [0o600, 0o700])
        self.assertIn(f"  {newest}\n", self.call(LINECOST, "history").stdout)

    def test_the_oldest_go_by_count_and_by_size(self) -> None:
        folder = self.state / "linecost/history"
        folder.mkdir(parents=True)
        (folder / "notes.txt").touch()
        entries = [shutil.copy(FIXTURE, folder / f"2020-01-01_000000.{n:09}.lcp") for n in range(50)]
        for name in "abc":
            self.record_as(name)
        self.assertEqual([entry.exists() for entry in entries], [False] + 49 * [True])
        os.truncate(entries[-2], 1000 ** 3)
        self.record_as("d")
        self.assertEqual([entry for entry in entries if entry.exists()], entries[-1:])
        self.assertEqual(len(list(folder.iterdir())), 4)

    def test_it_may_be_on_another_file_system(self) -> None:
        os.environ["XDG_STATE_HOME"] = self.enterContext(tempfile.TemporaryDirectory(dir="/dev/shm"))
        for name in "abc":
            self.record_as(name)
        self.assertEqual(self.history(), ["a"])

    def test_without_it_the_recording_stays_in_its_folder(self) -> None:
        os.environ["XDG_STATE_HOME"] = os.devnull
        self.assertIn("XDG_STATE_HOME", [self.record_as(name) for name in "abc"][-1])
        self.assertEqual(sorted(map(self.name_in, self.files())), list("abc"))


class OtherFiles(Keeping):
    def test_no_command_replaces_a_file_of_the_users(self) -> None:
        shutil.copy(FIXTURE, self.folder / "p.lcp")
        texts = {"s.c": "int x;\n", "data.csv": "a,b\n1,2\n", "index.html": "<!doctype html>\n", "table": "1 2\n3 4\n"}
        for name, text in texts.items():
            (self.folder / name).write_text(text)
        (self.folder / "soft.lcp").symlink_to("s.c")
        (self.folder / "hard.lcp").hardlink_to(self.folder / "s.c")
        before = self.files()
        for name in [*texts, "soft.lcp", "hard.lcp"]:
            for command in (("run", "-o", name, "touch", "ran"), ("attach", os.getpid(), "--seconds", 1, "-o", name),
                            ("export", "p.lcp", "--to", "folded", "-o", name), ("html", "p.lcp", "-o", name),
                            ("merge", "p.lcp", "-o", name)):
                with self.subTest(command):
                    self.assertIn(f"{name} is not", self.call(LINECOST, *command, status=1).stderr)
        self.assertEqual(self.files(), before)

    def test_an_export_replaces_neither_its_input_nor_a_recording(self) -> None:
        shutil.copy(FIXTURE, self.folder / "p.lcp")
        (self.folder / "in.txt").write_text("main;solve 3\n")
        (self.folder / "soft").symlink_to("in.txt")
        (self.folder / "hard").hardlink_to(self.folder / "in.txt")
        before = self.files()
        for command in (("export", "--to", "csv"), ("html",)):
            for name in ("in.txt", "soft", "hard", "p.lcp"):
                self.call(LINECOST, *command, "in.txt", "-o", name, status=1)
            self.call("sh", "-c", '"$@" - -o in.txt <in.txt', "sh", LINECOST, *command, status=1)
        self.assertEqual(self.files(), before)

    def test_every_export_can_be_written_again(self) -> None:
        self.record_as("a")
        said = self.call(LINECOST, "export", "--to", "?", status=2).stderr
        formats = re.findall(r"\w+(?=,| or )|(?<= or )\w+", said[said.index("speedscope"):])
        self.assertIn("svg", formats)
        for command in [("html",), *(("export", "--to", name) for name in formats), ("html",)]:
            self.call(LINECOST, *command, "-o", "out")

    def test_merge_keeps_the_recording_that_it_replaces(self) -> None:
        self.record_as("a", "-o", "job.lcp")
        self.call(LINECOST, "merge", FIXTURE, "-o", "job.lcp")
        self.assertEqual(self.name_in("job.lcp.old"), "a")

    def test_a_file_of_the_users_named_old_is_kept(self) -> None:
        self.record_as("a")
        (self.folder / "linecost.lcp.old").write_text("mine")
        self.assertIn("linecost.2.lcp", self.record_as("b"))
        self.assertEqual((self.files()["linecost.lcp.old"], self.name_in("linecost.lcp")), (b"mine", "a"))

    def test_a_link_to_no_file_stays_a_link(self) -> None:
        (self.folder / "linecost.lcp").symlink_to("real.lcp")
        self.record_as("a")
        self.assertEqual(self.name_in("real.lcp"), "a")


class Endings(Keeping):
    def test_the_report_and_info_say_how_it_ended(self) -> None:
        cases = [("kill -ABRT $$", 134, "killed by SIGABRT", None, "SIGABRT"), ("exit 3", 3, "exit status 3", 3, None),
                 ("sh -c 'kill -SEGV $$'; exit", 139, "SIGSEGV", 139, None)]
        for script, status, words, exit_status, name in cases:
            with self.subTest(script):
                report = self.record("sh", "-c", f'ulimit -c 0; "$0" "$1"; {script}', *WORK, status=status).stderr
                for text in (report, self.call(LINECOST, "report").stdout):
                    self.assertIn(words, " ".join(text.split()))
                self.assertRegex(self.call(LINECOST, "info").stdout, f"\nended +.*{name or status}\n")
                info = self.ask("info")
                self.assertEqual((info["exit_status"], info["signal"]), (exit_status, name))
        self.assertNotIn("status", self.record(*WORK).stderr)

    def test_a_merged_job_has_the_ending_of_the_rank_that_crashed(self) -> None:
        for name, script, status in [("a", "true", 0), ("b", "kill -TERM $$", 143), ("c", "kill -BUS $$", 135)]:
            self.record("-o", name, "sh", "-c", f"ulimit -c 0; {script}", status=status)
        self.call(LINECOST, "merge", "a", "c", "b", "-o", "job")
        self.assertEqual(self.ask("info", "job")["signal"], "SIGBUS")


class Screens(ScreenCase):
    def test_the_headline_says_how_it_ended(self) -> None:
        self.record("sh", "-c", 'ulimit -c 0; "$0" "$1"; kill -SEGV $$', *WORK, status=128 + signal.SIGSEGV)
        self.open()
        self.expect("killed by SIGSEGV")


if __name__ == "__main__":
    unittest.main()
