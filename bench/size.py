"""What a steady workload costs on disk, and in the recorder's memory."""
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import LINECOST, PROGRAMS, Figure, output_of, recording_info

WARM_UP, WATCHED = 3, 15  # seconds


def file_size() -> Iterator[Figure]:
    for engine in ("auto", "timer"):
        output_of(LINECOST, "run", "-q", "--engine", engine, PROGRAMS / "split", 3000)
        info, size = recording_info(), Path("linecost.lcp").stat().st_size
        yield Figure(f"file, {info['engine']} engine", size / info["samples"], "bytes a sample", at_most=20,
                     detail=f"{size} bytes in all")


def private_bytes(pid: int) -> int:
    """Leaves out the ring, which is shared and has a fixed size, and mapped files."""
    fields = dict(line.split(":", 1) for line in Path(f"/proc/{pid}/status").read_text().splitlines())
    return 1024 * int(fields["RssAnon"].split()[0])


def recorder_memory() -> Iterator[Figure]:
    """Once its few stacks are known, a workload should add nothing. Keeping a sample would take 28 bytes."""
    milliseconds = 1000 * (WARM_UP + WATCHED + 1)
    command = (LINECOST, "run", "-q", "--rate", 10000, PROGRAMS / "deep", 30, milliseconds)
    with subprocess.Popen([str(word) for word in command]) as recorder:
        time.sleep(WARM_UP)
        before = private_bytes(recorder.pid)
        time.sleep(WATCHED)
        after = private_bytes(recorder.pid)
    samples = recording_info()["samples"] * 1000 * WATCHED / milliseconds
    yield Figure("growth of the recorder", (after - before) / samples, "bytes a sample", at_most=4,
                 detail=f"{before // 1024} KB to {after // 1024} KB")


def ever_new_stacks() -> Iterator[Figure]:
    output_of("/usr/bin/time", "-f", "%M", "-o", "peak", LINECOST, "run", "--rate", 10000, PROGRAMS / "search", 60000)
    info = recording_info()
    yield Figure("a minute of a tree search", int(Path("peak").read_text()) / 1000, "MB", at_most=200,
                 detail=f"{info['samples']} samples, in a file of {Path('linecost.lcp').stat().st_size / 1e6:.1f} MB")
