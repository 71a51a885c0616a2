"""The Julia package: how long it takes to load and to answer, and the time that it takes against Julia's Profile."""
import statistics
from collections.abc import Iterator

from measure import NO_JULIA, ROOT, SOURCES, Command, Failed, Figure, NotMeasured, julias, output_of, recording_info

RATE, ROUNDS = 1000, 7
WITH_PACKAGE: Command = ("env", f"JULIA_LOAD_PATH={ROOT}/julia:@stdlib", f"JULIA_DEPOT_PATH={ROOT}/build/tests/depot:")
DELAYS = f"""using LineCost
function delay()
    ended = @profview (sum(sort(rand(3_000_000))); work(0.1); time()) output="linecost.lcp"
    println("delay ", time() - ended)
end
include("{SOURCES}/work.jl")
foreach(_ -> delay(), 0:{ROUNDS})"""


def loading(name: str, julia: Command) -> Figure:
    times = [float(output_of(*julia, "-e", "print(@elapsed using LineCost)")) for _ in range(ROUNDS + 1)][1:]
    return Figure(f"loading, {name}", statistics.median(times), "s", at_most=0.1)


def answering(name: str, julia: Command) -> Figure:
    lines = output_of(*julia, "-e", DELAYS).splitlines()
    first, *warm = (float(line.split()[1]) for line in lines if line.startswith("delay "))
    recording_info()
    return Figure(f"@profview, {name}", statistics.median(warm), "s", at_most=0.3, detail=f"the first: {first:.3f}")


def against_profile(name: str, julia: Command) -> Figure | NotMeasured:
    what = f"time taken, {name}"
    lines = output_of(*julia, ROOT / "bench/package_stolen.jl", ROUNDS, RATE).splitlines()
    info = recording_info()
    if info["engine"] != "perf":
        return NotMeasured(what, "perf events are refused here, and a CPU timer cannot reach this rate")
    if info["rate_hz"] < 0.8 * RATE:
        raise Failed(f"the rate was only {info['rate_hz']:.0f} Hz")
    bare, theirs, ours = (statistics.median(map(float, column)) for column in zip(*map(str.split, lines)))
    if theirs <= bare:
        raise Failed("the machine is too noisy to show the cost of Profile")
    return Figure(what, (ours - bare) / (theirs - bare), "x Profile", at_most=0.2,
                  detail=f"{ours - bare:.2f}% against {theirs - bare:.2f}%")


def julia_zones() -> Iterator[Figure | NotMeasured]:
    for name, julia in (found := julias()).items():
        off, on, by_hand = output_of(*WITH_PACKAGE, *julia, ROOT / "bench/julia_zones.jl").splitlines()
        recording_info()
        for macro, unrecorded, recorded in zip(("@zone", "@track"), map(float, off.split()), map(float, on.split())):
            yield Figure(f"{macro} off, {name}", unrecorded, "ns", at_most=2)
            yield Figure(f"{macro} on, {name}", recorded / float(by_hand), "x two time_ns", at_most=1,
                         detail=f"{recorded:.1f} ns")
    if not found:
        yield NO_JULIA


def julia_package() -> Iterator[Figure | NotMeasured]:
    for name, julia in (found := julias()).items():
        for measure in (loading, answering, against_profile):
            yield measure(name, (*WITH_PACKAGE, *julia))
    if not found:
        yield NO_JULIA
