# A method's inferred code before optimisation, where statements still match the source and variables have names.

struct Code
    method::Method
    source::Core.CodeInfo
    hot::HotLines
    depth::Int               # 0 for a hot method; more for one that is only asked why its result is uncertain
    places::Vector{Any}      # of each statement: a Place, or `nothing`
    value_users::Vector{Any} # by statement: those that take its value
    slot_users::Vector{Any}  # by variable: the statements that read it
end

function index_users!(code::Code)::Code
    for index in 1:length(code.source.code), operand in operands(value_of(code, index))
        operand isa Core.SSAValue && push!(code.value_users[operand.id], index)
        slot_of(operand) != 0 && push!(code.slot_users[slot_of(operand)], index)
    end
    return code
end

function empty_lists(count::Int)::Vector{Any}
    lists = Any[]
    for _ in 1:count
        push!(lists, Any[])
    end
    return lists
end

"`nothing` if the method has since been replaced."
function infer(method::Method, signature::Any, hot::HotLines, depth::Int)::Union{Nothing,Code}
    matches = Base._methods_by_ftype(signature, -1, Base.get_world_counter())
    results = Base.code_typed_by_type(signature; optimize=false, debuginfo=:source)
    for i in 1:length(matches)
        matches[i].method === method && results[i].first isa Core.CodeInfo || continue
        source, places = results[i].first, Any[]
        for index in 1:length(source.code)
            push!(places, place_of(method, source, index, hot))
        end
        return index_users!(Code(method, source, hot, depth, places, empty_lists(length(source.code)),
                                 empty_lists(length(source.slotnames))))
    end
    return nothing
end

const LARGEST_SPLIT_UNION = 4

"`DataType` is concrete, and yet does not say which type a value is."
is_exact(type::Any)::Bool = (isconcretetype(type) && !Base.iskindtype(type)) || Base.isType(type) || type === Union{}

"Whether a call with such a value needs dispatch at run time. The compiler splits a small union into branches."
function is_unstable(type::Any)::Bool
    type isa Union || return !is_exact(type)
    members = Base.uniontypes(type)
    for member in members
        is_exact(member) || return true
    end
    return length(members) > LARGEST_SPLIT_UNION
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

operands(value::Any)::Vector{Any} =
    value isa Expr ? value.args : Any[value isa Core.ReturnNode && isdefined(value, :val) ? value.val : value]

statement_type(code::Code, index::Int)::Any = Core.Compiler.widenconst(code.source.ssavaluetypes[index])

function operand_type(code::Code, operand::Any)::Any
    operand isa Core.SSAValue && return statement_type(code, operand.id)
    operand isa Core.SlotNumber && return Core.Compiler.widenconst(code.source.slottypes[operand.id])
    slot_of(operand) != 0 && return Core.Compiler.widenconst(operand.typ)
    operand isa QuoteNode && return Core.Typeof(operand.value)
    Meta.isexpr(operand, :static_parameter) && return Nothing # as good as any exact type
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
    operand isa Union{Function,Type} && return type_name(operand)
    operand isa Core.SSAValue && return spell(code, value_of(code, operand.id))
    if slot_of(operand) != 0
        name = slot_name(code, operand.id)
        isempty(name) || return name
    elseif Meta.isexpr(operand, :call) && length(operand.args) > 1
        callee, words = operand_type(code, operand.args[1]), operand.args
        callee === typeof(getfield) && slot_of(words[2]) == 1 && return spell(code, words[3]) # a captured variable
        callee === typeof(getproperty) && return spell(code, words[2]) * "." * spell(code, words[3])
        callee === typeof(getindex) && return spell(code, words[2]) * (length(words) > 2 ? "[…]" : "[]")
        callee === typeof(Core.apply_type) && return spell(code, words[2]) * "{…}"
        callee === typeof(Core._apply_iterate) && return spell(code, words[3]) * "(…)"
        callee === typeof(Core.kwcall) && return spell(code, words[3]) * "(…)"
    end
    return Meta.isexpr(operand, :call) ? spell(code, operand.args[1]) * "(…)" : "…"
end

const LONGEST_TYPE, LONGEST_CALL = 60, 90

shorten(text::String, longest::Int)::String = length(text) > longest ? first(text, longest - 1) * "…" : text

brief(type::Any)::String = shorten(type_name(type), LONGEST_TYPE)

