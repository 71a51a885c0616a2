# scaling.jl CASE [mended], with two threads: `serial` and `uneven` as in scaling.c, and `blas`, in which one thread works
# alone and then BLAS does on two.
using LinearAlgebra
include("burn.jl")

const ROUNDS = 16
const UNIT = 25_000_000

@noinline alone(work) = @burn work # serial
@noinline together(work) = @burn work # together

function serial(unit, mended)
    seconds_alone = 0.0
    for _ in 1:ROUNDS
        mended || (seconds_alone += @elapsed alone(unit))
        Threads.@threads for _ in 1:2
            together(mended ? unit * 3 ÷ 2 : unit)
        end
    end
    return seconds_alone
end

function uneven(unit, mended)
    sizes = mended ? [1:2:32; 2:2:32] : collect(1:32)
    for _ in 1:ROUNDS
        Threads.@threads for size in sizes # uneven-loop
            together(size^2 * unit ÷ 4096)
        end
    end
    return 0.0
end

function blas(unit, _)
    BLAS.set_num_threads(2)
    a = fill(1.0, 100 + unit ÷ 25_000, 100 + unit ÷ 25_000)
    b = copy(a)
    seconds_alone = 0.0
    for _ in 1:ROUNDS
        seconds_alone += @elapsed alone(unit)
        mul!(b, a, a) # BLAS
    end
    return seconds_alone
end

const CASE = getfield(Main, Symbol(ARGS[1]))
CASE(1, length(ARGS) > 1)
const RESULT = @timed CASE(UNIT, length(ARGS) > 1)
println(RESULT.time, " ", RESULT.value)
