"""What --allocs adds to the recording of a Julia program that only allocates."""
from collections.abc import Iterator

from allocations import ROUNDS, SAMPLED, allocated_bytes, median_seconds
from measure import LINECOST, NO_JULIA, SOURCES, Failed, Figure, NotMeasured, julias


def sampling_cost() -> Iterator[Figure | NotMeasured]:
    for name, julia in (found := julias()).items():
        without, ours = median_seconds([(LINECOST, "run", "-q"), SAMPLED], (*julia, SOURCES / "allocs.jl"), ROUNDS)
        if allocated_bytes().get("small", 0) < 400e6:
            raise Failed("the small objects were not recorded")
        yield Figure(f"sampled, {name}", ours / without, "x slower", at_most=1.3,
                     detail=f"{ours:.2f} s against {without:.2f} s without --allocs")
    if not found:
        yield NO_JULIA
