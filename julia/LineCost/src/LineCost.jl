"""
Which of my lines is slow, and why? Start with [`@profview`](@ref).

The package is a thin layer: linecost's agent samples this process, and the `linecost` executable does the rest.
"""
module LineCost

import Artifacts, Sockets

export @profview, @profview_allocs, @linecost, @zone, @track

"A recording or a question failed. The message names the cause."
struct LineCostError <: Exception
    message::String
end

Base.showerror(io::IO, error::LineCostError) = print(io, "LineCost: ", error.message)

say(message::String)::Nothing = print(stderr, "LineCost: $message\n")

include("platform.jl")
include("executable.jl")
include("agent.jl")
include("json.jl")
include("options.jl")
include("recording.jl")
include("sources.jl")
include("staleness.jl")
include("revisions.jl")
include("workers.jl")
include("reading.jl")
include("results.jl")
include("browser.jl")
include("editor.jl")
include("notebook.jl")
include("prompt.jl")
include("box.jl")
include("standard_profiles.jl")
include("macros.jl")
include("zone_sites.jl")
include("zone_macro.jl")
include("track_macro.jl")
include("timer_outputs.jl")
include("repetition.jl")
include("invalidations.jl")
include("latency.jl")
include("precompile.jl")
include("loading.jl")
include("warm_up.jl")

end
