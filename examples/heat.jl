# Heat spreads through a plate, and each step logs the median temperature.
# The stencil looks like the costly part. The report shows what the logging costs beside it.
function diffuse!(next::Matrix{Float64}, plate::Matrix{Float64})
    for j in 2:size(plate, 2)-1, i in 2:size(plate, 1)-1
        around = plate[i-1, j] + plate[i+1, j] + plate[i, j-1] + plate[i, j+1]
        next[i, j] = 0.2 * (plate[i, j] + around)
    end
end

function simulate(side::Int, steps::Int)::Vector{Float64}
    plate = [100 * sin(i * j)^2 for i in 1:side, j in 1:side]
    next = copy(plate)
    medians = Float64[]
    for _ in 1:steps
        diffuse!(next, plate)
        plate, next = next, plate
        sorted = sort(vec(plate))
        push!(medians, sorted[end÷2])
    end
    return medians
end

println("median temperature: ", round(last(simulate(300, 400)); digits=2))
