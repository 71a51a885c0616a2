"""What the end-to-end tests share: a scratch folder, ways to run linecost there, and ways to read its answers.

CTest runs each *_test.py. To run one test by hand, after `make test`:
    PYTHONPATH=tests/cli python3 tests/cli/safety/faults_test.py Faults.test_a_full_disk_keeps_what_was_written
"""
import collections
import contextlib
import fcntl
import functools
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import termios
import time
import unittest
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("LINECOST_TEST_BUILD", ROOT / "build"))
LINECOST = BUILD / "linecost"
SOURCES, PROGRAMS = ROOT / "tests/workloads", BUILD / "tests/workloads"
JULIAS = [path for path in os.environ.get("LINECOST_TEST_JULIAS", "").split(":") if path]
# Only a hang takes this many seconds, even on a busy machine.
PATIENCE = 90

Word = str | int | Path
Stack = tuple[list[str], float]

IN_CI = os.environ.get("CI") == "true"
IS_ROOT = os.geteuid() == 0
AS_NOBODY: list[Word] = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]


def needs(found: object, reason: str) -> Any:
    """Skips a test or a class that lacks what it needs. In CI it runs all the same, and so fails."""
    return unittest.skipUnless(found or IN_CI, reason)


def needs_tool(tool: str) -> Any:
    return needs(shutil.which(tool), f"{tool} is not installed")


def line_of(file: str, text: str) -> int:
    """The number of the one line of a workload that holds the text."""
    [number] = [number for number, line in enumerate((SOURCES / file).read_text().splitlines(), 1) if text in line]
    return number


def with_each_julia(test: Callable[[Any, str], None]) -> Callable[[Any], None]:
    @unittest.skipUnless(JULIAS, "LINECOST_TEST_JULIAS names no Julia")
    @functools.wraps(test)
    def each(self: unittest.TestCase) -> None:
        for julia in JULIAS:
            with self.subTest(julia=julia):
                test(self, julia)
    return each


