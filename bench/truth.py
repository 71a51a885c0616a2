"""The truth table: the share that each profiler gives to the line that is known to be the slow one."""
import collections
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import (
    LINECOST,
    NO_JULIA,
    PROGRAMS,
    SOURCES,
    Command,
    Figure,
    NotMeasured,
    julias,
    output_of,
    recording_info,
)

NATIVE_STALLS = ["stride", "chase", "gather", "divide", "chain", "sharing", "branch", "pointer"]
JULIA_STALLS = ["stride", "chase", "divide", "chain", "list", "field"]
MISPREDICTED = {"branch", "pointer"}
SECONDS = 2

Lines = collections.Counter[int]


def marked_line(file: str, marker: str) -> int:
    lines = (SOURCES / file).read_text().splitlines()
    return next(number for number, text in enumerate(lines, 1) if text.endswith((f"// {marker}", f"# {marker}")))


def share(lines: Lines, line: int) -> float:
    return 100 * lines[line] / (lines.total() or 1)


def our_lines(file: str, function: str) -> Lines:
    recording_info()
    lines = Lines()
    for row in json.loads(output_of(LINECOST, "top", "--json", "--hide", "cause:compile"))["rows"]:
        if Path(row["file"] or "").name == file and row["function"] == function:
            lines[row["line"]] += row["self"]
    return lines


def perf_lines(command: Command, file: str, function: str) -> Lines:
    output_of("perf", "record", "-q", "-o", "perf.data", "-F", 1000, *command)
    lines = Lines()
    for row in output_of("perf", "report", "-i", "perf.data", "--stdio", "-q", "-F", "sample,sym,srcline").splitlines():
        if len(words := row.split()) == 4 and words[2] == function and words[3].startswith(f"{file}:"):
            lines[int(words[3].partition(":")[2])] += int(words[0])
    return lines


def stall(what: str, name: str, ours: float, peer: str) -> Figure:
    return Figure(f"{name}, {what}", ours, "%", at_least=70 if name in MISPREDICTED else 80, detail=peer)


def native_stalls() -> Iterator[Figure]:
    for name in NATIVE_STALLS:
        command: Command = (PROGRAMS / "stalls", name, 1000 * SECONDS)
        line = marked_line("stalls.c", name)
        peer = f"perf: {share(perf_lines(command, 'stalls.c', name), line):.0f}%" if shutil.which("perf") else ""
        for engine in "perf", "timer":
            output_of(LINECOST, "run", "-q", "--engine", engine, *command)
            yield stall(f"C, {engine} engine", name, share(our_lines("stalls.c", name), line), peer)


def julia_stalls(version: str, julia: Command) -> Iterator[Figure]:
    command: Command = (*julia, SOURCES / "stalls.jl", SECONDS, *JULIA_STALLS)
    samples = [row.split() for row in output_of("env", "PROFILE=1", *command).splitlines()]
    output_of(LINECOST, "run", "-q", *command)
    for name in JULIA_STALLS:
        line = marked_line("stalls.jl", name)
        theirs = Lines(int(row[2]) for row in samples if row[:2] == [name, name])
        yield stall(version, name, share(our_lines("stalls.jl", name), line), f"Profile: {share(theirs, line):.0f}%")


def guilty_lines() -> Iterator[Figure | NotMeasured]:
    yield from native_stalls()
    for version, julia in (found := julias()).items():
        yield from julia_stalls(version, julia)
    if not found:
        yield NO_JULIA
