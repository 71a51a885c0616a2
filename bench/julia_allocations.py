"""What --allocs adds to the recording of a Julia program that only allocates."""
from collections.abc import Iterator
from statistics import median

from allocations import SAMPLED, allocated_bytes, ratio, seconds_in_turns
from measure import LINECOST, NO_JULIA, SOURCES, Failed, Figure, NotMeasured, julias


def sampling_cost() -> Iterator[Figure | NotMeasured]:
    for name, julia in (found := julias()).items():
        without, ours = seconds_in_turns([(LINECOST, "run", "-q"), SAMPLED], (*julia, SOURCES / "allocs.jl"), 7)
        if allocated_bytes().get("small", 0) < 400e6:
            raise Failed("the small objects were not recorded")
        yield Figure(f"sampled, {name}", ratio(ours, without), "x slower", at_most=1.3,
                     detail=f"{median(ours):.2f} s against {median(without):.2f} s without --allocs")
    if not found:
        yield NO_JULIA
