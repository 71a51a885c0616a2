"""Tracy capture: with Tracy's own client, and with a mock for the older protocols and for faults.

A client broadcasts, so the whole file runs in a network namespace of its own."""
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

from harness import IN_CI, LINECOST, ROOT, Case, Running, line_of, needs

MOCK = (sys.executable, "-S", Path(__file__).with_name("tracy_mock.py"))


class Tracy(Case):
    def zones(self):
        return {row["name"]: row for row in self.ask("top", "--by", "zone", "--metric", "zone")["rows"]}

    def launch(self, *command):
        running = Running(command, self.folder, False)
        self.addCleanup(running.close)
        return running


@needs(shutil.which("micromamba"), "micromamba is needed to install Tracy's client")
class RealClient(Tracy):
    @classmethod
    def setUpClass(cls):
        cls.client = Path(os.environ["LINECOST_TEST_TRACY_CLIENT"])

    def test_samples_and_allocations_know_their_zones(self):
        self.assertEqual(self.record("-q", "--tracy", self.client, "nested").stderr, "")
        self.assert_shares(self.costs("zone"), {"inner": 50, "outer": 25, "save": 25}, 6)
        self.assert_shares(self.costs("function", "--under", "zone:outer"), {"inner": 67, "nested": 33, "save": 0}, 6)
        self.assertEqual(self.costs("function", "--under", "zone:save").most_common(1)[0][0], "save")
        self.assertEqual(self.zones()["inner"]["line"], line_of("tracy/client.cpp", "ZoneScopedC"))
        self.assertEqual(len(self.costs("thread", "--metric", "zone")), 2)
        for metric, truth in ("alloc-bytes", 55000), ("alloc-count", 10), ("leaked-bytes", 10000), ("peak-bytes", 10000):
            self.assertEqual(+self.costs("zone", "--metric", metric), {"inner": truth})
        calls = self.ask("calls", "--of", "zone:inner")["first"]
        self.assertEqual([(call["size"], call["text"], call["color"]) for call in calls],
                         [(size, "first\nsecond", 0xd04010) for size in range(1, 6)])
        points = sorted((event for event in self.exported("C") if event["name"] == "residual"), key=lambda event: event["ts"])
        self.assertEqual([round(1 / value) for event in points for value in event["args"].values()], list(range(1, 11)))
        self.assertEqual(sum(event["cat"] == "FRAME" for event in self.exported("i")), 10)
        self.assertIn("saving", str(self.exported("i")))

    def test_clients_that_follow_each_other_lose_nothing(self):
        self.assertEqual(self.record("-q", "--tracy", "sh", "-c", '"$0" loop 1000; "$0" loop 2000000', self.client).stderr, "")
        self.assertEqual(self.ask("calls", "--of", "tick")["count"], 2001000)

    def test_a_client_out_of_reach_neither_hangs_nor_goes_unmentioned(self):
        script = 'unshare -n sh -c "PATH=$PATH:/usr/sbin ip link set lo up && $0 julia" & "$0" julia; wait $!'
        said = self.record("-q", "--tracy", "--zones", "bash", "-c", script, self.client).stderr
        self.assertIn("1 of 2 Tracy clients could not be captured", said)
        self.assertIn("the time that is in both twice", said)
        self.assertEqual([self.ask("calls", "--of", name)["count"] for name in ("theirs", "ours")], [1, 2])

    def test_a_client_that_starts_after_the_command_ends(self):
        os.mkfifo(self.folder / "go")
        running = self.start("-q", "--tracy", "sh", "-c", '(read word < go; "$0" loop 1; "$0" julia; echo ended) &', self.client)
        running.expect("had no Tracy client")
        (self.folder / "go").write_text("now\n")
        running.expect("ended")

    def test_attach_leaves_the_program_running(self):
        for port, limit in (9001, ("--seconds", "0.5")), (9002, ()):
            program = self.launch("env", f"TRACY_PORT={port}", "TRACY_NO_SYS_TRACE=1", self.client, "steady")
            while not any(f":{port:04X} " in Path("/proc/net", table).read_text() for table in ("tcp", "tcp6")):
                self.assertRaises(subprocess.TimeoutExpired, program.process.wait, 0.05)
            recorder = self.launch(LINECOST, "attach", "--tracy", f"127.0.0.1:{port}", *limit)
            recorder.expect("recording process")
            if not limit:
                while not self.costs():
                    self.assertRaises(subprocess.TimeoutExpired, recorder.process.wait, 0.2)
                recorder.process.send_signal(signal.SIGINT)
            self.assertEqual(recorder.finish()[0], 0)
            self.assertEqual(list(self.costs()), ["nap"])
            self.assertIsNone(program.process.poll())
        self.assertIn("captured before", self.call(LINECOST, "attach", "--tracy", "127.0.0.1:9002", status=1).stderr)


