"""Slow kernels get the right cause and finding, and following the advice helps. Well-written ones get no finding."""
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from latency import delay
from measure import LINECOST, NO_JULIA, ROOT, Command, Figure, NotMeasured, julias, output_of, recording_info

sys.path.append(str(ROOT / "tests/cli"))
from kernels import COMPILERS, FOLDER, Kernel, build, fault_in, kernels_in, kinds_found

SECONDS, WORTHWHILE = 0.6, 1.5
# It is slow only on processors that take longer for subnormal numbers.
NOT_EVERYWHERE = {"decay"}

# The command that runs kernels, when they are built with these further flags.
Builder = Callable[[Sequence[str]], Command]


def compiled(compiler: str, flags: Sequence[str]) -> Command:
    return (build(compiler, Path.cwd(), flags),)


def scripted(julia: Command, _: Sequence[str]) -> Command:
    return (*julia, FOLDER / "kernels.jl")


def profile_of(command: Command, name: str) -> Any:
    output_of(LINECOST, "run", "-q", *command, name, str(SECONDS))
    recording_info()
    return json.loads(output_of(LINECOST, "top", "--json", "--hide", "cause:compile"))


def seconds_of(command: Command, name: str) -> float:
    return float(output_of(*command, name, str(SECONDS / 2)))


def try_pair(builder: Builder, kernel: Kernel) -> tuple[str, float]:
    slow, mended = builder(()), builder(kernel.mending_flags)
    fault = fault_in(kernel, profile_of(slow, kernel.name))
    if not fault and set(kernel.findings) & set(kinds_found(profile_of(mended, kernel.mended_name))):
        fault = "the finding stays after mending"
    return fault, seconds_of(slow, kernel.name) / seconds_of(mended, kernel.mended_name)


def causes_and_cures() -> Iterator[Figure | NotMeasured]:
    builders: dict[str, tuple[str, Builder]] = {
        compiler: (file, partial(compiled, compiler)) for compiler, (file, _) in COMPILERS.items()
        if shutil.which(compiler)}
    yield from (NotMeasured(compiler, "it is not installed") for compiler in COMPILERS if compiler not in builders)
    builders |= {version: ("kernels.jl", partial(scripted, julia)) for version, julia in julias().items()}
    if not julias():
        yield NO_JULIA
    pairs: list[bool] = []
    false_findings: list[bool] = []
    for tool, (file, builder) in builders.items():
        for kernel in kernels_in(file).values():
            if kernel.is_good:
                fault = fault_in(kernel, profile_of(builder(()), kernel.name))
                false_findings.append(bool(fault))
                print(f"{'':18} {tool:13} {kernel.name:16} {fault or 'no finding'}", flush=True)
            elif kernel.name not in NOT_EVERYWHERE:
                fault, gain = try_pair(builder, kernel)
                pairs.append(not fault and gain >= WORTHWHILE)
                print(f"{'':18} {tool:13} {kernel.name:16} {fault or 'right'}, {gain:.1f} times as fast", flush=True)
    yield Figure("right, and 1.5 times as fast", 100 * sum(pairs) / len(pairs), "%", at_least=90,
                 detail=f"{sum(pairs)} of {len(pairs)} pairs")
    yield Figure("good kernels with a finding", sum(false_findings), "", at_most=0, detail=f"of {len(false_findings)}")


def cost_of_analysis() -> Iterator[Figure]:
    """On linecost itself, which has lines and many hot functions. `overhead` has the cost of a sample."""
    with open("large.lcp", "wb") as file:
        subprocess.run([ROOT / "build/tests/many_stacks", "1000000"], stdout=file, check=True, timeout=300)
    command: Command = (LINECOST, "export", "large.lcp", "--to", "pprof", "-o", "/dev/null")
    yield delay("all analysis", command, 0.1)
    sizes = []
    for options in (), ("--no-source",):
        # As a library it has no source text in the profile, so the instructions are the only difference.
        output_of(LINECOST, "run", "-q", "--rate", 10000, "--library", ROOT, *options, *command)
        recording_info()
        sizes.append(Path("linecost.lcp").stat().st_size)
    yield Figure("added to a profile", (sizes[0] - sizes[1]) / 1000, "kB", at_most=200)
