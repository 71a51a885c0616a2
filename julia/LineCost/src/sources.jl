# The text that code was compiled from, where the recorder cannot read it from a file: what was typed, and what a
# file held when it was included. The profile stores only the texts that its samples run through.

"One text of a file. The methods that it defined are younger than its world."
struct Version
    text::String
    world::UInt
end

struct Snapshot
    "Oldest first."
    versions::Vector{Version}
    "Where it was included, unless it came from a cache."
    home::Union{Module,Nothing}
    "It replaced another text in the course of the current recording, so both may have been sampled."
    replaced::Bool
end

const SNAPSHOTS = Dict{String,Snapshot}()
"With its name, a text must fit in one of the agent's records. A longer file is judged by its time alone."
const LONGEST_TEXT = 250_000

function current_text(path::String)::Union{String,Nothing}
    try
        return isfile(path) && filesize(path) <= LONGEST_TEXT ? read(path, String) : nothing
    catch failure
        failure isa Union{Base.IOError,SystemError} || rethrow()
        return nothing
    end
end

is_installed(path::String)::Bool =
    startswith(path, Sys.STDLIB::String) || any(depot -> startswith(path, joinpath(depot, "packages", "")), DEPOT_PATH)

function take_snapshot(path::String, home::Union{Module,Nothing}=nothing)::Nothing
    text = current_text(path)
    @lock SESSION.lock begin
        old = pop!(SNAPSHOTS, path, nothing)
        text === nothing && return
        versions = old === nothing ? Version[] : old.versions
        differs = isempty(versions) || versions[end].text != text
        differs && push!(versions, Version(text, Base.get_world_counter()))
        replaced = old !== nothing && SESSION.running !== nothing && (old.replaced || differs)
        SNAPSHOTS[path] = Snapshot(versions, home, replaced)
    end
    return nothing
end

on_include(home::Module, path::String)::Nothing = is_installed(path) ? nothing : take_snapshot(path, home)

"A package under development is loaded from its cache, with no `include`, but only if that matches its files."
function on_package(package::Base.PkgId)::Nothing
    origin = get(Base.pkgorigins, package, nothing)
    entry = origin === nothing ? nothing : origin.path
    (entry === nothing || is_installed(entry) || basename(dirname(entry)) != "src") && return
    snapshot_folder(dirname(entry))
end

function snapshot_folder(folder::String)::Nothing
    Sys.isexecutable(folder) || return
    for path in readdir(folder; join=true)
        endswith(path, ".jl") ? take_snapshot(path) : isdir(path) && !islink(path) && snapshot_folder(path)
    end
end

forget_replacements()::Nothing = (map!(old -> Snapshot(old.versions, old.home, false), values(SNAPSHOTS)); nothing)

function loaded(name::String)::Union{Module,Nothing}
    for package in Base.loaded_modules_array()
        String(nameof(package)) == name && return package
    end
    return nothing
end

function offer_snapshots()::Nothing
    revise = loaded("Revise")
    homes = Set{Module}(snapshot.home for snapshot in values(SNAPSHOTS) if snapshot.home !== nothing)
    defined = Base.invokelatest(methods_by_file, homes)::MethodsByFile
    for (path, revision) in REVISIONS
        text = something(current_text(path), revision.text)
        replaced = haskey(SNAPSHOTS, path) && SNAPSHOTS[path].replaced
        agent_add_source(path, text, revision.uncertain || replaced || moves_lines(revision.text, text))
    end
    for (path, snapshot) in SNAPSHOTS
        haskey(REVISIONS, path) && continue
        included = snapshot.versions[end].text
        revised = revise !== nothing && Base.invokelatest(is_watched, revise, path)::Bool
        text = revised ? something(current_text(path), included) : included
        is_running = path == Base.source_path(nothing)
        uncertain = snapshot.replaced ||
                    !is_running && stopped_midway(snapshot.versions, get(defined, Symbol(path), Method[])) ||
                    text != included && (moves_lines(included, text) || Base.invokelatest(is_behind, revise)::Bool)
        agent_add_source(path, text, uncertain)
    end
end

"The REPL calls an input `REPL[n]` by its place in the history, counted from the start of this session."
function offer_repl_inputs()::Nothing
    provider = Base.active_repl
    hasproperty(provider, :interface) && isdefined(provider, :interface) || return
    provider = provider.interface.modes[1].hist
    history, first = provider.history, provider.start_idx::Int
    for index in first+1:length(history)::Int
        entry = history[index]
        agent_add_source("REPL[$(index - first)]", entry isa String ? entry : entry.content::String, false)
    end
end

"The code of every `-e` and `-E` is called `none`, so it can be told only where there is one."
function offer_command_line()::Nothing
    commands = Base.JLOptions().commands
    commands == C_NULL && return
    code = String[text for (option, text) in Base.unsafe_load_commands(commands) if option in ('e', 'E')]
    length(code) == 1 && agent_add_source("none", code[1], false)
    return nothing
end

function offer_sources()::Nothing
    offer_snapshots()
    offer_command_line()
    offer_box_inputs()
    offer_jupyter_cells()
    is_in_pluto() && offer_pluto_cells()
    isdefined(Base, :active_repl) && offer_repl_inputs()
    return nothing
end
