# How far a signal lies from a copy that is shifted by each lag. The inner loop takes one number at a time.
function distance(signal::Vector{Float64}, lag::Int, count::Int)::Float64
    total = 0.0
    for i in 1:count
        total += (signal[i] - signal[i+lag])^2
    end
    return total
end

function best_lag(signal::Vector{Float64})::Int
    return argmin([distance(signal, lag, 2000) for lag in 1:2000])
end

const SIGNAL = [sin(i / 50) for i in 1:4000]
println(sum(best_lag(SIGNAL) for _ in 1:500) ÷ 500)
