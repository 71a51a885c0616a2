"""What --gpu adds to a launch, on OpenCL."""
import json
from collections.abc import Iterator

from measure import LINECOST, PROGRAMS, Failed, Figure, NotMeasured, output_of

LAUNCHES = 25000


def launch_cost() -> Iterator[Figure | NotMeasured]:
    program = PROGRAMS / "opencl"
    if not program.exists():
        yield NotMeasured("OpenCL", "it is not installed")
        return
    plain = min(float(output_of(program, "many")) for _ in range(3))
    recorded = min(float(output_of(LINECOST, "run", "--gpu", program, "many")) for _ in range(3))
    if (count := json.loads(output_of(LINECOST, "top", "--metric", "gpu", "--json"))["samples"]) != LAUNCHES:
        raise Failed(f"{count} of {LAUNCHES} launches were recorded")
    yield Figure("added to a launch", (recorded - plain) / 1000, "µs", at_most=10,
                 detail=f"{plain / 1000:.1f} µs without linecost, from enqueue to end")
