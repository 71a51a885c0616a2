"""How often `diff --fail-above` fails a program that has not changed, and that makes many system calls."""
import subprocess
from collections.abc import Iterator

from measure import LINECOST, PROGRAMS, Failed, Figure, output_of

PAIRS = 100
REGRESSED = 3  # diff's exit status


def fails(before: str, after: str) -> bool:
    done = subprocess.run([LINECOST, "diff", before, after, "--fail-above", "10"], capture_output=True, text=True,
                          timeout=60, check=False)
    if done.returncode not in (0, REGRESSED):
        raise Failed(f"diff exited with {done.returncode}: {done.stderr.strip()[-300:]}")
    return done.returncode == REGRESSED


def unchanged_pairs() -> Iterator[Figure]:
    failures = 0
    for _ in range(PAIRS):
        for name in "before.lcp", "after.lcp":
            output_of(LINECOST, "run", "-q", "-o", name, PROGRAMS / "many_calls")
        failures += fails("before.lcp", "after.lcp")
    yield Figure("unchanged runs that fail", failures, f"of {PAIRS} pairs", at_most=2)
    # No goal is met by never failing.
    output_of(LINECOST, "run", "-q", "-o", "slower.lcp", PROGRAMS / "many_calls", 1500)
    if not fails("before.lcp", "slower.lcp"):
        raise Failed("half as much work again did not fail")
