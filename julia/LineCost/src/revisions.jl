# Revise compiles anew only the methods that an edit changed. The others keep the line numbers that they were compiled
# with, so one file's code can be numbered in several ways. Revise remembers the expression that defined each method.
# Finding that expression in today's text gives the new place of each of its lines, which the recorder then uses.

"The lines of one definition, as pairs of the compiled number and today's, in rising order of the first."
struct MovedLines
    name::Symbol
    pairs::Vector{Tuple{UInt32,UInt32}}
end

"A file that Revise watches, as it was when the recording began."
struct Revision
    text::String
    definitions::Vector{MovedLines}
    "Some method's lines could not be found in the text, or cannot be told from those of another."
    uncertain::Bool
end

const REVISIONS = Dict{String,Revision}()

is_code(@nospecialize(part))::Bool = !(part isa LineNumberNode)

function hash_without_lines(@nospecialize(code), index::Union{Dict{UInt,Vector{Expr}},Nothing}=nothing)::UInt
    code isa QuoteNode && return hash_without_lines(code.value)
    code isa Expr || return hash(code)::UInt
    total = hash(code.head)
    for part in code.args
        is_code(part) && (total = hash(hash_without_lines(part, index), total))
    end
    index === nothing || push!(get!(Vector{Expr}, index, total), code)
    return total
end

"Pairs the lines of two expressions that differ in nothing else. Each run of line numbers is matched from its end."
function pair_lines!(pairs::Dict{Int,Int}, old::Expr, new::Expr)::Dict{Int,Int}
    i, j = length(old.args), length(new.args)
    while i > 0 && j > 0
        before, after = old.args[i], new.args[j]
        if is_code(before) != is_code(after)
            is_code(before) ? (j -= 1) : (i -= 1)
            continue
        end
        before isa LineNumberNode && (pairs[before.line] = (after::LineNumberNode).line)
        before isa Expr && after isa Expr && pair_lines!(pairs, before, after)
        i, j = i - 1, j - 1
    end
    return pairs
end

"The signature in a key of `CodeTracking.method_info`, which differs between its versions 1, 2 and 3."
signature_in(@nospecialize(key))::Any = key isa Type ? key : key isa Pair ? key.second : key.sig

"A method that is in force, the expression that defined it, and the line at which Revise now sees that."
const Tracked = Tuple{Method,Expr,Int}

function tracked_methods(revise::Module)::Dict{Symbol,Vector{Tracked}}
    found = Dict{Symbol,Vector{Tracked}}()
    isdefined(revise, :CodeTracking) && isdefined(revise.CodeTracking, :method_info) || return found
    for (key, definitions) in revise.CodeTracking.method_info
        definitions isa Vector{Tuple{LineNumberNode,Expr}} && !isempty(definitions) || continue
        place, code = definitions[end]
        signature = signature_in(key)
        method = ccall(:jl_gf_invoke_lookup, Any, (Any, Any, UInt), signature, nothing, Base.get_world_counter())
        method isa Method && method.sig == signature || continue
        push!(get!(Vector{Tracked}, found, method.file), (method, code, place.line))
    end
    return found
end

"`nothing` if the text does not hold the definition, or the method was not compiled from it."
function moved_lines(index::Dict{UInt,Vector{Expr}}, (method, code, line)::Tracked,
                     included_in::UInt)::Union{MovedLines,Nothing}
    best, least = nothing, typemax(Int)
    for candidate in get(Vector{Expr}, index, hash_without_lines(code))
        pairs = pair_lines!(Dict{Int,Int}(), code, candidate)
        # An `include` of today's text defines the method again, and Revise does not hear of it.
        if method.primary_world > included_in || !haskey(pairs, method.line)
            pairs = pair_lines!(Dict{Int,Int}(), candidate, candidate)
        end
        haskey(pairs, method.line) || continue
        distance = abs(pairs[method.line] - line)
        distance < least && ((best, least) = (pairs, distance))
    end
    best === nothing && return nothing
    return MovedLines(method.name, sort!(Tuple{UInt32,UInt32}[(old, new) for (old, new) in best if old > 0]))
end

"Inlined code has only its function's name, so two methods of one function must not claim one line."
function are_ambiguous(definitions::Vector{MovedLines})::Bool
    claims = Dict{Tuple{Symbol,UInt32},UInt32}()
    return any(get!(claims, (each.name, old), new) != new for each in definitions for (old, new) in each.pairs)
end

function revision_of(path::String, text::String, tracked::Vector{Tracked}, is_pending::Bool)::Revision
    index = Dict{UInt,Vector{Expr}}()
    hash_without_lines(Meta.parseall(text; filename=path), index)
    version = haskey(SNAPSHOTS, path) ? SNAPSHOTS[path].versions[end] : nothing
    included_in = version !== nothing && version.text == text ? version.world : typemax(UInt)
    definitions, is_missing = MovedLines[], false
    for each in tracked
        moved = moved_lines(index, each, included_in)
        moved === nothing || push!(definitions, moved)
        # What a macro or `@eval` wrote is in no text, and is right only as long as Revise has not seen it move.
        is_missing |= moved === nothing && (is_pending || each[1].line != each[3])
    end
    return Revision(text, definitions, is_missing || are_ambiguous(definitions))
end

function find_revisions()::Nothing
    empty!(REVISIONS)
    revise = loaded("Revise")
    revise === nothing && return
    is_pending = Base.invokelatest(is_behind, revise)::Bool
    for (file, tracked) in Base.invokelatest(tracked_methods, revise)::Dict{Symbol,Vector{Tracked}}
        path = String(file)
        text = !is_installed(path) && Base.invokelatest(is_watched, revise, path)::Bool ? current_text(path) : nothing
        text === nothing || (REVISIONS[path] = revision_of(path, text, tracked, is_pending))
    end
end

has_moved(definition::MovedLines)::Bool = any(pair -> pair[1] != pair[2], definition.pairs)

"The definitions that have not moved go too, since another may have been compiled with their line numbers."
function announce_revisions()::Nothing
    for (path, revision) in REVISIONS
        agent_add_source(path, revision.text, revision.uncertain)
        any(has_moved, revision.definitions) || continue
        for definition in revision.definitions
            agent_move_lines(path, definition.name, definition.pairs)
        end
    end
end

"Today's number of a line that was compiled as part of this method. The lint asks."
function revised_line(method::Method, line::Int)::Int
    revision = get(REVISIONS, String(method.file), nothing)
    revision === nothing && return line
    found = line
    for definition in revision.definitions, (old, new) in definition.pairs
        old == line || continue
        definition.name === method.name && return new
        # A closure lies within a definition of another name.
        any(pair -> pair[1] == method.line, definition.pairs) && (found = Int(new))
    end
    return found
end
