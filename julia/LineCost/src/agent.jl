# The functions that the agent exports; agent/api.h describes them.

using Base.Libc: Libdl

global_symbol(name::Symbol)::Ptr{Cvoid} =
    IS_SUPPORTED ? ccall(:dlsym, Ptr{Cvoid}, (Ptr{Cvoid}, Cstring), C_NULL, name) : C_NULL

"An agent that is in the process already is the one to use: two would both take the sampling signal."
function agent_function(name::Symbol)::Ptr{Cvoid}
    present = global_symbol(name)
    return present == C_NULL ? Libdl.dlsym(Libdl.dlopen(agent_path()), name) : present
end

"Where the library that holds an address was loaded, or 0."
function library_around(address::UInt64)::UInt64
    info = zeros(UInt64, 4) # a Dl_info
    return ccall(:dladdr, Cint, (UInt64, Ptr{UInt64}), address, info) == 0 ? 0 : info[2]
end

"The agent's hooks stay after a recording, so other profilers find its frames in their stacks."
function is_in_agent(address::UInt64)::Bool
    entry = global_symbol(:linecost_session)
    return entry != C_NULL && library_around(address) == library_around(UInt64(entry))
end

check(failure::Cstring)::Nothing = failure == C_NULL ? nothing : throw(LineCostError(message_in(unsafe_string(failure))))

"Keeps what this task allocates out of the profile, or lets it in again. It loads no agent."
function agent_ignore_allocations(ignore::Bool)::Nothing
    tell_agent = global_symbol(:linecost_ignore_allocations)
    tell_agent == C_NULL || ccall(tell_agent, Cvoid, (Bool,), ignore)
    return nothing
end

function agent_start(options::Vector{String})::Nothing
    ccall(agent_function(:linecost_ignore_allocations), Cvoid, (Bool,), true)
    GC.@preserve options begin
        words = push!(Cstring[Base.unsafe_convert(Cstring, option) for option in options], C_NULL)
        check(ccall(agent_function(:linecost_start), Cstring, (Cstring, Ptr{Cstring}), executable(), words))
    end
    connect_zones()
end

agent_flush()::Nothing = check(ccall(agent_function(:linecost_flush), Cstring, ()))
agent_stop()::Nothing = check(ccall(agent_function(:linecost_stop), Cstring, ()))
"Where the recording was after the last start, flush or stop."
agent_saved_path()::String = unsafe_string(ccall(agent_function(:linecost_path), Cstring, ()))

"The name of the recording that this process is in. It loads no agent."
function agent_session()::Union{String,Nothing}
    ask_agent = global_symbol(:linecost_session)
    session = ask_agent == C_NULL ? Cstring(C_NULL) : ccall(ask_agent, Cstring, ())
    return session == C_NULL ? nothing : unsafe_string(session)
end

function agent_move_lines(file::String, name::Symbol, pairs::Vector{Tuple{UInt32,UInt32}})::Nothing
    check(ccall(agent_function(:linecost_move_lines), Cstring, (Cstring, Cstring, Ptr{Cvoid}, Csize_t),
                file, name, pairs, length(pairs)))
end

"A text that is refused is only missing from the profile, which its readers say."
function agent_add_source(name::String, text::String, uncertain::Bool)::Nothing
    ccall(agent_function(:linecost_add_source), Cstring, (Cstring, Ptr{UInt8}, Csize_t, Bool),
          name, text, sizeof(text), uncertain)
    return nothing
end
