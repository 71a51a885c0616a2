"""Merging the files of many ranks: the time grows linearly, and the memory does not grow with the samples."""
import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from measure import LINECOST, PROGRAMS, Failed, Figure, output_of

USUAL = 1000  # files


def total_of(file: str) -> int:
    return int(json.loads(output_of(LINECOST, "top", file, "--json"))["total"])


def merge(count: int) -> tuple[float, int]:
    """CPU seconds and peak bytes. A process inherits its parent's peak, so a small `time` stands between."""
    output_of("time", "-o", "usage", "-f", "%U %S %M", LINECOST, "merge", "-o", "job.lcp",
              *(f"{i}.lcp" for i in range(count)))
    if total_of("job.lcp") != count * total_of("rank.lcp"):
        raise Failed("the totals do not add up")
    user, system, kilobytes = Path("usage").read_text().split()
    return float(user) + float(system), 1024 * int(kilobytes)


def many_ranks() -> Iterator[Figure]:
    output_of("env", "PMIX_RANK=1", LINECOST, "run", "-q", "-o", "r%r", PROGRAMS / "deep", 30, 2000)
    shutil.move("r1", "rank.lcp")
    samples = json.loads(output_of(LINECOST, "info", "rank.lcp", "--json"))["samples"]
    for i in range(10 * USUAL):
        os.link("rank.lcp", f"{i}.lcp")
    (_, one), (seconds, peak), (longer, _) = merge(1), merge(USUAL), merge(10 * USUAL)
    yield Figure("memory for 1,000 ranks", (peak - one) / (USUAL * samples), "bytes a sample", at_most=2,
                 detail=f"{peak // 1024} KB, and {one // 1024} KB for one")
    yield Figure("ten times the ranks", longer / seconds, "times the time", at_most=13,
                 detail=f"{seconds:.2f} s, then {longer:.2f} s")
