# Spends a known amount of its thread's CPU time, however busy the machine is.
function cpu_seconds()
    time = Ref((0, 0))
    ccall(:clock_gettime, Cint, (Cint, Ref{Tuple{Int,Int}}), 3, time)
    return time[][1] + time[][2] / 1e9
end

@noinline function work(seconds::Float64)
    until, total = cpu_seconds() + seconds, 0.0
    while cpu_seconds() < until
        for i in 1:20_000 total += sqrt(i) end
    end
    return total
end

work(0.0)
