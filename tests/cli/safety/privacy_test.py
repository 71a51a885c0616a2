"""Secrets stay out of profiles and pages, and those are no more readable than their sources."""
import base64
import gzip
import os
import re
import struct
import subprocess
import unittest

from harness import IS_ROOT, LINECOST, PROGRAMS, Case, Word, needs_tool

SECRET = "s3cr3t-value"
SPIN = """#include <stdio.h>
#include <time.h>
int main(void) {
    puts("ready");
    fflush(stdout);
    getchar();
    while (clock() < CLOCKS_PER_SEC / 20)
        for (volatile int i = 0; i < 100000; i++) {}
}
"""


class Secrets(Case):
    def page_bytes(self, *arguments: Word) -> bytes:
        """Every string of the profile, in use or not."""
        page = self.call(LINECOST, "html", *arguments, "-o", "-").stdout
        [part] = re.findall(r'<script type="application/x-linecost">([^<]+)', page)
        stored = gzip.decompress(base64.b64decode(part))
        (self.folder / "page.lcp").write_bytes(stored)
        self.assertTrue(self.ask("info", "page.lcp")["complete"])
        return stored

    def test_children_keep_only_the_names_of_files(self) -> None:
        (self.folder / "sub").mkdir()
        for name in ("a.dat", "b.dat"):
            (self.folder / "sub" / name).touch()
        (self.folder / "job.sh").write_text('cd sub; "$1" 30 "$T" a.dat --t="$T" --in=b.dat "-x$T" https://me:$T@host/; :')
        self.call("env", f"T={SECRET}", LINECOST, "run", "sh", "job.sh", PROGRAMS / "split")
        self.assertIn(f"{PROGRAMS}/split a.dat b.dat", [process["command"] for process in self.ask("info")["processes"]])
        self.assertNotIn(b"s3cr3t", self.page_bytes())

    def test_so_does_a_process_that_is_sampled_from_outside(self) -> None:
        (self.folder / "a.dat").touch()
        with subprocess.Popen(["sh", "-c", "echo; read line", SECRET, "a.dat"], cwd=self.folder, stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as process:
            process.stdout.readline()
            self.call(LINECOST, "attach", process.pid, "--seconds", 0.1)
        info = self.ask("info")
        self.assertEqual({info["command"], *(process["command"] for process in info["processes"])}, {"sh a.dat"})

    def test_titles_and_the_names_of_threads_are_masked(self) -> None:
        (self.folder / "job.pl").write_text('$0 = $ENV{T}; $| = 1; print "\\n"; 1 while (times)[0] < 0.05; <STDIN>')
        for title, masked in (("token=s3cr3t-value", "token=***"), ("pg://me:s3cr3t-value@host", "pg://me:***"),
                              ("ghp_s3cr3tA1b2C3d4E5f6G7h8", "***"), ("sk-learn-worker", "sk-learn-worker")):
            with self.subTest(title):
                self.call("env", f"T={title}", LINECOST, "run", "bash", "-c", 'exec -a "$T" perl job.pl')
                self.assertIn(masked, " ".join(self.costs("thread")))
                self.assertNotIn(b"s3cr3t", self.page_bytes())

    def test_the_typed_command_is_masked_and_no_source_drops_its_arguments(self) -> None:
        (self.folder / "input-name").touch()
        self.record("sh", "-c", f'API_KEY={SECRET} "$0" 30 input-name --password {SECRET}', PROGRAMS / "split")
        self.assertEqual(self.ask("info")["command"], f'sh -c API_KEY=*** "$0" 30 input-name --password *** {PROGRAMS}/split')
        self.assertNotIn(b"s3cr3t", self.page_bytes())
        self.assertIn(b"input-name", self.page_bytes())
        self.assertNotIn(b"input-name", self.page_bytes("--no-source"))
        self.assertEqual(self.ask("info", "page.lcp")["command"], "sh")
        self.assertEqual(self.ask("top", "page.lcp")["total"], self.ask("top")["total"])

    def test_a_recording_can_leave_out_source_and_arguments_too(self) -> None:
        (self.folder / "input-name").touch()
        self.assertIn("BURN(", self.record("--no-source", PROGRAMS / "split", 30, "input-name").stderr)
        self.assertEqual(self.ask("source")["files"][0]["origin"], "disk")
        info = self.ask("info")
        self.assertEqual({info["command"], info["processes"][0]["command"]}, {f"{PROGRAMS}/split"})

    def test_a_page_masks_the_command_in_another_tools_file(self) -> None:
        (self.folder / "out").write_text(f"cmd: ./a --token={SECRET}\nevents: Ir\nfn=main\n1 5\n")
        self.assertNotIn(b"s3cr3t", self.page_bytes("out"))
        self.assertEqual(self.ask("info", "page.lcp")["command"], "./a --token=***")


@needs_tool("cc")
class Readers(Case):
    def setUp(self) -> None:
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        self.source = self.folder / "src/spin.c"
        self.source.parent.mkdir()
        self.source.write_text(SPIN)
        self.call("cc", "-g", self.source, "-o", "spin")

    def mode(self, name: str) -> int:
        return (self.folder / name).stat().st_mode & 0o777

    def assert_all_outputs_have(self, mode: int) -> None:
        self.record("./spin")
        self.call(LINECOST, "html")
        self.call(LINECOST, "export", "--to", "csv", "-o", "out.csv")
        self.call(LINECOST, "merge", "linecost.lcp", "-o", "job.lcp")
        self.call("sh", "-c", 'cat linecost.lcp | "$0" html - -o - >piped.html', LINECOST)
        names = ["linecost.lcp", "linecost.html", "out.csv", "job.lcp", "piped.html"]
        self.assertEqual({name: oct(self.mode(name)) for name in names}, dict.fromkeys(names, oct(mode)))

    def test_a_public_source_gives_public_files_until_it_is_private(self) -> None:
        self.assert_all_outputs_have(0o644)
        self.source.chmod(0o600)
        self.assert_all_outputs_have(0o600)
        self.call(LINECOST, "html", "--no-source", "-o", "shared.html")
        self.assertEqual(self.mode("shared.html"), 0o644)

    def test_a_private_folder_counts(self) -> None:
        self.source.parent.chmod(0o700)
        self.assert_all_outputs_have(0o600)

    @unittest.skipUnless(IS_ROOT, "only root can choose any group")
    def test_a_groups_source_gives_that_groups_files(self) -> None:
        os.chown(self.source, -1, 4242)
        self.source.chmod(0o640)
        self.assert_all_outputs_have(0o640)
        self.assertEqual((self.folder / "linecost.html").stat().st_gid, 4242)
        self.source.parent.chmod(0o750)
        self.assert_all_outputs_have(0o600)

    def test_an_access_control_list_that_shuts_someone_out_counts(self) -> None:
        owner, named_user, group, mask, others = 1, 2, 4, 16, 32
        entries = [(owner, 6, -1), (named_user, 0, 4242), (group, 4, -1), (mask, 4, -1), (others, 4, -1)]
        try:
            os.setxattr(self.source, "system.posix_acl_access",
                        struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries))
        except OSError as error:
            self.skipTest(str(error))
        self.assertEqual(self.mode("src/spin.c"), 0o644)
        self.assert_all_outputs_have(0o600)

    def test_a_source_that_a_page_takes_from_disk_counts(self) -> None:
        self.source.chmod(0o600)
        (self.folder / "out").write_text("events: Ir\nfl=src/spin.c\nfn=main\n7 5\n")
        self.assertIn("1 source file", self.call(LINECOST, "html", "out").stderr)
        self.assertEqual(self.mode("linecost.html"), 0o600)

    def test_a_growing_file_is_private_before_any_source_joins_it(self) -> None:
        running = self.start("./spin")
        running.expect("ready")
        self.assertEqual(self.mode("linecost.lcp"), 0o600)
        running.send("\n")
        running.finish()
        self.assertEqual(self.mode("linecost.lcp"), 0o644)

    def test_the_profile_answers_for_a_source_that_is_gone(self) -> None:
        self.source.chmod(0o600)
        self.record("./spin")
        self.source.unlink()
        self.call(LINECOST, "html")
        self.call("sh", "-c", 'cat linecost.lcp | "$0" html - -o piped.html', LINECOST)
        self.assertEqual((self.mode("linecost.html"), self.mode("piped.html")), (0o600, 0o600))


if __name__ == "__main__":
    unittest.main()
