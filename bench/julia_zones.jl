# Prints what a zone and a tracked call add to a loop, in ns: while nobody records, and then while recorded.
# Last comes what it adds to time the call by hand.
using LineCost

@noinline step(x::UInt) = x * 0x2545f4914f6cdd1d + 1
bare(count::Int) = (x = UInt(1); for _ in 1:count x = step(x) end; x)
zoned(count::Int) = (x = UInt(1); for _ in 1:count x = @zone "BENCH" "step" step(x) end; x)
@track tracked(count::Int) = (x = UInt(1); for _ in 1:count x = step(x) end; x)
by_hand(count::Int) = (x = UInt(1); for _ in 1:count start = time_ns(); x = step(x); KEPT[] = time_ns() - start end; x)

const KEPT = Ref{UInt}()
best(loop::Function, count::Int) = minimum(@elapsed(KEPT[] = loop(count)) for _ in 1:200) / count * 1e9
added(count::Int) = println(best(zoned, count) - best(bare, count), " ", best(tracked, count) - best(bare, count))

added(100_000)
@profview added(5_000) zones=true output="linecost.lcp" view=:none
println(best(by_hand, 5_000) - best(bare, 5_000))
