"""The package's results as data, `repeat=`, TimerOutputs and loading. The tests are in one script, to start Julia once."""
import unittest

from harness import SOURCES, with_each_julia
from package_harness import PackageCase


class Results(PackageCase):
    @with_each_julia
    def test_the_script_passes(self, julia: str) -> None:
        code = f'push!(LOAD_PATH, "{SOURCES}/packages"); include("{SOURCES}/results.jl")'
        self.assertIn("all passed", self.julia(julia, code))


if __name__ == "__main__":
    unittest.main()
