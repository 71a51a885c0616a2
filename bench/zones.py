"""What a zone costs: in time, beside one of Tracy's, and on disk."""
import json
import os
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import LINECOST, PROGRAMS, ROOT, Figure, NotMeasured, Word, output_of, recording_info

COUNT, ROUNDS, PAIRS = 10_000_000, 3, 9
# Tracy's client broadcasts, so it gets a network of its own.
ALONE = ("unshare", "-n" if os.geteuid() == 0 else "-Urn", "sh", "-c",
         'PATH=$PATH:/usr/sbin ip link set lo up && exec "$@"', "sh")
RECORDED = (LINECOST, "run", "-q", "--zones", PROGRAMS / "zones")
TRACYS = (*ALONE, LINECOST, "run", "-q", "--tracy", "./client")


def nanoseconds(*command: Word) -> float:
    return min(float(output_of(*command, "loop", COUNT)) for _ in range(ROUNDS))


def what_was_kept(whose: str) -> Iterator[Figure]:
    recording_info()
    size = Path("linecost.lcp").stat().st_size
    kept = json.loads(output_of(LINECOST, "calls", "--of", "tick", "--json"))["count"]
    yield Figure(f"file, {whose} zones", size / COUNT, "bytes a zone", at_most=8)
    yield Figure(f"lost, {whose} zones", abs(COUNT - kept), "zones", at_most=0, detail=f"of {COUNT}")


def cost_of_a_zone() -> Iterator[Figure | NotMeasured]:
    yield Figure("nobody records", nanoseconds(PROGRAMS / "zones"), "ns a zone", at_most=2)
    output_of(*RECORDED, "loop", COUNT)
    yield from what_was_kept("our")
    if not shutil.which("micromamba"):
        yield NotMeasured("against Tracy", "micromamba is needed to install its client")
        return
    output_of(ROOT / "scripts/build-tracy-client", "client")
    # They take turns, so that a change in the machine's load falls on both.
    rounds = [[float(output_of(*command, "loop", COUNT)) for command in (RECORDED, TRACYS)] for _ in range(PAIRS)]
    ours, tracys = map(statistics.median, zip(*rounds))
    yield Figure("recorded", statistics.median(a / b for a, b in rounds), "of Tracy's", at_most=0.5,
                 detail=f"{ours:.1f} ns against {tracys:.1f}")
    yield from what_was_kept("Tracy's")
