# The functions that the agent exports; agent/late.h describes them.

using Base.Libc: Libdl

const AGENT = Ref{Ptr{Cvoid}}(C_NULL)

"An agent that is in the process already is the one to use: two would both take the sampling signal."
function agent_function(name::Symbol)::Ptr{Cvoid}
    if AGENT[] == C_NULL
        present = ccall(:dlsym, Ptr{Cvoid}, (Ptr{Cvoid}, Cstring), C_NULL, name)
        present == C_NULL || return present
        AGENT[] = Libdl.dlopen(agent_path(), Libdl.RTLD_NOW)
    end
    return Libdl.dlsym(AGENT[], name)
end

check(failure::Cstring)::Nothing = failure == C_NULL ? nothing : throw(LineCostError(message_in(unsafe_string(failure))))

function agent_start(options::Vector{String})::Nothing
    GC.@preserve options begin
        words = push!(Cstring[Base.unsafe_convert(Cstring, option) for option in options], C_NULL)
        check(ccall(agent_function(:linecost_start), Cstring, (Cstring, Ptr{Cstring}), executable(), words))
    end
end

agent_flush()::Nothing = check(ccall(agent_function(:linecost_flush), Cstring, ()))
agent_stop()::Nothing = check(ccall(agent_function(:linecost_stop), Cstring, ()))
