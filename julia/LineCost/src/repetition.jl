# `repeat=true`: runs a short expression until there are enough samples.

const ENOUGH_SAMPLES = 1000
"An expression that mostly waits would never gather them."
const LONGEST_REPETITION_NS = 5 * 10^9

process_cpu_ns()::Int = 1000 * ccall(:clock, Clong, ())

"CPU time, less that of compiling: the first run of a short expression may take long."
running_ns()::Int = process_cpu_ns() - Int(Base.cumulative_compile_time_ns()[1])

"Call it before the first run. Gives the `running_ns` at which there are enough samples, or `nothing` for no repetition."
function plan_repetition(recording::Recording, @nospecialize(wanted))::Union{Int,Nothing}
    expect(:repeat, wanted, Bool, "true or false")::Bool || return nothing
    Base.cumulative_compile_timing(true)
    return running_ns() + ENOUGH_SAMPLES * 10^9 ÷ max(recording.options.rate, 1)
end

function repeat_until(again::F, enough::Union{Int,Nothing})::Nothing where {F}
    enough === nothing && return
    deadline, batch = time_ns() + LONGEST_REPETITION_NS, 1
    while running_ns() < enough && time_ns() < deadline
        start = time_ns()
        for _ in 1:batch
            Base.donotdelete(@noinline again())
        end
        # Reading the clocks must be no part of the profile of an expression that takes nanoseconds.
        time_ns() - start < 10^7 && (batch *= 2)
    end
end

end_repetition(enough::Union{Int,Nothing})::Nothing = enough === nothing ? nothing : (Base.cumulative_compile_timing(false); nothing)

"The first run is where the user wrote it, and gives the value and makes the assignments. The others are in a closure."
function repeated(expression::Any, wanted::Any, place::LineNumberNode)::Expr
    work = expression
    while Meta.isexpr(work, :(=), 2) && !is_signature(work.args[1])
        work = work.args[2]
    end
    again = esc(Expr(:->, Expr(:tuple), Expr(:block, place, work)))
    body = Expr(:block, Expr(:local, Expr(:(=), :value, esc(expression))), :(repeat_until($again, enough)), :value)
    return Expr(:block, :(local enough = plan_repetition(recording, $(esc(wanted)))),
                Expr(:tryfinally, body, :(end_repetition(enough))))
end
