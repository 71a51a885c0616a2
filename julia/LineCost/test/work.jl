"Code that defines `name(n)`, nearly all of whose time is on line 3."
definition(name::String)::String = """
    function $name(n)
        total = 0.0
        for i in 1:n total += sin(total + i) end # "slow" & <b>
        total
    end"""

"Rounds that take a few tenths of a second."
const ROUNDS = 10_000_000

"The costliest line of the last profile, apart from compilation."
slowest()::NamedTuple = first(LineCost.rows(not_under="cause:compile"))

"What the last profile holds of a file."
stored_text(file::String)::String = LineCost.output_of(["source", "--file", file, LineCost.latest()])
