"""The kernels of tests/workloads/kernels, for tests and benchmarks: their marks, and how to build and judge them."""
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).resolve().parents[1] / "workloads/kernels"
STALLS = ("memory", "branch", "divide", "atomic", "chain")

C_FLAGS = ("-O2", "-g", "-fopenmp-simd", "-pthread")
COMPILERS: dict[str, tuple[str, tuple[str, ...]]] = {
    "gcc": ("kernels.c", C_FLAGS),
    "clang": ("kernels.c", (*C_FLAGS, "-fveclib=libmvec", "-Wno-pass-failed")),
    "gfortran": ("kernels.f90", ("-O2", "-g", "-fopenmp", "-fno-inline", "-fno-ipa-cp", "-fno-ipa-pure-const")),
    "rustc": ("kernels.rs", ("-Copt-level=3", "-g")),
}


@dataclass(frozen=True)
class Kernel:
    file: str
    line: int
    name: str
    cause: str
    findings: tuple[str, ...]
    mended_name: str
    mending_flags: tuple[str, ...]

    @property
    def is_good(self) -> bool:
        return self.cause == "good"


def kernels_in(file: str) -> dict[str, Kernel]:
    text = (FOLDER / file).read_text()
    found = {}
    for number, line in enumerate(text.splitlines(), 1):
        if mark := re.search(r"\S (?://|!|#) (\w+): ([-a-z ]+?)(?: \| (.*))?$", line):
            name, (cause, *findings) = mark[1], mark[2].split()
            mended = f"{name}_mended" if f"{name}_mended" in text else name
            found[name] = Kernel(file, number, name, cause, tuple(findings), mended, tuple((mark[3] or "").split()))
    return found


def build(compiler: str, folder: Path, more_flags: Sequence[str] = ()) -> Path:
    file, flags = COMPILERS[compiler]
    program = folder / "".join([compiler, *more_flags])
    libraries = ["-lm"] if file.endswith(".c") else []
    if not program.exists():
        subprocess.run([compiler, *flags, *more_flags, FOLDER / file, "-o", program, *libraries], cwd=folder,
                       check=True, timeout=120)
    return program


def kinds_found(top: Any) -> list[str]:
    return [finding["kind"] for row in top["rows"] for finding in row["findings"]]


def fault_in(kernel: Kernel, top: Any, enough: float = 0.6) -> str:
    """What is wrong with the answer of `top --json`, or nothing. The cause needs `enough` of the line's own cost."""
    row = next((row for row in top["rows"] if row["line"] == kernel.line and row["file"].endswith(kernel.file)), None)
    if not row or not row["self"]:
        return "the line has no cost"
    if kernel.is_good:
        return f"it got {kinds_found(top)}" if kinds_found(top) else ""
    causes = {cause: round(cost / row["self"], 2) for cause, cost in row["causes"].items() if cause in STALLS}
    kinds = tuple(finding["kind"] for finding in row["findings"])
    is_right = (kernel.cause == "-" or causes.get(kernel.cause, 0) >= enough) and kinds == kernel.findings
    return "" if is_right else f"it got {causes} and {list(kinds)}"
