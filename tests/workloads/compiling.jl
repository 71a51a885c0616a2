# Truth: nearly all the time goes to inference and code generation, for methods that each run once.
for T in (Int8, ComplexF64), dims in ((4,), (2, 2))
    values = ones(T, dims)
    sort(vec(abs2.(values .+ one(T))); rev=true)
    Dict(value => string(value) for value in values)
end
