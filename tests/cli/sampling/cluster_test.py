"""Ranks of MPI and Slurm jobs, and merging their files."""
import json
import os
import shutil
import subprocess
import unittest
from typing import Any

from harness import LINECOST, PROGRAMS, ROOT, Case, Running, Word, line_of, needs
from screen_harness import ScreenCase

# Loopback and shared memory only.
MPIRUN = ("mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "ob1", "--mca", "btl", "self,vader",
          "--mca", "oob_tcp_if_include", "lo")
IMBALANCE = PROGRAMS / "imbalance"
SHORT = (PROGRAMS / "split", 40)


def srun(rank: int, size: int = 3) -> tuple[str, ...]:
    return f"SLURM_PROCID={rank}", f"SLURM_STEP_NUM_TASKS={size}", "SLURM_NTASKS=8", "SLURM_STEP_ID=0"


class Job(Case):
    def record_in(self, variables: tuple[str, ...], *arguments: Word) -> str:
        return self.call("env", *variables, LINECOST, "run", *arguments).stderr

    def files(self) -> list[str]:
        return sorted(path.name for path in self.folder.iterdir())

    def ranks_in(self, file: str) -> list[Any]:
        return [process["rank"] for process in self.ask("info", file)["processes"]]


class Launchers(Job):
    def test_each_launcher_gives_a_rank_its_own_file(self) -> None:
        batch = ("SLURM_PROCID=0", "SLURM_NTASKS=8")
        cases = [(0, srun(0)), (1, srun(1)), (2, ("PMIX_RANK=2",)), (3, ("PMI_RANK=3", "PMI_SIZE=4", *batch)),
                 (4, ("OMPI_COMM_WORLD_RANK=4", "OMPI_COMM_WORLD_SIZE=5", *srun(1))),
                 (5, ("PALS_RANKID=5",)), (6, ("FLUX_TASK_RANK=6", "FLUX_JOB_SIZE=16", *srun(1))),
                 (7, ("MV2_COMM_WORLD_RANK=7", "MV2_COMM_WORLD_SIZE=16", *srun(1))), (8, ("ALPS_APP_PE=8",)),
                 (9, ("JSM_NAMESPACE_RANK=9", "JSM_NAMESPACE_SIZE=16")), (10, ("PMI_ID=10",)),
                 (11, ("RANK=11", "WORLD_SIZE=16", "TORCHELASTIC_RUN_ID=none", *srun(1)))]
        for rank, variables in cases:
            said = self.record_in(variables, "true")
            hint = "linecost: to join the ranks: linecost merge linecost.rank*.lcp -o job.lcp\n"
            self.assertEqual(said, "" if rank else hint)
            self.assertEqual(self.ranks_in(f"linecost.rank{rank}.lcp"), [rank])
        self.assertEqual(len(self.files()), len(cases))

    def test_one_task_and_a_scripts_shell_are_ordinary_runs(self) -> None:
        for variables in [srun(0, 1), ("SLURM_PROCID=0", "SLURM_NTASKS=8"), (*srun(0), "SLURM_STEP_ID=4294967290"),
                          ("OMPI_COMM_WORLD_RANK=0", "OMPI_COMM_WORLD_SIZE=1", "PMIX_RANK=0"),
                          ("PMIX_RANK=0", *srun(0, 1)), ("PMI_RANK=x",), ("RANK=1",),
                          ("FLUX_TASK_RANK=0", "FLUX_JOB_SIZE=1", "PMIX_RANK=0"), ("PMI_RANK=99999999999999999999",)]:
            with self.subTest(variables):
                self.assertIn("Saved to linecost.lcp.", self.record_in(variables, "true"))
                self.assertEqual(self.ranks_in("linecost.lcp"), [None])

    def test_an_interactive_shell_is_ordinary_and_what_it_launches_is_not(self) -> None:
        variables = (*srun(0), "SLURM_PTY_PORT=4000")
        shell = Running(["env", *variables, LINECOST, "run", "true"], self.folder, on_terminal=True)
        self.addCleanup(shell.close)
        self.assertIn("Saved to linecost.lcp.", shell.finish()[1])
        self.assertEqual(self.ranks_in("linecost.lcp"), [None])
        self.record_in(variables, "true")
        self.assertEqual(self.ranks_in("linecost.rank0.lcp"), [0])

    def test_the_hint_merges_the_files_of_any_name(self) -> None:
        for pattern, file in [("my run.lcp", "my run.rank1.lcp"), ("out", "out.rank1"), ("%r.lcp", "1.lcp"),
                              ("a%%r.x", "a%r.rank1.x")]:
            with self.subTest(pattern):
                self.record_in(srun(1), "-o", pattern, "true")
                self.assertIn(file, self.files())
                hint = self.record_in(srun(0), "-o", pattern, "true").partition("ranks: linecost")[2]
                self.call("sh", "-c", f'"$0" {hint}', LINECOST)
                self.assertEqual(self.ranks_in("job.lcp"), [0, 1])

    def test_a_static_program_has_its_rank(self) -> None:
        self.record_in(srun(2), PROGRAMS / "static_split", 40)
        self.assertEqual(set(self.ranks_in("linecost.rank2.lcp")), {2})


