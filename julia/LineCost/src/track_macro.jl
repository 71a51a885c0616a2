# @track. Each call stays a call at its own place, so that dispatch, constants and `@inbounds` work as they did.
# Its arguments are evaluated first, into variables, and then its zone begins.

"Macros whose arguments are ordinary code. Any other may give a call a meaning of its own, and is left alone."
const TRACKED_MACROS = Symbol.('@', (:inbounds, :simd, :fastmath, :views, :inline, :noinline, :preserve, :zone,
                                     :threads, :spawn, :async, :sync, :lock, :time, :timed, :elapsed, :allocated,
                                     :profview, :linecost))
"These look like calls, but their arguments must stay where they are."
const SPECIAL_FORMS = (:ccall, :cglobal, :llvmcall, :new)
"These do no work that depends on their operands' size."
const FREE_OPERATORS = (:(===), :(!==), :≡, :≢, :isa, :(:), :(=>), :!)

const READS_CALLEE_LAST = VERSION < v"1.12"

"A call while its arguments are being moved out."
struct TimedCall
    place::LineNumberNode
    "What runs before the zone begins."
    before::Vector{Any}
    "The variables that may hold arrays, and those that are splatted."
    operands::Vector{Any}
    splats::Vector{Any}
end

TimedCall(place::LineNumberNode) = TimedCall(place, Any[], Any[], Any[])

is_dotted_operator(@nospecialize(name))::Bool =
    name isa Symbol && name !== :.. && Base.isoperator(name) && startswith(String(name), '.')

"Whether it is a part of a broadcast, which fuses with the parts around it."
function is_dotted(@nospecialize(code))::Bool
    code isa Expr || return false
    code.head === :call && return is_dotted_operator(code.args[1])
    code.head === :comparison && return all(is_dotted_operator, code.args[2:2:end])
    return code.head in (:.&&, :.||) || Meta.isexpr(code, :., 2) && Meta.isexpr(code.args[2], :tuple)
end

is_assignment(head::Symbol)::Bool = endswith(String(head), '=')

"Whether evaluating it can change no variable."
is_still(@nospecialize(code))::Bool =
    !(code isa Expr) || code.head in (:curly, :kw, :..., :parameters) && all(is_still, code.args)

"What stands in the call for an operand. Inference follows `isnothing(x)` only where `x` itself is the argument."
function operand!(call::TimedCall, @nospecialize(code), keeps_names::Bool, role::Vector{Any}=call.operands)::Any
    code isa Union{Expr,Symbol} || return code
    if code isa Expr || !keeps_names || code in (:begin, :end)
        variable = gensym(:argument)
        push!(call.before, Expr(:local, Expr(:(=), variable, tracked(code, call.place))))
        code = variable
    end
    push!(role, code)
    return code
end

function argument!(call::TimedCall, @nospecialize(code), keeps_names::Bool)::Any
    Meta.isexpr(code, :...) && return Expr(:..., operand!(call, code.args[1], keeps_names, call.splats))
    Meta.isexpr(code, :kw) && return Expr(:kw, code.args[1], operand!(call, code.args[2], keeps_names))
    return operand!(call, code, keeps_names)
end

"After a semicolon, `a.b` and `name => value` are keywords too."
function keyword!(call::TimedCall, @nospecialize(code))::Any
    Meta.isexpr(code, :., 2) && code.args[2] isa QuoteNode &&
        return argument!(call, Expr(:kw, code.args[2].value, code), true)
    Meta.isexpr(code, :call, 3) || return argument!(call, code, true)
    return Expr(:call, code.args[1], operand!(call, code.args[2], true), operand!(call, code.args[3], true))
end

"Julia reads the names in such a call last, as it does in a broadcast."
has_keywords(given::Vector{Any})::Bool = any(code -> Meta.isexpr(code, (:kw, :parameters)), given)

"What follows a semicolon comes first in the syntax tree, and is evaluated last."
function arguments!(call::TimedCall, given::Vector{Any}, fuses::Bool)::Vector{Any}
    moved = copy(given)
    for (i, code) in enumerate(given)
        Meta.isexpr(code, :parameters) && continue
        keeps_names = fuses || has_keywords(given) || all(is_still, given[i+1:end])
        moved[i] = fuses && is_dotted(code) ? broadcast_part!(call, code) : argument!(call, code, keeps_names)
    end
    if !isempty(given) && Meta.isexpr(given[1], :parameters)
        moved[1] = Expr(:parameters, Any[keyword!(call, code) for code in given[1].args]...)
    end
    return moved
end

is_operator(@nospecialize(callee))::Bool = callee isa Symbol && Base.isoperator(callee)

"An operator stays, because lowering knows `x^2` by its name."
callee!(call::TimedCall, @nospecialize(callee), keeps_name::Bool)::Any =
    operand!(call, callee, keeps_name || is_operator(callee), Any[])

function broadcast_part!(call::TimedCall, code::Expr)::Expr
    if code.head === :.
        return Expr(:., callee!(call, code.args[1], true), Expr(:tuple, arguments!(call, code.args[2].args, true)...))
    end
    parts = copy(code.args)
    operands = code.head === :call ? (2:1:length(parts)) : (1:(code.head === :comparison ? 2 : 1):length(parts))
    parts[operands] = arguments!(call, parts[operands], true)
    return Expr(code.head, parts...)