class Running:
    """A command in a session of its own, with its input and its merged output on pipes or on a terminal."""

    def __init__(self, command: Sequence[Word], folder: Path, on_terminal: bool) -> None:
        if on_terminal:
            self.reading, their_output = os.openpty()
            termios.tcsetwinsize(self.reading, (40, 100))
            self.writing, their_input = os.dup(self.reading), os.dup(their_output)
        else:
            self.reading, their_output = os.pipe()
            their_input, self.writing = os.pipe()

        def prepare() -> None:
            # A test that was started in the background would otherwise pass on ignored signals.
            for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
                signal.signal(number, signal.SIG_DFL)
            if on_terminal:
                fcntl.ioctl(0, termios.TIOCSCTTY, 0)

        self.process = subprocess.Popen([str(word) for word in command], cwd=folder, stdin=their_input,
                                        stdout=their_output, stderr=their_output, start_new_session=True,
                                        preexec_fn=prepare, env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"})
        os.close(their_input)
        os.close(their_output)
        self.output = b""
        self.matched = 0

    def send(self, text: str) -> None:
        os.write(self.writing, text.encode())

    def read_more(self, deadline: float) -> bool:
        if not select.select([self.reading], [], [], max(deadline - time.monotonic(), 0))[0]:
            raise AssertionError(f"it hangs, after {self.output[-2000:]!r}")
        try:
            more = os.read(self.reading, 65536)
        except OSError:  # how a terminal ends
            more = b""
        self.output += more
        return bool(more)

    def expect(self, text: str) -> None:
        """Waits for the text, after whatever the last call found."""
        deadline = time.monotonic() + PATIENCE
        while (at := self.output.find(text.encode(), self.matched)) < 0:
            if not self.read_more(deadline):
                raise AssertionError(f"no {text!r} in {self.output[-2000:]!r}")
        self.matched = at + len(text.encode())

    def finish(self) -> tuple[int, str]:
        """The exit status and all of the output."""
        deadline = time.monotonic() + PATIENCE
        while self.read_more(deadline):
            pass
        return self.process.wait(PATIENCE), self.output.decode(errors="replace")

    def close(self) -> None:
        end_group(self.process)
        os.close(self.reading)
        os.close(self.writing)


def children_of(pid: int) -> list[int]:
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def end_group(process: subprocess.Popen[Any]) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class Case(unittest.TestCase):
    """Each test has its own folder, and the profile in it is linecost.lcp."""

    wrapper: Sequence[Word] = ()

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="linecost-test-")))
        # The history of recordings is the test's own, and not the user's.
        self.state = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="linecost-state-")))
        self.enterContext(mock.patch.dict(os.environ, {"XDG_STATE_HOME": str(self.state)}))

    def call(self, *command: Word, status: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
        words = [str(word) for word in command]
        with subprocess.Popen(words, cwd=self.folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, encoding="utf-8", errors="replace",
                              start_new_session=True) as process:
            try:
                output, errors = process.communicate(stdin, PATIENCE)
            finally:
                end_group(process)
        self.assertEqual(process.returncode, status, errors)
        return subprocess.CompletedProcess(words, status, output, errors)

    def run_command(self, *arguments: Word) -> list[Word]:
        return [*self.wrapper, LINECOST, "run", *arguments]

    def record(self, *arguments: Word, status: int = 0, stdin: str = "") -> subprocess.CompletedProcess[str]:
        return self.call(*self.run_command(*arguments), status=status, stdin=stdin)

    def start(self, *arguments: Word, on_terminal: bool = False) -> Running:
        running = Running(self.run_command(*arguments), self.folder, on_terminal)
        self.addCleanup(running.close)
        return running

    def ask(self, *arguments: Word) -> Any:
        return json.loads(self.call(LINECOST, *arguments, "--json").stdout)

    def exported(self, phase: str) -> list[dict]:
        trace = json.loads(self.call(LINECOST, "export", "--to", "trace", "-o", "-").stdout)
        return [event for event in trace["traceEvents"] if event["ph"] == phase]

    def costs(self, by: str = "function", *options: Word) -> collections.Counter[str]:
        """Self cost, by the row's name."""
        found = collections.Counter[str]()
        for row in self.ask("top", "--by", by, *options)["rows"]:
            found[row["name"]] += row["self"]
        return found

    def stacks(self) -> list[Stack]:
        lines = self.call(LINECOST, "export", "--to", "folded").stdout.splitlines()
        return [(stack.split(";"), float(value)) for stack, _, value in (line.rpartition(" ") for line in lines)]

    def wait_until_saved(self, seconds: float) -> None:
        """Waits until the file of a recording in progress holds that much CPU time."""
        deadline = time.monotonic() + PATIENCE
        while self.ask("info")["samples"] == 0 or self.ask("top")["total"] < seconds * 1e9:
            self.assertLess(time.monotonic(), deadline, "the samples never reached the file")
            time.sleep(0.1)

    def assert_shares(self, found: Mapping[str, float], truth: Mapping[str, float], points: float = 10) -> None:
        """Holds the percentages among truth's keys."""
        whole = sum(found.get(key, 0) for key in truth)
        self.assertGreater(whole, 0, f"none of {list(truth)} in {found}")
        shares = {key: 100 * found.get(key, 0) / whole for key in truth}
        for key in truth:
            self.assertAlmostEqual(shares[key], truth[key], delta=points, msg=f"{shares}, and the truth is {truth}")

    def assert_sampled(self, function: str, seconds: float = 0.1) -> None:
        found = self.costs()
        self.assertGreater(found[function], seconds * 1e9, found)

    def assert_stacks_are_whole(self) -> None:
        """The goal is 99.5%; the two spare samples keep a short run from missing it by chance."""
        info = self.ask("info")
        self.assertGreater(info["samples"], 10)
        self.assertLessEqual(info["truncated"], 0.005 * info["samples"] + 2, info)


class WithoutPerf:
    """Mixed into a case, repeats its tests with perf events refused, and so with the timer engine."""

    wrapper: Sequence[Word] = (PROGRAMS / "noperf",)
