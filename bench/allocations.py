"""What recording native allocations costs, and how near the sampled sizes are."""
import json
import os
import shutil
import statistics
import time
from collections.abc import Iterator, Sequence

from measure import LINECOST, NATIVE_PROGRAMS, PROGRAMS, Command, Failed, Figure, NotMeasured, output_of, recording_info

ALLOCS = PROGRAMS / "allocs"
SAMPLED: Command = (LINECOST, "run", "-q", "--allocs")
EXACT: Command = (LINECOST, "run", "-q", "--allocs=all")


def seconds_in_turns(wrappers: Sequence[Command], program: Command, rounds: int) -> list[list[float]]:
    """By wrapper. They take turns, so that a change in the machine's load falls on all of them."""
    def seconds(wrapper: Command) -> float:
        start = time.perf_counter()
        output_of(*wrapper, *program)
        return time.perf_counter() - start

    table = [[seconds(wrapper) for wrapper in wrappers] for _ in range(rounds)]
    recording_info()
    if not allocated_bytes():
        raise Failed("no allocations were recorded")
    return [list(column) for column in zip(*table)]


def ratio(these: list[float], those: list[float]) -> float:
    """Of runs that were neighbours in time, since the machine's speed drifts by more than the goals allow."""
    return statistics.median(this / that for this, that in zip(these, those))


def allocated_bytes() -> dict[str, float]:
    top = json.loads(output_of(LINECOST, "top", "--metric", "alloc-bytes", "--by", "function", "--json"))
    return {row["name"]: row["self"] for row in top["rows"]}


def sampling_cost() -> Iterator[Figure]:
    programs: dict[str, tuple[Command, int, float]] = {
        "allocs": ((ALLOCS, 40_000_000), 9, 1.4),
        "allocs, 2 threads": ((ALLOCS, 40_000_000, 2), 9, 1.4),
        "sqlite3": (NATIVE_PROGRAMS["sqlite3"], 31, 1.05),
        "g++": (NATIVE_PROGRAMS["g++"], 31, 1.05),
    }
    for name, (program, rounds, goal) in programs.items():
        bare, ours = seconds_in_turns([(), SAMPLED], program, rounds)
        yield Figure(f"sampled, {name}", ratio(ours, bare), "x slower", at_most=goal,
                     detail=f"{statistics.median(ours):.2f} s against {statistics.median(bare):.2f} s")


def exact_cost() -> Iterator[Figure | NotMeasured]:
    if not shutil.which("heaptrack"):
        yield NotMeasured("exact", "heaptrack is not on PATH")
        return
    for name, program in {"allocs": (ALLOCS, 10_000_000), "allocs, 2 threads": (ALLOCS, 5_000_000, 2)}.items():
        times = seconds_in_turns([(), ("heaptrack", "-o", "peer"), EXACT], program, 5)
        bare, theirs, ours = map(statistics.median, times)
        yield Figure(f"exact, {name}", ratio(times[1], times[2]), "x cheaper", at_least=8,
                     detail=f"{ours:.2f} s against heaptrack's {theirs:.2f} s; {bare:.2f} s bare")


def worst_size_error() -> Figure:
    truth, errors = 100e6, []
    for _ in range(20):
        output_of(*SAMPLED, ALLOCS, int(truth / 32))
        errors.append(100 * abs(allocated_bytes().get("small", 0) / truth - 1))
    return Figure("size of 100 MB, worst of 20", max(errors), "% off", at_most=10)


def memory_growth() -> Iterator[Figure]:
    """Of the larger of the recorder and the program. A record for each call would take 16 bytes at least."""
    def kilobytes(rounds: int) -> int:
        words = [str(word) for word in (*EXACT, ALLOCS, rounds)]
        _, status, usage = os.wait4(os.posix_spawn(words[0], words, os.environ), 0)
        if status:
            raise Failed(f"the recording ended with status {status}")
        return usage.ru_maxrss

    few, many = 1_000_000, 41_000_000
    before, after = kilobytes(few), kilobytes(many)
    yield Figure("growth of memory, exact", 1024 * (after - before) / (many - few), "bytes a call", at_most=2,
                 detail=f"{before} KB to {after} KB, of which the program leaks 1 byte a call")


def native_allocations() -> Iterator[Figure | NotMeasured]:
    yield from sampling_cost()
    yield from exact_cost()
    yield worst_size_error()
    yield from memory_growth()
