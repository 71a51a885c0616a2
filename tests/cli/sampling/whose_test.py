"""Whose line it is: dependencies, modules, the options of a recording, and a project's settings."""
import unittest

from harness import LINECOST, Case

HELPER = """#include <time.h>
static void help(void) { for (volatile int i = 0; i < 30000000; i++) continue; }
"""
MAIN = "#include <helper.h>\nint main(void) {\n    help();\n}\n"


class Whose(Case):
    def build(self, headers, project="."):
        for path, text in ((f"{headers}/helper.h", HELPER), (f"{project}/main.c", MAIN)):
            (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / path).write_text(text)
        self.call("cc", "-g", f"-I{headers}", f"{project}/main.c", "-o", "app")

    def blamed(self, *options):
        return self.ask("top", *options)["rows"][0]["name"]

    def stored(self):
        files = self.ask("source", "--all")["files"]
        return {file["file"].rpartition("/")[2] for file in files if file["origin"] == "stored"}

    def test_a_dependency_is_a_library_even_inside_a_project_that_lies_in_a_folder_of_such_a_name(self):
        self.build("external/solver/third_party/x", project="external/solver")
        self.record("-q", "./app")
        self.assertEqual(self.blamed(), "main.c:3")
        self.assertNotIn("helper.h", self.stored())

    def test_the_options_of_a_recording_are_remembered_and_decide_what_is_stored(self):
        self.build("vendor")
        self.assertIn("helper.h:2", self.record("--mine", "vendor", "./app").stderr)
        self.assertEqual(self.blamed(), "helper.h:2")
        self.assertIn("helper.h", self.stored())
        self.assertEqual(self.blamed("--library", "vendor"), "main.c:3")
        self.call(LINECOST, "merge", "linecost.lcp", "-o", "merged.lcp")
        self.assertEqual(self.blamed("merged.lcp"), "helper.h:2")
        self.assertIn("--library nowhere matches no", self.record("-q", "--library", "nowhere", "./app").stderr)

    def test_a_cluster_module_is_a_library(self):
        prefix = self.folder / "sw/hdf5/1.14"
        self.build("sw/hdf5/1.14/include")
        (self.folder / "io.lua").write_text(f'local root = "{prefix}"\n')
        for variables, blamed in (([f"CPATH={prefix}/include", "LOADEDMODULES=gcc/13"], "helper.h:2"),
                                  ([f"CPATH={prefix}/include", "LOADEDMODULES=gcc/13:hdf5/1.14"], "main.c:3"),
                                  ([f"IO_DIR={prefix}", "LOADEDMODULES=io", f"_LMFILES_={self.folder}/io.lua"], "main.c:3"),
                                  ([f"EBROOTHDF5={prefix}"], "main.c:3")):
            with self.subTest(variables=variables):
                self.call("env", *variables, LINECOST, "run", "-q", "./app")
                self.assertEqual(self.blamed(), blamed)
        (prefix / ".spack").mkdir()
        (prefix / ".spack/spec.json").touch()
        self.record("-q", "./app")
        self.assertEqual(self.blamed(), "main.c:3")

    def test_settings_are_read_as_editors_save_them(self):
        self.build("my libs")
        self.record("-q", "./app")
        self.assertEqual(self.blamed(), "helper.h:2")
        for text in (b"library my libs", b"\xef\xbb\xbf# ours\r\n\r\n  Library = 'my libs/'  # theirs\r\n",
                     "--library\t./my libs\n".encode("utf-16"), b"library: helper.h\nmine: my libs\n"):
            with self.subTest(text=text):
                (self.folder / "linecost.conf").write_bytes(text)
                self.assertEqual(self.blamed(), "main.c:3")
                self.assertEqual(self.blamed("--mine", "my libs/helper.h"), "helper.h:2")

    def test_settings_are_found_from_a_subfolder_and_remembered_until_they_change(self):
        self.build("libs")
        settings = self.folder / "linecost.conf"
        settings.write_text("library libs\n")
        self.call("env", "--chdir=libs", LINECOST, "run", "-q", "-o", "../linecost.lcp", "../app")
        settings.unlink()
        self.assertEqual(self.blamed(), "main.c:3")
        settings.touch()
        self.assertEqual(self.blamed(), "helper.h:2")

    def test_bad_settings_stop_a_command_before_it_starts_and_name_the_line(self):
        for line, cause in (("libary x", "'libary' is not a setting"), ("mine", "mine needs a path"),
                            ('mine "x', "a quote must be closed"), ("mine a\\b", "with / between")):
            (self.folder / "linecost.conf").write_text(f"# fine\n{line}\n")
            said = self.record("touch", "ran", status=1).stderr
            self.assertIn("linecost.conf:2: ", said)
            self.assertIn(cause, said)
        self.assertFalse((self.folder / "ran").exists())


if __name__ == "__main__":
    unittest.main()
