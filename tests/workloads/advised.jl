# A comment of the form "finds KIND WORDS" marks each line that must get a finding with no option, with those words in it.
# No other line may get one. With an argument, it records itself.
using Distributed

# The test puts this package where packages are installed.
include(ENV["ADVISED_PACKAGE"])

const SPEND = quote
    function spend(f::F, microseconds=200_000) where {F}
        f()
        start = ccall(:clock, Clong, ())
        while ccall(:clock, Clong, ()) - start < microseconds
            f()
        end
    end
end
eval(SPEND)

const NUMBERS = rand(20_000)
@noinline keep(x) = (Base.donotdelete(x); nothing)

slice() = keep(sum(NUMBERS[2:end-1])) # finds slice-copy @views

function small()
    for x in NUMBERS
        keep([x, 1.0] + [2.0, x]) # finds small-arrays tuple
    end
end

@noinline add_up(list) = keep(sum(list)) # finds unstable made by `[]` at advised.jl:33

function untyped()
    list = []
    for x in NUMBERS
        push!(list, x)
    end
    for _ in 1:50
        add_up(list)
    end
end

@noinline apply_to(f::F, x) where {F} = f(x)
@noinline function pass_on(f)
    for x in NUMBERS
        apply_to(f, x) # finds unspecialised `apply_to(::Function, ::Float64)` is dispatched
    end
end

inside_package() = keep(Installed.weigh(NUMBERS)) # finds untyped-global (Installed.jl:5), `gravity`

function from_package()
    for x in NUMBERS
        keep(x * Installed.setting()) # finds untyped-global in `setting` (Installed.jl:3), `friction`
    end
end

function main()
    foreach(spend, (slice, small, untyped, () -> Base.invokelatest(pass_on, abs2), inside_package, from_package))
    remotecall_fetch(Core.eval, 2, Main, :(spend(on_worker, 1_000_000)))
end

addprocs(1; exeflags="--startup-file=no")
remotecall_wait(Core.eval, 2, Main, SPEND)
remotecall_wait(Core.eval, 2, Main, quote
    offset = 0.5
    on_worker() = (sum(x -> x + offset, 1:10_000); nothing) # finds untyped-global `+(::Int64, ::Any)` is dispatched
    nothing
end)

isempty(ARGS) || using LineCost
isempty(ARGS) ? main() : @eval @linecost main() view=:none output="linecost.lcp"
