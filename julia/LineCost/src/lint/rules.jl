# The findings in one method's code. Each is a place where uncertainty begins; what follows from it is left out.

struct Finding
    place::Place
    felt_at::Place  # where the call is that must be dispatched
    kind::String
    problem::String
    effect::String  # names that call; may be empty
    cure::String
    cause::String   # equal for the findings that one change would remove
    method::Method
    owner::Any      # the type of the function that it is in
    callee::Any     # the type of the function whose result it is about, or `nothing`
end

message_of(finding::Finding)::String =
    finding.problem * (isempty(finding.effect) ? "" : ", so " * finding.effect) * ": " * finding.cure

"As in `` `solve` (Solver.jl:12) ``. A keyword function's body is called `#solve#3`, and a closure `#3`."
function whereabouts(finding::Finding)::String
    name = match(r"^#?([^#]*[^#\d][^#]*)", String(finding.method.name))
    return "`$(name === nothing ? "a closure" : name[1])` ($(basename(finding.place.file)):$(finding.place.line))"
end

seen_from(owner::Place, finding::Finding)::Finding =
    Finding(owner, owner, finding.kind, "In $(whereabouts(finding)), $(finding.problem)", finding.effect, finding.cure,
            finding.cause, finding.method, nothing, finding.callee)

"For a finding in a package, the line of the user's that called it; or `nothing`."
function owner_of(hot::HotLines, finding::Finding)::Union{Nothing,Place}
    for line in hot.lines
        line.place.file == finding.place.file && line.owner === nothing && return nothing
        line.place === finding.felt_at && return line.owner
    end
    for line in hot.lines
        line.place.file == finding.place.file && return line.owner
    end
    return nothing
end

"Whether a value that reaches that statement, as `follow` found it, does harm that is worth a finding."
function matters(code::Code, call::Int)::Bool
    code.depth > 0 && return call == RETURNED
    return call > 0 && (!code.hot.needs_evidence || dispatch_at(code, call) > 0)
end

function add!(found::Vector{Any}, code::Code, index::Int, call::Int, kind::String, problem::String, cure::String,
              cause::String, callee::Any=nothing, effect::String=call > 0 ? "`$(spell_call(code, call))` is dispatched" : "")
    place = code.places[index]
    felt_at = call > 0 && code.places[call] !== nothing ? code.places[call] : place
    push!(found, Finding(place, felt_at, kind, problem, effect, cure, cause, code.method, function_type(code.method.sig),
                         callee))
    return nothing
end

cause_in(code::Code, what::String)::String = "$(code.method.file) $(code.method.line) $what"

function untyped_globals!(found::Vector{Any}, code::Code, index::Int)::Nothing
    for operand in operands(value_of(code, index))
        operand isa GlobalRef && operand_type(code, operand) === Any || continue
        call, _ = follow(code, Any[index])
        matters(code, call) || (code.depth == 0 && !code.hot.needs_evidence) || continue
        value = getglobal(operand.mod, operand.name)
        cure = "pass it as an argument, or declare it const" * (value isa Function ? "" : " or ::$(brief(typeof(value)))")
        add!(found, code, index, call, "untyped-global", "`$(operand.name)` is an untyped global", cure,
             "global $(operand.mod) $(operand.name)")
    end
end

function boxed_variable!(found::Vector{Any}, code::Code, index::Int)::Nothing
    callee_type(code, index) === typeof(getfield) || return nothing
    box = value_of(code, index).args[2]
    operand_type(code, box) === Core.Box || return nothing
    call, _ = follow(code, Any[index])
    matters(code, call) || (code.depth == 0 && !code.hot.needs_evidence) || return nothing
    name = spell(code, box)
    add!(found, code, index, call, "boxed", "`$name` is boxed, because a closure captures it and it is reassigned",
         "use a Ref, or a new name for each value", "box $(code.method.file) $name")
end

"Julia compiles one method for all values of some arguments. Says why, and what to write; or gives `nothing`."
function explain_argument(code::Code, slot::Int)::Union{Nothing,Tuple{String,String}}
    type, name, method = operand_type(code, Core.SlotNumber(slot)), slot_name(code, slot), code.method
    (isempty(name) || !is_unstable(type)) && return nothing
    slot - 2 < 32 && (method.nospecialize >> (slot - 2)) & 1 == 1 && return "is marked @nospecialize", "remove that mark"
    method.isva && slot == method.nargs && return "is only passed on", "declare it `$name::Vararg{Any,N}`, and add `where {N}`"
    type === Function && return "is a function that is only passed on", "declare it `$name::F`, and add `where {F}`"
    type <: Type && return "is a type that is only passed on", "declare it `$name::Type{T}`, and add `where {T}`"
    return nothing
