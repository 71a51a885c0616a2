"Takes a tenth of a second of CPU time to start."
module Starter

weight(::Any) = 1
@noinline first_weight(items::Vector{Any}) = weight(items[1])
precompile(first_weight, (Vector{Any},))

function __init__()
    start = ccall(:clock, Clong, ())
    while ccall(:clock, Clong, ()) - start < 100_000 end
end

end
