"""How long after a program's end its report has been printed."""
import statistics
import time
from collections.abc import Iterator

from measure import (LINECOST, NATIVE_PROGRAMS, NO_JULIA, PROGRAMS, SOURCES, Command, Figure, NotMeasured, julias,
                     output_of, recording_info)

ROUNDS = 5


def delay(name: str, command: Command, goal: float) -> Figure:
    delays = []
    for _ in range(ROUNDS):
        ended = int(output_of(LINECOST, "run", "bash", "-c", '"$@" >/dev/null && date +%s%N', "bash", *command))
        delays.append((time.time_ns() - ended) / 1e9)
        recording_info()
    return Figure(f"report after {name}", statistics.median(delays), "s", at_most=goal,
                  detail=f"slowest of {ROUNDS}: {max(delays):.3f}")


def report_delay() -> Iterator[Figure | NotMeasured]:
    yield delay("a small program", (PROGRAMS / "split", 100), 0.2)
    for name, command in NATIVE_PROGRAMS.items():
        yield delay(name, command, 0.2)
    for name, julia in (found := julias()).items():
        yield delay(name, (*julia, SOURCES / "slices.jl"), 0.5)
    if not found:
        yield NO_JULIA
