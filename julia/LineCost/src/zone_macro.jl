# @zone. It has no `try` where it can do without, because that costs time and stops inlining even while nobody records.
# The agent ends the zones that an exception leaves.

ours(name::Symbol, @nospecialize(arguments...))::Expr = Expr(:call, GlobalRef(LineCost, name), arguments...)

"The last part of a name such as `Base.Threads.@spawn`, or `nothing`."
function bare_name(@nospecialize(name))::Union{Symbol,Nothing}
    name isa Symbol && return name
    name isa GlobalRef && return name.name
    name isa QuoteNode && return bare_name(name.value)
    Meta.isexpr(name, :.) && return bare_name(name.args[end])
    return Meta.isexpr(name, (:curly, :escape)) ? bare_name(name.args[1]) : nothing
end

is_signature(@nospecialize(left))::Bool =
    Meta.isexpr(left, :call) || Meta.isexpr(left, (:where, :(::))) && is_signature(left.args[1])

"Whether it holds no code that runs as part of the function around it."
is_apart(code::Expr)::Bool =
    code.head in (:function, :->, :quote, :inert, :macro, :struct, :module) ||
    code.head === :(=) && is_signature(code.args[1])

"Macros that add no jump, and whose arguments run where they stand."
const IN_PLACE_MACROS =
    Symbol.('@', (:inbounds, :simd, :fastmath, :views, :view, :__dot__, :inline, :noinline, :preserve, :zone))

"Whether anything but a `return` in plain sight might leave it."
function may_jump(@nospecialize(code), in_loop::Bool)::Bool
    code isa Expr && !is_apart(code) || return false
    code.head in (:break, :continue) && return !in_loop
    code.head === :macrocall && !(bare_name(code.args[1]) in IN_PLACE_MACROS) && return true
    return any(part -> may_jump(part, in_loop || code.head in (:for, :while)), code.args)
end

function ending(zone::Symbol, @nospecialize(code))::Expr
    value = gensym(:value)
    return Expr(:block, Expr(:local, Expr(:(=), value, code)), ours(:end_zone, zone), value)
end

function ending_at_returns(zone::Symbol, @nospecialize(code))::Any
    code isa Expr && !is_apart(code) || return code
    parts = Any[ending_at_returns(zone, part) for part in code.args]
    return code.head === :return ? Expr(:return, ending(zone, get(parts, 1, nothing))) : Expr(code.head, parts...)
end

has_return(@nospecialize(code))::Bool =
    code isa Expr && !is_apart(code) && (code.head === :return || any(has_return, code.args))

"A `return` that also leaves a macro's code or a `try` needs its zones ended in order, which only `finally` does."
has_deep_return(@nospecialize(code))::Bool =
    code isa Expr && !is_apart(code) &&
    (code.head in (:macrocall, :try) ? has_return(code) : any(has_deep_return, code.args))

beginning(zone::Symbol, condition::Expr, start::Expr)::Expr =
    Expr(:local, Expr(:(=), zone, Expr(:if, condition, start, NO_ZONE)))

is_zone_option(@nospecialize(argument))::Bool =
    Meta.isexpr(argument, :(=), 2) && argument.args[1] in (:text, :color, :size)

const ZONE_USAGE = "@zone takes a subsystem and a name as plain strings, an expression, and any of text=, color= and " *
                   "size=, as in `@zone \"SOLVER\" \"step\" step!(grid) size=length(grid)`"

function zoned(place::LineNumberNode, arguments::Vector{Any})::Expr
    length(arguments) >= 3 && arguments[1] isa String && arguments[2] isa String || throw(ArgumentError(ZONE_USAGE))
    site = Site(popfirst!(arguments), popfirst!(arguments), place, false)
    body = popat!(arguments, something(findfirst(!is_zone_option, arguments), 1))
    all(is_zone_option, arguments) || throw(ArgumentError(ZONE_USAGE))
    given = Dict{Symbol,Any}(option.args[1] => ours(Symbol(:as_, option.args[1]), option.args[2])
                             for option in arguments)
    start = ours(:begin_zone, site, get(given, :size, NO_SIZE))
    if haskey(given, :text) || haskey(given, :color)
        push!(start.args, get(given, :text, ""), get(given, :color, NO_COLOR))
    end
    zone = gensym(:zone)
    rest = may_jump(body, false) || has_deep_return(body) ? Expr(:tryfinally, body, ours(:end_zone, zone)) :
           ending(zone, ending_at_returns(zone, body))
    return Expr(:block, beginning(zone, ours(:is_on, site), start), rest)
end

"""
    @zone "SUBSYSTEM" "name" expression [text=…] [color=0xRRGGBB] [size=…]

Times each pass through the expression while zones are being recorded, and returns its value. The zone belongs to the
task, and also ends on `return` or an exception. It opens no scope.

The options are evaluated before the zone begins, and only while it is being recorded. `size` is the size of the input,
against which `linecost calls` plots the time.

Record with `@profview work() zones=true`, or `linecost run --zones`.
"""
macro zone(arguments...)
    @nospecialize
    esc(zoned(__source__, Expr(:tuple, arguments...).args))
end
