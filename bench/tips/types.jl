# Tips about globals and inference. run.jl explains the comments.

const NUMBERS = rand(2000)

loose_numbers = NUMBERS
function total_of_global()
    total = 0.0
    for x in loose_numbers # untyped_global: untyped-global "declare it const"
        total += x
    end
    return total
end
untyped_global() = total_of_global()
function untyped_global_mended()
    total = 0.0
    @simd for x in NUMBERS
        total += x
    end
    return total
end

const TOP_LEVEL = joinpath(@__DIR__, "top_level.jl")
top_level() = include(TOP_LEVEL)
function top_level_mended()
    energy = 0.0
    for _ in 1:1000
        @simd for x in NUMBERS
            energy += x^2
        end
    end
    return energy
end

const REALS = Real[NUMBERS...]
abstract_elements() = sum(REALS) # abstract_elements: unstable "concrete element type"
abstract_elements_mended() = sum(NUMBERS)

function gather(n)
    found = []
    for i in 1:n
        push!(found, NUMBERS[i])
    end
    return sort!(found) # untyped_list: unstable "Float64[]"
end
function typed_gather(n)
    found = Float64[]
    for i in 1:n
        push!(found, NUMBERS[i])
    end
    return sort!(found)
end
untyped_list() = gather(2000)
untyped_list_mended() = typed_gather(2000)

const SCRATCH = similar(NUMBERS)

struct Loose
    mass
end
struct Vague
    mass::AbstractFloat
end
struct Exact{T<:AbstractFloat}
    mass::T
end
const LOOSE, VAGUE, EXACT = Loose.(NUMBERS), Vague.(NUMBERS), Exact.(NUMBERS)
untyped_field() = sum(body -> 9.8 * body.mass, LOOSE) # untyped_field: unstable "field `mass` of Loose"
untyped_field_mended() = sum(body -> 9.8 * body.mass, EXACT)
abstract_field() = sum(body -> sqrt(body.mass), VAGUE) # abstract_field: unstable "field `mass` of Vague"
abstract_field_mended() = sum(body -> sqrt(body.mass), EXACT)

struct Rule
    apply::Function
end
struct TypedRule{F}
    apply::F
end
@noinline apply_all!(out, rule) = map!(x -> rule.apply(x), out, NUMBERS) # function_field: unstable "field `apply` of Rule"
function_field() = apply_all!(SCRATCH, opaque(Rule(abs2)))
function_field_mended() = apply_all!(SCRATCH, opaque(TypedRule(abs2)))

struct Series{T}
    points::AbstractVector{T}
end
struct TypedSeries{V<:AbstractVector}
    points::V
end
@noinline function total_of(series)
    total = 0.0
    @inbounds @simd for i in 1:2000
        total += series.points[i] # container_field: unstable "field `points` of Series"
    end
    return total
end
container_field() = total_of(opaque(Series(NUMBERS)))
container_field_mended() = total_of(opaque(TypedSeries(NUMBERS)))

const SETTINGS = Any[0.5, "a label"]
function untyped_place()
    gain = SETTINGS[1] # untyped_place: unstable "assert"
    for i in eachindex(SCRATCH, NUMBERS)
        SCRATCH[i] = gain * NUMBERS[i]
    end
end
function untyped_place_mended()
    gain = SETTINGS[1]::Float64
    @inbounds for i in eachindex(SCRATCH, NUMBERS)
        SCRATCH[i] = gain * NUMBERS[i]
    end
end

function spiral(bits, turns)
    real_type = bits == 32 ? Float32 : Float64
    z = Complex{real_type}(1)
    for _ in 1:turns
        z = (z * im)::Complex{real_type} # computed_type: unstable "function of its own"
    end
    return z
end
@noinline function turn(z, turns)
    for _ in 1:turns
        z = z * im
    end
    return z
end
computed_type() = spiral(opaque(32), 2000)
computed_type_mended() = turn(Complex{opaque(32) == 32 ? Float32 : Float64}(1), 2000)

@noinline function spread(kind::Type, n)
    total = 0.0
    for i in 1:n
        total += sum(rand(kind) for _ in 1:2) + rand(kind) # type_argument: unspecialised "::Type{T}"
    end
    return total
end
@noinline function typed_spread(::Type{T}, n) where {T}
    total = 0.0
    for i in 1:n
        total += sum(rand(T) for _ in 1:2) + rand(T)
    end
    return total
