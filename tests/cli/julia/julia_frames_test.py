"""Julia's stacks as its authors see them: top-level lines, the interpreter, what was compiled, and readable names."""
import collections
import statistics
import unittest
from pathlib import Path

from harness import BUILD, LINECOST, PROGRAMS, SOURCES, Case, line_of, with_each_julia

AGENT = BUILD / "liblinecost-agent.so"
MAIN, INCLUDED = "statements.jl", "statements_included.jl"
START = f'ccall((:linecost_start, "{AGENT}"), Cstring, (Cstring, Ptr{{Cvoid}}), "{LINECOST}", C_NULL) == C_NULL || exit(1)'
STOP = f'ccall((:linecost_stop, "{AGENT}"), Cstring, ()) == C_NULL || exit(1)'
SPIN = "@noinline spin(n) = sum(_ -> rand(), 1:n * 2_000_000)"
# Each of these lines has `spin` run as long as the others do.
EQUAL_LINES = [(MAIN, label) for label in ("statement", "first in block", "second in block", "timed", "expanding",
                                           "slow macro", "eval", "parsed", "after an exception", "quoted", "same file",
                                           "global loop")] + [(INCLUDED, "in module"), (INCLUDED, "compiled loop")]


def place(file, label):
    lines = (SOURCES / file).read_text().splitlines()
    return file, next(number for number, line in enumerate(lines, 1) if line.endswith(f"# {label}"))