end

function unspecialised_argument!(found::Vector{Any}, code::Code, slot::Int)::Nothing
    why = explain_argument(code, slot)
    why === nothing && return nothing
    call, _ = follow(code, copy(code.slot_users[slot]))
    # Julia does this on purpose, and mostly at no cost.
    call > 0 && dispatch_at(code, call) > 0 || return nothing
    name = slot_name(code, slot)
    add!(found, code, call, call, "unspecialised", "The method is not specialised on `$name`, which $(why[1])", why[2],
         cause_in(code, name))
end

"These take no element out of a container, or else give it to the method that calls them."
const HANDLES_NO_ELEMENTS = Any[typeof(getindex), typeof(iterate), typeof(Base.indexed_iterate), typeof(setindex!),
                                typeof(push!), typeof(pop!), typeof(get), typeof(get!), typeof(haskey), typeof(length),
                                typeof(isempty), typeof(eachindex), typeof(lastindex), typeof(first), typeof(last)]

"A library's function is given a container, and dispatches on its elements. Returns whether that is so."
function abstract_container!(found::Vector{Any}, code::Code, index::Int)::Bool
    callee, line = callee_type(code, index), hot_line(code.hot, code.places[index])
    (callee === nothing || code.depth > 0 || line === nothing || line.in_library == 0) && return false
    (callee <: Core.Builtin || callee <: Type || callee in HANDLES_NO_ELEMENTS) && return false
    for operand in operands(value_of(code, index))
        holds_unstable(operand_type(code, operand)) || continue
        # In `map(f, filter(g, v))`, what is said of `v` covers the rest.
        !isempty(found) && found[end].place === code.places[index] && endswith(spell(code, operand), "(…)") && return true
        name, (container, cure) = spell(code, operand), describe_container(code, operand)
        occursin(r" as in |;", cure) || (cure *= ", if the elements can have one; or else loop over them, and branch with `isa`")
        call = isempty(line.callee) ? "a call on each element" : "`$(shorten(line.callee, LONGEST_CALL))`"
        add!(found, code, index, index, "unstable", "`$name` is a $container", cure, cause_in(code, name), callee,
             "$call is dispatched in `$(spell(code, Core.SSAValue(index)))`")
        return true
    end
    return false
end

"How many calls deep the cause of an uncertain result is looked for."
const DEEPEST_CAUSE = 4

"The finding, in a function that is not Julia's own, that makes the result of a call uncertain; or `nothing`."
function cause_inside(code::Code, index::Int)::Union{Nothing,Finding}
    method = code.depth < DEEPEST_CAUSE ? method_called(code, index) : nothing
    (method === nothing || method === code.method || comes_with_julia(method.module)) && return nothing
    inner, found = infer(method, call_signature(code, index), code.hot, code.depth + 1), Any[]
    inner === nothing || examine!(found, inner)
    return isempty(found) ? nothing : found[1]
end

"Why a call's result is uncertain although its arguments are not: more on the problem, the cure, and the cause's name."
function explain(code::Code, index::Int)::Tuple{String,String,String}
    callee, words = callee_type(code, index), value_of(code, index).args
    holder = length(words) > 1 ? operand_type(code, words[2]) : Nothing
    if (callee === typeof(getproperty) || callee === typeof(getfield)) && holder !== Module && !(holder <: Tuple)
        field = "field `$(spell(code, words[3]))` of $(brief(holder))"
        return "", "give $field a concrete type, or a type parameter", field
    end
    call = spell(code, Core.SSAValue(index))
    if callee in HANDLES_NO_ELEMENTS && holds_unstable(holder)
        container, cure = describe_container(code, words[2])
        occursin(r" as in |;", cure) || (cure *= ", assert the value's type, or do the work on it in a function of its own")
        return " and comes from a $container", cure, cause_in(code, spell(code, words[2]))
    end
    cure = callee === typeof(ntuple) ? "pass the length as Val(N), with N a type parameter of the method" :
           callee === Type{Val} ? "make the Val once, outside the loop, and pass it to a function that holds the loop" :
           "assert the type of `$call`, or do the work on it in a function of its own"
    return "", cure, cause_in(code, call)
end

function has_uncertain_operand(code::Code, index::Int)::Bool
    for operand in operands(value_of(code, index))
        type = operand_type(code, operand)
        (type === Core.Box || is_unstable(type)) && return true
    end
    return false
end

