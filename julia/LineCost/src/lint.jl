# Asks inference about the hot methods; docs/julia-advice.md has the rules. The agent loads this file into a module of its
# own once sampling has stopped, and calls its value. It is no part of the package's image, which therefore loads as fast.
module Lint

# It runs once, so compiling it would take longer than interpreting it.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

include("lint/methods.jl")
include("lint/code.jl")
include("lint/containers.jl")
include("lint/rules.jl")

"Beyond its costliest line, a cause is repeated only on lines with this share of the time."
const SHARE_TO_REPEAT = 0.1

"A package's finding goes under the line of the user's that called it, unless that has its own."
function bring_home(found::Vector{Any}, hot::HotLines)::Vector{Any}
    own = Any[]
    for finding in found
        owner_of(hot, finding) === nothing && push!(own, finding)
    end
    all = copy(own)
    for finding in found
        owner = owner_of(hot, finding)
        owner === nothing && continue
        has_own = false
        for other in own
            has_own |= other.place === owner || other.felt_at === owner
        end
        has_own || push!(all, seen_from(owner, finding))
    end
    return all
end

"Whether the finding is about the result of a function that has one of its own."
function is_explained(finding::Finding, found::Vector{Any})::Bool
    (finding.callee === nothing || finding.callee === finding.owner) && return false
    for other in found
        other.owner === finding.callee && return true
    end
    return false
end

"Drops what a hot callee's own finding explains, and keeps few lines for each cause."
function distil(all::Vector{Any}, hot::HotLines)::Vector{Any}
    found, kept = Any[], Any[]
    for finding in all
        is_explained(finding, all) || push!(found, finding)
    end
    for finding in found
        best, is_needless = nothing, false
        for other in found
            other.cause == finding.cause || continue
            (best === nothing || share(hot, other.place) > share(hot, best.place)) && (best = other)
        end
        for other in kept
            is_needless |= other.cause == finding.cause && other.place === finding.place
        end
        !is_needless && (finding === best || share(hot, finding.place) >= SHARE_TO_REPEAT) && push!(kept, finding)
    end
    return kept
end

function thread_seconds()::Float64
    CLOCK_THREAD_CPUTIME_ID, time = 3, zeros(Int64, 2)
    ccall(:clock_gettime, Cint, (Cint, Ptr{Int64}), CLOCK_THREAD_CPUTIME_ID, time)
    return time[1] + time[2] / 1e9
end

function send(sink::Ptr{Cvoid}, file::String, line::Int, kind::String, message::String)::Nothing
    ccall(sink, Cvoid, (Cstring, UInt32, Cstring, Cstring), file, line, kind, message)
end

"""
Reads the recorder's list of hot lines, and gives each finding to the C function `sink`. One with no file is a note.
With a limit, it looks only for what causes the dispatch that was sampled, and begins no method after so many seconds
of CPU time.
"""
function report(list::String, sink::Ptr{Cvoid}, limit::Int)::Nothing
    start = thread_seconds()
    hot = HotLines(list, limit > 0)
    found, examined = Any[], 0
    for (method, signatures) in hot.methods
        if limit > 0 && examined > 0 && thread_seconds() - start > limit
            send(sink, "", 0, "", "Inference was stopped after $limit s, with the $examined methods that dispatch most " *
                                  "examined. --infer has no limit.")
            break
        end
        examined += 1
        try
            for instance in instances_that_ran(method, signatures)
                code = infer(method, instance.specTypes, hot, 0)
                code === nothing || examine!(found, code)
            end
        catch failure
            failure isa InterruptException && rethrow()
            send(sink, "", 0, "", "Julia $VERSION could not be asked about `$(method.name)`: $(typeof(failure)).")
        end
    end
    for finding in distil(bring_home(found, hot), hot)
        send(sink, finding.place.file, finding.place.line, finding.kind, message_of(finding))
    end
end

end

Lint.report
