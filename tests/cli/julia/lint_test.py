"""Julia's findings, with no option and with --infer, on programs whose comments say what must be found."""
import re
import unittest

from harness import BUILD, JULIAS, ROOT, SOURCES, LINECOST, Case, with_each_julia

WORKLOAD = SOURCES / "unstable.jl"
TRUTH = sorted((number, *match.groups()) for number, line in enumerate(WORKLOAD.read_text().splitlines(), 1)
               if (match := re.search(r"# finds (\S+) (\S+)$", line)))

ADVISED = SOURCES / "advised.jl"
PACKAGE = """module Installed
gravity, friction = 9.8, 0.5
setting() = friction
@noinline function weigh(masses)
    return sum(mass -> mass * gravity, masses)::Float64
end
end"""


class Unasked(Case):
    def check_findings(self, *command: str) -> None:
        package = self.folder / "packages/Installed/Ab1Cd/src/Installed.jl"
        package.parent.mkdir(parents=True, exist_ok=True)
        package.write_text(PACKAGE)
        done = self.call("env", f"ADVISED_PACKAGE={package}", *command)
        self.assertNotRegex(done.stderr, "(?i)error|warning|worker")
        [file] = self.ask("source", "--file", ADVISED.name)["files"]
        found = {line["line"]: [each for each in line["findings"] if each["kind"] != "unsure-line"] for line in file["lines"]}
        for number, text in enumerate(ADVISED.read_text().splitlines(), 1):
            due = re.search(r" # finds (\S+) (.*)$", text)
            with self.subTest(text):
                self.assertEqual([each["kind"] for each in found.get(number, [])], [due[1]] if due else [], found.get(number))
                if due:
                    self.assertIn(due[2], found[number][0]["message"])

    @with_each_julia
    def test_a_program_its_package_and_its_worker_get_their_cures(self, julia: str) -> None:
        """A worker takes long to start, so the first Julia is run as a script, and any other records itself."""
        if julia == JULIAS[0]:
            self.check_findings(str(LINECOST), "run", "-q", "--", julia, "--startup-file=no", str(ADVISED))
        else:
            self.check_findings(f"JULIA_LOAD_PATH={ROOT}/julia:@stdlib", f"JULIA_DEPOT_PATH={BUILD}/tests/depot:", f"LINECOST={LINECOST}",
                                julia, "--startup-file=no", str(ADVISED), "session")


class Lint(Case):
    def findings(self) -> list[tuple[int, str, str]]:
        """The line, the kind and the name of each finding in the workload."""
        [file] = self.ask("source", "--file", WORKLOAD.name)["files"]
        return sorted((line["line"], finding["kind"], finding["message"].split("`")[1])
                      for line in file["lines"] for finding in line["findings"] if finding["kind"] != "unsure-line")

    @with_each_julia
    def test_each_cause_is_found_once_and_the_lint_is_not_sampled(self, julia: str) -> None:
        self.record("--infer", julia, "--startup-file=no", WORKLOAD)
        self.assertEqual(self.findings(), TRUTH)
        table = self.call("env", "COLUMNS=200", LINECOST, "top", "--limit", 40).stdout
        for name in "x", "total":
            self.assertEqual(table.count(f"`{name}` is inferred as"), 1, table)
        self.assertLess(self.ask("top", "--under", "ijl_eval_string")["total"], 20e6)
        self.assertFalse({"lint.jl", "methods.jl", "rules.jl", "none"} & {name.split("/")[-1] for name in self.costs("file", "--all")})

    @with_each_julia
    def test_a_stable_program_has_no_findings(self, julia: str) -> None:
        said = self.record("-q", "--infer", julia, "--startup-file=no", WORKLOAD, "stable").stderr
        self.assertEqual((self.findings(), said), ([], ""))

    @with_each_julia
    def test_a_wrapped_program_keeps_its_output_and_status(self, julia: str) -> None:
        for ending, status in ("exit(7)", 7), ("error()", 1):
            code = f'atexit(() -> print(ARGS, LOAD_PATH == Base.DEFAULT_LOAD_PATH)); include("{WORKLOAD}"); {ending}'
            done = self.record("--infer", "sh", "-c", '"$@"; exit $?', "sh", julia, "--startup-file=no", "-e", code, "a",
                               status=status)
            self.assertEqual(done.stdout, '["a"]true')
            self.assertEqual(self.findings(), TRUTH)

    @with_each_julia
    def test_the_package_finds_the_same(self, julia: str) -> None:
        self.call("env", f"PATH={LINECOST.parent}:/usr/bin:/bin", f"JULIA_DEPOT_PATH={self.folder}/depot:", julia,
                  "--startup-file=no", f"--project={ROOT}/julia/LineCost", "-e",
                  f'using LineCost; @linecost include("{WORKLOAD}") lint=true view=:none output="linecost.lcp"')
        self.assertEqual(self.findings(), TRUTH)

    def test_a_program_with_no_julia_says_so(self) -> None:
        self.assertIn("no Julia code ran", self.record("-q", "--infer", "true").stderr)


if __name__ == "__main__":
    unittest.main()
