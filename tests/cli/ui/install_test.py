"""The tree that `make install` gives. `make test-package` tries the packages, and a clone."""
import unittest

from harness import BUILD
from installed import Installed


class Install(Installed):
    def test_it_works_after_a_move(self):
        self.call("cmake", "--install", BUILD, "--prefix", self.folder / "prefix")
        moved = (self.folder / "prefix").rename(self.folder / "moved here")
        self.assert_profiles_c(moved)
        self.assert_profiles_julia(moved)
        self.assert_package_adds(self.make_repository(), moved)


if __name__ == "__main__":
    unittest.main()
