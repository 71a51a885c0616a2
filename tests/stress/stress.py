"""Records programs that are hard on a profiler, in every way, and compares each run with one that was not recorded.

Usage: stress.py RUNS [FIRST]
A run's number decides all of it but the scheduling, so `stress.py 1 N` repeats run N.
"""
import collections
import contextlib
import functools
import json
import os
import random
import resource
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import BUILD, JULIAS, LINECOST, PATIENCE, PROGRAMS, ROOT, Word, children_of, end_group

NATIVE_SEEDS, JULIA_SEEDS, JULIA_SHARE, HAZARD_SHARE = 120, 4, 0.03, 0.2
# One of each row.
OPTIONS = [["--engine=auto", "--engine=timer"], ["", "--wall"], ["", "--zones"], ["", "", "--gpu"],
           ["", "", "--allocs", "--allocs=512", "--allocs=all", "--allocs-rate=0.1"]]
# Programs that the agent or a ptrace stop could harm, each with the options that it needs. They print no pid.
HAZARDS: list[tuple[tuple[Word, ...], list[str]]] = [
    *((("restricted", mode, 40), []) for mode in ("prctl", "seccomp", "threads", "threads", "fork", "exec", "harmless", "signals")),
    *((("alternate_stacks", mode), []) for mode in ("freed", "disarming", "returned", "thread")),
    (("inline_alternate_stacks", "freed"), []),
    (("raw_restricted", "threads", 40), []),
    (("static_transfers", 1), ["--engine=timer"]),
    (("static_transfers", 1, signal.SIGWINCH.value), ["--engine=timer"]),
    (("transfers", 1), []),
    (("alloc_crowd", 2000), ["--allocs"]),
    (("goroutines",), []),
    (("thread_sanitizer",), []),
]
MISHAPS = [""] * 17 + ["recorder killed", "program killed", "disk full"]
ENVIRONMENT = os.environ | {"PLUGINS": str(PROGRAMS), "LINECOST": str(LINECOST), "JULIA_LOAD_PATH": f"{ROOT}/julia:@stdlib",
                            "JULIA_DEPOT_PATH": f"{BUILD}/tests/depot:", "OMP_WAIT_POLICY": "passive"}


class Fault(Exception):
    pass


@dataclass
class Plan:
    kind: str
    program: tuple[Word, ...]
    options: list[str]
    mishap: str
    moment: float  # of the mishap or the attaching, as a share of the time that the program takes alone


def plan(number: int) -> Plan:
    dice = random.Random(number)
    options = ["--rate=10000", *filter(None, map(dice.choice, OPTIONS))]
    mishap, moment = dice.choice(MISHAPS), dice.random()
    if dice.random() < JULIA_SHARE and JULIAS:
        seed = dice.randrange(JULIA_SEEDS)
        program = (dice.choice(JULIAS), "--startup-file=no", f"--threads={1 + seed}", ROOT / "tests/stress/turmoil.jl", seed)
        if dice.random() < 0.3:
            return Plan("Julia package", program, options, "", moment)
        return Plan("Julia", program, options + ["--infer"] * (dice.random() < 0.1), mishap, moment)
    if dice.random() < HAZARD_SHARE:
        (name, *arguments), needed = dice.choice(HAZARDS)
        names = tuple(option.partition("=")[0] for option in needed)
        options = [option for option in options if not option.startswith(names)] + needed
        return Plan("hazard", (PROGRAMS / str(name), *arguments), options, "", moment)
    kind = dice.choices(["native", "static", "attached"], [8, 1, 1])[0]
    program = (PROGRAMS / ("static_turmoil" if kind == "static" else "turmoil"), dice.randrange(NATIVE_SEEDS))
    if kind != "native":
        options = [option for option in options if option.startswith(("--rate", "--engine", "--wall"))]
    elif dice.random() < 0.05:
        options.append("--tracy")
    return Plan(kind, program, options, mishap, moment)


