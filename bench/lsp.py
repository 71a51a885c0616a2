"""How soon the language server answers, for a large file and a large profile."""
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import LINECOST, ROOT, Failed, Figure

sys.path.append(str(ROOT / "tests/cli"))
from lsp_client import Client

SAMPLES, LINES, ROUNDS = 1_000_000, 5000, 9


def median_seconds(client: Client, action: Callable[[], object]) -> float:
    """Until the last answer has arrived, which leaves out Python's parsing of it."""
    times = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        action()
        times.append(client.arrived_at - start)
    return statistics.median(times)


def answers() -> Iterator[Figure]:
    source = Path("large.c").resolve()
    source.write_text("".join(f"    cells[{line}] += weigh(cells[{line - 1}], {line % 97});\n" for line in range(LINES)))
    profile = subprocess.check_output([ROOT / "build/tests/many_stacks", str(SAMPLES), source])
    client = Client(LINECOST, source.parent)

    def show_new_profile() -> None:
        Path("new").write_bytes(profile)
        Path("new").replace("linecost.lcp")
        client.next_profile()
        client.hints()

    def edit() -> None:
        client.change("first();\n", 0, 0, 0, 0)
        client.hints()

    try:
        client.start()
        client.open(source, source.read_text())
        yield Figure("a new profile's hints", median_seconds(client, show_new_profile), "s", at_most=0.5)
        if (count := len(client.hints())) < LINES / 5:
            raise Failed(f"only {count} hints")
        hover = median_seconds(client, lambda: client.hover(LINES // 2))
        yield Figure("hints after an edit", 1000 * median_seconds(client, edit), "ms", at_most=20,
                     detail=f"{count} hints; hover: {1000 * hover:.0f} ms")
    finally:
        client.close()
