"""How fast text formats are read, and whether ten times the input takes ten times as long."""
import json
import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import LINECOST, Failed, Figure, output_of

USUAL_BYTES = 20_000_000
FUNCTIONS = 5000
Stack = list[int]


def stacks() -> Iterator[Stack]:
    """Walks of 10 to 50 calls through a program whose functions each have one usual callee and three rare ones."""
    chance = random.Random(1)
    callees = [chance.sample(range(FUNCTIONS), 4) for _ in range(FUNCTIONS)]
    while True:
        stack = [0]
        for choice in chance.choices(range(4), (85, 5, 5, 5), k=chance.randrange(10, 50)):
            stack.append(callees[stack[-1]][choice])
        yield stack


def folded(stack: Stack) -> str:
    return ";".join(f"solver::Grid::step_{number}" for number in stack) + " 1\n"


def perf_script(stack: Stack) -> str:
    frames = "".join(f"\t{16 * number:16x} step_{number}+0x1c (/home/me/solver)\n" for number in reversed(stack))
    return f"solver 71 563.796970: 1000000 cpu-clock:\n{frames}\n"


def callgrind(stack: Stack) -> str:
    calls = "".join(f"fn=step_{caller}\ncfn=step_{callee}\ncalls=1 9\n{len(stack)} 1\n"
                    for caller, callee in zip(stack, stack[1:]))
    return f"{calls}fn=step_{stack[-1]}\n9 1\n"


def seconds_for(size: int, header: str, record: Callable[[Stack], str]) -> float:
    """The best of three runs of the whole of `top`, on records in no order that each cost 1."""
    path, count = Path("profile.txt"), 0
    with path.open("w") as file:
        left = size - file.write(header)
        for stack in stacks():
            count += 1
            if (left := left - file.write(record(stack))) <= 0:
                break
    times = []
    for _ in range(3):
        start = time.perf_counter()
        answer = output_of(LINECOST, "top", path, "--json", "--limit", 20)
        times.append(time.perf_counter() - start)
        if json.loads(answer)["total"] != count:
            raise Failed(f"the total is not {count}")
    return min(times)


def text_formats() -> Iterator[Figure]:
    for name, header, record in (("folded", "", folded), ("perf script", "", perf_script),
                                 ("callgrind", "events: Ir\nfl=solver.c\n", callgrind)):
        usual, large = (seconds_for(size, header, record) for size in (USUAL_BYTES, 10 * USUAL_BYTES))
        speed = 10 * USUAL_BYTES / large / 1e6
        if record is folded:
            yield Figure("folded stacks", speed, "MB/s", at_least=200)
        yield Figure(f"{name}, 10 times larger", large / usual, "times as long", at_most=15, detail=f"{speed:.0f} MB/s")
