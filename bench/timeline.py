"""Whether the timeline stays smooth on ten million zones."""
from collections.abc import Iterator

from measure import LINECOST, PROGRAMS, ROOT, Figure, output_of
from tui import Interface

ZONES = 10_000_000


def ten_million() -> Iterator[Figure]:
    making, slowest = map(float, output_of(ROOT / "build/tests/many_spans", ZONES).split())
    yield Figure("laying out, once", making, "s", at_most=1)
    yield Figure("slowest window", 1000 * slowest, "ms", at_most=16, detail="16 rows of 1,920 pixels")
    output_of(LINECOST, "run", "-q", "--zones", PROGRAMS / "zones", "loop", ZONES)
    interface = Interface("linecost.lcp")
    try:
        interface.seconds_until(b"quit", interface.started)
        first = interface.press("7")
        yield Figure("slowest key", 1000 * max(interface.press(key) for key in "l+>+>+>+>\rl0"), "ms", at_most=16,
                     detail=f"first showing: {first:.2f} s, in {interface.peak_megabytes():.0f} MB")
    finally:
        interface.close()
