"""LineCost.jl in an ordinarily started Julia. Starting Julia is slow, so each script asserts several things itself."""
import unittest

from harness import LINECOST, PROGRAMS, ROOT, SOURCES, Running, line_of, with_each_julia
from package_harness import START, PackageCase

HELPERS = START + """
seconds(path...; query...) = sum(row.total for row in LineCost.rows(path...; by=:function, query...)
                                 if row.func == "work"; init=0.0) / 1e9
near(found, truth) = @assert abs(found - truth) < 0.06 "$found s, and the truth is $truth"
failure(action) = try action(); "no error" catch error sprint(showerror, error) end
"""
STAND_IN = "module Other; export @profview; macro profview(code) :(error()) end; end; using .Other\n"


class Package(PackageCase):
    @with_each_julia
    def test_the_macros_keep_value_and_scope_and_give_rows_with_perf_refused_too(self, julia):
        for self.wrapper in ((), (PROGRAMS / "noperf",)):
            said = self.julia(julia, HELPERS + f"""
                @assert 42 == @profview (kept = 1; work(0.3); 42)
                @assert kept == 1 && startswith(LineCost.latest(), joinpath(pwd(), "linecost-"))
                top = LineCost.rows()[1]
                @assert (top.func, top.line) == ("work", {line_of("work.jl", "sqrt")})
                near(LineCost.rows(by=:process)[1].self / 1e9, 0.3)
                LineCost.asm(work, limit=0)

                function inside(recording)
                    @linecost local_value = recording + 1 view=:none
                    @linecost (work(0.1); return local_value) view=:none output="100%p \\"é\\".lcp" rate=500
                    return 0
                end
                @assert inside(1) == 2
                near(seconds("100%p \\"é\\".lcp"), 0.1)""")
            self.assertRegex(said, r"(?s)work\.jl:\d+ +for i in .*Saved to .*/1\.lcp")
            self.assertEqual(said.count("Saved to"), 1)
            self.assertRegex(said, r"work  in \[jit\], from work\.jl")
            self.assertFalse((self.folder / "linecost.lcp").exists())

    @with_each_julia
    def test_the_packages_own_tests_which_try_notebooks_too(self, julia):
        self.assertRegex(self.julia(julia, f'include("{ROOT}/julia/LineCost/test/runtests.jl")'), r"LineCost +\| +(\d+) +\1 ")

    @with_each_julia
    def test_a_recording_can_be_read_in_the_middle_and_beside_profile(self, julia):
        said = self.julia(julia, HELPERS + """
            using Profile
            @profile work(0.0)
            LineCost.start(output="linecost.lcp", view=:none)
            work(0.2)
            LineCost.view()
            near(seconds(), 0.2)
            @profile work(0.2)
            @assert LineCost.stop() == abspath("linecost.lcp")
            @assert seconds() > 0.35 && Profile.len_data() > 100
            LineCost.start(output="never_stopped.lcp", view=:none)
            work(0.1)""")
        self.assertIn("work.jl:", said)
        self.assertEqual(len(self.ask("info")["processes"]), 1)
        self.assertTrue(self.ask("info", "never_stopped.lcp")["complete"])

    @with_each_julia
    def test_a_name_that_is_in_use_is_left_alone_and_the_other_one_is_read(self, julia):
        running = self.start("-o", "busy.lcp", PROGRAMS / "steady", 10)
        running.expect("ready")
        said = self.julia(julia, HELPERS + """
            @profview work(0.2) output="busy.lcp" view=:none
            near(seconds(), 0.2)
            write("mine.jl", "x = 1")
            print(failure(() -> @profview 1 output="mine.jl"))""")
        self.assertRegex(said, r"saved to \S*/busy\.\d\.lcp")
        self.assertIn("mine.jl is not a recording", said)
        running.send("\n")
        running.finish()
        self.assertIn("steady", self.ask("info", "busy.lcp")["command"])

    @with_each_julia
    def test_failures_name_their_cause_and_leave_the_package_usable(self, julia):
        cases = {
            "LineCost.view()": "nothing has been recorded",
            "LineCost.stop()": "no recording is running",
            "@profview 1 rat=1": "there is no option rat=",
            "@profview 1 wal=true": "gpu=, lint=, wall=",
            "@profview 1 gpu=1": "gpu= takes true or false",
            "@profview 1 rate=0": "from 1 to 20000",
            "@profview 1 rate=0.5": "rate= takes a whole number",
            "@profview 1 view=:paper": "not :paper",
            '@profview 1 output="no/folder.lcp"': "cannot write",
            "@eval @profview 1 2": "`2` is not one",
            "@profview (@profview 1) view=:none": "do not nest",
            "LineCost.rows(undr=work)": "--under",
            'LineCost.rows("absent.lcp")': "absent.lcp",
            'LineCost.precompile("Absent")': 'no package called "Absent"',
            'withenv(LineCost.start, "LINECOST" => "/no/linecost")': '"/no/linecost", which is not a program',
            '@profview (work(0.2); error("from inside")) output="linecost.lcp" view=:none': "from inside",
            'LineCost.rows(metric="wall")': "record with wall=true",
        }
        script = "".join(f"println(repr(failure(() -> {code})))\n" for code in cases)
        said = self.julia(julia, HELPERS + script + "near(seconds(), 0.2)").splitlines()
        for line, part in zip(said, cases.values()):
            self.assertIn(part, line.replace("\\", ""))
        self.assertTrue(self.ask("info")["complete"])

    @with_each_julia
    def test_another_exported_profview_is_no_ambiguity_in_either_order(self, julia):
        for start in (START + STAND_IN, STAND_IN + START):
            said = self.julia(julia, start + 'print("value ", @profview 42 view=:none)')
            self.assertIn("value 42", said)
            self.assertNotIn("must be qualified", said)

    @with_each_julia
    def test_under_run_the_outer_recording_covers_the_expression(self, julia):
        self.julia(julia, "using LineCost")
        done = self.record("-q", "--", julia, "--startup-file=no", "-e", START + """
            typed() = work(0.2)
            print(@profview (typed(); 42))""")
        self.assertEqual(done.stdout, "42")
        self.assertIn("recording this process from outside", done.stderr)
        self.assert_sampled("work", 0.15)
        [listing] = self.ask("source", "--file", "none")["files"]
        self.assertIn("typed() = work(0.2)", listing["lines"][2]["text"])

    @with_each_julia
    def test_lines_inserted_above_compiled_code_never_move_its_cost_silently(self, julia):
        said = self.julia(julia, f"""
            original = read("{SOURCES}/work.jl", String)
            insert(file) = write(file, "# inserted\\n"^10 * read(file, String))
            write("hot.jl", original); include("hot.jl"); insert("hot.jl")
            using LineCost
            record(name) = @profview Base.invokelatest(work, 0.2) output=name view=:none
            record("unknown.lcp")
            include("hot.jl"); record("included_again.lcp")
            insert("hot.jl"); record("edited.lcp")
            @profview (Base.invokelatest(work, 0.1); include("hot.jl")) output="both.lcp" view=:none
            print("done")""")
        self.assertIn("done", said)
        hot_line = "for i in 1:20_000 total += sqrt(i) end"
        for warned in ("unknown.lcp", "both.lcp"):
            self.assertEqual(self.stored_source(warned, "hot.jl")[0], "newer-than-code")
            self.assertIn("hot.jl changed", self.call(LINECOST, "report", warned).stdout)
        for right in ("included_again.lcp", "edited.lcp"):
            self.assertEqual(self.stored_source(right, "hot.jl"), ("changed", hot_line))
            self.assertNotIn("hot.jl changed", self.call(LINECOST, "report", right).stdout)

    @with_each_julia
    def test_a_failed_include_warns_and_a_new_signature_or_a_revision_in_place_does_not(self, julia):
        self.julia(julia, """using LineCost
            hot(arguments) = "function spin($arguments)\\n sum(sin, 1:n)\\nend\\n"
            load(text) = (write("hot.jl", text); try include("hot.jl") catch end)
            record(name, more...) = @profview Base.invokelatest(spin, 4 * 10^6, more...) output=name view=:none
            load(hot("n")); load("error()\\n" * hot("n")); record("failed.lcp")
            load("\\n\\n" * hot("n, m")); record("signature.lcp", 1)
            module Revise
                const watched_files = Dict(pwd() => (trackedfiles=Dict("hot.jl" => 1),))
                const revision_queue = Set(); const queue_errors = Dict()
            end
            Base.register_root_module(Revise)
            write("hot.jl", "# in place\\n\\n" * hot("n, m")); record("in_place.lcp", 1)
            write("hot.jl", hot("n, m")); record("moved.lcp", 1)""")
        for name, warns in {"failed": True, "signature": False, "in_place": False, "moved": True}.items():
            [listing] = self.ask("source", f"{name}.lcp", "--file", "hot.jl")["files"]
            self.assertEqual(listing["origin"] == "newer-than-code", warns, name)

    @with_each_julia
    def test_a_file_that_the_program_writes_has_changed_only_if_it_ran_before(self, julia):
        self.record("-q", "--", julia, "--startup-file=no", "-e", """
            for name in ("made", "edited") write("$name.jl", "$name(n) = sum(sin, 1:n)"); include("$name.jl") end
            sleep(0.05); write("edited.jl", "\\n" * read("edited.jl", String))
            made(4 * 10^6); edited(4 * 10^6)""")
        self.assertEqual(self.stored_source("linecost.lcp", "made.jl")[0], "stored")
        self.assertIn(self.stored_source("linecost.lcp", "edited.jl")[0], ("newer-than-code", "changed"))

    @with_each_julia
    def test_the_report_names_what_a_line_called_and_no_plumbing(self, julia):
        said = self.julia(julia, """using LineCost
            mix(n) = (x = 1; for i in 1:n x = xor(x, i) * 31 end; x)
            @profview mix(3 * 10^8)
            @profview for i in 1:300 @eval $(Symbol(:f, i))(x) = x end
            try @profview 1 output="missing/a.lcp" catch failure showerror(stdout, failure) end""")
        self.assertNotRegex(said, r"in xor|in \*|eval_body|jl_")
        self.assertIn("choose another file with output=", said)

    @with_each_julia
    def test_the_repl_shows_typed_lines_and_survives_ctrl_c(self, julia):
        repl = Running([julia, "--startup-file=no", "--banner=no"], self.folder, on_terminal=True)
        self.addCleanup(repl.close)

        def enter(text: str, *answers: str) -> None:
            repl.send(text + "\r")
            for answer in answers:
                repl.expect(answer)

        repl.expect("julia>")
        enter('using LineCost; secret = "hunter" * "2"', "hunter2")
        enter("function spin(n)\rtotal = 0.0\rfor i in 1:n total += sqrt(i) end\rtotal\rend", "generic function")
        enter('@profview spin(2 * 10^8) output="linecost.lcp"', "samples", "REPL[2]:3", "for i in 1:n", "Saved to")
        self.assertEqual(self.stored_source("linecost.lcp", "REPL[2]"), ("stored", "for i in 1:n total += sqrt(i) end"))
        self.assertNotIn("hunter", self.call(LINECOST, "source", "--limit", 0).stdout)
        enter('@profview (println(round(Int, spin(10^8) / 1e9)); while true GC.safepoint() end) output="cut.lcp"',
              "667\r\n")
        repl.send("\x03")
        repl.expect("Saved to")
        repl.expect("InterruptException")
        enter("exit()")
        self.assertEqual(repl.finish()[0], 0)
        self.assertTrue(self.ask("info", "cut.lcp")["complete"])
        self.assertGreater(self.costs("function", "cut.lcp")["spin"], 0)


if __name__ == "__main__":
    unittest.main()
