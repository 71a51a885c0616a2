"""Runs Python's and Julia's own test suites with and without linecost, and compares the outcome of each test.

Usage: suites.py [PATTERN]
Each run has a network of its own, with only the loopback interface. Logs are left in build/suites/.
"""
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

from harness import BUILD, JULIAS, LINECOST, ROOT, Word, end_group

PYTHON = "/usr/bin/python3"  # the one that Debian's test suite belongs to
PYTHON_SUITES = "signal threading thread subprocess select selectors poll epoll eintr fork1 wait4 faulthandler".split()
JULIA_LIBRARIES = "Sockets FileWatching Mmap Serialization CRC32c".split()
JULIA_BASE = "threads_exec channels".split()
RECORDED: list[Word] = [LINECOST, "run", "-q", "--rate=10000"]
WAYS: dict[str, list[Word]] = {"alone": [], "default": [*RECORDED, "--"],
                               "everything": [*RECORDED, "--engine=timer", "--wall", "--allocs", "--zones", "--"]}
LOGS = BUILD / "suites"
LONGEST_SECONDS = 1200


def all_suites() -> dict[str, list[Word]]:
    """Each command writes the file `results`."""
    suites: dict[str, list[Word]] = {
        f"python-{name}": [PYTHON, "-m", "test", "-v", "--tempdir=.", "--junit-xml=results", f"test_{name}"] for name in PYTHON_SUITES}
    for julia in JULIAS:
        release, libraries = subprocess.check_output(
            [julia, "-e", 'print(VERSION.major, ".", VERSION.minor, " ", Sys.STDLIB)'], text=True).split(" ", 1)
        files = {name: Path(libraries, name, "test/runtests.jl") for name in JULIA_LIBRARIES}
        files |= {name: Path(libraries).parents[1] / f"test/{name}.jl" for name in JULIA_BASE}
        for name, file in files.items():
            # The suites expect no interactive thread, which later releases start unless they are told not to.
            threads = "1" if name != "threads_exec" else "4" if release in ("1.10", "1.11") else "4,0"
            suites[f"julia-{release}-{name}"] = ["env", f"JULIA_NUM_THREADS={threads}", julia, "--startup-file=no", "--depwarn=error",
                                                 ROOT / "tests/suites/results.jl", file, "results"]
    return suites


def outcomes(text: str) -> set[str]:
    if not text.startswith("<"):
        return set(text.splitlines())
    return {f"{next((part.tag for part in case if part.tag in ('error', 'failure', 'skipped')), 'passed')} {case.get('name')}"
            for case in ElementTree.fromstring(text).iter("testcase")}


def run(name: str, command: list[Word], way: str) -> set[str]:
    with tempfile.TemporaryDirectory(prefix="linecost-") as folder, open(LOGS / f"{name}.{way}.log", "wb") as log:
        process = subprocess.Popen([ROOT / "scripts/offline", *WAYS[way], *command], cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                                   start_new_session=True)
        try:
            ending = f"status {process.wait(LONGEST_SECONDS)}"
        except subprocess.TimeoutExpired:
            ending = "no end"
        finally:
            end_group(process)
        results = Path(folder, "results")
        return {ending} | (outcomes(results.read_text()) if results.exists() else set())


def agrees(name: str, command: list[Word]) -> bool:
    with ThreadPoolExecutor() as pool:
        alone, *recorded = pool.map(lambda way: run(name, command, way), WAYS)
    passed = sum(outcome.startswith("passed ") for outcome in alone)
    if not passed or any("results.jl" in outcome for outcome in alone):
        print(f"{name}: DID NOT RUN TO ITS END, even alone", flush=True)
        return False
    same = all(found == alone for found in recorded)
    print(f"{name}: {passed} of {len(alone) - 1} pass alone; {'the same' if same else 'NOT THE SAME'} when recorded")
    for way, found in zip(list(WAYS)[1:], recorded):
        for outcome in sorted(found ^ alone, key=lambda outcome: outcome in alone)[:10]:
            print(f"  only {'without' if outcome in alone else 'with'} {way}: {outcome}")
    sys.stdout.flush()
    return same


def main(pattern: str = "") -> int:
    LOGS.mkdir(exist_ok=True)
    results = [agrees(name, command) for name, command in all_suites().items() if re.search(pattern, name)]
    print(f"{sum(results)} of {len(results)} suites agree")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
