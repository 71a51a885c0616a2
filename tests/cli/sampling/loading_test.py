"""Code has its lines however it came to be mapped, and whatever has become of its file."""
import shutil
import subprocess
import unittest

from harness import AS_NOBODY, BUILD, IS_ROOT, PROGRAMS, SOURCES, Case, end_group, line_of

WORK = f"work.c:{line_of('libraries/work.c', 'the work')}"
CALL = f"loaders.c:{line_of('loaders.c', 'the call')}"
HIGH_BASE, NO_BUILD_ID = "-Wl,-Ttext-segment=0x2000000", "-Wl,--build-id=none"


class Loading(Case):
    """Root can open any file that is mapped, so these run as an ordinary user."""

    def setUp(self):
        super().setUp()
        self.user = AS_NOBODY if IS_ROOT else []
        self.folder.chmod(0o777)
        for name in ("linecost", "liblinecost-agent.so"):
            shutil.copy(BUILD / name, self.folder)

    def prepare(self, *flags):
        shutil.copy(PROGRAMS / "loaders", self.folder)
        for name, more in (("work.so", []), ("other.so", ["-DSPIN=other_build"])):
            self.call("cc", "-O1", "-g", "-shared", "-fPIC", "-Wl,-e,work", *flags, *more,
                      SOURCES / "libraries/work.c", "-o", name)

    def assert_found(self):
        self.assertGreater(self.ask("top", "--under", "spin", "--under", f"file:{CALL}")["total"],
                           0.8 * self.ask("top")["total"], self.costs("line"))
        self.assertEqual(self.costs("line").most_common(1)[0][0], WORK)
        self.assert_stacks_are_whole()

    def assert_ways(self, ways, *flags, library=None, launcher=()):
        for way in ways:
            with self.subTest(way):
                self.prepare(*flags)
                self.call(*self.user, "./linecost", "run", "-q", *launcher, "./loaders", way,
                          library or self.folder / "work.so", "other.so")
                self.assert_found()

    def test_a_file_that_is_gone_or_has_moved(self):
        self.assert_ways(["deleted", "reloaded", "renamed", "replaced", "memfd-closed", "program-deleted"])

    def test_the_same_with_no_build_id_to_tell_the_files_apart(self):
        self.assert_ways(["deleted", "renamed", "replaced"], NO_BUILD_ID)

    def test_code_that_the_loaders_list_does_not_lead_to(self):
        self.assert_ways(["dlmopen", "by-hand"])

    def test_a_base_address_that_is_not_zero(self):
        self.assert_ways(["plain", "deleted", "by-hand"], HIGH_BASE)

    def test_relative_paths_after_chdir_in_a_program_started_through_the_loader(self):
        self.assert_ways(["chdir"], library="./work.so", launcher=["/lib64/ld-linux-x86-64.so.2"])

    def attach(self, way, *flags):
        self.prepare(*flags)
        words = [*map(str, self.user), "./loaders", way, "./work.so", "other.so", "60"]
        with subprocess.Popen(words, cwd=self.folder, stdout=subprocess.PIPE, start_new_session=True) as process:
            try:
                process.stdout.readline()
                return self.call(*self.user, "./linecost", "attach", process.pid, "--seconds", "0.4").stderr
            finally:
                end_group(process)

    def test_attach(self):
        for way, flags in (("memfd", []), ("renamed", []), ("by-hand", [HIGH_BASE]), ("program-deleted", [])):
            with self.subTest(way):
                self.attach(way, *flags)
                self.assert_found()

    def test_attach_charges_a_library_that_is_out_of_reach_to_its_caller_and_says_so(self):
        self.assertIn("work.so has no names", self.attach("replaced"))
        self.assertEqual(self.costs("line").most_common(1)[0][0], CALL)
        self.assert_stacks_are_whole()


if __name__ == "__main__":
    unittest.main()
