"""How soon the browser's page shows a large profile, beside speedscope, and how small a report is."""
import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from measure import LINECOST, PROGRAMS, ROOT, Figure, output_of
from tui import SAMPLES, write_profile


def in_chromium() -> Iterator[Figure]:
    output_of(LINECOST, "run", "-q", PROGRAMS / "split")
    output_of(LINECOST, "html", "-o", "small.html")
    output_of(LINECOST, "export", "--to", "speedscope", "-o", "small.json")
    yield Figure("a small report", Path("small.html").stat().st_size / 1000, "kB", at_most=600)

    profile = write_profile(SAMPLES)
    output_of(LINECOST, "html", profile, "-o", "large.html")
    output_of(LINECOST, "export", profile, "--to", "speedscope", "-o", "large.json")
    times = json.loads(output_of("node", ROOT / "bench/page.js", "large.html", "large.json", "small.json"))
    finished = bool(times["speedscope"])
    times["speedscope"] = times["speedscope"] or times["patience"]
    median = {name: statistics.median(each) for name, each in times.items()}
    yield Figure("first paint, overview", median["overview"] / 1000, "s", at_most=1)
    yield Figure("first paint, flame graph", median["flame"] / 1000, "s", at_most=1)
    for name, what in ("zoom", "zoom"), ("zoom_in_time", "zoom in time order"):
        inwards = times[name][::2]  # the others go back to the root, whose scene the page has kept
        yield Figure(what, statistics.quantiles(inwards, n=10)[-1], "ms", at_most=16,
                     detail=f"9 in 10 are faster; median {statistics.median(inwards):.1f}, slowest {max(inwards):.1f}; "
                     f"back out, median {statistics.median(times[name][1::2]):.1f}")
    yield Figure("loading against speedscope", median["speedscope"] / median["flame"], "times faster", at_least=5,
                 detail=f"speedscope {'took' if finished else 'had not finished after'} {median['speedscope'] / 1000:.1f} s")
