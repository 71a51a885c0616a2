# What each package costs to load, for a recording of `using` or `import`. Times come from the runtime's zones.

"""
One row of [`loads`](@ref), with times in nanoseconds. `load` includes `init`. `invalidations` has the package's methods
that made Julia throw compiled code away.
"""
const Load = @NamedTuple{name::String, load::Float64, init::Float64, invalidations::Vector{Invalidation}}

Base.@kwdef mutable struct Loading
    logs::Vector{Vector{Any}} = Vector{Any}[]
    "Of the last recording that loaded packages."
    recording::Union{Recording,Nothing} = nothing
    is_watched::Bool = false
    invalidations::Vector{Invalidation} = Invalidation[]
    "Nanoseconds of compiling invalidated code again; while it is watched, minus those before."
    recompiling::Int = 0
end

const LOADING = Loading()

loads_packages(@nospecialize(code))::Bool =
    code isa Expr && (code.head in (:using, :import) || (!is_apart(code) && any(loads_packages, code.args)))

recompiling_ns()::Int = Int(Base.cumulative_compile_time_ns()[2])

function watch_loading(recording::Recording)::Nothing
    SESSION.running === recording || return
    Base.cumulative_compile_timing(true)
    LOADING.recording, LOADING.is_watched = recording, true
    LOADING.recompiling = -recompiling_ns()
    LOADING.logs = log_invalidations(true)
    return nothing
end

function stop_watching_loading()::Nothing
    LOADING.is_watched || return
    LOADING.is_watched = false
    log_invalidations(false)
    LOADING.recompiling += recompiling_ns()
    Base.cumulative_compile_timing(false)
    return nothing
end

"Call it after the measured time."
function read_invalidations()::Nothing
    isempty(LOADING.logs) && return
    LOADING.invalidations = invalidations_in(LOADING.logs)
    empty!(LOADING.logs)
    return nothing
end

const LOADED = Site("LOAD_IMAGE", "package loaded", LineNumberNode(0, Symbol()), false)

function mark_loaded(package::Base.PkgId)::Nothing
    LOADING.is_watched && is_on(LOADED) && end_zone(begin_zone(LOADED, NO_SIZE, package.name, NO_COLOR))
    return nothing
end

struct Span
    zone::String
    text::String
    start::Float64
    stop::Float64
end

"By their starts."
function loading_spans(path::String)::Vector{Span}
    trace = read_json(IOBuffer(run_command(linecost_command(["export", "--to=trace", "--metric=zone", "--", path]), true)))
    spans = Span[]
    for event in trace["traceEvents"]::Vector{Any}
        get(event, "name", "") in ("LOAD_IMAGE", "INIT_MODULE", LOADED.name) && haskey(event, "dur") || continue
        text = get(get(event, "args", JsonObject()), "text", "")
        push!(spans, Span(event["name"], text, 1000 * event["ts"], 1000 * (event["ts"] + event["dur"])))
    end
    return sort!(spans; by=span -> span.start)
end

"""
A package's time begins as its cache is read, after its dependencies have loaded. It lasts until the package is loaded, or
until the next cache is read, which may be that of its extension. One with no cache begins where the one before ended.
"""
function loads_from(spans::Vector{Span}, invalidations::Vector{Invalidation})::Vector{Load}
    loads, inits = Dict{String,Float64}(), Dict{String,Float64}()
    current, since, unclaimed_init = nothing, 0.0, 0.0
    for span in spans
        if span.zone == "INIT_MODULE"
            unclaimed_init += span.stop - span.start
            continue
        end
        begins = span.zone == "LOAD_IMAGE"
        name = current !== nothing ? current : begins || haskey(loads, span.text) ? nothing : span.text
        if name !== nothing
            loads[name] = get(loads, name, 0.0) + span.start - since
            inits[name] = get(inits, name, 0.0) + unclaimed_init
        end
        current, since, unclaimed_init = begins ? span.text : nothing, span.start, 0.0
    end
    home(each::Invalidation) = String(nameof(Base.moduleroot(each.method.module)))
    # A method that was loaded earlier may spoil the cached code of these packages.
    for each in invalidations
        get!(loads, home(each), 0.0)
    end
    rows = Load[Load((name, time, min(get(inits, name, 0.0), time), filter(each -> home(each) == name, invalidations)))
                for (name, time) in loads]
    return sort!(rows; by=row -> -row.load)
end

"""
    LineCost.loads() -> Vector{<:NamedTuple}

The packages of the last `@profview using …`, the slowest first. Each has its `name`, the nanoseconds that it took to
`load` without its dependencies, the part of those in `init`, and its `invalidations`: each of its methods that made Julia
throw compiled code away, as the `method`, the number of specialisations `invalidated`, and of those `recompiled` since.
"""
function loads()::Vector{Load}
    recording = LOADING.recording
    (recording === nothing || LOADING.is_watched) &&
        throw(LineCostError("no loading has been recorded. Try: @profview using Name"))
    return loads_from(loading_spans(recording.path), LOADING.invalidations)
end

const MOST_PACKAGES, MOST_CAUSES, LONGEST_METHOD = 10, 2, 100

milliseconds(ns::Real)::String = ns <= 0 ? "" : ns < 9.95e6 ? "$(round(ns / 1e6; digits=1)) ms" : "$(round(Int, ns / 1e6)) ms"
count_or_blank(count::Int)::String = count == 0 ? "" : string(count)

function describe(cause::Invalidation)::String
    call = first(split(string(cause.method), r" @ |\n"))
    length(call) > LONGEST_METHOD && (call = first(call, LONGEST_METHOD - 1) * "…")
    return "$call at $(basename(String(cause.method.file))):$(cause.method.line) invalidated $(cause.invalidated)"
end

function print_loads(io::IO, rows::Vector{Load}, recompiling::Int)::Nothing
    isempty(rows) && return
    print_row(cells::String...) = println(io, rstrip(join(lpad.(cells[1:4], (8, 9, 12, 15)), " ") * "  " * cells[5]))
    println(io, "\nLoading: ", milliseconds(sum(row -> row.load, rows)), ", without finding and precompiling packages")
    print_row("load", "__init__", "invalidated", "compiled again", "package")
    # A package that loads at once may still spoil much.
    spoilers = sort(rows; by=row -> -sum(each -> each.invalidated, row.invalidations; init=0))[1:min(end, 3)]
    shown = [row for (i, row) in enumerate(rows) if i <= MOST_PACKAGES || (row in spoilers && !isempty(row.invalidations))]
    for row in shown
        print_row(milliseconds(row.load), milliseconds(row.init),
                  count_or_blank(sum(each -> each.invalidated, row.invalidations; init=0)),
                  count_or_blank(sum(each -> each.recompiled, row.invalidations; init=0)), row.name)
        for cause in first(row.invalidations, MOST_CAUSES)
            println(io, " "^11, "↳ ", escape_string(describe(cause), ""; keep='\\'))
        end
    end
    length(shown) < length(rows) && println(io, " "^49, "($(length(rows) - length(shown)) more in LineCost.loads())")
    recompiling > 0 && println(io, "Compiling invalidated code again took ", milliseconds(recompiling), ".")
    return nothing
end
