# stalls.jl SECONDS CASE...: as stalls.c, for each case in turn. With PROFILE=1, Julia's own profiler watches, and each
# case prints the samples on each line of this file, charged to the innermost frame that is in it.
using Random

@noinline function stride(grid)
    total = 0.0
    for i in axes(grid, 1)
        for j in axes(grid, 2)
            total += grid[i, j] # stride
        end
    end
    total
end

@noinline function chase(next)
    at, mix = rand(eachindex(next)), 0
    for i in 1:500_000
        @inbounds at = next[at] # chase
        mix += i * i
        mix ⊻= mix >> 3
    end
    at + mix
end

@noinline function divide(by)
    x, mix = by, 0
    for i in 1:5_000_000
        x = div(x + 0x7fffffffffffffff, by) # divide
        mix += i
        mix ⊻= mix >> 3
    end
    x + mix
end

@noinline function chain(values)
    total = 0.0
    for value in values
        total += value # chain
    end
    total
end

mutable struct Node
    next::Union{Node,Nothing}
    value::Int
    padding::NTuple{12,Int}
end

function shuffled_list()
    nodes = shuffle!([Node(nothing, i, ntuple(zero, 12)) for i in 1:1<<19])
    foreach((node, next) -> node.next = next, nodes, @view nodes[2:end])
    nodes
end

@noinline function list(node)
    mix = 0
    while node !== nothing
        mix += 1
        node = node.next # list
        mix ⊻= mix >> 2
    end
    mix
end

@noinline function field(nodes)
    mix = 0
    for node in nodes
        value = node.value # field
        mix *= 3
        mix += value
    end
    mix
end

const CASES = Dict("stride" => (stride, () -> ones(2048, 2048)), "chase" => (chase, () -> randcycle(1 << 23)),
                   "divide" => (divide, () -> UInt(3)), "chain" => (chain, () -> ones(2048)),
                   "list" => (list, first ∘ shuffled_list), "field" => (field, shuffled_list))

function repeat_for(seconds, work, input)
    stop = time() + seconds
    while time() < stop
        Base.donotdelete(work(input))
    end
end

function print_profile(Profile, case)
    data, frames = Profile.retrieve(include_meta=false)
    found = false
    for address in data
        found &= address != 0
        for frame in (found || address == 0 ? () : frames[address])
            string(frame.file) == @__FILE__() && !found || continue
            println(case, " ", frame.func, " ", frame.line)
            found = true
        end
    end
end

for case in ARGS[2:end]
    work, make_input = CASES[case]
    input, seconds = make_input(), parse(Float64, ARGS[1])
    repeat_for(0.001, work, input)
    if haskey(ENV, "PROFILE")
        Profile = Base.require(Main, :Profile)
        invokelatest(Profile.clear)
        invokelatest(Profile.start_timer)
        repeat_for(seconds, work, input)
        invokelatest(Profile.stop_timer)
        invokelatest(print_profile, Profile, case)
    else
        repeat_for(seconds, work, input)
    end
end
