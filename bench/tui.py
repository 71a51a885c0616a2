"""How soon the terminal interface answers, on a large profile."""
import fcntl
import os
import select
import statistics
import subprocess
import termios
import time
from collections.abc import Iterator
from pathlib import Path

from measure import LINECOST, ROOT, Failed, Figure

SAMPLES, ROUNDS = 1_000_000, 5
FILTERS = {"x": b"--hide", "X": b"--not-under", "f": b"--under"}


class Interface:
    """`linecost tui` on a terminal of 80 by 24."""

    def __init__(self, profile: str) -> None:
        self.terminal, theirs = os.openpty()
        termios.tcsetwinsize(self.terminal, (24, 80))
        self.started = time.perf_counter()
        self.process = subprocess.Popen([LINECOST, "tui", profile], stdin=theirs, stdout=theirs, start_new_session=True,
                                        env=os.environ | {"TERM": "xterm", "LANG": "C.UTF-8"},
                                        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(theirs)

    def seconds_until(self, awaited: bytes, start: float) -> float:
        output = b""
        while not output or awaited not in output:
            if not select.select([self.terminal], [], [], 20)[0]:
                raise Failed(f"no {awaited!r} in {output[-300:]!r}")
            output += os.read(self.terminal, 65536)
        taken = time.perf_counter() - start
        while select.select([self.terminal], [], [], 0.02)[0]:
            os.read(self.terminal, 65536)
        return taken

    def press(self, key: str) -> float:
        """The screen is drawn in one write, so its first byte marks the answer."""
        start = time.perf_counter()
        os.write(self.terminal, key.encode())
        return self.seconds_until(b"", start)

    def filter(self, key: str, flag: bytes) -> float:
        """The slower of setting it on the second row, which is a line of mine, and undoing it."""
        self.press("G")
        self.press("gj")
        start = time.perf_counter()
        os.write(self.terminal, key.encode())
        return max(self.seconds_until(flag, start), self.press("u"))

    def peak_megabytes(self) -> float:
        [line] = [line for line in Path(f"/proc/{self.process.pid}/status").read_text().splitlines() if "VmHWM" in line]
        return int(line.split()[1]) * 1024 / 1e6

    def close(self) -> None:
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


def write_profile(samples: int) -> str:
    with open(f"{samples}.lcp", "wb") as file:
        subprocess.run([ROOT / "build/tests/many_stacks", str(samples)], stdout=file, check=True)
    return file.name


def session(profile: str) -> dict[str, float]:
    interface = Interface(profile)
    try:
        found = {"first": interface.seconds_until(b"quit", interface.started)}
        found["key"] = max(interface.press(key) for key in "jkGglhjlh")
        found["filter"] = max(interface.filter(key, flag) for key, flag in FILTERS.items())
        found["view"] = max(interface.press(key) for key in "234561")
        return found | {"memory": interface.peak_megabytes()}
    finally:
        interface.close()


def answers() -> Iterator[Figure]:
    usual, large = write_profile(SAMPLES), write_profile(10 * SAMPLES)
    rounds = [session(usual) for _ in range(ROUNDS)]
    median = {name: statistics.median(each[name] for each in rounds) for name in rounds[0]}
    yield Figure("first screen", median["first"], "s", at_most=0.3)
    yield Figure("slowest key", 1000 * median["key"], "ms", at_most=16)
    yield Figure("slowest filter", 1000 * median["filter"], "ms", at_most=100,
                 detail=f"first showing of another view: {1000 * median['view']:.0f} ms")
    yield Figure("memory, every view shown", median["memory"], "MB", at_most=200)
    yield Figure("ten times the samples", session(large)["first"] / median["first"], "times as long", at_most=12)
