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


def merge(count: int, one_rank: str = "rank.lcp") -> tuple[float, int]:
    """CPU seconds and peak bytes. A process inherits its parent's peak, so a small `time` stands between."""
    output_of("time", "-o", "usage", "-f", "%U %S %M", LINECOST, "merge", "-o", "job.lcp",
              *(f"{i}.lcp" for i in range(count)))
    if total_of("job.lcp") != count * total_of(one_rank):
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


def late_ranks() -> Iterator[Figure]:
    """Simulated ranks of 2,000 samples each, of which all but one wait for 800 ms in all."""
    costs = []
    for count in (USUAL // 4, USUAL):
        output_of(LINECOST.parent / "tests/cli/write_job_sketch", count)
        costs.append(merge(count, "0.lcp"))
    rows = json.loads(output_of(LINECOST, "top", "job.lcp", "--json"))["rows"]
    [stake] = [each["stake"] for row in rows if row["line"] == 2 for each in row["findings"]]
    yield Figure("error in the waiting for a late line", 100 * abs(stake / ((USUAL - 1) * 8e8) - 1), "%", at_most=5)
    yield Figure("four times the ranks in MPI", costs[1][0] / costs[0][0], "times the time", at_most=5.5,
                 detail=f"{costs[0][0]:.2f} s, then {costs[1][0]:.2f} s and {costs[1][1] // 1024} KB")
