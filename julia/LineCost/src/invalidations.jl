# Which new methods made Julia throw compiled code away, from the logs that its runtime keeps on request.

"From 1.12 on, a package's cached code is checked by Julia code, which has a log of its own."
function cache_checker()::Union{Module,Nothing}
    for name in (:StaticData, :ReinferUtils)
        isdefined(Base, name) && return getglobal(Base, name)
    end
    return nothing
end

"Starts or stops the logs, and returns those that have begun."
function log_invalidations(on::Bool)::Vector{Vector{Any}}
    logs, checker = Any[ccall(:jl_debug_method_invalidation, Any, (Cint,), on)], cache_checker()
    checker !== nothing && isdefined(checker, :debug_method_invalidation) && push!(logs, checker.debug_method_invalidation(on))
    return Vector{Any}[log for log in logs if log isa Vector{Any}]
end

const Victims = IdDict{Method,Base.IdSet{Core.MethodInstance}}

function blame!(victims::Victims, @nospecialize(cause), @nospecialize(code))::Nothing
    code isa Core.CodeInstance && (code = code.def)
    cause isa Method && code isa Core.MethodInstance && push!(get!(Base.IdSet{Core.MethodInstance}, victims, cause), code)
    return nothing
end

"Of the methods that a call may reach now, the one that was defined last."
function newest_of(@nospecialize(matches))::Union{Method,Nothing}
    newest = nothing
    for each in (matches isa Vector{Any} ? matches : Any[matches])
        each isa Method && (newest === nothing || each.primary_world > newest.primary_world) && (newest = each)
    end
    return newest
end

"""
A log is a flat list with two kinds of record.

For code that was in use, each invalidated instance is followed by its depth, and a run of those by the new method and
"jl_method_table_insert". For a package's cached code there is `call, "insert_backedges_callee", key, methods` where a
call has new methods, and `code, "verify_methods", key` where code depends on such a key, or on other invalid code.
"""
function read_log!(victims::Victims, log::Vector{Any})::Victims
    waiting, causes = Any[], IdDict{Any,Any}()
    for i in 2:length(log)
        item, before = log[i], log[i-1]
        item isa Int32 && before isa Core.MethodInstance && push!(waiting, before)
        item isa String || continue
        if item == "insert_backedges_callee" && i + 2 <= length(log)
            causes[log[i+1]] = newest_of(log[i+2])
            blame!(victims, causes[log[i+1]], log[i+1])
        elseif item == "verify_methods" && i < length(log)
            blame!(victims, get!(causes, before, get(causes, log[i+1], nothing)), before)
        elseif !(before isa Core.MethodInstance)
            for code in waiting
                blame!(victims, before, code)
            end
            empty!(waiting)
        end
    end
    return victims
end

"Code that a package's cache brought in place of the old has cost no compiling."
function is_fresh(code::Core.CodeInstance)::Bool
    IN_IMAGE = 4 # a bit of the word before an object
    header = GC.@preserve code unsafe_load(Ptr{UInt}(pointer_from_objref(code)), 0)
    return code.max_world == typemax(UInt) && header & IN_IMAGE == 0
end

function was_recompiled(instance::Core.MethodInstance)::Bool
    code = isdefined(instance, :cache) ? instance.cache : nothing
    while code !== nothing && !is_fresh(code)
        code = isdefined(code, :next) ? code.next : nothing
    end
    return code !== nothing
end

"A method, how many compiled specialisations it `invalidated`, and how many of those were `recompiled` since."
const Invalidation = @NamedTuple{method::Method, invalidated::Int, recompiled::Int}

"The most harmful first."
function invalidations_in(logs::Vector{Vector{Any}})::Vector{Invalidation}
    victims = foldl(read_log!, logs; init=Victims())
    found = Invalidation[(method, length(code), count(was_recompiled, code)) |> Invalidation for (method, code) in victims]
    return sort!(found; by=each -> (-each.recompiled, -each.invalidated))
end