function unstable_call!(found::Vector{Any}, code::Code, index::Int)::Nothing
    callee = callee_type(code, index)
    (callee === nothing || has_uncertain_operand(code, index)) && return nothing
    is_unstable(statement_type(code, index)) || (callee === typeof(Core.apply_type) && is_dispatched(code, index)) ||
        return nothing
    # The unions that meet here have findings of their own.
    combinations(code, index) > LARGEST_SPLIT_UNION && return nothing
    call, naming = follow(code, Any[index])
    matters(code, call) || return nothing
    if callee === typeof(Core.apply_type)
        return add!(found, code, index, call, "unstable", "The type `$(spell(code, Core.SSAValue(index)))` is made at run time",
                    "make it once, and do the work on its values in a function of its own", cause_in(code, "type"), nothing, "")
    end
    name = naming == 0 ? spell(code, Core.SSAValue(index)) : slot_name(code, assigned_slot(code, naming))
    problem = "`$name` is inferred as $(brief(statement_type(code, naming == 0 ? index : naming)))"
    inner = cause_inside(code, index)
    if inner !== nothing
        code.depth > 0 && (push!(found, inner); return nothing)
        return add!(found, code, index, call, inner.kind, problem, "in $(whereabouts(inner)), $(inner.problem); $(inner.cure)",
                    inner.cause, callee)
    end
    more, cure, cause = explain(code, index)
    is_access = callee === typeof(getproperty) || callee in HANDLES_NO_ELEMENTS
    # A loop fetches its next element at its end, and names it in its first line.
    place = callee === typeof(iterate) && naming != 0 ? naming : index
    add!(found, code, place, call, "unstable", problem * more, cure, cause, is_access ? nothing : callee)
end

is_absence(type::Any)::Bool = type === Nothing || type === Missing || type === Union{}

function is_mixed(type::Any)::Bool
    members = Base.uniontypes(type)
    return length(members) - count(is_absence, members) > 1
end

"Whether the call is dispatched only because several small unions meet in it."
splits_too_far(code::Code, call::Int)::Bool = call > 0 && !has_uncertain_operand(code, call)

"A function that is not Julia's own returns one of a few types, which is harmless until several such values meet."
function mixed_result!(found::Vector{Any}, code::Code, index::Int)::Nothing
    type = statement_type(code, index)
    callee_type(code, index) !== nothing && is_mixed(type) && !is_unstable(type) || return nothing
    call, _ = follow(code, Any[index])
    matters(code, call) && splits_too_far(code, call) || return nothing
    method = method_called(code, index)
    (method === nothing || comes_with_julia(method.module)) && return nothing
    add!(found, code, index, call, "unstable", "`$(spell(code, Core.SSAValue(index)))` returns $(brief(type))",
         "make `$(method.name)` return one type, as with zero(x) in place of 0", "result $(method.file) $(method.line)")
end

"A variable that is given values of several concrete types, and is read where it may hold either."
function changing_variable!(found::Vector{Any}, code::Code, slot::Int)::Nothing
    name = slot_name(code, slot)
    (isempty(name) || is_exact(operand_type(code, Core.SlotNumber(slot)))) && return nothing
    types, start, read_as = Any[], 0, nothing
    for index in 1:length(code.source.code)
        code.places[index] !== nothing && assigned_slot(code, index) == slot || continue
        type = statement_type(code, index)
        is_exact(type) && !is_absence(type) && !(type in types) || continue
        push!(types, type)
        start == 0 && (start = index)
    end
    length(types) < 2 && return nothing
    for index in code.slot_users[slot], operand in operands(value_of(code, index))
        code.places[index] !== nothing && slot_of(operand) == slot || continue
        seen = value_of(code, index) isa Expr ? operand_type(code, operand) : statement_type(code, index)
        (is_unstable(seen) || is_mixed(seen)) && (read_as = seen)
    end
    read_as === nothing && return nothing
    call, _ = follow(code, copy(code.slot_users[slot]))
    is_unstable(read_as) || splits_too_far(code, call) || (call = 0)
    matters(code, call) || (code.depth == 0 && !code.hot.needs_evidence) || return nothing
    add!(found, code, start, call, "unstable", "`$name` is inferred as $(brief(read_as))",
         "it is $(brief(types[1])) here and $(brief(types[2])) later; give it one type", cause_in(code, "variable $name"))
end

function examine!(found::Vector{Any}, code::Code)::Nothing
    for slot in 2:(code.depth == 0 ? code.method.nargs : 0)
        unspecialised_argument!(found, code, Int(slot))
    end
    for index in 1:length(code.source.code)
        (code.places[index] === nothing || statement_type(code, index) === Union{}) && continue
        untyped_globals!(found, code, index)
        callee_type(code, index) === nothing && continue
        boxed_variable!(found, code, index)
        abstract_container!(found, code, index) || unstable_call!(found, code, index)
        mixed_result!(found, code, index)
    end
    for slot in 1:length(code.source.slotnames)
        changing_variable!(found, code, slot)
    end
end
