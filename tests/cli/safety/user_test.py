"""An ordinary user, to whom perf events are refused, can do everything, and shares nothing with other users."""
import os
import shutil
import unittest
from pathlib import Path

from harness import AS_NOBODY, BUILD, IS_ROOT, PROGRAMS, ROOT, Case, Running, Word
from serve_harness import Client, eventually

USER = 65534 if IS_ROOT else os.geteuid()


class OrdinaryUser(Case):
    def setUp(self) -> None:
        """The build may lie where only its owner can look. With no umask, whatever is private was made so."""
        super().setUp()
        os.chown(self.folder, USER, -1)
        for file in (BUILD / "linecost", *BUILD.glob("liblinecost-*.so"),
                     *(PROGRAMS / name for name in ("noperf", "steady", "static_steady", "zones", "allocs"))):
            shutil.copy(file, self.folder)
        self.home = self.folder / "home"
        self.home.mkdir()
        os.chown(self.home, USER, -1)
        self.as_user: list[Word] = [*AS_NOBODY * IS_ROOT, "env", "-i", f"PATH={os.defpath}", f"HOME={self.home}", f"TMPDIR={self.home}",
                                    "sh", "-c", 'umask 0; exec ./noperf "$@"', "sh"]

    def run_command(self, *arguments: Word) -> list[Word]:
        return [*self.as_user, "./linecost", "run", *arguments]

    def test_each_kind_of_recording_is_made_and_read(self) -> None:
        for words, metric, file in [(("./steady", 100), "cpu", "steady.c:"), (("./static_steady", 100), "cpu", "steady.c:"),
                                    (("--wall", "./steady", 100), "wall", "steady.c:"),
                                    (("--allocs", "./allocs"), "alloc-bytes", "allocs.c:"),
                                    (("--zones", "./zones", "nested"), "zone", "zones.c:")]:
            with self.subTest(words=words):
                self.record("-q", *words)
                self.assertNotEqual(self.ask("info")["engine"], "perf")
                self.assertIn(file, self.call(*self.as_user, "./linecost", "top", "--metric", metric).stdout)
        for command in [("html",), ("export", "--to", "pprof", "-o", "out"), ("doctor",)]:
            self.call(*self.as_user, "./linecost", *command)

    def test_shared_memory_is_private_and_goes_with_a_killed_recorder(self) -> None:
        running = self.start("--zones", "--allocs", "--wall", "sh", "-c", "./zones nested; ./steady 10")
        running.expect("ready")

        def segments() -> list[tuple[int, int]]:
            rows = [line.split() for line in Path("/proc/sysvipc/shm").read_text().splitlines()[1:]]
            return [(int(row[2], 8), int(row[7])) for row in rows if int(row[4]) == running.process.pid]

        removed_at_last_use = 0o1000
        self.assertEqual(set(segments()), {(removed_at_last_use | 0o600, USER)})
        self.assertEqual(list(self.home.iterdir()), [])
        running.process.kill()
        running.send("\n")
        running.finish()
        eventually(lambda: not segments())

    def test_what_the_server_keeps_is_private(self) -> None:
        running = Running([*self.as_user, "./linecost", "serve"], self.folder, on_terminal=False)
        self.addCleanup(running.close)
        Client(running).ask("POST", "/open", (ROOT / "tests/fixtures/version_1.lcp").read_bytes(), name="dropped.lcp")
        self.assertTrue(list(self.home.rglob("report.html")))
        self.assertEqual({path.stat().st_mode & 0o777 for path in self.home.rglob("*") if path.is_dir()}, {0o700})
        self.assertEqual([path.name for path in self.home.iterdir()], [".cache"])


if __name__ == "__main__":
    unittest.main()
