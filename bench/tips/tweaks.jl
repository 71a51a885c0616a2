# The page's last tips. run.jl explains the comments.

needless_array() = foreach(x -> keep(sort!([x, 0.2, 0.8])[2]), NUMBERS) # needless_array: small-arrays "tuple"
needless_array_mended() = foreach(x -> keep(clamp(x, 0.2, 0.8)), NUMBERS)

const WAVES = rand(ComplexF64, 2000)
squared_abs() = sum(z -> abs(z)^2, WAVES) # squared_abs: cheaper-call "abs2"
squared_abs_mended() = sum(abs2, WAVES)

const COUNTS = rand(1:10^6, 2000)
float_division() = sum(n -> trunc(Int, n / 7), COUNTS) # float_division: cheaper-call "div("
float_division_mended() = sum(n -> div(n, 7), COUNTS)

@noinline new_name(x) = 2x
@deprecate old_name(x) new_name(x) false
deprecated() = for i in 1:10 keep(old_name(i)) end # deprecated: deprecated "is deprecated"
deprecated_mended() = for i in 1:10 keep(new_name(i)) end

const SINGLES = rand(Float32, 2000)
@noinline function fold!(out, from, n)
    i = 1
    while i <= n
        out[i, 1] = from[i, 1] + from[n-i+1, 1] # checked: bounds-check "@inbounds"
        i += 1
    end
end
@noinline function unchecked_fold!(out, from, n)
    @inbounds for i in 1:n
        out[i, 1] = from[i, 1] + from[n-i+1, 1]
    end
end
const FOLDED = zeros(2000, 1)
checked() = fold!(FOLDED, reshape(NUMBERS, :, 1), opaque(2000))
checked_mended() = unchecked_fold!(FOLDED, reshape(NUMBERS, :, 1), opaque(2000))

function ordered_sum()
    total = 0f0
    for i in eachindex(SINGLES)
        @inbounds total += SINGLES[i] * SINGLES[i] # ordered_sum: scalar "@simd"
    end
    return total
end
function ordered_sum_mended()
    total = 0f0
    @inbounds @simd for i in eachindex(SINGLES)
        total += SINGLES[i] * SINGLES[i]
    end
    return total
end

const TINY, DAMPED = fill(1f-39, 2000), zeros(Float32, 2000)
@noinline function damp!(out, from)
    @inbounds for i in eachindex(out, from)
        out[i] = 0.9f0 * from[i] # subnormal: subnormal "set_zero_subnormals"
    end
end
subnormal() = damp!(DAMPED, TINY)
subnormal_mended() = (set_zero_subnormals(true); damp!(DAMPED, TINY); set_zero_subnormals(false))

const SINK, WORDS = IOBuffer(), [randstring(200) for _ in 1:100]
function interpolated_output()
    seekstart(SINK)
    for word in WORDS
        println(SINK, "$word $word") # interpolated_output: temporaries "as separate arguments"
    end
end
function interpolated_output_mended()
    seekstart(SINK)
    for word in WORDS
        println(SINK, word, " ", word)
    end
end

@noinline require(holds, message) = holds || error(message)
eager_message() = foreach(x -> require(x < 2, "$x is too large"), NUMBERS) # eager_message: temporaries "lazy\""
eager_message_mended() = foreach(x -> require(x < 2, lazy"$x is too large"), NUMBERS)

const HUGE = [big(3)^200 + i for i in 1:500]
function big_sum()
    total = big(0)
    for n in HUGE
        total += n # big_sum: temporaries "MutableArithmetics"
    end
    return total
end
function big_sum_mended()
    total = big(0)
    for n in HUGE
        Base.GMP.MPZ.add!(total, n)
    end
    return total
end

function growing_text()
    text = ""
    for _ in 1:10, word in WORDS
        text *= word # growing_text: regrowing "IOBuffer"
    end
    return text
end
function growing_text_mended()
    text = IOBuffer()
    for _ in 1:10, word in WORDS
        print(text, word)
    end
    return String(take!(text))
end

two_trips() = fetch(@spawnat 2 myid()) # two_trips: cheaper-call "remotecall_fetch"
two_trips_mended() = remotecall_fetch(myid, 2)