@contextlib.contextmanager
def started(folder: Path, *command: Word) -> Iterator[subprocess.Popen[bytes]]:
    with subprocess.Popen([str(word) for word in command], cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, bufsize=0,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as process:
        try:
            yield process
        finally:
            end_group(process)


def finish(process: subprocess.Popen[bytes], patience: float = PATIENCE) -> tuple[int, str, str]:
    """The status as a shell gives it, the output and the errors."""
    output, errors = process.communicate(timeout=patience)
    status = process.returncode
    return status if status >= 0 else 128 - status, output.decode(), errors.decode(errors="replace")


def pid_of(process: subprocess.Popen[bytes]) -> int:
    """From the program's first line."""
    signal.alarm(PATIENCE)
    line = process.stdout.readline()
    signal.alarm(0)
    if not line.startswith(b"started "):
        raise Fault(f"it did not start: {line!r}, {finish(process)}")
    return int(line.split()[1])


@functools.cache
def alone(program: tuple[Word, ...]) -> tuple[int, str, float]:
    """Its status, output and seconds."""
    with started(BUILD, *program) as process:
        pid_of(process)
        start = time.monotonic()
        status, output, errors = finish(process)
    if errors:
        raise Fault(f"it fails with no profiler: {errors}")
    return status, output, time.monotonic() - start


def befall(mishap: str, recorder: subprocess.Popen[bytes], is_attached: bool, program: int, profile: Path) -> None:
    with contextlib.suppress(ProcessLookupError, FileNotFoundError):
        # `attach` records in a child.
        [pid] = (children_of(recorder.pid) if is_attached else []) or [recorder.pid]
        if mishap == "recorder killed":
            os.kill(pid, signal.SIGKILL)
        elif mishap == "program killed":
            signal.pidfd_send_signal(program, signal.SIGKILL)
        elif mishap == "disk full" and profile.exists():
            room = profile.stat().st_size + 100
            resource.prlimit(pid, resource.RLIMIT_FSIZE, (room, room))


def package_options(options: list[str]) -> str:
    flags = "".join(f"{name}={f'--{name}' in ' '.join(options)}, ".lower() for name in ("wall", "zones", "gpu", "allocs"))
    return f'({flags}rate=10000, view=:none, output="linecost.lcp")'


def record(run: Plan, folder: Path, seconds: float) -> tuple[int, str, str]:
    command = {"attached": run.program, "Julia package": (*run.program, package_options(run.options))}.get(
        run.kind, (LINECOST, "run", *run.options, "--", *run.program))
    with contextlib.ExitStack() as stack:
        process = recorder = stack.enter_context(started(folder, *command))
        pid = pid_of(process)
        try:
            program = os.pidfd_open(pid)
        except ProcessLookupError:
            return finish(process)
        stack.callback(os.close, program)
        if run.kind == "attached":
            recorder = stack.enter_context(started(folder, LINECOST, "attach", pid, *run.options,
                                                   f"--seconds={0.01 + 2 * run.moment * seconds:.3f}"))
        if run.mishap:
            time.sleep(run.moment * seconds)
            befall(run.mishap, recorder, run.kind == "attached", program, folder / "linecost.lcp")
        # Recording every allocation of a compiler makes it many times slower.
        result = finish(process, PATIENCE + 50 * seconds)
        if recorder is not process and (ending := finish(recorder))[0] not in (0, 1, 137):
            raise Fault(f"attach ended with {ending}")
        return result


def check_profile(run: Plan, folder: Path) -> int:
    """Gives its samples."""
    if not (folder / "linecost.lcp").exists() and (run.kind == "attached" or run.mishap == "recorder killed"):
        return 0  # it ended before the recording began
    with started(folder, LINECOST, "info", "--json") as process:
        status, output, errors = finish(process)
    if status:
        raise Fault(f"the profile does not open: {errors}")
    info = json.loads(output)
    if not info["complete"] and run.mishap in ("", "program killed"):
        raise Fault(f"the profile is not complete: {info['notes']}")
    return info["samples"]


def check_hazard(run: Plan) -> int:
    """These programs check themselves."""
    with tempfile.TemporaryDirectory(prefix="linecost-stress-") as folder:
        with started(Path(folder), LINECOST, "run", *run.options, "--", *run.program) as process:
            status, output, errors = finish(process)
        if status:
            raise Fault(f"status {status} and {output!r}\n{errors[:3000]}")
        return check_profile(run, Path(folder))


def check(run: Plan) -> int:
    if run.kind == "hazard":
        return check_hazard(run)
    true_status, true_output, seconds = alone(run.program)
    with tempfile.TemporaryDirectory(prefix="linecost-stress-") as folder:
        status, output, errors = record(run, Path(folder), seconds)
        killed = status == 128 + signal.SIGKILL and "killed" in run.mishap
        cut_short = killed and run.mishap == "program killed" and true_output.startswith(output)
        if (status != true_status and not killed) or (output != true_output and not cut_short):
            raise Fault(f"status {status} and {output!r}, but alone {true_status} and {true_output!r}\n{errors[:3000]}")
        return check_profile(run, Path(folder))


def give_up(*_: object) -> None:
    raise Fault("it hangs before its first line")


def main(count: int, first: int = 0) -> int:
    signal.signal(signal.SIGALRM, give_up)
    for julia in JULIAS:
        subprocess.run([julia, "--startup-file=no", "-e", "using LineCost"], env=ENVIRONMENT, check=True)
    runs, samples, failures = collections.Counter[str](), collections.Counter[str](), 0
    for number in range(first, first + count):
        run = plan(number)
        runs.update(filter(None, (run.kind, run.mishap)))
        try:
            samples[run.kind] += check(run)
        except (Fault, subprocess.TimeoutExpired) as fault:
            failures += 1
            print(f"Run {number} FAILED:", run.kind, *run.options, *run.program, run.mishap, f"\n  {fault}", flush=True)
        if (number - first) % 100 == 99:
            print(f"{number - first + 1} runs, {failures} failed", flush=True)
    for kind, times in runs.most_common():
        print(f"{times:6} {kind}" + (f", {samples[kind]:,} samples" if kind in samples else ""))
    print(f"{failures} of {count} runs failed")
    return 1 if failures or not samples.total() else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