end

"An operator is timed only when it is given an array. For numbers that test is compiled away, and the zone with it."
function timed(call::TimedCall, name::String, code::Expr, needs_array::Bool=false)::Expr
    site, zone = Site("TRACK", name, call.place, true), gensym(:zone)
    size, has_array = NO_SIZE, false
    for operand in call.operands
        size, has_array = ours(:larger, size, operand), Expr(:||, has_array, ours(:is_array, operand))
    end
    for splat in call.splats
        size = ours(:largest, size, splat)
    end
    condition = needs_array ? Expr(:&&, has_array, ours(:is_on, site)) : ours(:is_on, site)
    return Expr(:block, call.before..., beginning(zone, condition, ours(:begin_zone, site, size)), ending(zone, code))
end

callee_name(@nospecialize(callee))::String = String(something(bare_name(callee), :call))

function tracked_call(code::Expr, place::LineNumberNode, @nospecialize(do_block))::Expr
    call, callee, given = TimedCall(place), code.args[1], code.args[2:end]
    name = callee_name(callee)
    Symbol(name) in SPECIAL_FORMS && return timed(call, name, code)
    moved = Expr(:call, callee!(call, callee, READS_CALLEE_LAST || has_keywords(given) || all(is_still, given)),
                 arguments!(call, given, false)...)
    do_block === nothing || (moved = Expr(:do, moved, tracked(do_block, place)))
    return timed(call, name, moved, is_operator(callee))
end

"`@.` writes `a + b` as `(+).(a, b)`."
dotted_name(@nospecialize(callee))::String = is_operator(callee) ? "." * callee_name(callee) : callee_name(callee) * "."

function tracked_broadcast(code::Expr, place::LineNumberNode)::Expr
    call = TimedCall(place)
    name = code.head === :. ? dotted_name(code.args[1]) :
           String(code.head === :call ? code.args[1] : code.head === :comparison ? code.args[2] : code.head)
    return timed(call, name, broadcast_part!(call, code))
end

"The target of `.=` is evaluated first, so the operands are moved out only if it is a name."
function tracked_update(code::Expr, place::LineNumberNode)::Expr
    call, target = TimedCall(place), code.args[1]
    target isa Symbol || return timed(call, String(code.head), code)
    push!(call.operands, target)
    return timed(call, String(code.head), Expr(code.head, target, arguments!(call, code.args[2:2], true)...))
end

"Rewrites the parts in a range, each at the line that the block last gave."
function tracked_parts(code::Expr, place::LineNumberNode, range::UnitRange{Int})::Expr
    parts = copy(code.args)
    for i in range
        part = parts[i]
        part isa LineNumberNode ? (place = part) : (parts[i] = tracked(part, place))
    end
    return Expr(code.head, parts...)
end

function tracked(@nospecialize(code), place::LineNumberNode)::Any
    code isa Expr && !isempty(code.args) || return code
    head, first, count = code.head, code.args[1], length(code.args)
    if head === :macrocall
        name = bare_name(first)
        name === Symbol("@__dot__") && count == 3 && return tracked(Base.Broadcast.__dot__(code.args[3]), place)
        return name in TRACKED_MACROS ? tracked_parts(code, place, 2:count) : code
    end
    head in (:quote, :inert, :meta, :curly, :where) && return code
    is_dotted(code) && return tracked_broadcast(code, place)
    head === :call && !(first in FREE_OPERATORS) && return tracked_call(code, place, nothing)
    head === :do && Meta.isexpr(first, :call) && return tracked_call(first, place, code.args[2])
    is_assignment(head) && startswith(String(head), '.') && return tracked_update(code, place)
    head === :(::) && return tracked_parts(code, place, 1:count-1)
    is_binding = head in (:function, :->, :kw, :do) || is_assignment(head) && !Meta.isexpr(first, :ref)
    return tracked_parts(code, place, (is_binding ? 2 : 1):count)
end

function tracked_definition(@nospecialize(code), place::LineNumberNode)::Expr
    if Meta.isexpr(code, :macrocall) && length(code.args) > 2 && bare_name(code.args[1]) !== Symbol("@generated")
        return Expr(:macrocall, code.args[1:end-1]..., tracked_definition(code.args[end], place))
    end
    Meta.isexpr(code, (:function, :->), 2) || Meta.isexpr(code, :(=), 2) && is_signature(code.args[1]) ||
        throw(ArgumentError("@track goes before an ordinary function's definition, as in `@track f(x) = sort(x)`"))
    return tracked(code, place)
end

"""
    @track function f(x) … end

Defines the function so that, while zones are being recorded, each call that its lines make is timed, with the `length`
of its largest array argument. `linecost calls` shows them. Values, their order of evaluation and their types stay.

A fused broadcast is one call. An operator counts when it is given an array. Indexing, and the arguments of macros other
than Base's common ones, are not timed.
"""
macro track(definition)
    esc(tracked_definition(definition, __source__))
end
