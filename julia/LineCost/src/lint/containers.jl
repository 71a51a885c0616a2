# Containers whose elements have no concrete type, and where they were made.

"What a container of that type holds, or `nothing` if it is no container."
function element_type(type::Any)::Any
    isconcretetype(type) || return nothing
    type <: Base.Generator && return element_type(type.parameters[1])
    type <: AbstractDict && return valtype(type)
    return type <: AbstractArray || type <: AbstractSet ? eltype(type) : nothing
end

function holds_unstable(type::Any)::Bool
    element = element_type(type)
    return element !== nothing && is_unstable(element)
end

"How a statement that makes an empty container was written, or `nothing` for any other."
function spell_maker(code::Code, index::Int)::Union{Nothing,String}
    callee = callee_type(code, index)
    callee === nothing && return nothing
    words = value_of(code, index).args
    callee === typeof(Base.vect) && length(words) == 1 && return "[]"
    callee === typeof(getindex) && length(words) == 2 && operand_type(code, words[2]) <: Type &&
        return spell(code, words[2]) * "[]"
    return Base.isType(callee) && length(words) == 1 ? brief(callee.parameters[1]) * "()" : nothing
end

"The one concrete type of all that is pushed to the vector that a statement makes, or `nothing`."
function pushed_type(code::Code, maker::Int)::Any
    found, trail = nothing, Any[maker]
    for index in trail, user in users(code, index)
        value = value_of(code, user)
        value isa Expr || user in trail || push!(trail, user)
        callee_type(code, user) === typeof(push!) || continue
        type = operand_type(code, value.args[end])
        isconcretetype(type) && (found === nothing || found === type) || return nothing
        found = type
    end
    return found
end

function add_makers!(makers::Vector{Any}, code::Code, type::Any)::Nothing
    for index in 1:length(code.source.code)
        code.places[index] !== nothing && statement_type(code, index) === type || continue
        spell_maker(code, index) === nothing || push!(makers, Any[code, index])
    end
end

"The code and the statement that made a container, if only one in this method, or else in its callers, can have."
function find_maker(code::Code, operand::Any)::Union{Nothing,Vector{Any}}
    type, makers = operand_type(code, operand), Any[]
    while operand isa Core.SSAValue && !(value_of(code, operand.id) isa Expr)
        operand = value_of(code, operand.id)
    end
    slot_of(operand) == 0 && return nothing
    if slot_of(operand) > code.method.nargs
        add_makers!(makers, code, type)
        length(makers) > 1 && filter!(maker -> assigned_slot(code, maker[2]) == slot_of(operand), makers)
    elseif code.depth == 0
        for (method, signatures) in code.hot.callers
            instances = instances_that_ran(method, signatures)
            caller = isempty(instances) ? nothing : infer(method, instances[1].specTypes, code.hot, 0)
            caller === nothing || add_makers!(makers, caller, type)
        end
    end
    return length(makers) == 1 ? makers[1] : nothing
end

"`Vector{Any}, made by `[]` on line 3`, and how to give it a concrete element type."
function describe_container(code::Code, operand::Any)::Tuple{String,String}
    type, maker = operand_type(code, operand), find_maker(code, operand)
    element = element_type(type)
    cure = "use a concrete element type"
    if element isa UnionAll && isstructtype(element) && !comes_with_julia(parentmodule(element))
        cure *= "; if the parameters of $(brief(element)) are values that vary, keep them in fields"
    end
    maker === nothing && return brief(type), cure
    home, index = maker
    place, pushed = home.places[index], pushed_type(home, index)
    location = home === code ? "on line $(place.line)" : "at $(basename(place.file)):$(place.line)"
    pushed === nothing || (cure *= ", as in $(brief(pushed))[]")
    return "$(brief(type)), made by `$(spell_maker(home, index))` $location", cure
end
