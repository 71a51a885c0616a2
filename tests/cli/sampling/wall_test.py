"""--wall: time spent waiting goes to the line that waited, and the program does not notice."""
import collections
import unittest

from harness import LINECOST, PROGRAMS, SOURCES, Case, Running, WithoutPerf, Word, line_of, with_each_julia


class Wall(Case):
    def seconds(self, *options: Word) -> collections.Counter[str]:
        rows = self.ask("top", "--metric", "wall", "--by", "function", *options)["rows"]
        return collections.Counter({row["name"]: row["total"] / 1e9 for row in rows})

    def test_long_and_short_waits_get_their_shares(self) -> None:
        self.record("-q", "--wall", PROGRAMS / "waits")
        found = self.seconds()
        self.assert_shares(found, {"sleeping": 60, "napping": 30, "computing": 10})
        lifetime = self.ask("info")["duration_ns"] / 1e9
        self.assertAlmostEqual(self.seconds("--not-under", "forgotten")["main"], lifetime, delta=0.15 * lifetime)
        self.assertAlmostEqual(found["forgotten"], lifetime, delta=0.15 * lifetime)
        self.assertLess(self.costs()["sleeping"], 0.05e9, "cpu is still the first metric")

    def test_a_shell_that_waits_for_its_child_is_left_out(self) -> None:
        self.record("-q", "--wall", "sh", "-c", "sleep 1; true")
        self.assertAlmostEqual(self.ask("top", "--metric", "wall")["total"] / 1e9, 1, delta=0.35)

    def test_no_call_is_interrupted(self) -> None:
        said = self.record("-q", "--wall", PROGRAMS / "sleeper").stdout
        self.assertIn("nanosleep 0 poll 0 epoll_wait 0", said)
        waited = self.costs("line", "--metric", "wall")
        for calls in "sleeps +=", " polls +=", "epolls +=":
            self.assertGreater(waited[f"sleeper.c:{line_of('sleeper.c', calls)}"], 0.1e9, "each waits for 0.4 s")

    def test_attach_sees_a_blocked_process(self) -> None:
        running = Running(["sleep", 60], self.folder, on_terminal=False)
        self.addCleanup(running.close)
        self.call(*self.wrapper, LINECOST, "attach", running.process.pid, "--wall", "--seconds", 1, "-q")
        self.assertAlmostEqual(self.ask("top", "--metric", "wall")["total"] / 1e9, 1, delta=0.35)

    @with_each_julia
    def test_a_task_waits_on_its_own_line(self, julia: str) -> None:
        self.record("-q", "--wall", julia, "--startup-file=no", "-t", 3, SOURCES / "waits.jl")
        top = self.ask("top", "--metric", "wall")
        found = collections.Counter[int]()
        for row in top["rows"]:
            if (row.get("file") or "").endswith("waits.jl"):
                found[row["line"]] += row["self"] / 1e9
        for text, seconds in {"in a task": 0.8, "fetching": 0.8, "in C": 0.4, "at top level": 0.5}.items():
            waited = found[line_of("waits.jl", text)]
            self.assertTrue(0.8 * seconds < waited < seconds + 0.7, f"{text}: {found}")
        self.assertLess(top["total"], self.ask("info")["duration_ns"] + 2e9, "idle threads are counted")

    @with_each_julia
    def test_a_top_level_line_that_blocks_in_c_keeps_its_wait(self, julia: str) -> None:
        self.record("-q", "--wall", julia, "--startup-file=no", SOURCES / "top_level_calls.jl")
        rows = self.ask("top", "--metric", "wall", "--hide", "cause:compile")["rows"]
        found = {row["name"]: row["self"] / 1e9 for row in rows}
        for label in ("# statement", "# in a block"):
            self.assertGreater(found.get(f"top_level_calls.jl:{line_of('top_level_calls.jl', label)}", 0), 0.3, found)

    @with_each_julia
    def test_a_hang_after_a_flood_of_waits_is_on_its_own_line(self, julia: str) -> None:
        (self.folder / "hung.jl").write_text(
            "function pong(c)\n"
            "    for _ in 1:3_000; @noinline take!(c); end\n"
            "    @noinline take!(c)\n"
            "    nothing\n"
            "end\n"
            "@noinline deep(c, n) = n == 0 ? (pong(c); 0) : deep(c, n - 1) + 1 # makes each walk dear\n"
            "c = Channel{Int}(0); t = @async deep(c, 500)\n"
            "(foreach(i -> put!(c, i), 1:3_000); yield(); Libc.systemsleep(1.0))\n")
        self.record("-q", "--wall", julia, "--startup-file=no", "hung.jl")
        self.assertGreater(self.costs("line", "--metric", "wall")["hung.jl:3"], 0.8e9)

    @with_each_julia
    def test_a_hang_is_seen_when_the_process_is_killed(self, julia: str) -> None:
        (self.folder / "hung.jl").write_text(
            "pong(c) = while true take!(c) end\n"
            "c = Channel{Int}(0); t = @async pong(c)\n"
            "foreach(i -> put!(c, i), 1:50_000); foreach(wait, [@async 1 for _ in 1:50_000])\n"
            "@async (Libc.systemsleep(1.5); ccall(:kill, Cint, (Cint, Cint), getpid(), 9))\n"
            "wait(t)\n")
        self.call(*self.wrapper, LINECOST, "run", "-q", "--wall", julia, "--startup-file=no", "hung.jl", status=137)
        top = self.ask("top", "--metric", "wall")
        found = {row["line"]: row["self"] / 1e9 for row in top["rows"] if (row.get("file") or "").endswith("hung.jl")}
        lifetime = self.ask("info")["duration_ns"] / 1e9
        for line in (1, 5):
            self.assertTrue(1.4 < found.get(line, 0) < lifetime + 0.3, found)
        self.assertLess(top["total"] / 1e9 - found[1] - found[5] - found.get(3, 0), 2 * lifetime, "idle tasks count")


class WallWithoutPerf(WithoutPerf, Wall):
    pass


if __name__ == "__main__":
    unittest.main()
