"""What recording adds to taking and releasing a lock that nobody else wants."""
import statistics
from collections.abc import Iterator

from measure import LINECOST, PROGRAMS, Figure, output_of

COUNT, ROUNDS = 10_000_000, 5


def cost_of_a_free_lock() -> Iterator[Figure]:
    recorded = (LINECOST, "run", "-q")
    for kind in ("mutex", "rwlock", "critical"):
        # They take turns, so that a change in the machine's load falls on all.
        rounds = [[float(output_of(*prefix, PROGRAMS / "locks", "loop", kind, COUNT))
                   for prefix in ((), recorded, (*recorded, "--wall"))] for _ in range(ROUNDS)]
        bare = statistics.median(each[0] for each in rounds)
        for column, how, goal in ((1, "", 1), (2, ", --wall", 5)):
            added = statistics.median(each[column] - each[0] for each in rounds)
            yield Figure(kind + how, added, "ns more", at_most=goal, detail=f"on top of {bare:.1f} ns")
