# Slow, mended and well-written kernels in Julia. README.md has the form of the marks.
using Random

function product(c, a, b)
    for i in 1:8, j in axes(b, 2)
        total = 0.0
        for k in axes(a, 2)
            total += a[i, k] * b[k, j] # product: memory stride
        end
        c[i, j] = total
    end
end

function product_mended(c, a, b)
    for j in axes(b, 2), k in axes(a, 2)
        factor = b[k, j]
        @inbounds @simd for i in 1:8
            c[i, j] += a[i, k] * factor
        end
    end
end

function row_norms(out, grid)
    for i in axes(grid, 1), j in axes(grid, 2)
        out[i] += abs(grid[i, j]) # row_norms: memory stride
    end
end

function row_norms_mended(out, grid)
    for j in axes(grid, 2), i in axes(grid, 1)
        out[i] += abs(grid[i, j])
    end
end

function permuted(out, from, order)
    for i in eachindex(order)
        out[i] = from[order[i]] # permuted: memory indirect
    end
end
permuted_mended(out, from, order) = permuted(out, from, order)

function lookups(table, keys)
    total = 0
    for key in keys
        total += table[key] # lookups: memory indirect
    end
    return total
end
lookups_mended(table, keys) = lookups(table, keys)

function variance(values, mean)
    total = 0.0
    for value in values
        total += (value - mean)^2 # variance: chain scalar
    end
    return total
end

function variance_mended(values, mean)
    total = 0.0
    @simd for value in values
        total += (value - mean)^2
    end
    return total
end

function shifted(out, from, shift, count)
    i = 1
    while i <= count
        out[i, 1] = from[i, 1] + from[count - i + shift, 1] # shifted: - bounds-check
        i += 1
    end
end

function shifted_mended(out, from, shift, count)
    i = 1
    @inbounds while i <= count
        out[i, 1] = from[i, 1] + from[count - i + shift, 1]
        i += 1
    end
end

function positives(out, from)
    count = 0
    for value in from
        if value > 0.5 # positives: branch
            @inbounds out[count += 1] = value
        end
    end
end

function positives_mended(out, from)
    count = 1
    for value in from
        @inbounds out[count] = value
        count += value > 0.5
    end
end

function digit_sums(base)
    total = 0
    for number in 1:1000
        total += div(number * 0x7fffffffffff, base) # digit_sums: divide
    end
    return total
end

function digit_sums_mended(_)
    total = 0
    for number in 1:1000
        total += div(number * 0x7fffffffffff, 0x000000000000000a)
    end
    return total
end

function fused(y, x)
    y .= 0.5 .* y .+ x # fused: good
    return nothing
end

function simd_dot(x, y)
    total = 0.0
    @inbounds @simd for i in eachindex(x, y)
        total += x[i] * y[i] # simd_dot: good
    end
    return total
end

function logistic(x)
    for _ in 1:1000
        x = 3.9 * x * (1 - x) # logistic: good
    end
    return x
end

function search(values, wanted)
    for i in eachindex(values)
        values[i] == wanted && return i # search: good
    end
    return 0
end

function arguments(name)
    kernel = replace(name, "_mended" => "")
    kernel == "product" && return zeros(8, 8), ones(512, 16384), ones(16384, 8)
    kernel == "row_norms" && return zeros(2000), ones(2000, 2000)
    order = kernel == "permuted" ? rand(Xoshiro(1), 1:1<<23, 1 << 21) : Int[]
    kernel == "permuted" && return zeros(1 << 21), ones(1 << 23), name == kernel ? order : sort!(order)
    entries = name == kernel ? 1 << 20 : 1 << 12
    kernel == "lookups" && return Dict(i => i for i in 1:entries), rand(Xoshiro(1), 1:entries, 1 << 20)
    kernel == "shifted" && return ones(Float32, 1024, 2), ones(Float32, 1024, 2), 1, 1024
    kernel == "positives" && return zeros(1 << 18 + 1), rand(Xoshiro(1), 1 << 18)
    kernel == "digit_sums" && return (UInt(10),)
    kernel == "logistic" && return (0.3,)
    kernel in ("variance", "search") && return ones(1024), 0.5
    return ones(1024), ones(1024)
end

function measure(kernel::F, given, seconds) where {F}
    start, calls, batch = time(), 0, 1
    while time() - start < seconds
        for _ in 1:batch
            Base.donotdelete(@noinline kernel(given...))
        end
        calls += batch
        batch += batch ÷ 4 + (calls > 8)
    end
    return (time() - start) / calls
end

println(measure(getglobal(Main, Symbol(ARGS[1])), arguments(ARGS[1]), parse(Float64, ARGS[2])))
