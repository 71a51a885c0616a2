"""--gpu: OpenCL on PoCL, and CUDA on a mock of the driver and CUPTI. cuda_test.py has the real one."""
import os
import re
import unittest
from unittest import mock

from harness import BUILD, LINECOST, PROGRAMS, SOURCES, Case, line_of, needs, with_each_julia
from lsp_client import Client
from package_harness import PackageCase

OPENCL, MOCKED, MOCK = PROGRAMS / "opencl", PROGRAMS / "mock_launches", PROGRAMS / "libmock_cuda.so"
needs_opencl = needs(OPENCL.exists(), "OpenCL is not installed")


def place(file, text):
    return f"{file}:{line_of('gpu/' + file, text)}"


class GpuCase(Case):
    def setUp(self):
        super().setUp()
        self.set_variables(LINECOST_CUPTI=str(MOCK), POCL_CACHE_DIR=str(BUILD / "tests/pocl"))

    def set_variables(self, **variables):
        self.enterContext(mock.patch.dict(os.environ, variables))

    def count(self, name, *profile):
        return self.ask("top", *profile, "--metric", "gpu", "--under", name)["samples"]


@needs_opencl
class OpenCL(GpuCase):
    def test_time_lands_on_the_launching_line_and_the_program_sees_no_change(self):
        plain = self.call(OPENCL).stdout
        self.assertIn("flags 0, 0 bytes of properties, profiling -7", plain)
        done = self.record("--gpu", "env", "-i", f"POCL_CACHE_DIR={BUILD}/tests/pocl", "PATH=/usr/bin", OPENCL)
        self.assertEqual(done.stdout, plain)
        self.assertRegex(done.stderr, r"On the GPU.*\n(.*\n)?.*opencl\.c")
        self.assertNotIn("GPU command", done.stderr)
        heavy, light = place("opencl.c", "queue, heavy"), place("opencl.c", "queue, light")
        lines, kernels = self.costs("line", "--metric", "gpu"), self.costs("kernel")
        self.assertEqual(set(kernels), {"heavy", "light", "[copy to device]", "[copy to host]"})
        self.assertEqual([lines[heavy], lines[light]], [kernels["heavy"], kernels["light"]])
        self.assert_shares(lines, {heavy: 90, light: 10}, 25)
        self.assertEqual([self.count("heavy"), self.count("light")], [6, 6])
        self.assertRegex(self.call(LINECOST, "source", "--file", "opencl.c").stdout, r"GPU")

    def test_the_users_own_layer_sees_only_the_programs_calls(self):
        self.set_variables(OPENCL_LAYERS=str(PROGRAMS / "counting_layer.so"))
        plain = self.call(OPENCL).stdout
        self.assertIn("the layer saw 12 launches and 6 events", plain)
        self.assertEqual(self.record("--gpu", OPENCL).stdout, plain)
        self.assertEqual(self.count("heavy"), 6)

    def test_work_that_never_ends_is_counted_and_does_not_hold_the_exit(self):
        self.assertIn("3 GPU commands had not reported an end", self.record("--gpu", OPENCL, "stuck").stderr)