class Merging(Job):
    def setUp(self) -> None:
        super().setUp()
        for rank, name in enumerate("ab"):
            self.record_in(srun(rank), "-q", *SHORT)
            (self.folder / f"linecost.rank{rank}.lcp").rename(self.folder / name)

    def test_the_output_may_be_an_input(self) -> None:
        parts = [self.ask("top", name)["total"] for name in "ab"]
        self.call(LINECOST, "merge", "a", "b", "-o", "a")
        rows = self.ask("top", "a", "--by", "process")["rows"]
        self.assertEqual({row["rank"]: row["self"] for row in rows}, dict(enumerate(parts)))
        self.assertTrue(self.ask("info", "a")["complete"])
        self.assertIn("(rank 1) ", self.call(LINECOST, "info", "a").stdout)
        self.assertIn("Rank 1 is in b and in another", self.call(LINECOST, "merge", "a", "b", "-o", "a").stderr)

    def test_a_failure_leaves_the_old_file_whole(self) -> None:
        self.record("-q", "--wall", "-o", "waits", "true")
        before, files = (self.folder / "a").read_bytes(), self.files()
        said = self.call(LINECOST, "merge", "b", "waits", "-o", "a", status=1).stderr
        self.assertIn("b has cpu (ns), but waits has cpu (ns), wall (ns)", said)
        self.assertIn("absent", self.call(LINECOST, "merge", "b", "absent", "-o", "a", status=1).stderr)
        said = self.call("prlimit", "--fsize=100", LINECOST, "merge", "a", "b", "-o", "a", status=1).stderr
        self.assertIn("File too large", said)
        self.assertEqual(((self.folder / "a").read_bytes(), self.files()), (before, files))

    def test_it_needs_inputs_and_an_output(self) -> None:
        self.assertIn("-o job.lcp", self.call(LINECOST, "merge", "a", status=2).stderr)
        self.assertIn("needs the files", self.call(LINECOST, "merge", "-o", "c", status=2).stderr)

    def test_text_shows_the_spread_at_any_width(self) -> None:
        self.call(LINECOST, "merge", "a", "b", "-o", "job")
        for command in ("top", "report"):
            narrow = self.call("env", "COLUMNS=80", LINECOST, command, "job").stdout
            self.assertRegex(narrow, r"BURN\(6 \* unit\);.*\n.*min \S+ ms, mean \S+ ms, max \S+ ms on rank [01]\n")
            self.assertLessEqual(max(map(len, narrow.splitlines())), 80)
            wide = self.call("env", "COLUMNS=140", LINECOST, command, "job").stdout
            self.assertRegex(wide, r"min +mean +max +slowest +line.*\n.* ms +rank [01] +split\.c")
        self.assertRegex(self.call(LINECOST, "source", "job").stdout, r"BURN\(6 \* unit\);.*\n.*min \S+ ms, mean")

    def test_a_lines_spread_is_that_of_its_costs_in_the_inputs(self) -> None:
        self.call(LINECOST, "merge", "a", "b", "-o", "job")
        line = line_of("split.c", "BURN(6 * unit)")
        costs = [next(row["self"] for row in self.ask("top", name)["rows"] if row["line"] == line) for name in "ab"]
        spread = {"count": 2, "min": min(costs), "mean": sum(costs) / 2, "max": max(costs),
                  "slowest": costs.index(max(costs))}
        for rows in (self.ask("top", "job")["rows"], self.ask("source", "job")["files"][0]["lines"]):
            self.assertEqual([row["ranks"] for row in rows if row["line"] == line], [spread])


