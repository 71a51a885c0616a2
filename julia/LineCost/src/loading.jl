# What `using LineCost` does to the session.

const PROFVIEW = Symbol("@profview")

"Whether `Main` has no `@profview`, or only one that it merely sees through `using`."
function profview_is_open()::Bool
    @static if isdefined(Base, :binding_kind)
        return Base.is_some_implicit(Base.binding_kind(Main, PROFVIEW))
    else
        return !Base.isbindingresolved(Main, PROFVIEW)
    end
end

"""
Julia refuses a name that two used modules export, and VS Code and ProfileView export `@profview` too. A binding of
`Main`'s own settles it, whichever comes first. Where we are only another package's dependency, nobody asked for ours.
"""
function claim_profview()::Nothing
    profview_is_open() && Base.identify_package("LineCost") !== nothing || return
    Core.eval(Main, Expr(:const, Expr(:(=), PROFVIEW, getfield(LineCost, PROFVIEW))))
    return nothing
end

function on_exit()::Nothing
    recording = SESSION.running
    recording === nothing || return finish(recording)
    is_recorded_from_outside() && @lock SESSION.lock offer_sources()
    return nothing
end

function __init__()
    ccall(:jl_generating_output, Cint, ()) == 0 || return
    claim_profview()
    push!(Base.include_callbacks, on_include)
    push!(Base.package_callbacks, on_package)
    atexit(on_exit)
end
