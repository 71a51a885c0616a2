# misplaced.jl [sent]: Julia itself gives the cost of each marked line to another line. Start Julia with -t2.
# Lines with the same word before the colon do the same amount of work.
using Distributed

mutable struct Hit
    distance::Float64
end
mutable struct Checked
    distance::Float64
    Checked(n) = new(spin(n)) # inner constructor
end
Base.@kwdef mutable struct Options{T}
    size::T = 1
end

# An immutable struct with nothing but pointers, as an UpperTriangular is.
struct Wrapper
    items::Vector{Float64}
end

@noinline spin(n) = sum(_ -> rand(), 1:n)
@noinline other_spin(n) = sum(_ -> rand(), 1:n)
@noinline weigh(wrapper, n) = spin(n) + wrapper.items[1]
@inline twice(wrapper, n) = 2 * weigh(wrapper, n)
@inline apply(work, wrapper, n) = work(wrapper, n)
const SPINS = 400_000

function constructors(n)
    for i in 1:50_000 * n
        Base.donotdelete(Hit(i)) # constructor: plain
        Base.donotdelete(Options(size = i)) # constructor: keywords
    end
    Checked(SPINS * n)
end

function lost_calls(items, n)
    total, wrapper = 0.0, Wrapper(items)
    for _ in 1:n
        first = weigh(wrapper, SPINS) # call: first
        second = weigh(wrapper, SPINS) # call: second
        total += first * second
        total += twice(wrapper, SPINS) # call: inlined
        total += apply(weigh, wrapper, SPINS) # call: unnamed
    end
    total
end

# Base inlines these down to calls that no line of source names.
function calls_through_base(items, n)
    total, part = 0.0, view(items, 1:1)
    for _ in 1:n
        total += length(Dict(item => spin(SPINS) for item in items)) # base: dictionary
        total += sum(part)
        total += maximum(item -> spin(SPINS) + items[1], part) # base: reduction
    end
    total
end

function threaded(items, n)
    Threads.@threads for _ in 1:n
        weigh(Wrapper(items), SPINS) # threaded
    end
end

struct Slow
    count::Int
end
Base.iterate(slow::Slow, state = 0) = state < slow.count ? (spin(SPINS), state + 1) : nothing

function steps(n)
    total = 0.0
    for value in Slow(n) # loop header
        total += [value, "end"][begin] + sum(x for x in 1:2 if x > 0) #= end =#
    end
    total
end

macro spin_here()
    quote
        spin(SPINS) # macro body
    end
end
macro measured(code)
    quote
        local value = $(esc(code))
        value
    end
end
macro scaled(code)
    quote
        2 * $(esc(code))
    end
end

function macros(n)
    total = 0.0
    for _ in 1:n
        total += @spin_here # macro: own work
        total += @measured spin(SPINS) # macro: first argument
        total += @measured other_spin(SPINS) # macro: second argument
        total += @scaled spin(SPINS) # macro: first operand
        total += @scaled other_spin(SPINS) # macro: second operand
    end
    total
end

function sent(n)
    remotecall_fetch(only(workers())) do
        total = 0.0
        for _ in 1:n
            total += spin(SPINS) # sent: call
            total += @inline sum(_ -> rand(), 1:SPINS) # sent: inlined
            total += spin(SPINS) # sent: same call
            total += alias(SPINS) # sent: alias
            other_spin(untyped_spins) # sent: dynamic
        end
        total
    end
end

if "sent" in ARGS
    # Through a shell that stays, so that the worker is a grandchild.
    addprocs(1; exename = `sh -c '"$0" "$@"; exit' $(Base.julia_cmd()[1])`)
    @everywhere workers() begin
        @noinline spin(n) = sum(_ -> rand(), 1:n)
        const SPINS = 400_000
        @noinline other_spin(n) = sum(_ -> rand(), 1:n)
        @noinline third_spin(n) = sum(_ -> rand(), 1:n)
        const alias = third_spin
        untyped_spins = SPINS
    end
    sent(150)
    @distributed (+) for _ in 1:150
        spin(SPINS) # distributed
    end
else
    constructors(150)
    lost_calls([1.0], 150) # top level
    calls_through_base([1.0], 150)
    threaded([1.0], 150)
    steps(150)
    macros(150)
end
