"""The package's lines stay right after an edit under Revise, and its own compilation is on none of them."""
import unittest

from harness import LINECOST, with_each_julia
from package_harness import START, PackageCase

# What LineCost reads of Revise 3.16 and CodeTracking 3. As there, a method that has only moved is not evaluated again:
# it keeps the expression that it was compiled from, and gets the new first line beside that.
REVISE = """
module Revise
module CodeTracking
    struct MethodInfoKey; mt::Nothing; sig::Type; end
    const method_info = IdDict{MethodInfoKey,Union{Missing,Vector{Tuple{LineNumberNode,Expr}}}}()
end
const watched_files = Dict(pwd() => (trackedfiles=Dict("hot.jl" => 1),))
const revision_queue, queue_errors, known = Set(), Dict(), Dict()
function revise(text)
    path = abspath("hot.jl")
    write(path, text)
    for code in filter(part -> part isa Expr, Meta.parseall(text; filename=path).args)
        method, compiled = get!(known, Base.remove_linenums!(copy(code))) do
            argmax(method -> method.primary_world, Base.invokelatest(methods, Core.eval(Main, code))), code
        end
        CodeTracking.method_info[CodeTracking.MethodInfoKey(nothing, method.sig)] = [(code.args[2].args[1], compiled)]
    end
end
end
Base.register_root_module(Revise)
"""

BEFORE = """function old(n)
    total = 0.0
    for i in 1:n total += sin(i) * scale end # moved
    foreach(1:n) do i
        Base.donotdelete(cos(i)) # closure
    end
    total
end
function inlined(x)
    Base.@inline
    exp(x) # inlined
end
"""
# Its hot line has the number that `old` was compiled with.
ADDED = """function added(n)
    total = 0.0
    for i in 1:n total += log(i) end # added
    for i in 1:n total += inlined(1 / i) end
    total
end
"""
AFTER = ADDED + BEFORE.replace("    total = 0.0\n", "    total = 0.0\n    # a comment inside\n\n")


class Revise(PackageCase):
    @with_each_julia
    def test_moved_methods_have_their_cost_beside_their_text(self, julia):
        for name, text in {"before": BEFORE, "after": AFTER}.items():
            (self.folder / name).write_text(text)
        self.julia(julia, "using LineCost; scale = 2\n" + REVISE + """
            Revise.revise(read("before", String)); old(1)
            Revise.revise(read("after", String)); added(1)
            @profview (old(3_000_000); added(6_000_000)) output="linecost.lcp" view=:none lint=true
            push!(Revise.revision_queue, 1); write("hot.jl", replace(read("after", String), "sin" => "tan"))
            @profview old(1_000_000) output="pending.lcp" view=:none""")
        [listing] = self.ask("source", "--file", "hot.jl", "--limit", 0)["files"]
        self.assertNotEqual(listing["origin"], "newer-than-code")
        costly = [line["text"] for line in listing["lines"] if line["self"]]
        for comment in ("# moved", "# closure", "# inlined", "# added"):
            self.assertTrue(any(text.endswith(comment) for text in costly), (comment, costly))
        self.assertFalse([text for text in costly if text.strip() in ("", "# a comment inside")])
        moved = next(number for number, text in enumerate(AFTER.splitlines(), 1) if text.endswith("# moved"))
        rows = {row["line"]: row for row in self.ask("top")["rows"]}
        self.assertEqual((rows[moved]["function"], rows[3]["function"]), ("old", "added"))
        self.assertIn("untyped-global", [finding["kind"] for finding in rows[moved]["findings"]])
        self.assertIn("hot.jl changed", self.call(LINECOST, "report", "pending.lcp").stdout)


class OwnCompilation(PackageCase):
    @with_each_julia
    def test_it_is_on_no_line_of_the_users(self, julia):
        (self.folder / "code/Tiny/src").mkdir(parents=True, exist_ok=True)
        (self.folder / "code/Tiny/src/Tiny.jl").write_text("module Tiny end")
        self.julia(julia, START + """LineCost.start(output="linecost.lcp", zones=true, view=:none)
            @zone "A" "b" work(0.01) text=1//2 size=Int8(1) color=Int16(1)
            LineCost.stop()
            LineCost.precompile("Tiny", output="tiny.lcp", view=:none)""")
        rows = self.ask("top", "--only", "cause:compile", "--under", "as_text")["rows"]
        self.assertEqual([row["file"] for row in rows], [None])
        rows = self.ask("top", "tiny.lcp", "--only", "cause:compile")["rows"]
        self.assertFalse([row for row in rows if (row["file"] or "").endswith("script.jl")])


if __name__ == "__main__":
    unittest.main()