class Foreign(Job):
    """Every figure follows from the text."""

    def test_any_format_merges_and_units_must_agree(self) -> None:
        (self.folder / "a.txt").write_text("main;solve 3\nmain;read 1\n")
        self.call(LINECOST, "merge", "a.txt", "-", "-o", "sum", stdin="main;solve 4\nmain 2\n")
        rows = self.ask("top", "sum", "--by", "function")["rows"]
        self.assertEqual({row["name"]: (row["self"], row["total"]) for row in rows},
                         {"solve": (7, 7), "main": (2, 10), "read": (1, 1)})
        self.record("-q", "true")
        said = self.call(LINECOST, "merge", "a.txt", "linecost.lcp", "-o", "sum", status=1).stderr
        self.assertRegex(said, r"a\.txt has \S+ \(samples\), but linecost\.lcp has cpu \(ns\)")

    def test_costs_of_calls_add_up_where_there_are_no_stacks(self) -> None:
        head, call = "events: Ir\nfl=a.c\n", "fn=main\n1 {}\ncfn=solve\ncalls=1 5\n2 {}\n"
        (self.folder / "a").write_text(head + call.format(1, 10) + "fn=solve\n5 10\n")
        (self.folder / "b").write_text(head + "fn=solve\n5 300\n" + call.format(20, 300))
        self.call(LINECOST, "merge", "a", "b", "-o", "sum")
        rows = self.ask("top", "sum", "--by", "function")["rows"]
        self.assertEqual({row["name"]: (row["self"], row["total"]) for row in rows},
                         {"solve": (310, 310), "main": (21, 331)})
        (self.folder / "c").write_text("main;solve 3\n")
        self.assertIn("c has stacks, unlike", self.call(LINECOST, "merge", "a", "c", "-o", "sum", status=1).stderr)
        self.assertIn("a has no stacks, unlike", self.call(LINECOST, "merge", "c", "a", "-o", "sum", status=1).stderr)


class Screens(Job, ScreenCase):
    def test_the_selected_line_has_its_spread_and_a_wide_terminal_has_columns(self) -> None:
        for rank, rounds in enumerate((40, 200)):
            self.record_in(srun(rank), "-q", PROGRAMS / "split", rounds)
        self.call(LINECOST, "merge", "linecost.rank0.lcp", "linecost.rank1.lcp", "-o", "linecost.lcp")
        phrase = self.call("env", "COLUMNS=80", LINECOST, "top").stdout.partition("min ")[2].partition("\n")[0]
        self.assertTrue(phrase.endswith("on rank 1"), phrase)
        self.open()
        self.expect("2 ranks", f"self: min {phrase}", without="slowest")
        self.press("s")
        self.expect("of the whole", f"self: min {phrase}")
        self.resize(150, 24)
        for key, heading in (("1", "slowest    your lines"), ("5", "slowest  function")):
            self.press(key)
            self.expect(heading, "rank 1  ")
        self.press("Right Right Right Right")
        self.expect("rank 0: split", "rank 1: split", without="slowest")