class MockClient(Tracy):
    def assert_zones(self, **milliseconds):
        found = {name: round(row["total"] / 1e6, 3) for name, row in self.zones().items()}
        self.assertEqual({name: found.get(name) for name in ("GC_Mark", "INFERENCE", "solve")},
                         {"GC_Mark": 3, "INFERENCE": 10, "solve": 4} | milliseconds)

    def test_each_protocol(self):
        for protocol in 63, 64, 66, 69, 74, 76, 82:
            with self.subTest(protocol):
                self.assertEqual(self.record("-q", "--tracy", *MOCK, protocol, "whole").stderr, "")
                self.assert_zones()
                self.assertEqual(self.costs("zone", "--metric", "alloc-bytes"), {"solve": 64})

    def test_a_relative_file_that_is_here_gets_its_whole_path(self):
        self.record("-q", "--tracy", *MOCK, 76, "whole")
        self.assertEqual(self.zones()["solve"]["file"], "gc.c")
        (self.folder / "gc.c").write_text("solve();\n")
        self.record("-q", "--tracy", *MOCK, 76, "whole")
        self.assertEqual(self.zones()["solve"]["file"], str(self.folder.resolve() / "gc.c"))

    def test_julia_waits_and_gets_the_switches(self):
        with mock.patch.dict(os.environ, JULIA_TIMING_SUBSYSTEMS="-LOWERING", TRACY_PORT="9003"):
            done = self.record("-q", "--tracy", "--zones=-GC", *MOCK, 63, "whole")
        self.assertEqual((done.stdout, done.stderr), ("1 -LOWERING,-GC\n", ""))
        self.assert_zones(GC_Mark=None)

    def test_what_came_before_a_fault_is_kept(self):
        for scene, said in ("nonsense", "sent nonsense after 11 events"), ("vanishes", "disconnected after 11 events"):
            with self.subTest(scene):
                notes = self.record("-q", "--tracy", *MOCK, 76, scene).stderr
                self.assertIn(said, notes)
                self.assertIn("1 zone was never ended", notes)
                self.assertEqual(self.zones()["solve"]["total"], 4e6)

    def test_an_unknown_protocol_is_named_and_let_go(self):
        self.assertIn("protocol is 90, and linecost supports 63, 64, 66, 69, 74, 76 and 82",
                      self.record("-q", "--tracy", *MOCK, 90, "whole").stderr)

    def test_no_client(self):
        self.assertIn("had no Tracy client", self.record("-q", "--tracy", "sh", "-c", "exit 3", status=3).stderr)
        self.assertIn("HOST:PORT", self.call(LINECOST, "attach", "--tracy", "4242", status=1).stderr)
        with socket.create_server(("127.0.0.1", 9004)), mock.patch.dict(os.environ, TRACY_PORT="9004"):
            self.assertIn("cannot use TRACY_PORT=9004", self.record("--tracy", "true", status=1).stderr)


def run_in_namespace():
    unshare = ["unshare", "-n" if os.geteuid() == 0 else "-Urn"]
    if not IN_CI and subprocess.run([*unshare, "true"], check=False).returncode:
        print("Ran 0 tests\nOK (skipped: no network namespace is allowed)")
        return 0
    with tempfile.TemporaryDirectory(prefix="linecost-test-") as folder:
        client = f"{folder}/client"
        if IN_CI or shutil.which("micromamba"):
            subprocess.run([ROOT / "scripts/build-tracy-client", client], check=True)
        return subprocess.call([*unshare, "sh", "-c", 'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh",
                                sys.executable, "-B", *sys.argv], env=os.environ | {"LINECOST_TEST_TRACY_CLIENT": client})


if __name__ == "__main__":
    if "LINECOST_TEST_TRACY_CLIENT" not in os.environ:
        sys.exit(run_in_namespace())
    unittest.main()
