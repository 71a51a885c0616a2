# A method's inferred code before optimisation, where statements still match the source and variables have names.

struct Code
    method::Method
    source::Core.CodeInfo
    places::Vector{Any} # of each statement: a Place, or `nothing`
end

"`nothing` if the method has since been replaced."
function infer(method::Method, instance::Core.MethodInstance, hot::HotLines)::Union{Nothing,Code}
    matches = Base._methods_by_ftype(instance.specTypes, -1, Base.get_world_counter())
    results = Base.code_typed_by_type(instance.specTypes; optimize=false, debuginfo=:source)
    for i in 1:length(matches)
        matches[i].method === method || continue
        source = results[i].first
        return Code(method, source, Any[place_of(method, source, index, hot) for index in 1:length(source.code)])
    end
    return nothing
end

const LARGEST_SPLIT_UNION = 4

is_exact(type::Any)::Bool = isconcretetype(type) || Base.isType(type) || type === Union{}

"Whether a call with such a value needs dispatch at run time. The compiler splits a small union into branches."
function is_unstable(type::Any)::Bool
    members = Base.uniontypes(type)
    return length(members) > LARGEST_SPLIT_UNION || !all(is_exact, members)
end

"The variable that an operand names, or 0. Julia 1.10 has a second kind of slot, which carries a type."
slot_of(operand::Any)::Int = operand isa Core.SlotNumber || nameof(typeof(operand)) === :TypedSlot ? operand.id : 0

"The variable that a statement assigns, or 0."
assigned_slot(code::Code, index::Int)::Int =
    Meta.isexpr(code.source.code[index], :(=)) ? slot_of(code.source.code[index].args[1]) : 0

"What a statement computes."
function value_of(code::Code, index::Int)::Any
    statement = code.source.code[index]
    return Meta.isexpr(statement, :(=)) ? statement.args[2] : statement
end

operands(value::Any)::Vector{Any} = value isa Expr ? value.args : Any[value]

statement_type(code::Code, index::Int)::Any = Core.Compiler.widenconst(code.source.ssavaluetypes[index])

function operand_type(code::Code, operand::Any)::Any
    operand isa Core.SSAValue && return statement_type(code, operand.id)
    operand isa Core.SlotNumber && return Core.Compiler.widenconst(code.source.slottypes[operand.id])
    slot_of(operand) != 0 && return Core.Compiler.widenconst(operand.typ)
    operand isa QuoteNode && return Core.Typeof(operand.value)
    operand isa GlobalRef || return Core.Typeof(operand)
    isdefined(operand.mod, operand.name) || return Union{}
    isconst(operand.mod, operand.name) || return Core.get_binding_type(operand.mod, operand.name)
    return Core.Typeof(getglobal(operand.mod, operand.name))
end

"The type of the function that a statement calls, or `nothing`."
function callee_type(code::Code, index::Int)::Any
    value = value_of(code, index)
    return Meta.isexpr(value, :call) ? operand_type(code, value.args[1]) : nothing
end

"A variable's name, or \"\" for one of the compiler's."
function slot_name(code::Code, slot::Int)::String
    name = slot == 0 ? "" : String(code.source.slotnames[slot])
    return occursin('#', name) ? "" : name
end

"An operand as the user wrote it, as far as that can be told."
function spell(code::Code, operand::Any)::String
    operand isa GlobalRef && return String(operand.name)
    operand isa QuoteNode && return string(operand.value)
    operand isa Core.SSAValue && return spell(code, value_of(code, operand.id))
    if slot_of(operand) != 0
        name = slot_name(code, operand.id)
        isempty(name) || return name
    elseif Meta.isexpr(operand, :call) && length(operand.args) > 1
        callee, words = operand_type(code, operand.args[1]), operand.args
        callee === typeof(getfield) && slot_of(words[2]) == 1 && return spell(code, words[3]) # a captured variable
        callee === typeof(getproperty) && return spell(code, words[2]) * "." * spell(code, words[3])
        callee === typeof(getindex) && return spell(code, words[2]) * (length(words) > 2 ? "[…]" : "[]")
        callee === typeof(Core.kwcall) && return spell(code, words[3]) * "(…)"
    end
    return Meta.isexpr(operand, :call) ? spell(code, operand.args[1]) * "(…)" : "…"
end

"The statements that take a statement's value, or the variable that it is assigned to."
function users(code::Code, index::Int)::Vector{Any}
    slot, found = assigned_slot(code, index), Any[]
    for other in 1:length(code.source.code), operand in operands(value_of(code, other))
        (operand isa Core.SSAValue ? operand.id == index : slot != 0 && slot_of(operand) == slot) && push!(found, other)
    end
    return found
end

"""
Follows an unstable value. Returns whether it reaches a call that then needs dispatch, and the statement that first gives
it a name, or 0. A type assertion, a conversion and a throw end the trail.
"""
function follow(code::Code, start::Int)::Tuple{Bool,Int}
    trail, dispatches, naming = Any[start], false, 0
    for index in trail
        is_named = !isempty(slot_name(code, assigned_slot(code, index))) && code.places[index] !== nothing
        naming == 0 && is_named && !dispatches && (naming = index)
        for user in users(code, index)
            callee, type = callee_type(code, user), statement_type(code, user)
            (type === Union{} || callee === typeof(convert)) && continue
            dispatches |= callee !== nothing && !(callee <: Core.Builtin && isconcretetype(callee))
            is_unstable(type) && !(user in trail) && push!(trail, user)
        end
    end
    return dispatches, naming
end
