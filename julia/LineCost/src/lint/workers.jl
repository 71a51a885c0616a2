# Distributed's part in asking inference. The agent loads this file as it does lint.jl, and calls a function of its value.
module Workers

Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

"Workers mostly run the same code, so few are asked."
const MOST_ASKED = 2
"A worker answers only when its task yields, and a busy one must not hold up the report."
const PATIENCE_S = 5

function distributed()::Union{Nothing,Module}
    for package in Base.loaded_modules_array()
        nameof(package) === :Distributed && return package
    end
    return nothing
end

"Has the workers with those pids, in a text, send their findings. They get `seconds` for that."
function ask(pids::String, seconds::Int)::Nothing
    package = distributed()
    (package === nothing || package.myid() != 1) && return nothing
    code = quote
        let entry = ccall(:dlsym, Ptr{Cvoid}, (Ptr{Cvoid}, Cstring), C_NULL, "linecost_infer")
            entry == C_NULL || ccall(entry, Cvoid, ())
        end
    end
    calls, listening = Task[], Ref(0)
    for worker in package.PGRP.workers
        worker.id != 1 && string(worker.config.ospid) in split(pids) && length(calls) < MOST_ASKED || continue
        push!(calls, @async begin
            package.remotecall_fetch(Core.eval, worker.id, Main, nothing)
            listening[] += 1
            package.remotecall_fetch(Core.eval, worker.id, Main, code)
        end)
    end
    timedwait(() -> listening[] == length(calls), PATIENCE_S; pollint=0.01)
    timedwait(() -> count(istaskdone, calls) >= listening[], seconds; pollint=0.01)
    return nothing
end

"""
For a worker that is exiting. Its master gives it only moments, and takes the end of the connection for its end. It reads
no more, because it would take the master's hanging up for a failure.
"""
function hang_up()::Nothing
    SHUT_WR = 1
    for peer in distributed().PGRP.workers
        hasfield(typeof(peer), :w_stream) && isdefined(peer, :w_stream) && isopen(peer.w_stream) || continue
        peer.w_stream isa Base.LibuvStream || continue
        Base.stop_reading(peer.r_stream)
        ccall(:shutdown, Cint, (RawFD, Cint), Base._fd(peer.w_stream), SHUT_WR)
    end
end

end
