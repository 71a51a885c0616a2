"""The share of stacks that reach their root, in real programs."""
import shutil
from collections.abc import Iterator

from measure import (LINECOST, NATIVE_PROGRAMS, NO_JULIA, SOURCES, Command, Figure, NotMeasured, julias, output_of,
                     recording_info)

# Enough that the goal allows for ten.
SAMPLES = 2000


def share_of_whole_stacks(name: str, command: Command) -> Figure:
    samples = truncated = 0
    while samples < SAMPLES:
        output_of(LINECOST, "run", "-q", "--", *command)
        info = recording_info()
        samples += info["samples"]
        truncated += info["truncated"]
    return Figure(name, 100 - 100 * truncated / samples, "% of stacks", at_least=99.5,
                  detail=f"{truncated} of {samples} cut")


def whole_stacks() -> Iterator[Figure | NotMeasured]:
    for name, command in NATIVE_PROGRAMS.items():
        yield share_of_whole_stacks(name, command)
    if shutil.which("rustc"):
        yield share_of_whole_stacks("rustc", ("rustc", "-O", "--emit=obj", SOURCES / "compile_me.rs"))
    else:
        yield NotMeasured("rustc", "it is not on PATH")
    for name, julia in (found := julias()).items():
        yield share_of_whole_stacks(f"{name}, compiling", (*julia, SOURCES / "compiling.jl"))
        yield share_of_whole_stacks(f"{name}, in OpenBLAS", (*julia, SOURCES / "blas.jl"))
    if not found:
        yield NO_JULIA
