# Distributed's workers that were running before the recording. Those started during it are followed as any child is.

"A worker answers only when its task yields, and a busy one must not hold up the recording."
const WORKER_PATIENCE_S = 5.0

"What the workers that answer in time make of the code. It needs nothing loaded there."
function evaluate_on(distributed::Module, workers::Vector{Int}, code::Expr)::Dict{Int,Any}
    calls = Task[@async distributed.remotecall_fetch(Core.eval, id, Main, code) for id in workers]
    timedwait(() -> all(istaskdone, calls), WORKER_PATIENCE_S; pollint=0.002)
    answered(call::Task) = istaskdone(call) && !istaskfailed(call)
    return Dict{Int,Any}(id => fetch(call) for (id, call) in zip(workers, calls) if answered(call))
end

"Its value is true on success. With no session it only loads the agent."
joining(session::String)::Expr = quote
    let dl = Base.Libc.Libdl, join = Base.@ccall(dlsym(C_NULL::Ptr{Cvoid}, "linecost_join"::Cstring)::Ptr{Cvoid})
        join == C_NULL && (join = dl.dlsym(dl.dlopen($(agent_path()), dl.RTLD_GLOBAL), :linecost_join))
        for (id, package) in Base.loaded_modules
            id.name == "LineCost" && package.connect_zones()
        end
        isempty($session) || ccall(join, Ptr{Cvoid}, (Cstring,), $session) == C_NULL
    end
end

"The workers on this machine, and those that did not say. Asking also compiles the call, before the measured time."
function workers_here()::Vector{Int}
    distributed = loaded("Distributed")
    (distributed === nothing || distributed.myid()::Int != 1) && return Int[]
    workers = filter(!=(1), distributed.workers()::Vector{Int})
    isempty(workers) && return workers
    here = evaluate_on(distributed, workers, :(Base.gethostname() == $(gethostname()) && $(joining(""))))
    say_not_recorded(filter(id -> !haskey(here, id), workers))
    return filter(id -> get(here, id, false)::Bool, workers)
end

function follow_workers(workers::Vector{Int})::Nothing
    isempty(workers) && return
    joined = evaluate_on(loaded("Distributed")::Module, workers, joining(agent_session()::String))
    say_not_recorded(filter(id -> !get(joined, id, false)::Bool, workers))
end

say_not_recorded(workers::Vector{Int})::Nothing = isempty(workers) ? nothing :
    say("these workers are busy, or cannot load the agent, and are not recorded: $(join(workers, ", "))")