@needs(shutil.which("micromamba"), "DuckDB cannot be installed without micromamba")
class Manual(Job):
    """Runs the script and the query of docs/clusters.md, with a stand-in for srun."""

    def block(self, language: str) -> str:
        return (ROOT / "docs/clusters.md").read_text().partition(f"```{language}\n")[2].partition("```")[0]

    def test_the_query_over_the_scripts_jobs_agrees_with_top(self) -> None:
        launcher = """srun() {
            for ((r = 0; r < SLURM_NTASKS; r++)); do SLURM_PROCID=$r SLURM_STEP_NUM_TASKS=$SLURM_NTASKS "$@"; done
        }
        """
        solver = self.folder / "solver"
        solver.write_text(f'#!/bin/sh\nexec "{PROGRAMS / "split"}" $((20 + 40 * SLURM_PROCID))\n')
        solver.chmod(0o755)
        jobs = {"101": 2, "102": 3}
        for job, size in jobs.items():
            self.call("env", f"PATH={LINECOST.parent}:{os.environ['PATH']}", f"SLURM_JOB_ID={job}",
                      f"SLURM_NTASKS={size}", "bash", "-ec", launcher + self.block("sh"))
        prefix = subprocess.check_output([ROOT / "scripts/conda-tool", "duckdb", "duckdb-cli"], text=True).strip()
        answer = json.loads(self.call(f"{prefix}/bin/duckdb", "-json", "-c", self.block("sql")).stdout)
        for job, size in jobs.items():
            theirs = next(row for row in answer if row["job"] == job)
            [ours] = [row for row in self.ask("top", f"profiles/{job}.lcp")["rows"] if row["line"] == theirs["line"]]
            spread = ours["ranks"]
            self.assertEqual((theirs["ranks"], theirs["slowest"]), (size, size - 1))
            self.assertAlmostEqual(theirs["cpu_seconds"], ours["self"] / 1e9, delta=0.001)
            self.assertAlmostEqual(theirs["imbalance"], spread["max"] / spread["mean"], delta=0.01)


@needs(IMBALANCE.exists(), "Open MPI is not installed")
class OpenMpi(Job):
    def assert_imbalance(self, file: str) -> None:
        rows = {row["name"]: row for row in self.ask("top", file, "--by", "function")["rows"]}
        spread = rows["work"]["ranks"]
        self.assertEqual((spread["count"], spread["slowest"]), (3, 2))
        for figure, seconds in {"min": 0.1, "mean": 0.2, "max": 0.3}.items():
            self.assertAlmostEqual(spread[figure] / 1e9, seconds, delta=0.05)

    def test_each_rank_records_itself(self) -> None:
        said = self.call(*MPIRUN, "-n", 3, LINECOST, "run", IMBALANCE, "recv").stderr
        self.assertEqual(said.count("linecost:"), 1, said)
        self.call(LINECOST, "merge", *sorted(self.folder.glob("linecost.rank*.lcp")), "-o", "job.lcp")
        self.assert_imbalance("job.lcp")

    def test_one_recording_holds_the_launcher_and_its_ranks(self) -> None:
        self.record("-q", "--", *MPIRUN, "-n", 3, IMBALANCE)
        found = {(process["name"], process["rank"]) for process in self.ask("info")["processes"]}
        self.assertEqual(found, {("mpirun.openmpi", None), ("imbalance", 0), ("imbalance", 1), ("imbalance", 2)})
        self.assert_imbalance("linecost.lcp")

    def test_a_call_names_its_bytes_and_the_late_ranks_line(self) -> None:
        self.call(*MPIRUN, "--mca", "mpi_yield_when_idle", 0, "-n", 3, LINECOST, "run", "-q", PROGRAMS / "late")
        ranks = sorted(self.folder.glob("linecost.rank*.lcp"))
        self.call(LINECOST, "merge", *ranks, "-o", "job.lcp")
        self.call(LINECOST, "merge", "job.lcp", "-o", "again.lcp")
        for file in ("job.lcp", "again.lcp"):
            found = {(row["line"], each["kind"]): each["message"]
                     for row in self.ask("top", file, "--limit", 0)["rows"] for each in row["findings"]}
            for call, size, rank, mark in [("MPI_Allreduce", 16, 2, "the sum"), ("MPI_Waitall", 800, 0, "the message")]:
                waits, late = line_of("mpi/late.c", f"{call}("), line_of("mpi/late.c", f"late for {mark}")
                self.assertRegex(found[waits, "communication"], rf"^{call} of {size} B, .* rank {rank}\b.* late\.c:{late}\b")
                self.assertRegex(found[late, "late-rank"], rf"on rank {rank}\b.* in {call} at late\.c:{waits}\b")
        said = self.call("env", "TMPDIR=absent", LINECOST, "merge", *ranks, "-o", "job.lcp").stderr
        self.assertIn("were not worked out: cannot make a file in absent", said)


if __name__ == "__main__":
    unittest.main()
