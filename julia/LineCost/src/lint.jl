# Asks inference about the hot methods; docs/lint.md has the rules. The agent loads this file into a module of its own
# once sampling has stopped, and calls its value. It is no part of the package's image, which therefore loads as fast.
module Lint

# It runs once, so compiling it would take longer than interpreting it.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

include("lint/methods.jl")
include("lint/code.jl")
include("lint/rules.jl")

"Beyond its costliest line, a cause is repeated only on lines with this share of the time."
const SHARE_TO_REPEAT = 0.1

"Drops what a hot callee's own finding explains, and keeps few lines for each cause."
function distil(found::Vector{Any}, hot::HotLines)::Vector{Any}
    explained = Any[finding.owner for finding in found]
    kept = Any[]
    for finding in found
        finding.callee !== finding.owner && any(owner -> owner === finding.callee, explained) && continue
        best = nothing
        for other in found
            other.cause == finding.cause || continue
            (best === nothing || share(hot, other.place) > share(hot, best.place)) && (best = other)
        end
        (finding === best || share(hot, finding.place) >= SHARE_TO_REPEAT) && push!(kept, finding)
    end
    return kept
end

function send(sink::Ptr{Cvoid}, file::String, line::Int, kind::String, message::String)::Nothing
    ccall(sink, Cvoid, (Cstring, UInt32, Cstring, Cstring), file, line, kind, message)
end

"Reads the recorder's list of hot lines, and gives each finding to the C function `sink`. One with no file is a note."
function report(list::String, sink::Ptr{Cvoid})::Nothing
    hot = HotLines(list)
    found = Any[]
    for (method, signatures) in hot_methods(hot), instance in instances_that_ran(method, signatures)
        try
            code = infer(method, instance, hot)
            code === nothing || examine!(found, code)
        catch failure
            failure isa InterruptException && rethrow()
            send(sink, "", 0, "", "Julia $VERSION could not be asked about `$(method.name)`: $(typeof(failure)).")
        end
    end
    for finding in distil(found, hot)
        send(sink, finding.place.file, finding.place.line, finding.kind, finding.message)
    end
end

end

Lint.report
