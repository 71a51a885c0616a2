"""What --gpu adds to a launch, on OpenCL and, after `make test-cuda`, on CUDA."""
import json
import subprocess
from collections.abc import Iterator
from pathlib import Path

from measure import LINECOST, PROGRAMS, ROOT, Failed, Figure, NotMeasured, output_of

LAUNCHES = 25000


def added_to(program: Path, runtime: str) -> Figure:
    plain = min(float(output_of(program, "many")) for _ in range(3))
    recorded = min(float(output_of(LINECOST, "run", "--gpu", program, "many")) for _ in range(3))
    if (count := json.loads(output_of(LINECOST, "top", "--metric", "gpu", "--json"))["samples"]) != LAUNCHES:
        raise Failed(f"{count} of {LAUNCHES} launches were recorded")
    return Figure(f"added to a launch, {runtime}", (recorded - plain) / 1000, "µs", at_most=10,
                  detail=f"{plain / 1000:.1f} µs without linecost, from enqueue to end")


def launch_cost() -> Iterator[Figure | NotMeasured]:
    opencl, cuda = PROGRAMS / "opencl", ROOT / "build/cuda/real_launches"
    yield added_to(opencl, "OpenCL") if opencl.exists() else NotMeasured("OpenCL", "it is not installed")
    if cuda.exists() and subprocess.run([cuda], check=False, timeout=60).returncode != 77:
        yield added_to(cuda, "CUDA")
    else:
        yield NotMeasured("CUDA", "it needs a device, and make test-cuda")
