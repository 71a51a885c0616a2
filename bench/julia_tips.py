"""Each slow way of writing Julia in the manual's Performance Tips gets its cure with no option, and its twin none."""
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from measure import LINECOST, NO_JULIA, ROOT, Figure, NotMeasured, julias, output_of
from package import WITH_PACKAGE

FOLDER, SECONDS = ROOT / "bench/tips", 0.4
# With fewer threads, or with no warnings, two of the tips do not apply.
JULIA_OPTIONS = "--threads=2", "--depwarn=yes"
# It counts only on a processor on which its twin is this much faster.
NOT_EVERYWHERE, WORTHWHILE = {"subnormal"}, 1.5


@dataclass
class Tip:
    name: str
    file: Path
    line: int
    kind: str
    cure: str


@dataclass
class Finding:
    file: Path
    line: int
    kind: str
    message: str


def tips() -> list[Tip]:
    return [Tip(mark[1], file, number, mark[2], mark[3].replace('\\"', '"'))
            for file in sorted(FOLDER.glob("*.jl")) for number, text in enumerate(file.read_text().splitlines(), 1)
            if (mark := re.search(r' # (\w+): ([a-z-]+) "(.*)"$', text))]


def findings_of(name: str) -> list[Finding]:
    files = json.loads(output_of(LINECOST, "source", "--json", f"{name}.lcp"))["files"]
    return [Finding(Path(file["file"]), line["line"], finding["kind"], finding["message"])
            for file in files for line in file["lines"] for finding in line["findings"]
            if finding["kind"] != "unsure-line"]


def verdict_on(tip: Tip, found: list[Finding]) -> str:
    if any(each.kind != tip.kind for each in found):
        return "wrong"
    # A finding about a whole loop stands under its costliest line, which may be its header.
    lines = (tip.line - 1, tip.line) if tip.kind in ("scalar", "bounds-check") else (tip.line,)
    is_cured = any(each.file == tip.file and each.line in lines and tip.cure in each.message for each in found)
    return "right" if is_cured else "vague" if found else "silent"


def named_cures() -> Iterator[Figure | NotMeasured]:
    for version, julia in (found := julias()).items():
        cases = tips()
        printed = output_of(*WITH_PACKAGE, *julia, *JULIA_OPTIONS, FOLDER / "run.jl", str(SECONDS),
                            *(tip.name for tip in cases))
        seconds = {name: float(each) for name, each in map(str.split, printed.splitlines())}
        gains = {tip.name: seconds[tip.name] / seconds[f"{tip.name}_mended"] for tip in cases}
        cases = [tip for tip in cases if tip.name not in NOT_EVERYWHERE or gains[tip.name] >= WORTHWHILE]
        verdicts, advised_twins = [], 0
        for tip in cases:
            verdicts.append(verdict_on(tip, findings_of(tip.name)))
            on_twin = [each.kind for each in findings_of(f"{tip.name}_mended")]
            advised_twins += bool(on_twin)
            print(f"{'':18} {version:13} {tip.name:20} {verdicts[-1]}, {gains[tip.name]:.1f} times as fast",
                  *(f"twin: {kind}" for kind in on_twin), flush=True)
        right = verdicts.count("right")
        yield Figure(f"cured, {version}", 100 * right / len(cases), "%", at_least=90, detail=f"{right} of {len(cases)}")
        yield Figure(f"wrong, {version}", verdicts.count("wrong"), "", at_most=0)
        yield Figure(f"twins advised, {version}", advised_twins, "", at_most=0)
    if not found:
        yield NO_JULIA
