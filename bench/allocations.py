"""What recording native allocations costs, and how near the sampled sizes are."""
import json
import os
import shutil
import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from measure import (LINECOST, NATIVE_PROGRAMS, PROGRAMS, SOURCES, Command, Failed, Figure, NotMeasured, empty_handler, output_of,
                     recording_info)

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
    for name, program in {"allocs": (ALLOCS, 40_000_000), "allocs, 2 threads": (ALLOCS, 40_000_000, 2)}.items():
        bare, ours = seconds_in_turns([(), SAMPLED], program, 9)
        yield Figure(f"sampled, {name}", ratio(ours, bare), "x slower", at_most=1.4,
                     detail=f"{statistics.median(ours):.2f} s against {statistics.median(bare):.2f} s")


def sampling_cost_on_real_programs() -> Iterator[Figure]:
    """CPU samples are part of the cost, and in a short run so is starting up. The detail tells them apart."""
    Path("long.sql").write_text((SOURCES / "query.sql").read_text().replace("300000", "2000000"))
    Path("long.cpp").write_text("#include <regex>\nbool has(char *text, char *part) { return std::regex_search(text, std::regex(part)); }\n")
    programs: dict[str, tuple[Command, int]] = {
        "sqlite3, short": (NATIVE_PROGRAMS["sqlite3"], 31),
        "g++, short": (NATIVE_PROGRAMS["g++"], 31),
        "sqlite3, long": (("sqlite3", ":memory:", ".read long.sql"), 11),
        "g++, long": (("g++", "-O2", "-c", "long.cpp"), 11),
    }
    output_of(*SAMPLED, ALLOCS)
    floor = [empty_handler(1000)] if recording_info()["engine"] == "perf" else []
    for name, (program, rounds) in programs.items():
        bare, *empty, ticks, ours = seconds_in_turns([(), *floor, (*SAMPLED, "--engine=timer"), SAMPLED], program, rounds)
        yield Figure(f"sampled, {name}", ratio(ours, bare), "x slower", at_most=1.05,
                     detail=f"{statistics.median(bare):.2f} s bare; {ratio(ticks, bare):.3f} with --engine=timer"
                     + "".join(f"; {ratio(each, bare):.3f} with an empty handler" for each in empty))


def exact_cost() -> Iterator[Figure | NotMeasured]:
    if not shutil.which("heaptrack"):
        yield NotMeasured("exact", "heaptrack is not on PATH")
        return
    for name, program in {"allocs": (ALLOCS, 10_000_000), "allocs, 2 threads": (ALLOCS, 5_000_000, 2)}.items():
        times = seconds_in_turns([(), ("heaptrack", "-o", "peer"), EXACT], program, 5)
        bare, theirs, ours = map(statistics.median, times)
        yield Figure(f"exact, {name}", ratio(times[1], times[2]), "x cheaper", at_least=8,
                     detail=f"{ours:.2f} s against heaptrack's {theirs:.2f} s; {bare:.2f} s bare")


def many_threads() -> Iterator[Figure]:
    bare, sampled, exact = seconds_in_turns([(), SAMPLED, EXACT], (PROGRAMS / "alloc_crowd", 2000), 5)
    for name, ours in {"sampled": sampled, "exact": exact}.items():
        yield Figure(f"{name}, 2,000 threads", ratio(ours, bare), "x slower", at_most=4,
                     detail=f"{statistics.median(ours):.2f} s against {statistics.median(bare):.2f} s")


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
    yield from sampling_cost_on_real_programs()
    yield from exact_cost()
    yield from many_threads()
    yield worst_size_error()
    yield from memory_growth()
