# What `using LineCost` does to the session.

const SHARED_NAMES = (Symbol("@profview"), Symbol("@profview_allocs"))

"Whether `Main` has no such name, or only one that it merely sees through `using`."
function is_open(name::Symbol)::Bool
    @static if isdefined(Base, :binding_kind)
        return Base.is_some_implicit(Base.binding_kind(Main, name))
    else
        return !Base.isbindingresolved(Main, name)
    end
end

"False where we are only another package's dependency."
was_asked_for()::Bool = Base.identify_package("LineCost") !== nothing

"""
Julia refuses a name that two used modules export, and VS Code and ProfileView export these too. A binding of
`Main`'s own settles it, whichever comes first.
"""
function claim(name::Symbol)::Nothing
    is_open(name) && was_asked_for() || return
    Core.eval(Main, Expr(:const, Expr(:(=), name, getfield(LineCost, name))))
    return nothing
end

function on_exit()::Nothing
    recording = SESSION.running
    recording === nothing || return finish(recording)
    is_recorded_from_outside() && @lock SESSION.lock offer_sources()
    return nothing
end

function after_loading(package::Base.PkgId)::Nothing
    package == TIMER_OUTPUTS && follow_sections_if_recorded()
    mark_loaded(package)
end

function __init__()
    ccall(:jl_generating_output, Cint, ()) == 0 || return
    if !IS_SUPPORTED
        was_asked_for() && say(UNSUPPORTED)
        return
    end
    connect_zones()
    foreach(claim, SHARED_NAMES)
    push!(Base.include_callbacks, on_include)
    push!(Base.package_callbacks, on_package, after_loading)
    follow_sections_if_recorded()
    atexit(on_exit)
end
