"""Parallel programs with known answers: the share of `elapsed`, what findings promise, and the cost of working it out."""
import json
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from measure import LINECOST, NO_JULIA, PROGRAMS, SOURCES, Command, Failed, Figure, NotMeasured, julias, output_of

# The finding that each case must get.
NATIVE = {"serial": "serial", "serial-briefly": "serial", "serial-threads": "serial", "serial-children": "serial",
          "uneven": "imbalance", "uneven-in-turns": "imbalance", "uneven-threads": "imbalance",
          "tiny": "small-region", "crowded": "oversubscribed"}
JULIA = {"serial": "serial", "uneven": "imbalance", "blas": "serial"}
ON_THREADS = set(NATIVE.values())
SECONDS_IN = {"ms": 1e-3, "s": 1.0}


def top(*query: str) -> Any:
    return json.loads(output_of(LINECOST, "top", "--json", *query))


def findings() -> dict[str, str]:
    return {finding["kind"]: finding["message"] for row in top()["rows"] for finding in row["findings"] or []
            if finding["kind"] in ON_THREADS}


def seconds_of(*command: Any) -> float:
    return statistics.median(float(output_of(*command).split()[0]) for _ in range(3))


def judge(name: str, program: Command, case: str, kind: str) -> Iterator[Figure]:
    whole, alone = map(float, output_of(LINECOST, "run", "-q", *program, case).split())
    found = findings()
    if alone:
        rows = top("--metric", "elapsed", "--by", "function", "--hide", "cause:compile")["rows"]
        ours = sum(row["total"] for row in rows if row["name"] == "alone") / 1e9
        yield Figure(f"{name}, elapsed", 100 * abs(ours - alone) / whole, "points off", at_most=5)
    if list(found) != [kind]:
        yield Figure(f"{name}, finding", 0, "right", at_least=1, detail=f"found {list(found)}")
        return
    if case == "blas":
        return
    before, after = seconds_of(*program, case), seconds_of(*program, case, "mended")
    if promise := re.search(r"would save ([\d.]+) (m?s)", found[kind]):
        promised = float(promise[1]) * SECONDS_IN[promise[2]]
        yield Figure(f"{name}, saving", abs(promised / (before - after) - 1), "of it off", at_most=0.2,
                     detail=f"{promised:.2f} s promised, {before - after:.2f} s saved")
    else:
        yield Figure(f"{name}, mended", before / after, "times as fast", at_least=1.5)
    output_of(LINECOST, "run", "-q", *program, case, "mended")
    if left := findings():
        yield Figure(f"{name}, once mended", len(left), "findings", at_most=0, detail=str(list(left)))


def known_answers() -> Iterator[Figure | NotMeasured]:
    for case, kind in NATIVE.items():
        yield from judge(case, (PROGRAMS / "scaling",), case, kind)
    for version, julia in (found := julias()).items():
        for case, kind in JULIA.items():
            yield from judge(f"{case}, {version[6:]}", (*julia, "-t2", SOURCES / "scaling.jl"), case, kind)
    if not found:
        yield NO_JULIA


def seconds_to_read(metric: str) -> float:
    def once() -> float:
        start = time.perf_counter()
        top("simulated.lcp", "--metric", metric)
        return time.perf_counter() - start
    return min(once() for _ in range(3))


def simulate(kind: str, count: int, rounds: int) -> None:
    with Path("simulated.lcp").open("wb") as file:
        subprocess.run([PROGRAMS.parent / "many_threads", kind, str(count), str(rounds)], stdout=file, timeout=300,
                       check=True)
    elapsed = top("simulated.lcp", "--metric", "elapsed")
    share = sum(row["self"] for row in elapsed["rows"] if row["line"] == 1) / elapsed["total"]
    if abs(share - 0.5) > 0.05:
        raise Failed(f"the serial line of {count} {kind} has {share:.0%}")


def cost_of_elapsed() -> Iterator[Figure]:
    for kind, count, rounds in ("threads", 64, 80), ("ranks", 1000, 5):
        simulate(kind, count, rounds)
        small = seconds_to_read("elapsed")
        simulate(kind, count, 10 * rounds)
        large, cpu = seconds_to_read("elapsed"), seconds_to_read("cpu")
        yield Figure(f"{count:,} {kind}, against cpu", large / cpu, "times as long", at_most=2,
                     detail=f"{large:.2f} s against {cpu:.2f} s, for 10,000,000 samples")
        yield Figure("ten times the samples", large / small, "times as long", at_most=12)