end
type_argument() = spread(opaque(Float32), 1000)
type_argument_mended() = typed_spread(opaque(Float32), 1000)

@noinline apply_to(f::F, x) where {F} = f(x)
@noinline function pass_on(f, n)
    for i in 1:n
        keep(apply_to(f, 0.5i)) # function_argument: unspecialised "where {F}"
    end
end
@noinline function typed_pass_on(f::F, n) where {F}
    for i in 1:n
        keep(apply_to(f, 0.5i))
    end
end
function_argument() = Base.invokelatest(pass_on, abs2, 20_000)
function_argument_mended() = Base.invokelatest(typed_pass_on, abs2, 20_000)

@noinline function many(numbers...)
    for _ in 1:2000
        keep(max(numbers...)) # varargs: unspecialised "Vararg{"
    end
end
@noinline function typed_many(numbers::Vararg{Any,N}) where {N}
    for _ in 1:2000
        keep(max(numbers...))
    end
end
varargs() = Base.invokelatest(many, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0)
varargs_mended() = Base.invokelatest(typed_many, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0)

# The compiler splits one small union at no cost, so the next two tips matter only where several meet.
@noinline clip(x) = x < 0.5 ? 0 : x
@noinline typed_clip(x) = x < 0.5 ? zero(x) : x
@noinline blend(a, b, c) = a * b + c
function unstable_result()
    for x in NUMBERS
        keep(blend(clip(x), clip(2x), clip(3x))) # unstable_result: unstable "return one type"
    end
end
function unstable_result_mended()
    for x in NUMBERS
        keep(blend(typed_clip(x), typed_clip(2x), typed_clip(3x)))
    end
end

function changing_variable()
    x = y = z = 0 # changing_variable: unstable "give it one type"
    for step in NUMBERS
        keep(blend(x, y, z))
        x, y, z = x + step, y - step, z + 2step
    end
end
function changing_variable_mended()
    x = y = z = 0.0
    for step in NUMBERS
        keep(blend(x, y, z))
        x, y, z = x + step, y - step, z + 2step
    end
end

const BUFFERS = Dict{Symbol,Vector}(:whole => zeros(Int, 20_000), :real => zeros(20_000))
function no_barrier()
    buffer = BUFFERS[:real] # no_barrier: unstable "function of its own"
    for i in 1:20_000
        buffer[i] = 2
    end
end
no_barrier_mended() = fill!(BUFFERS[:real], 2)

function scaler(factor)
    factor < 0 && (factor = -factor)
    return x -> x * factor # captured: boxed "`factor` is boxed"
end
function fixed_scaler(factor)
    magnitude = abs(factor)
    return x -> x * magnitude
end
captured() = map!(scaler(opaque(-3)), SCRATCH, NUMBERS)
captured_mended() = map!(fixed_scaler(opaque(-3)), SCRATCH, NUMBERS)

@noinline function corners(dimensions)
    for i in 1:2000
        keep(prod(ntuple(d -> d + i, dimensions))) # value_for_type: unstable "Val("
    end
end
@noinline function typed_corners(::Val{N}) where {N}
    for i in 1:2000
        keep(prod(ntuple(d -> d + i, Val(N))))
    end
end
value_for_type() = corners(opaque(3))
value_for_type_mended() = typed_corners(Val(3))

@noinline power(x, ::Val{N}) where {N} = x^N
function late_val()
    n = opaque(3)
    for x in NUMBERS
        keep(power(x, Val(n))) # late_val: unstable "outside the loop"
    end
end
powers(n::Val) = foreach(x -> keep(power(x, n)), NUMBERS)
late_val_mended() = powers(Val(opaque(3)))

struct Tool{Maker,Model}
    year::Int
end
struct PlainTool
    maker::Symbol
    model::Int
    year::Int
end
@noinline age(tool::Tool{Maker,Model}) where {Maker,Model} = 2030 - tool.year + Model
@noinline age(tool::PlainTool) = 2030 - tool.year + tool.model
const TOOLS = Tool[Tool{rand((:a, :b, :c)),rand(1:3)}(2000) for _ in 1:2000]
const PLAIN_TOOLS = [PlainTool(rand((:a, :b, :c)), rand(1:3), 2000) for _ in 1:2000]
function ages(tools)
    for tool in tools # values_in_types: unstable "in fields"
        keep(age(tool))
    end
end
values_in_types() = ages(TOOLS)
values_in_types_mended() = ages(PLAIN_TOOLS)
