# Truth: nearly all the time is in OpenBLAS's hand-written kernels, on its own threads too.
using LinearAlgebra
BLAS.set_num_threads(2)
let a = rand(800, 800), product = similar(a)
    for _ in 1:30
        mul!(product, a, a)
        lu!(product)
    end
end
