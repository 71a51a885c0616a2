"""Prints each figure beside its goal, and exits with 1 if one is missed. Run it on a quiet machine, by `make bench`."""
import argparse
import contextlib
import sys
import tempfile
from collections.abc import Callable, Iterator

import advice
import allocations
import false_alarms
import footprint
import gpu
import julia_allocations
import julia_tips
import known_shares
import latency
import locks
import lsp
import merge
import overhead
import package
import page
import pprof
import readers
import roots
import scaling
import size
import timeline
import truth
import tui
import zones
from measure import Failed, Figure, NotMeasured

# A benchmark starts in an empty folder of its own.
BENCHMARKS: dict[str, Callable[[], Iterator[Figure | NotMeasured]]] = {
    "truth": truth.guilty_lines,
    "advice": advice.causes_and_cures,
    "julia-tips": julia_tips.named_cures,
    "analysis": advice.cost_of_analysis,
    "shares": known_shares.known_shares,
    "parallel": scaling.known_answers,
    "elapsed": scaling.cost_of_elapsed,
    "overhead": overhead.against_an_empty_handler,
    "diff": false_alarms.unchanged_pairs,
    "answer": footprint.time_to_an_answer,
    "footprint": footprint.recorder_and_agent,
    "scale": footprint.ten_million_samples,
    "roots": roots.whole_stacks,
    "file-size": size.file_size,
    "memory": size.recorder_memory,
    "search": size.ever_new_stacks,
    "merge": merge.many_ranks,
    "late-ranks": merge.late_ranks,
    "text": readers.text_formats,
    "locks": locks.cost_of_a_free_lock,
    "latency": latency.report_delay,
    "allocs": allocations.native_allocations,
    "julia-allocs": julia_allocations.sampling_cost,
    "zones": zones.cost_of_a_zone,
    "julia-zones": package.julia_zones,
    "gpu": gpu.launch_cost,
    "package": package.julia_package,
    "page": page.in_chromium,
    "pprof": pprof.against_go,
    "tui": tui.answers,
    "lsp": lsp.answers,
    "timeline": timeline.ten_million,
}


def show(verdict: str, name: str, text: str) -> None:
    print(f"{verdict:7} {name:10} {text}", flush=True)


def misses_of(name: str) -> int:
    misses = 0
    try:
        with tempfile.TemporaryDirectory(prefix="linecost-bench-") as folder, contextlib.chdir(folder):
            for figure in BENCHMARKS[name]():
                if isinstance(figure, NotMeasured):
                    show("skipped", name, f"{figure.what}: {figure.reason}")
                    continue
                show("ok" if figure.holds() else "MISSED", name, figure.describe())
                misses += not figure.holds()
    except Failed as failure:
        show("FAILED", name, str(failure))
        misses += 1
    return misses


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; the default is all")
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"no benchmark is called {unknown[0]}; choose from {', '.join(BENCHMARKS)}")
    misses = sum(map(misses_of, names))
    print(f"{misses} missed")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