class MockedCuda(GpuCase):
    def test_kernels_graphs_and_copies_land_on_their_lines(self):
        report = " ".join(self.record("--gpu", "sh", "-c", f"env -u CUDA_INJECTION64_PATH {MOCKED}").stderr.split())
        self.assertEqual(self.costs("kernel"), {"step": 4e6, "node": 6e5, "[copy to device]": 5e4})
        self.assertEqual(+self.costs("line", "--metric", "gpu"), {
            place("mock_launches.c", "i++) step()"): 4e6, place("mock_launches.c", "i++) cuGraphLaunch"): 6e5,
            place("mock_launches.c", "(50000)"): 5e4})
        self.assertIn("2 GPU commands went uncounted", report)
        self.assertIn("1 GPU command had not reported an end", report)

    def test_an_editors_hover_gives_a_lines_gpu_time_and_its_kernels(self):
        self.record("--gpu", MOCKED)
        client, source = Client(LINECOST, self.folder, "--metric", "gpu"), SOURCES / "gpu/mock_launches.c"
        self.addCleanup(client.close)
        client.start()
        client.open(source, source.read_text())
        line = line_of("gpu/mock_launches.c", "i++) step()") - 1
        self.assertRegex(client.hover(line), r"(?s)line +4.00 ms +86% of all gpu, 4 commands.*calls +4.00 ms +100% step")

    def test_a_launch_that_has_no_cpu_sample_is_shown(self):
        self.record("--gpu", "--zones", "--rate", 20, "sh", "-c", f"{MOCKED}; {PROGRAMS / 'zones'} nested")
        for options in (), ("--file", "mock_launches.c"):
            self.assertRegex(self.call(LINECOST, "source", *options).stdout, r" 4\.00 ms +\d+ .*i\+\+\) step\(\)")
        self.assertRegex(self.call(LINECOST, "top").stdout, r" 4\.00 ms +\S+launches\.c:")
        self.assertRegex(self.call(LINECOST, "top", "--by", "zone").stdout, r" 4\.00 ms +round")

    def test_an_exported_trace_has_the_kernels_on_their_queue(self):
        self.record("--gpu", MOCKED)
        tracks = {event["tid"]: event["args"]["name"] for event in self.exported("M") if event["name"] == "thread_name"}
        steps = [event for event in self.exported("X") + self.exported("b") if event["name"] == "step"]
        self.assertEqual([tracks[event["tid"]] for event in steps], ["GPU 0 stream 7"] * 4)

    def test_work_knows_the_zone_of_its_launch_without_being_waited_for(self):
        self.record("--gpu", "--zones", MOCKED)
        self.assertEqual(self.costs("zone", "--metric", "gpu"), {"round": 4e6, "(no zone)": 6.5e5})
        self.assertEqual(+self.costs("kernel", "--under", "zone:round"), {"step": 4e6})
        self.assertEqual([call["gpu"] for call in self.ask("calls", "--of", "zone:round")["first"]], [1e6, 3e6])
        self.assertEqual(self.ask("calls", "--of", "step", "--under", "zone:round")["count"], 4)

    def test_with_no_line_of_mine_the_report_lists_the_kernels_once(self):
        self.record("--gpu", MOCKED)
        report = self.call(LINECOST, "report", "--library", MOCKED).stdout
        self.assertIn("On the GPU: 4.65 ms", report)
        self.assertEqual(len(re.findall(r"4\.00 ms .* step", report)), 1, report)

    def test_it_says_why_cupti_cannot_be_used(self):
        self.set_variables(MOCK_CUPTI_IS_TAKEN="1")
        self.assertIn("Another profiler", " ".join(self.record("--gpu", MOCKED).stderr.split()))
        self.set_variables(LINECOST_CUPTI="/no/libcupti.so")
        self.assertRegex(self.record("--gpu", MOCKED).stderr, r"CUDA's work is not recorded:\s+/no/libcupti.so")

    def test_a_helper_with_no_cupti_is_named_and_the_programs_work_counts(self):
        helper = 'LINECOST_CUPTI=/no/libcupti.so "$0"'
        for script in f'{helper}; "$0"', f'"$0"; {helper}':
            report = " ".join(self.record("--gpu", "sh", "-c", script, MOCKED).stderr.split())
            self.assertEqual(sum(self.costs("kernel").values()), 4.65e6)
            self.assertNotIn("not recorded", report)
            self.assertRegex(report, r"If process \d+ \(mock_launches\) also gave the GPU work.*/no/libcupti.so")

    def test_with_no_runtime_there_is_still_the_cpu_profile(self):
        self.assertIn("No GPU work was recorded", self.record("--gpu", PROGRAMS / "zones", "nested").stderr)
        self.assert_sampled("inner")


@needs_opencl
class Julia(GpuCase, PackageCase):
    @with_each_julia
    def test_a_ccall_lands_on_its_line_after_the_runtimes_have_started(self, julia):
        self.call(julia, "--startup-file=no", SOURCES / "gpu/launches.jl")
        for profile in ("old.lcp", "new.lcp"):
            lines = +self.costs("line", profile, "--metric", "gpu")
            self.assertEqual(lines.pop(place("launches.jl", "cuLaunchKernel")), 2e6)
            self.assertEqual(list(lines), [place("launches.jl", "clEnqueueNDRangeKernel")])
            self.assertEqual(self.count("idle", profile), 5)
            self.assertFalse([row for row in self.ask("top", profile, "--metric", "gpu")["rows"] if row["causes"]])
            report = " ".join(self.call(LINECOST, "report", profile).stdout.split())
            self.assertEqual("made without profiling" in report, profile == "old.lcp", report)
        [call] = self.ask("calls", "new.lcp", "--of", "zone:work")["first"]
        self.assertEqual(call["gpu"], sum(self.costs("kernel", "new.lcp").values()))


if __name__ == "__main__":
    unittest.main()