"A call with the types that inference has for its arguments, as in `*(::Float64, ::Any)`."
function spell_call(code::Code, index::Int)::String
    callee, words, arguments = callee_type(code, index), value_of(code, index).args, Any[]
    callee === typeof(Core.apply_type) && return spell(code, Core.SSAValue(index))
    is_splat = callee === typeof(Core._apply_iterate)
    first = is_splat || callee === typeof(Core.kwcall) ? 3 : 1
    for i in first+1:length(words)
        push!(arguments, "::" * brief(operand_type(code, words[i])) * (is_splat ? "..." : ""))
    end
    return shorten(spell(code, words[first]) * "(" * join(arguments, ", ") * ")", LONGEST_CALL)
end

function call_signature(code::Code, index::Int)::Any
    types = Any[]
    for operand in value_of(code, index).args
        push!(types, operand_type(code, operand))
    end
    return Core.apply_type(Tuple, types...)
end

"The one method that a statement can call, or `nothing`."
function method_called(code::Code, index::Int)::Union{Nothing,Method}
    matches = Base._methods_by_ftype(call_signature(code, index), 1, Base.get_world_counter())
    return matches isa Vector && length(matches) == 1 ? matches[1].method : nothing
end

"The statements that take a statement's value, or the variable that it is assigned to."
function users(code::Code, index::Int)::Vector{Any}
    slot = assigned_slot(code, index)
    return slot == 0 ? code.value_users[index] : append!(copy(code.value_users[index]), code.slot_users[slot])
end

"How many branches it would take to split all the unions among a statement's operands."
function combinations(code::Code, index::Int)::Int
    count = 1
    for operand in operands(value_of(code, index))
        type = operand_type(code, operand)
        type isa Union && (count = min(count * length(Base.uniontypes(type)), 1000))
    end
    return count
end

"Of the builtins, only those that splat or make a type do a search like dispatch."
function is_dispatched(code::Code, index::Int)::Bool
    callee = callee_type(code, index)
    callee === nothing && return false
    callee === typeof(Core.apply_type) && return !is_exact(statement_type(code, index))
    callee <: Core.Builtin && isconcretetype(callee) && callee !== typeof(Core._apply_iterate) && return false
    for operand in operands(value_of(code, index))
        is_unstable(operand_type(code, operand)) && return true
    end
    return combinations(code, index) > LARGEST_SPLIT_UNION
end

"The share of all dispatch that was sampled on a statement's line."
function dispatch_at(code::Code, index::Int)::Float64
    line = hot_line(code.hot, code.places[index])
    return line === nothing ? 0.0 : line.dispatch
end

"By its line's dispatch. On one line, a call that the user wrote comes before one that the compiler added."
function rank_of_call(code::Code, index::Int)::Float64
    callee = callee_type(code, index)
    is_added = callee === typeof(Core.apply_type) || startswith(spell(code, value_of(code, index).args[1]), '_')
    return dispatch_at(code, index) - (is_added ? 1e-6 : 0.0)
end

"In place of a call: the value is the method's result."
const RETURNED = -1

"""
Follows an uncertain value from the statements in `trail`. Returns the call that it makes dispatch, of several the first
on the line with most dispatch, or 0; and the statement that first gives it a name, or 0. Below a hot method, all that
counts is whether it is `RETURNED`. A type assertion and a throw end the trail.
"""
function follow(code::Code, trail::Vector{Any})::Tuple{Int,Int}
    call, naming, seen = 0, 0, IdDict{Any,Any}()
    for index in trail
        haskey(seen, index) && continue
        seen[index] = true
        code.depth > 0 && code.source.code[index] isa Core.ReturnNode && return RETURNED, naming
        type = statement_type(code, index)
        # A declared type, as of a field or a result, brings a conversion, which is slow only if it was sampled.
        (type === Union{} || (callee_type(code, index) === typeof(convert) && dispatch_at(code, index) == 0)) && continue
        is_named = !isempty(slot_name(code, assigned_slot(code, index))) && code.places[index] !== nothing
        is_dispatched(code, index) && (call == 0 || rank_of_call(code, index) > rank_of_call(code, call)) && (call = index)
        naming == 0 && is_named && call == 0 && (naming = index)
        is_exact(type) || append!(trail, users(code, index))
    end
    return call, naming
end
