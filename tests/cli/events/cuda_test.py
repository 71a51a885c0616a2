"""CUDA on a real GPU. `make test-cuda` builds the program and puts CUPTI beside it; it then needs only a driver."""
import os
import subprocess
import unittest
from unittest import mock

from harness import BUILD, PATIENCE, SOURCES, line_of, with_each_julia
from package_harness import PackageCase

PROGRAM = BUILD / "cuda/real_launches"


def setUpModule():
    if not PROGRAM.exists():
        raise unittest.SkipTest("`make test-cuda` has not built the program")
    if subprocess.run(PROGRAM, timeout=PATIENCE, check=False).returncode == 77:
        raise unittest.SkipTest("there is no CUDA device")


class Cuda(PackageCase):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.dict(os.environ, LINECOST_CUPTI=str(BUILD / "cuda/libcupti.so")))

    def test_kernels_copies_and_a_graph_land_on_their_lines(self):
        self.assertNotIn("GPU command", self.record("--gpu", PROGRAM).stderr)
        costs = self.costs("line", "--metric", "gpu")
        kernels, graphs, there, back = (
            costs[f"real_launches.cu:{line_of('gpu/real_launches.cu', text)}"]
            for text in ("(2000)", "cudaGraphLaunch", "HostToDevice", "DeviceToHost"))
        self.assertAlmostEqual(kernels, 20e6, delta=3e6, msg=costs)
        self.assertAlmostEqual(graphs, 10e6, delta=2e6, msg=costs)
        self.assertGreater(min(there, back), 0, costs)
        self.assertEqual(set(self.costs("kernel")), {"spin", "[copy to device]", "[copy to host]"})
        self.assertEqual(self.ask("top", "--metric", "gpu", "--under", "spin")["samples"], 20)

    @with_each_julia
    def test_a_julia_session_records_again_and_again_after_cuda_has_started(self, julia):
        self.call(julia, "--startup-file=no", SOURCES / "gpu/real_launches.jl")
        for profile in ("first.lcp", "second.lcp"):
            costs = self.costs("line", profile, "--metric", "gpu", "--hide", "launch")
            for text, time in ("launch(2_", 10e6), ("launch(1_", 3e6):
                cost = costs[f"real_launches.jl:{line_of('gpu/real_launches.jl', text)}"]
                self.assertAlmostEqual(cost, time, delta=time / 10, msg=costs)


if __name__ == "__main__":
    unittest.main()
