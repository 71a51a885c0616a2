"""What linecost itself takes: time to start, time to an answer, a share of a core, and memory."""
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

from measure import (LINECOST, NATIVE_PROGRAMS, NO_JULIA, PROGRAMS, ROOT, SOURCES, Command, Failed, Figure, NotMeasured,
                     julias, output_of, recording_info)

THREADS = 100


def fastest(rounds: int, *commands: Command) -> list[float]:
    """The seconds of each, which take turns."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(rounds):
        for command, taken in zip(commands, times):
            start = time.perf_counter()
            output_of(*command)
            taken.append(time.perf_counter() - start)
    return [min(taken) for taken in times]


def share_of_peers_delay(name: str, program: Command, peer: Command, goal: float) -> Figure:
    bare, ours, theirs = fastest(5, program, (LINECOST, "run", "--", *program), peer)
    recording_info()
    return Figure(f"answer, against {name}", (ours - bare) / (theirs - bare), "of its delay", at_most=goal,
                  detail=f"{ours - bare:.2f} s against {theirs - bare:.2f} s, added to {bare:.2f} s")


def time_to_an_answer() -> Iterator[Figure | NotMeasured]:
    bare, ours = fastest(30, ("true",), (LINECOST, "run", "-q", "true"))
    yield Figure("added to `true`", 1000 * (ours - bare), "ms", at_most=15)
    program = NATIVE_PROGRAMS["python3"]
    by_line = 'perf record -q -N -F 1000 -o p --call-graph dwarf -- "$@" && perf report -i p --stdio --sort srcline'
    if shutil.which("perf"):
        yield share_of_peers_delay("perf", program, ("sh", "-c", by_line, "sh", *program), 0.1)
    else:
        yield NotMeasured("answer, against perf", "perf is not installed")
    script = SOURCES / "slices.jl"
    for name, julia in (found := julias()).items():
        peer = (*julia, "-e", "using Profile; @profile include(ARGS[1]); Profile.print()", script)
        yield share_of_peers_delay(name, (*julia, script), peer, 0.2)
    if not found:
        yield NO_JULIA


def cpu_seconds(pid: int) -> float:
    return sum(int((task / "schedstat").read_text().split()[0]) for task in Path(f"/proc/{pid}/task").iterdir()) / 1e9


def recorder_and_agent() -> Iterator[Figure]:
    with subprocess.Popen([LINECOST, "run", "-q", PROGRAMS / "deep", "30", "9000"]) as recorder:
        time.sleep(2)
        before = cpu_seconds(recorder.pid)
        time.sleep(6)
        used = cpu_seconds(recorder.pid) - before
        status = dict(line.split(":", 1) for line in Path(f"/proc/{recorder.pid}/status").read_text().splitlines())
    recording_info()
    yield Figure("the recorder at 1 kHz", 100 * used / 6, "% of a core", at_most=1)
    yield Figure("the recorder, resident", int(status["VmHWM"].split()[0]) / 1024, "MB", at_most=50)

    def added(name: str, threads: int, rate: int = 1000) -> int:
        program = (PROGRAMS / name, threads)
        return int(output_of(LINECOST, "run", "-q", "--rate", rate, *program)) - int(output_of(*program))

    one, many = added("crowd", 1), added("crowd", 1 + THREADS)
    recording_info()
    yield Figure("the agent, resident", one / 1024, "MB", at_most=2, detail="with its unwind rules and the ring")
    yield Figure("the agent, for a thread", (many - one) / THREADS, "KB", at_most=64)
    one, many = added("reserved", 1, 10000), added("reserved", THREADS, 10000)
    yield Figure("address space at 10 kHz", one / 1024, "MB", at_most=4, detail="with the ring and two threads")
    yield Figure("address space for a thread", (many - one) / (THREADS - 1), "KB", at_most=256)


def top_of(samples: int) -> tuple[float, int]:
    """Its seconds, and its peak in KB."""
    with open("many.lcp", "wb") as file:
        subprocess.run([ROOT / "build/tests/many_stacks", str(samples)], stdout=file, check=True)
    top = subprocess.Popen([LINECOST, "top", "many.lcp"], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(top.pid, 0)
    if status:
        raise Failed(f"top ended with status {status}")
    return fastest(5, (LINECOST, "top", "many.lcp"))[0], usage.ru_maxrss


def ten_million_samples() -> Iterator[Figure]:
    (usual, usual_peak), (large, large_peak) = top_of(1_000_000), top_of(10_000_000)
    yield Figure("top, 10,000,000 samples", large, "s", at_most=1)
    yield Figure("against 1,000,000", large / usual, "times as long", at_most=12)
    yield Figure("against 1,000,000", large_peak / usual_peak, "times the memory", at_most=12,
                 detail=f"{large_peak // 1024} MB")
