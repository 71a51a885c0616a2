# The findings in one method's code. Each is a place where uncertainty begins; what follows from it is left out.

struct Finding
    place::Place
    kind::String
    message::String
    cause::String # equal for the findings that one change would remove
    owner::Any    # the type of the function that it is in
    callee::Any   # the type of the function whose result it is about, or `nothing`
end

const LONGEST_TYPE = 60

function brief(type::Any)::String
    name = type_name(type)
    return length(name) > LONGEST_TYPE ? first(name, LONGEST_TYPE - 1) * "…" : name
end

function add!(found::Vector{Any}, code::Code, index::Int, kind::String, message::String, cause::String, callee::Any=nothing)
    push!(found, Finding(code.places[index], kind, message, cause, function_type(code.method.sig), callee))
end

function untyped_globals!(found::Vector{Any}, code::Code, index::Int)::Nothing
    for operand in operands(value_of(code, index))
        operand isa GlobalRef && operand_type(code, operand) === Any || continue
        type = brief(typeof(getglobal(operand.mod, operand.name)))
        message = "`$(operand.name)` is an untyped global, inferred as Any: pass it as an argument, or declare it const or ::$type"
        add!(found, code, index, "untyped-global", message, "global $(operand.mod) $(operand.name)")
    end
end

function boxed_variable!(found::Vector{Any}, code::Code, index::Int)::Nothing
    callee = callee_type(code, index)
    callee === typeof(getfield) || callee === typeof(setfield!) || return nothing
    box = value_of(code, index).args[2]
    operand_type(code, box) === Core.Box || return nothing
    name = spell(code, box)
    message = "`$name` is boxed, because a closure captures it and it is reassigned: use a Ref, or a new name for each value"
    add!(found, code, index, "boxed", message, "box $(code.method.file) $name")
    return nothing
end

"Why a call's result is uncertain although its arguments are not, and what that cause is called."
function explain(code::Code, index::Int)::Tuple{String,String}
    callee, words = callee_type(code, index), value_of(code, index).args
    holder = length(words) > 1 ? operand_type(code, words[2]) : Nothing
    if callee === typeof(getproperty) && holder !== Module
        field = "field `$(spell(code, words[3]))` of $(brief(holder))"
        return "give $field a concrete type, or a type parameter", field
    end
    cause = "$(code.method.file) $(code.method.line) $(spell(code, Core.SSAValue(index)))"
    if callee === typeof(getindex) || callee === typeof(iterate) || callee === typeof(Base.indexed_iterate)
        return "it comes from a $(brief(holder)); use a concrete element type", "$cause $(spell(code, words[2]))"
    end
    return "assert the type of `$(spell(code, Core.SSAValue(index)))`, or do the work on it in a function of its own", cause
end

function unstable_call!(found::Vector{Any}, code::Code, index::Int)::Nothing
    callee = callee_type(code, index)
    callee !== nothing && is_unstable(statement_type(code, index)) || return nothing
    for operand in operands(value_of(code, index))
        type = operand_type(code, operand)
        (type === Core.Box || is_unstable(type)) && return nothing
    end
    dispatches, naming = follow(code, index)
    dispatches || return nothing
    name = naming == 0 ? spell(code, Core.SSAValue(index)) : slot_name(code, assigned_slot(code, naming))
    hint, cause = explain(code, index)
    type = brief(statement_type(code, naming == 0 ? index : naming))
    is_access = callee === typeof(getproperty) || callee === typeof(getindex) || callee === typeof(iterate)
    # A loop fetches its next element at its end, and names it in its first line.
    place = callee === typeof(iterate) && naming != 0 ? naming : index
    add!(found, code, place, "unstable", "`$name` is inferred as $type: $hint", cause, is_access ? nothing : callee)
    return nothing
end

is_absence(type::Any)::Bool = type === Nothing || type === Missing || type === Union{}

"A variable that is given values of several concrete types, and is read where it may hold either."
function changing_variable!(found::Vector{Any}, code::Code, slot::Int)::Nothing
    name = slot_name(code, slot)
    (isempty(name) || is_exact(operand_type(code, Core.SlotNumber(slot)))) && return nothing
    types, start, read_as = Any[], 0, nothing
    for index in 1:length(code.source.code)
        code.places[index] === nothing && continue
        type = statement_type(code, index)
        if assigned_slot(code, index) == slot && is_exact(type) && !is_absence(type) && !(type in types)
            push!(types, type)
            start == 0 && (start = index)
        end
        value = value_of(code, index)
        for operand in operands(value)
            slot_of(operand) == slot || continue
            seen = value isa Expr ? operand_type(code, operand) : type
            members = Base.uniontypes(seen)
            (is_unstable(seen) || length(members) - count(is_absence, members) > 1) && (read_as = seen)
        end
    end
    (length(types) < 2 || read_as === nothing) && return nothing
    message = "`$name` is inferred as $(brief(read_as)): it is $(brief(types[1])) here and $(brief(types[2])) later; give it one type"
    add!(found, code, start, "unstable", message, "variable $(code.method.file) $(code.method.line) $name")
    return nothing
end

function examine!(found::Vector{Any}, code::Code)::Nothing
    for index in 1:length(code.source.code)
        (code.places[index] === nothing || statement_type(code, index) === Union{}) && continue
        untyped_globals!(found, code, index)
        boxed_variable!(found, code, index)
        unstable_call!(found, code, index)
    end
    for slot in 1:length(code.source.slotnames)
        changing_variable!(found, code, slot)
    end
end