class JuliaFrames(Case):
    def lines(self, *options, column="total"):
        found = collections.Counter()
        for row in self.ask("top", "--by", "line", *options)["rows"]:
            found[Path(row["file"] or "").name, row["line"]] += row[column]
        return found

    def functions(self, *options):
        rows = self.ask("top", "--by", "function", *options)["rows"]
        return {(row["module"], row["function"], row["signature"]) for row in rows}

    def assert_alike(self, found, places):
        usual = statistics.median(found[each] for each in places)
        self.assertGreater(usual, 0, found)
        for each in places:
            self.assertTrue(usual / 3 < found[each] < usual * 3, f"{each} in {found}")

    def assert_statements(self):
        spinning = self.lines("--under", "spin", "--not-under", "cause:gc")
        self.assert_alike(spinning, [place(*each) for each in EQUAL_LINES])
        self.assertEqual(spinning[place(MAIN, "include")],
                         self.ask("top", "--under", f"file:{INCLUDED}", "--under", "spin")["total"])
        everything = self.lines()
        length = len((SOURCES / MAIN).read_text().splitlines())
        self.assertEqual([line for file, line in everything if file == MAIN and line > length], [])
        self.assertGreater(everything[place(MAIN, "using")], 20e6)
        compiles = "file:%s:%d" % place(MAIN, "compiles")
        self.assertIn(("Main", "fresh", "(::Vector{Float16})"), self.functions("--by", "compiled", "--under", compiles))
        for label in ("in module", "compiled loop"):
            rows = self.ask("top", "--by", "module", "--under", "file:%s:%d" % place(INCLUDED, label))["rows"]
            self.assertIn("Main.Inner", [row["name"] for row in rows], label)
        self.assertIn(("Main.Inner", "twice", None), self.functions())
        self.assertEqual([stack for stack, _ in self.stacks() if "top-level scope;top-level scope" in ";".join(stack)
                          and "spin" in stack], [])
        self.assert_stacks_are_whole()
        return everything

    @with_each_julia
    def test_every_statement_pays_for_what_it_sets_off(self, julia):
        self.record("-q", julia, "--startup-file=no", SOURCES / MAIN)
        self.assert_statements()
        self.assertEqual({file for file, _ in self.lines("--under", "spin")} - {""}, {MAIN, INCLUDED})

    @with_each_julia
    def test_the_same_when_loaded_late_and_under_the_statement_that_was_running(self, julia):
        self.call(julia, "--startup-file=no", "-e", f'begin\n{START}\ninclude("{SOURCES / MAIN}")\n{STOP}\nend')
        self.assertGreater(self.assert_statements()["none", 3], 0.9 * self.ask("top")["total"])

    @with_each_julia
    def test_compiling_is_charged_to_a_top_level_loop_and_to_a_method_that_comes_with_its_caller(self, julia):
        steps = "; ".join(f"for i in 1:9 values[i] = sqrt(abs(values[i]) + {step}) end" for step in range(40))
        (self.folder / "loop.jl").write_text(f"""const values = zeros(9)
            for _ in 1:2 {steps} end
            @noinline function large(values) {steps} end
            small(values) = large(values)
            small(values)""")
        self.record("-q", julia, "--startup-file=no", "loop.jl")
        rows = self.ask("top", "--by", "compiled", "--under", "file:loop.jl:2", "--under", "cause:compile")["rows"]
        self.assertGreater(sum(row["self"] for row in rows if row["function"] == "top-level scope"),
                           0.5 * sum(row["self"] for row in rows), rows)
        rows = self.ask("top", "--by", "compiled", "--under", "file:loop.jl:5", "--under", "cause:compile")["rows"]
        self.assertEqual(rows[0]["function"], "large", rows)

    @with_each_julia
    def test_namesakes_in_two_modules_of_one_file_are_two_functions(self, julia):
        body = "step(x) = x + rand()\n@noinline work(n) = foldl((x, _) -> step(x), 1:n; init = 0.0)"
        (self.folder / "two.jl").write_text(f"module A\n{body}\nend\nmodule B\n{body}\nend\nA.work(10^8), B.work(10^8)\n")
        self.record("-q", julia, "--startup-file=no", "two.jl")
        for name in ("work", "step"):
            for container, modules in (("Main.A", ["Main.A"]), ("Main.B", ["Main.B"]), ("two.jl", ["Main.A", "Main.B"])):
                rows = self.ask("top", "--by", "function", "--under", f"function:{name}@{container}")["rows"]
                self.assertEqual(sorted(row["module"] for row in rows if row["function"] == name), modules)

    @with_each_julia
    def test_interpreted_functions_have_their_names_and_lines(self, julia):
        (self.folder / "slow.jl").write_text("""function walk(n::Int)
            for _ in 1:n
                sum(1:2)
                isodd(n)
            end
        end
        function outer(n)
            walk(n)
            walk(n)
        end
        outer(20_000)""")
        self.record("-q", julia, "--startup-file=no", "--compile=min", "slow.jl")
        lines = self.lines("--under", "walk")
        self.assert_alike(lines, [("slow.jl", 8), ("slow.jl", 9)])
        self.assertGreater(lines["slow.jl", 3], 0)
        self.assertEqual(lines["slow.jl", 11], self.ask("top", "--under", "walk")["total"])
        self.assertIn("Main", [module for module, name, _ in self.functions() if name == "outer"])

    @with_each_julia
    def test_tasks_that_evaluate_at_once_keep_their_own_lines(self, julia):
        for name, blank_lines in (("left_task", 1), ("right_task", 5)):
            (self.folder / f"{name}.jl").write_text("\n" * blank_lines + f"{name}()\n")
        (self.folder / "both.jl").write_text(f"""{SPIN}
            @noinline left_task() = sum(_ -> (yield(); spin(1)), 1:10)
            @noinline right_task() = sum(_ -> (yield(); spin(1)), 1:10)
            @sync for name in ("left_task", "right_task")
                Threads.@spawn include(joinpath(@__DIR__, name * ".jl"))
            end""")
        self.record("-q", julia, "--startup-file=no", "-t2", "both.jl")
        for name, line in (("left_task", 2), ("right_task", 6)):
            under = self.lines("--under", name, "--under", "spin")
            self.assertEqual([each for each in under if each[0] in ("left_task.jl", "right_task.jl")], [(f"{name}.jl", line)])

    @with_each_julia
    def test_what_cannot_be_read_or_hooked_is_said_and_its_line_is_marked(self, julia):
        (self.folder / "block.jl").write_text(f"{SPIN}\nbegin\n    spin(10)\n    spin(10)\nend\n")
        for preloaded, lines, unsure in ("", {3, 4}, set()), (PROGRAMS / "unknown_julia.so", {2}, {2}):
            self.record("--zones", "--allocs", "--wall", "env", f"LD_PRELOAD={preloaded}", julia, "--startup-file=no", "block.jl")
            rows = [row for row in self.ask("top", "--under", "spin")["rows"] if row["name"].startswith("block.jl")]
            self.assertEqual({row["line"] for row in rows} - {1}, lines)
            self.assertEqual({row["line"] for row in rows if "unsure-line" in str(row["findings"])} - {1}, unsure)
            self.assertEqual([note.split(", so")[0] for note in self.ask("info")["notes"] if "This Julia's" in note],
                             ["This Julia's ijl_restore_incremental could not be hooked"] if preloaded else [])

    @with_each_julia
    def test_each_way_to_write_a_function_reads_well(self, julia):
        self.record("-q", julia, "--startup-file=no", SOURCES / "forms.jl")
        functions = self.functions("--under", "spin")
        self.assertEqual({module for module, name, _ in functions if name != "top-level scope"} - {None}, {"Main.Forms"})
        names = {name for _, name, _ in functions if name}
        self.assertLessEqual({"keywords", "Callable", "@generated body", "apply", "main"}, names)
        self.assertEqual([name for name in names if "#" in name], [])
        self.assertEqual({signature for _, name, signature in functions if name == "keywords"} - {None},
                         {"(::Int64; scale::Float64)"})
        self.assert_alike(self.lines("--under", "spin"),
                          [("forms.jl", line_of("forms.jl", f"# {label}")) for label in ("do block", "threads", "comprehension")])


if __name__ == "__main__":
    unittest.main()
