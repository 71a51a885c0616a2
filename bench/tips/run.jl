# run.jl SECONDS [NAME...]: profiles each slow way of writing Julia that the manual's Performance Tips warn of, and its
# mended twin, into NAME.lcp and NAME_mended.lcp. Prints each name with the seconds that one call takes.
#
# A comment `# NAME: KIND "words"` marks the line that is due a finding of that kind, with those words in its cure.
using Distributed, LineCost, LinearAlgebra, Logging, Random

@noinline keep(x) = Base.donotdelete(x)
"Hides a value from the compiler, and leaves its type known."
opaque(x::T) where {T} = Base.compilerbarrier(:const, x)

const FILES = joinpath.(@__DIR__, ["types.jl", "arrays.jl", "tweaks.jl"])
foreach(include, FILES)

cpu_seconds()::Float64 = ccall(:clock, Clong, ()) / 1e6

function spend(case::F, seconds::Float64)::Float64 where {F}
    start, calls = cpu_seconds(), 0
    while cpu_seconds() - start < seconds
        for _ in 0:calls÷100
            keep(case())
            calls += 1
        end
    end
    return (cpu_seconds() - start) / calls
end

function profile(name::String, seconds::Float64)::Nothing
    case = getglobal(Main, Symbol(name))
    spend(case, 0.001)
    each = @linecost spend(case, seconds) view=:none output="$name.lcp"
    println(name, " ", each)
end

function main(seconds::Float64, names::Vector{String})::Nothing
    BLAS.set_num_threads(1)
    global_logger(SimpleLogger(devnull))
    for name in names
        name == "two_trips" && addprocs(1)
        profile(name, seconds)
        profile(name * "_mended", seconds)
        name == "two_trips" && rmprocs(workers())
    end
end

main(parse(Float64, ARGS[1]), ARGS[2:end])
