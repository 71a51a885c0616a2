"Stands in for the package of this name, whose `@timeit` opens a section with `push!` and closes it with `pop!`."
module TimerOutputs

struct TimerOutput
    open::Vector{String}
    entered::Vector{String}
end

function Base.push!(to::TimerOutput, label::String)
    push!(to.open, label)
    return push!(to.entered, label)
end

Base.pop!(to::TimerOutput) = pop!(to.open)

end
