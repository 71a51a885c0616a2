# Tips about memory and arrays. run.jl explains the comments.

const LONG, OTHER, OUT = rand(20_000), rand(20_000), zeros(20_000)

@noinline ramp(start) = [start + i for i in 1:3000] # fresh_output: temporaries "once, outside the loop"
@noinline ramp!(out, start) = out .= start .+ (1:3000)
const RAMP = zeros(Int, 3000)
fresh_output() = for i in 1:100 keep(ramp(i)[2]) end
fresh_output_mended() = for i in 1:100 keep(ramp!(RAMP, i)[2]) end

slice() = sum(LONG[2:end-1]) # slice: slice-copy "@views"
slice_mended() = @views sum(LONG[2:end-1])

function small_vectors()
    for x in NUMBERS
        keep(norm([x, 1.0, 2.0] - [2.0, x, 1.0])) # small_vectors: small-arrays "StaticArrays"
    end
end
function small_vectors_mended()
    for x in NUMBERS
        keep(sqrt(sum(abs2, (x, 1.0, 2.0) .- (2.0, x, 1.0))))
    end
end

unfused() = 2 * LONG .^ 2 + 5 * OTHER + LONG .* OTHER # unfused: temporaries "@."
unfused_mended() = @. 2 * LONG^2 + 5 * OTHER + LONG * OTHER

const GRID, WEIGHTS = rand(300, 300), rand(300)
# No rule names this cure. The finding that the line gets is true, and counts as vague.
overfused() = GRID .= cos.(WEIGHTS) .* WEIGHTS' # overfused: scalar "before the broadcast"
overfused_mended() = GRID .= map(cos, WEIGHTS) .* WEIGHTS'

const WIDE, ROW = zeros(1000, 1000), rand(1000)
function along_rows()
    for i in axes(WIDE, 1), j in axes(WIDE, 2)
        @inbounds WIDE[i, j] += 1.0 # along_rows: stride "first index"
    end
end
function along_rows_mended()
    for j in axes(WIDE, 2), i in axes(WIDE, 1)
        @inbounds WIDE[i, j] += 1.0
    end
end

row_slices() = for i in axes(WIDE, 1) WIDE[i, :] = ROW end # row_slices: stride "first index"
row_slices_mended() = for j in axes(WIDE, 2) WIDE[:, j] = ROW end

const SCATTERED = view(GRID, randperm(300)[1:200], randperm(300)[1:200])
const GATHERED, INPUT, OUTPUT = Matrix(SCATTERED), rand(200), zeros(200)
scattered_view() = mul!(OUTPUT, SCATTERED, INPUT) # scattered_view: generic-fallback "Matrix("
scattered_view_mended() = mul!(OUTPUT, GATHERED, INPUT)

const PRODUCTS = [zeros(300, 300) for _ in 1:2]
function products(blas_threads)
    BLAS.set_num_threads(blas_threads)
    Threads.@threads for out in PRODUCTS
        mul!(out, GRID, GRID) # nested_threads: oversubscribed "set_num_threads(1)"
    end
    BLAS.set_num_threads(1)
end
nested_threads() = products(2)
nested_threads_mended() = products(1)

function growing_vector()
    all = Float64[]
    for x in NUMBERS
        all = vcat(all, x) # growing_vector: regrowing "push!"
    end
    return all
end
function growing_vector_mended()
    all = Float64[]
    for x in NUMBERS
        push!(all, x)
    end
    return all
end
