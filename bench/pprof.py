"""Reading pprof, against `go tool pprof -top`, and at ten times the size."""
import gzip
import json
import random
import resource
from collections.abc import Iterator
from pathlib import Path

from measure import LINECOST, Failed, Figure, Word, output_of

USUAL = 50_000  # samples, each with a stack of its own, as from a large service
PERIOD = 10_000_000  # ns
RUNS = 3


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def write_profile(path: str, samples: int) -> int:
    """Returns its unpacked size. Its code grows with the samples. Stacks share outer frames, and come in no order."""
    chance, functions, locations = random.Random(1), samples // 10, samples // 2
    strings = ["", "samples", "count", "cpu", "nanoseconds"]
    parts = [field(1, field(1, name) + field(2, name + 1)) for name in (1, 3)]
    stacks, stack = [], list[bytes]()
    for _ in range(samples):
        stack = stack[:chance.randrange(len(stack) + 1) if chance.random() < 0.02 else -chance.randint(1, 3)]
        stack += [varint(chance.randint(1, locations)) for _ in range(min(chance.randint(1, 4), 64 - len(stack)))]
        stacks.append(b"".join(reversed(stack)))
    chance.shuffle(stacks)
    parts += [field(2, field(1, stack) + field(2, varint(1) + varint(PERIOD))) for stack in stacks]
    for number in range(1, locations + 1):
        lines = [field(4, field(1, chance.randint(1, functions)) + field(2, chance.randint(1, 900)))
                 for _ in range(2 if number % 5 == 0 else 1)]
        parts.append(field(4, field(1, number) + field(3, 0x400000 + 16 * number) + b"".join(lines)))
    for number in range(1, functions + 1):
        parts.append(field(5, field(1, number) + field(2, len(strings)) + field(4, len(strings) + 1)))
        strings += [f"example.com/service/part{number // 50}.Handle{number}", f"/src/service/part{number // 50}.go"]
    parts += [field(6, text.encode()) for text in strings]
    Path(path).write_bytes(gzip.compress(b"".join(parts), 1))
    if json.loads(output_of(LINECOST, "top", path, "--json", "--limit", 1))["total"] != samples * PERIOD:
        raise Failed("the total is wrong")
    return sum(map(len, parts))


def usage(*command: Word) -> tuple[float, int]:
    """The least CPU seconds and peak kilobytes. A process inherits its parent's peak, so `time` stands between."""
    found = []
    for _ in range(RUNS):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        output_of("time", "-o", "peak", "-f", "%M", *command)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        found.append((after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
                      int(Path("peak").read_text())))
    return min(found)


def against_go() -> Iterator[Figure]:
    size, large_size = write_profile("usual.pb.gz", USUAL), write_profile("large.pb.gz", 10 * USUAL)
    top = (LINECOST, "top", "--all", "--by", "function", "--limit", 0)
    ours, our_peak = usage(*top, "usual.pb.gz")
    theirs, their_peak = usage("go", "tool", "pprof", "-top", "usual.pb.gz")
    yield Figure("against go tool pprof", theirs / ours, "times as fast", at_least=10,
                 detail=f"{ours:.3f} s and {theirs:.2f} s of CPU")
    yield Figure("memory against it", our_peak / their_peak, "times as much", at_most=1,
                 detail=f"{our_peak // 1024} MB and {their_peak // 1024} MB")
    longer, _ = usage(*top, "large.pb.gz")
    yield Figure("a byte, at ten times the size", (longer / large_size) / (ours / size), "times the time", at_most=1.5,
                 detail=f"{size / 1e6:.1f} MB, then {large_size / 1e6:.1f} MB in {longer:.2f} s")
