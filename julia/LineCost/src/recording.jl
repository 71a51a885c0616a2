# Starting and stopping. A process has one recording at a time.

mutable struct Recording
    const options::Options
    "How it is to be read."
    const query::Keywords
    path::String
end

Recording(given::Keywords) = Recording(Options(given), Keywords(), "")

Base.@kwdef mutable struct Session
    const lock::ReentrantLock = ReentrantLock()
    running::Union{Recording,Nothing} = nothing
    "The path of the last profile."
    latest::String = ""
    "What every question about it starts with."
    latest_query::Keywords = Keywords()
    "Where profiles go that were given no name, and how many have."
    folder::String = ""
    unnamed::Int = 0
end

const SESSION = Session()

"It outlives the process, so that a script's profile can still be opened."
function unnamed_path()::String
    isdir(SESSION.folder) || (SESSION.folder = mktempdir(; prefix="linecost-", cleanup=false))
    return joinpath(SESSION.folder, "$(SESSION.unnamed += 1).lcp")
end

function destination(options::Options)::String
    output = options.output
    return output === nothing ? unnamed_path() : output
end

output_flag(path::String)::String = "--output=" * replace(path, "%" => "%%")

function uncounted(action::Function)
    agent_ignore_allocations(true)
    try
        return action()
    finally
        agent_ignore_allocations(false)
    end
end

"Ctrl-C waits, so that the agent and `SESSION` never disagree. Our own allocations stay out of the profile."
exclusively(action::Function) = disable_sigint(() -> @lock SESSION.lock uncounted(action))

const RECORDED_FROM_OUTSIDE =
    "linecost is recording this process from outside, so that profile covers this code, and no other is made"

is_recorded_from_outside()::Bool = SESSION.running === nothing && agent_session() !== nothing

@noinline function begin_recording(recording::Recording)::Nothing
    IS_SUPPORTED || throw(LineCostError(UNSUPPORTED))
    # This does nothing yet. Top-level code dispatches its call of it, and the first dispatch allocates.
    Base.invokelatest(finish, recording)
    replace_box_recording(recording)
    exclusively() do
        SESSION.running === nothing ||
            throw(LineCostError("a recording is already running, and they do not nest. LineCost.stop() ends it"))
        is_recorded_from_outside() && throw(LineCostError(RECORDED_FROM_OUTSIDE))
        workers = workers_here()
        forget_replacements()
        find_revisions()
        is_in_pluto() && Base.invokelatest(find_pluto_notebook)
        recording.path = destination(recording.options)
        any(startswith("--zones"), recording.options.flags) && follow_sections()
        agent_start(push!(copy(recording.options.flags), output_flag(recording.path)))
        SESSION.running = recording
        announce_revisions()
        follow_workers(workers)
        name_box_recording(recording)
    end
    return nothing
end

"A script that has a `@profview` in it can still be run under `linecost run`, and on any platform."
@noinline function begin_unless_recorded(recording::Recording)::Nothing
    IS_SUPPORTED || return say("$UNSUPPORTED, so the expression is only evaluated")
    is_recorded_from_outside() ? say(RECORDED_FROM_OUTSIDE) : begin_recording(recording)
end

"An earlier recording or another run may have kept the name that was asked for."
function stop_and_locate(recording::Recording)::Nothing
    try
        agent_stop()
    finally
        saved = agent_saved_path()
        if !Base.Filesystem.samefile(saved, recording.path)
            recording.options.output === nothing || say("saved to $saved")
            recording.path = saved
        end
        SESSION.latest = recording.path
    end
    return nothing
end

"False if this recording is not the one that is running."
function end_recording(recording::Recording)::Bool
    exclusively() do
        SESSION.running === recording || return false
        SESSION.running = nothing
        stop_watching_loading()
        SESSION.latest_query = recording.query
        try
            offer_sources()
        finally
            stop_and_locate(recording)
        end
        return true
    end
end

"What follows the measured time."
function present(recording::Recording)::Nothing
    has_allocations = any(startswith("--allocs"), recording.options.flags)
    editor_query = has_allocations ? Pair{Symbol,Any}[:metric => "alloc-bytes"] : Keywords()
    view = recording.options.view
    if LOADING.recording === recording
        read_invalidations()
        view === :none || Base.invokelatest(print_loads, stdout, loads(), LOADING.recompiling)
    end
    leads = has_allocations && recording.options.leads_with_allocations
    show_profile(recording.path, view, leads ? editor_query : Keywords(), editor_query)
end

@noinline function finish(recording::Recording)::Nothing
    try
        end_recording(recording) && present(recording)
    catch failure
        # A second Ctrl-C cuts the report short, which would have named the file.
        failure isa InterruptException && SESSION.latest == recording.path && say("saved to $(recording.path)")
        rethrow()
    end
    return nothing
end

"""
    LineCost.start(; rate=1000, wall=false, allocs=false, zones=false, lint, output, view=:text)

Records every thread of this process, and the processes that it starts, until [`stop`](@ref).
The options are those of [`@profview`](@ref).
"""
start(; options...)::Nothing = begin_recording(Recording(keywords(values(options))))

"""
    LineCost.stop() -> path

Ends the recording, and shows it as its `view=` asked.
"""
function stop()::String
    recording = SESSION.running
    recording === nothing && throw(LineCostError("no recording is running. LineCost.start() starts one"))
    finish(recording)
    return recording.path
end

"""
    LineCost.latest() -> path

The last profile. In the middle of a recording it is that one, with all that has been sampled so far.
"""
function latest()::String
    exclusively() do
        recording = SESSION.running
        if recording !== nothing
            offer_sources()
            agent_flush()
            saved = agent_saved_path()
            return Base.Filesystem.samefile(saved, recording.path) ? recording.path : saved
        end
        isempty(SESSION.latest) && throw(LineCostError("nothing has been recorded yet. Try: @profview work()"))
        return SESSION.latest
    end
end
