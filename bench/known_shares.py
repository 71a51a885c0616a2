"""Programs whose shares are known: how many points the worst of them is off by, on a quiet and on a loaded machine."""
import contextlib
import json
import os
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping

from measure import LINECOST, NO_JULIA, PROGRAMS, SOURCES, Command, Figure, NotMeasured, julias, output_of

Shares = Mapping[str, float]

HALVES = {"first": 1, "second": 1}
# With no truth given here, the program prints its own account.
NATIVE: dict[str, tuple[Command, Shares | None]] = {
    "60/30/10": ((PROGRAMS / "split", 5000), {"sixty": 6, "thirty": 3, "ten": 1}),
    "clock's rhythm": ((PROGRAMS / "in_step", "busy", 5000), HALVES),
    "between ticks": ((PROGRAMS / "in_step", "paced", 1500), HALVES),
    "kernel time": ((PROGRAMS / "in_step", "kernel", 2000), None),
}
THIRDS = ["first third", "second third", "last third"]
GARBAGE = f'include("{SOURCES}/garbage.jl"); work() = repeatedly(() -> thirds(10_000), 10_000); '


def points_off(found: Shares, truth: Shares) -> float:
    whole = sum(found.get(name, 0) for name in truth) or 1
    return max(abs(100 * found.get(name, 0) / whole - 100 * part / sum(truth.values())) for name, part in truth.items())


def totals(*query: str) -> dict[str, float]:
    return {row["name"]: row["total"] for row in json.loads(output_of(LINECOST, "top", "--json", *query))["rows"]}


@contextlib.contextmanager
def every_core_busy() -> Iterator[None]:
    spinners = [subprocess.Popen(["timeout", "600", "sh", "-c", "while :; do :; done"]) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.terminate()
            spinner.wait()


def error_of(profiler: Command, command: Command, truth: Shares | None, profile: str) -> float:
    account = output_of(*profiler, *command)
    return points_off(totals(profile, "--by", "function", "--all"), truth or json.loads(account))


def native_shares() -> Iterator[Figure]:
    perf: Command = ("perf", "record", "-q", "-F", 1000, "--call-graph", "dwarf,2048", "-o", "perf.data")
    for name, (command, truth) in NATIVE.items():
        peer = f"perf: {error_of(perf, command, truth, 'perf.data'):.1f}" if shutil.which("perf") else ""
        for engine in "perf", "timer":
            ours: Command = (LINECOST, "run", "-q", "--engine", engine)
            quiet = error_of(ours, command, truth, "linecost.lcp")
            yield Figure(f"{name}, {engine} engine", quiet, "points off", at_most=5, detail=peer)
            with every_core_busy():
                loaded = error_of(ours, command, truth, "linecost.lcp")
            yield Figure("the same, loaded", loaded, "points off", at_most=5)


def garbage_shares(version: str, julia: Command) -> Figure:
    lines = (SOURCES / "garbage.jl").read_text().splitlines()
    truth = {f"garbage.jl:{number}": 1 for number, text in enumerate(lines, 1) if text.endswith(tuple(THIRDS))}
    flat = output_of(*julia, "-e", f"{GARBAGE}using Profile; @profile work(); "
                     "Profile.print(IOContext(stdout, :displaysize => (24, 999)); format=:flat)")
    theirs = {f"garbage.jl:{line}": int(count)
              for count, line in re.findall(r"^ *(\d+) +\d+ +\S*garbage\.jl +(\d+) ", flat, re.MULTILINE)}
    output_of(LINECOST, "run", "-q", *julia, "-e", f"{GARBAGE}work()")
    return Figure(f"garbage, {version}", points_off(totals("--hide", "cause:compile"), truth), "points off", at_most=5,
                  detail=f"Profile: {points_off(theirs, truth):.1f}")


def known_shares() -> Iterator[Figure | NotMeasured]:
    yield from native_shares()
    for version, julia in (found := julias()).items():
        yield garbage_shares(version, julia)
    if not found:
        yield NO_JULIA
