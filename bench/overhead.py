"""Time taken from the program, against the least that any sampler that uses signals can take."""
import statistics
from collections.abc import Iterator

from measure import LINECOST, PROGRAMS, Command, Failed, Figure, NotMeasured, empty_handler, output_of, recording_info

ROUNDS = 15


def at_rate(rate: int) -> Iterator[Figure | NotMeasured]:
    what, gauge = f"time taken at {rate} Hz", PROGRAMS / "stolen"
    profiler: Command = (LINECOST, "run", "-q", "--rate", rate)
    output_of(*profiler, gauge)
    info = recording_info()
    if info["engine"] != "perf":
        yield NotMeasured(what, "perf events are refused here, and a CPU timer cannot reach this rate")
        return
    if info["samples"] < 0.8 * rate:
        raise Failed(f"only {info['samples']} samples in a second")

    # They take turns, so that a change in the machine's load falls on all of them.
    wrappers: list[Command] = [(), (*empty_handler(rate), "FLOOR_SILENT=1"), empty_handler(rate), profiler]
    rounds = [[float(output_of(*wrapper, gauge)) for wrapper in wrappers] for _ in range(ROUNDS)]
    bare, timer, empty, ours = (statistics.median(column) for column in zip(*rounds))
    if empty <= bare:
        raise Failed("the machine is too noisy to show the cost of an empty handler")
    yield Figure(what, (ours - bare) / (empty - bare), "x empty", at_most=1.25,
                 detail=f"{ours - bare:.2f}% against {empty - bare:.2f}%; {timer - bare:.2f}% for the timer alone")


def against_an_empty_handler() -> Iterator[Figure | NotMeasured]:
    for rate in 1000, 10000:
        yield from at_rate(rate)
