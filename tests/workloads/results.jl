# What the package gives as data, and for `using`. It needs packages/ on the load path, and throws if a test fails.
using LineCost, Test, TimerOutputs

include("work.jl")
const NUMBERS = rand(20_000)
slices(count) = for _ in 1:count Base.donotdelete(sum(NUMBERS[2:end-1])) end
const SLICE_LINE = @__LINE__() - 1

function printed_by(code::Expr)::String
    open(file -> redirect_stdout(() -> eval(code), file), "printed.txt", "w")
    return read("printed.txt", String)
end

@testset "a short expression is repeated, and its rows have findings and margins" begin
    @profview count = (slices(1); 7) repeat=true rate=4000 view=:none output="slices.lcp"
    row = first(LineCost.rows(hide="cause:compile"))
    @test (count, row.line, [finding.kind for finding in row.findings]) == (7, SLICE_LINE, [Symbol("slice-copy")])
    @test row.self > 50e6 && 0 <= row.margin < row.self
    @test_throws "repeat= takes true or false" @profview 1 repeat=3 view=:none
end

@testset "changes, callers and files need no shell" begin
    @profview work(0.1) view=:none
    gone = only(filter(row -> row.func == "slices", LineCost.changes("slices.lcp"; by=:function)))
    @test gone.old > 50e6 && gone.new == 0
    @test "getindex" in [callee.func for callee in LineCost.callers(slices, "slices.lcp").callees]
    @test occursin(";slices;getindex;", read(LineCost.save("stacks.txt", "slices.lcp"; to=:folded), String))
    @test occursin(r"\A<!doctype html>"i, read(LineCost.html("page.html"), String))
    @test_throws LineCost.LineCostError LineCost.save("a.out"; to=:nothing_known)
end

@testset "@profview_allocs leads with allocations, and keeps their cure" begin
    text = printed_by(:(@profview_allocs slices(20_000)))
    @test occursin(r"B\b", first(split(text, '\n'; keepempty=false)))
    @test occursin("@views", text)
end

const TIMER = TimerOutputs.TimerOutput([], [])
function timed()
    for label in ("outer", "inner")
        push!(TIMER, label)
        work(0.02)
    end
    return [pop!(TIMER), pop!(TIMER)]
end
timed()
closed = @profview timed() zones=true view=:none

@testset "TimerOutputs' sections are zones, and still its own" begin
    zones = Dict(row.name => row for row in LineCost.rows(by=:zone, metric=:zone))
    @test zones["outer"].total > zones["inner"].total >= 15e6
    @test (closed, length(TIMER.entered)) == (["inner", "outer"], 4)
end

Base.isprecompiled(Base.identify_package("Spoiler")) || Base.compilecache(Base.identify_package("Spoiler"))
text = printed_by(:(@profview begin
    using Starter
    Starter.first_weight(Any[1])
    using Spoiler
    Starter.first_weight(Any[1])
end))

@testset "loading shows each package, its __init__, and the method that spoiled code" begin
    loads = Dict(load.name => load for load in LineCost.loads())
    @test loads["Starter"].load >= loads["Starter"].init >= 20e6
    @test loads["Spoiler"].init == 0 && isempty(loads["Starter"].invalidations)
    cause = only(loads["Spoiler"].invalidations)
    @test (cause.method.name, cause.method.line) == (:weight, 6) && cause.invalidated >= cause.recompiled >= 1
    @test occursin(r"Spoiler\n +↳ weight\(::Symbol\) at Spoiler.jl:6 invalidated", text)
end
println("all passed")
