# TimerOutputs' sections as zones. A section begins with `push!(timer, label)` and ends with `pop!(timer)`, so those two
# methods are replaced by ones that also mark a zone. That makes Julia compile their callers again, so it is done only
# once zones are wanted.

const TIMER_OUTPUTS = Base.PkgId(Base.UUID("a759f4b9-e2f1-59dc-863e-4aeb61b1ea8f"), "TimerOutputs")

Base.@kwdef mutable struct Sections
    const lock::Threads.SpinLock = Threads.SpinLock()
    const sites::Dict{String,Site} = Dict{String,Site}()
    "The world in which the methods were replaced, or 0."
    since::UInt = 0
end

const SECTIONS = Sections()

"The zones of the sections that this task is in, or `nothing` if it has had none."
function open_sections()::Union{Vector{UInt64},Nothing}
    storage = current_task().storage
    return storage === nothing ? nothing : get(storage::IdDict{Any,Any}, SECTIONS, nothing)
end

function begin_section(label::String)::Nothing
    zones = open_sections()
    zone_image() == 0 && (zones === nothing || isempty(zones)) && return
    site = @lock SECTIONS.lock get!(() -> Site("TimerOutputs", label, LineNumberNode(0, Symbol()), false), SECTIONS.sites, label)
    zones === nothing && (zones = task_local_storage(SECTIONS, UInt64[]))
    push!(zones, is_on(site) ? begin_zone(site, NO_SIZE) : NO_ZONE)
    return nothing
end

"A section that began before the recording has no zone."
function end_section()::Nothing
    zones = open_sections()
    zones === nothing || isempty(zones) || end_zone(pop!(zones))
    return nothing
end

"Does nothing unless TimerOutputs is loaded, and has the methods that are expected."
function follow_sections()::Nothing
    package = get(Base.loaded_modules, TIMER_OUTPUTS, nothing)
    (SECTIONS.since != 0 || package === nothing || !isdefined(package, :TimerOutput)) && return
    timer, before = Base.invokelatest(getglobal, package, :TimerOutput), Base.get_world_counter()
    hasmethod(push!, Tuple{timer,String}) && hasmethod(pop!, Tuple{timer}) || return
    # A direct call would put a copy of the compiler into our cache, and double the time of `using LineCost`.
    section = only(Base.invokelatest(Base.return_types, push!, Tuple{timer,String}))
    @eval function Base.push!(to::$timer, label::String)
        begin_section(label)
        return Base.invoke_in_world($before, push!, to, label)::$section
    end
    @eval function Base.pop!(to::$timer)
        end_section()
        return Base.invoke_in_world($before, pop!, to)
    end
    SECTIONS.since = Base.get_world_counter()
    return nothing
end

"For a recording that `linecost run --zones` made, or one in which a package is loaded."
follow_sections_if_recorded()::Nothing = zone_image() == 0 ? nothing : follow_sections()

"Code that is running already goes on with the methods that it began with."
function warn_of_old_sections()::Nothing
    ccall(:jl_get_tls_world_age, UInt, ()) < SECTIONS.since && zone_image() != 0 &&
        say("TimerOutputs' sections are zones from the next call at top level on, and not yet in this one")
    return nothing
end
