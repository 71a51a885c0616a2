"""The packages that `make package` built, and a build from a clone. `make test-package` runs this."""
import os
import subprocess
import unittest
from pathlib import Path

from harness import BUILD, SOURCES
from installed import Installed

PACKAGES = BUILD / "packages"
SYSROOT = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "linecost/package/x86_64-conda-linux-gnu/sysroot")


class Packages(Installed):
    def unpack_tarball(self):
        [tarball] = PACKAGES.glob("*.tar.gz")
        (self.folder / "un packed").mkdir()
        self.call("tar", "-xf", tarball, "-C", "un packed", "--strip-components=1")
        return self.folder / "un packed"

    def test_the_deb(self):
        [deb] = PACKAGES.glob("*.deb")
        self.assertIn("libdw1", self.call("dpkg-deb", "--field", deb, "Depends").stdout)
        self.call("dpkg-deb", "--extract", deb, "root")
        self.assert_profiles_c(self.folder / "root/usr")
        self.assert_profiles_julia(self.folder / "root/usr")

    def test_the_tarball_carries_all_but_glibc(self):
        prefix = self.unpack_tarball()
        for line in self.call("ldd", prefix / "bin/linecost").stdout.splitlines():
            if str(prefix) not in line:
                self.assertRegex(line, r"^\s*(linux-vdso|lib(c|m|dl|rt|util|pthread)\.so|/lib64/ld-linux)")
        self.assert_profiles_c(prefix)
        self.assert_profiles_julia(prefix)

    def test_the_tarball_records_programs_that_run_on_glibc_2_28(self):
        linecost = self.unpack_tarball() / "bin/linecost"
        old = [f"--sysroot={SYSROOT}", f"-B{SYSROOT}/usr/lib64", "-pthread", "-ldl",
               f"-Wl,--disable-new-dtags,-rpath,{SYSROOT}/lib64,--dynamic-linker,{SYSROOT}/lib64/ld-linux-x86-64.so.2"]
        for name in "zones", "split":
            self.call("cc", "-O2", "-g", f"-I{linecost.parents[1]}/include", SOURCES / f"{name}.c", "-o", name, *old)
        self.call(linecost, "run", "-q", "--allocs=all", "./split", 1500)
        self.assert_shares(self.costs(), {"sixty": 60, "thirty": 30, "ten": 10})
        self.assert_stacks_are_whole()
        for scene, count in ("threads", 3000), ("forks", 6):
            self.assertEqual(self.call(linecost, "run", "-q", "--zones", "./zones", scene, 3).stderr, "")
            self.assertEqual(self.ask("calls", "--of", "zone:tick")["count"], count)
        loader = [SYSROOT / "lib64/ld-linux-x86-64.so.2", "--library-path", SYSROOT / "lib64"]
        self.assertIn("tick", self.call(*loader, linecost, "top", "--by", "zone", "--metric", "zone").stdout)

    def test_a_clone(self):
        url = self.make_repository()
        self.call("git", "clone", "-q", url, "clone")
        subprocess.run(["make", "-C", self.folder / "clone", "install", f"PREFIX={self.folder}/prefix"], check=True,
                       stdout=subprocess.DEVNULL, timeout=1200)
        self.call("rm", "-rf", "clone")
        self.assert_profiles_c(self.folder / "prefix")
        self.assert_package_adds(url, self.folder / "prefix")


if __name__ == "__main__":
    unittest.main()
