# Whether the methods that a file defined still match its latest text.

const MethodsByFile = Dict{Symbol,Vector{Method}}

"Those of the functions that these modules and their submodules name. Generated names change with each `include`."
function methods_by_file(homes::Set{Module})::MethodsByFile
    found, left = MethodsByFile(), collect(homes)
    while !isempty(left)
        home = pop!(left)
        for name in names(home; all=true)
            startswith(String(name), '#') || !isdefined(home, name) || Base.isdeprecated(home, name) ||
                add_definitions!(found, left, homes, home, getglobal(home, name))
        end
    end
    return found
end

function add_definitions!(found::MethodsByFile, left::Vector{Module}, seen::Set{Module}, home::Module,
                          @nospecialize(value))::Nothing
    if value isa Module
        # Julia calls `Main` the parent of its own modules.
        parentmodule(value) === home && value !== Base && value !== Core && !(value in seen) || return
        push!(left, value)
        push!(seen, value)
    elseif value isa Function && parentmodule(typeof(value)) === home
        for method in methods(value).ms
            push!(get!(Vector{Method}, found, method.file), method)
        end
    end
    return nothing
end

lines_of(text::String)::Vector{String} = String[strip(line) for line in eachsplit(text, '\n')]

"""
Julia does not say how an `include` ended. One that failed has left a method from an earlier text which the latest
would have replaced: its first line is still there, or its function is, and has no method from the latest.
"""
function stopped_midway(versions::Vector{Version}, defined::Vector{Method})::Bool
    latest = versions[end]
    renewed = Set{Symbol}(method.name for method in defined if method.primary_world > latest.world)
    for method in defined
        method.primary_world > latest.world && continue
        method.name in renewed || !occursin(Regex("(?<!\\w)\\Q$(method.name)\\E\\("), latest.text) || return true
        own = findlast(version -> version.world < method.primary_world, versions)
        first_line = own === nothing ? "" : get(lines_of(versions[own].text), Int(method.line), "")
        occursin(String(method.name), first_line) && first_line in lines_of(latest.text) && return true
    end
    return false
end

"Revise compiles anew the methods that an edit changed. Those that it only moved keep their old line numbers."
function moves_lines(old::String, new::String)::Bool
    before, after = lines_of(old), lines_of(new)
    remaining = Set(after)
    return any(line != get(after, number, "") && !(line in ("", "end")) && line in remaining
               for (number, line) in enumerate(before))
end

function is_watched(revise::Module, path::String)::Bool
    watched = isdefined(revise, :watched_files) ? get(revise.watched_files, dirname(path), nothing) : nothing
    return hasproperty(watched, :trackedfiles) && haskey(watched.trackedfiles, basename(path))
end

"Whether some edit has yet to be applied, or could not be."
is_behind(revise::Module)::Bool =
    any(name -> !isdefined(revise, name) || !isempty(getglobal(revise, name)), (:revision_queue, :queue_errors))
