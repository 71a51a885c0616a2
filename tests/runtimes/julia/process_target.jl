# The Julia that process_test.c reads. For each line of input it prints facts about itself, one on a line with
# tabs between the parts, and then `end`.
using LinearAlgebra

fact(parts...) = println(join(parts, '\t'))
address(object) = UInt(ccall(:jl_value_ptr, Ptr{Cvoid}, (Any,), object))
path(mod::Module) = join(fullname(mod), '.')
without_modules(object) = replace(string(object), r"\b([A-Z]\w*\.)+" => "")

struct Particle end
const SHARED = "@inline shared(x) = x + 1"
module Left
include_string(@__MODULE__, Main.SHARED, "shared.jl")
end
module Right
include_string(@__MODULE__, Main.SHARED, "shared.jl")
end
module Solver
struct Grid{T,N}
    size::Int
    @inline Grid{T,N}(size) where {T,N} = new(size + 1)
end
@inline (grid::Grid)(i) = grid.size * i
@inline Base.getindex(grid::Grid, i) = grid.size + i
@inline advance(x) = x + 1
@noinline step!(values, n) = values[n] += 1
@noinline relax(x; rate, steps) = x * rate + steps
@inline bump!(values) = values[1] = Main.Right.shared(values[1])
module Inner
@inline advance(x) = x + 2
end
end
drive(values) = Solver.bump!(values)
via_left(x) = Left.shared(x)
via_right(x) = Right.shared(x)
via_solver(x) = Solver.advance(x)
via_inner(x) = Solver.Inner.advance(x)
via_constructor(x) = Solver.Grid{Int,2}(x)
via_object(grid) = grid(2)
via_index(grid) = grid[2]
via_iterators(x) = Iterators.reverse(x)
via_extension(x) = size(x)

# Where the machine code of a call starts, and the method instance that it was compiled from.
function compiled(f, arguments...)
    Base.invokelatest(f, arguments...)
    types = Tuple{Core.Typeof(f),map(Core.Typeof, arguments)...}
    instance = only(filter(each -> each.specTypes == types, collect(Base.specializations(which(types)))))
    code = instance.cache
    while code.specptr == C_NULL
        code = code.next
    end
    UInt(code.specptr), instance
end

signature(types) = "(" * join(("::" * without_modules(type) for type in types), ", ") * ")"

function identity_fact(kind, f, arguments...)
    entry, instance = compiled(f, arguments...)
    fact(kind, entry, path(instance.def.module), signature(instance.specTypes.parameters[2:end]))
end

function inlined_fact(outer, argument, inner, types)
    method = which(inner, types)
    fact("inlined", compiled(outer, argument)[1], path(method.module), method.name, method.file, method.line)
end

function jit_facts()
    identity_fact("jit", Solver.step!, [1.0], 1)
    identity_fact("jit", Solver.step!, [1 2], 0x01)
    identity_fact("jit", via_left, 1)
    body = Base.bodyfunction(only(methods(Solver.relax)))
    fact("jit", compiled(body, 0.5, 2, Solver.relax, 1f0)[1], "Main.Solver", "(::Float32; rate::Float64, steps::Int64)")
end

function image_facts()
    identity_fact("image", abspath, "a")
    identity_fact("image", Base.Filesystem.pwd)
    identity_fact("image", LinearAlgebra.BLAS.check)
end

function inlined_facts()
    grid = Solver.Grid{Int,2}(1)
    inlined_fact(abspath, "a", isabspath, (String,))
    inlined_fact(via_left, 1, Left.shared, (Int,))
    inlined_fact(via_right, 1, Right.shared, (Int,))
    inlined_fact(via_solver, 1, Solver.advance, (Int,))
    inlined_fact(via_solver, 1, +, (Int, Int))
    inlined_fact(via_inner, 1, Solver.Inner.advance, (Int,))
    inlined_fact(via_constructor, 1, typeof(grid), (Int,))
    inlined_fact(via_object, grid, grid, (Int,))
    inlined_fact(via_index, grid, getindex, (typeof(grid), Int))
    inlined_fact(via_iterators, Set(1), Iterators.reverse, (Set{Int},))
    inlined_fact(via_extension, Diagonal([1.0]), size, (Diagonal{Float64,Vector{Float64}},))
end

drive_facts() = identity_fact("jit", drive, [1.0])

function later_facts()
    later = @eval module Later
    @inline advance(x) = x + 3
    outer(x) = advance(x)
    end
    Base.invokelatest(() -> inlined_fact(later.outer, 1, later.advance, (Int,)))
end

const TYPES = Any[
    Particle, Int, String, Vector{Float64}, Matrix{Particle}, Array{UInt8,3}, BitVector, Vector{ComplexF64}, Tuple{},
    Tuple{Int,String}, NTuple{4,Int}, Tuple{String,Int,Int,Int,Int}, Tuple{Vararg{Int}}, Union{Int,Nothing,String},
    Union{}, Dict{Symbol,Vector{Any}}, Solver.Grid{Float32,-3}, Val{:a}, Val{true}, Val{(1, :b)}, Val{(1,)}, Val{0x07},
    Val{:+}, MIME"text/plain", IOContext{IOBuffer},
    Val{nothing}, Val{sin}, Val{Particle()}, typeof(sin), typeof(x -> x), @NamedTuple{a::Int, b}, Vector, Dict,
    Array{Int}, Vector{<:Real}, Dict{K,Int} where {K}, Type{Int}, typeof(view([1], 1:1)),
    (isdefined(Core, :Memory) ? (Memory{Int}, MemoryRef{Any}) : ())...,
]
const HUGE = Any[foldl((type, _) -> Vector{type}, 1:100; init=Int), Tuple{(Val{i} for i in 1:1000)...}]

type_facts() = foreach(type -> fact("type", address(type), without_modules(type)), TYPES)
huge_facts() = foreach(type -> fact("huge", address(type)), HUGE)

# Never stops compiling, and has Julia decompress some of its objects in place.
function busy_facts()
    for i in 1:100_000
        f = @eval $(Symbol(:generated, i))(x) = backtrace()
        identity_fact("jit", f, i)
        i % 4 == 0 && stacktrace(Base.invokelatest(f, i)[1:2])
        flush(stdout)
    end
end

for line in eachline()
    getfield(Main, Symbol(line, "_facts"))()
    fact("end")
    flush(stdout)
end
