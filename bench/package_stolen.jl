# Prints a line for each round: the percent of time lost to short pauses with no profiler, with Profile, and with ours.
# The gauge is that of tests/workloads/stolen.c.
using LineCost, Profile

@noinline function spin(span::Int)::Float64
    start = last = time_ns()
    stolen = 0
    while (now = time_ns()) - start < span
        2_000 < now - last < 1_000_000 && (stolen += Int(now - last))
        last = now
    end
    return 100 * stolen / span
end

@noinline under(depth::Int)::Float64 = depth == 0 ? spin(500_000_000) : abs(under(depth - 1))

function rounds(count::Int, rate::Int)::Nothing
    Profile.init(delay=1 / rate)
    for _ in 1:count
        Profile.clear()
        println(under(30), " ", @profile(under(30)), " ", @linecost(under(30), rate=rate, output="linecost.lcp", view=:none))
    end
end

rounds(parse.(Int, ARGS)...)
