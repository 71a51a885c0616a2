"""What every benchmark uses: figures with goals, and ways to run linecost and the workloads."""
import json
import math
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
LINECOST = ROOT / "build/linecost"
SOURCES, PROGRAMS = ROOT / "tests/workloads", ROOT / "build/tests/workloads"

Word = str | int | Path
Command = tuple[Word, ...]

NATIVE_PROGRAMS: dict[str, Command] = {
    "sqlite3": ("sqlite3", ":memory:", f".read '{SOURCES}/query.sql'"),
    "python3": ("python3", SOURCES / "json_loop.py"),
    "g++": ("g++", "-O2", "-c", SOURCES / "compile_me.cpp"),
}


class Failed(Exception):
    """A measurement went wrong, which counts as a miss."""


@dataclass
class Figure:
    what: str
    value: float
    unit: str
    at_most: float = math.inf
    at_least: float = -math.inf
    detail: str = ""

    def holds(self) -> bool:
        return self.at_least <= self.value <= self.at_most

    def describe(self) -> str:
        goal = f"at most {self.at_most:g}" if math.isfinite(self.at_most) else f"at least {self.at_least:g}"
        return f"{self.what:28} {self.value:8.3f} {self.unit:14} goal: {goal:14} {self.detail}".rstrip()


@dataclass
class NotMeasured:
    what: str
    reason: str


def output_of(*command: Word) -> str:
    words = [str(word) for word in command]
    try:
        return subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
                              timeout=300, check=True).stdout
    except subprocess.CalledProcessError as error:
        raise Failed(f"{shlex.join(words)} exited with {error.returncode}: {error.stderr.strip()[-300:]}") from error
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Failed(str(error)) from error


def empty_handler(rate: int) -> Command:
    """Runs a command under the least that any sampler that uses signals can cost. It needs perf events."""
    return "env", f"FLOOR_HZ={rate}", f"LD_PRELOAD={PROGRAMS / 'floor.so'}"


def recording_info() -> Any:
    """`info` on the last recording, which must have worked: no goal is met by recording nothing."""
    info = json.loads(output_of(LINECOST, "info", "--json"))
    if not info["samples"] or info["lost"] or not info["complete"]:
        raise Failed(f"{info['samples']} samples, {info['lost']} lost, complete: {info['complete']}")
    return info


def julias() -> dict[str, Command]:
    """The command for each Julia in LINECOST_TEST_JULIAS, by a name such as "Julia 1.12.5"."""
    paths = filter(None, os.environ.get("LINECOST_TEST_JULIAS", "").split(":"))
    return {f"Julia {output_of(path, '--version').split()[-1]}": (path, "--startup-file=no") for path in paths}


NO_JULIA = NotMeasured("Julia", "none was found")
