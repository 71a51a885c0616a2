# Each kind of allocation on a line of its own. `truths` prints what Julia counts for each: name, bytes, number.
mutable struct Particle; state::NTuple{5,Float64}; end
mutable struct Huge; state::NTuple{400,Float64}; Huge() = new(); end
const KEPT = Ref{Any}()
const BIG = big(3)^500
@noinline pooled() = for i in 1:3000; KEPT[] = Particle(ntuple(_ -> 1.0i, 5)); end
@noinline boxes() = for i in 1:3000; KEPT[] = 100_000 + i; end
@noinline strings() = for i in 1:3000; KEPT[] = repeat('a', i); end
@noinline big_objects() = for _ in 1:300; KEPT[] = Huge(); end
@noinline small_arrays() = for i in 1:300; KEPT[] = Vector{Int16}(undef, i); end
@noinline large_arrays() = for _ in 1:30; KEPT[] = Vector{Float64}(undef, 1_000_000); end
@noinline growing() = (list = Int32[]; for i in 1:1_000_000; push!(list, i); end; KEPT[] = list; nothing)
@noinline text() = (io = IOBuffer(); for _ in 1:100_000; write(io, "0123456789"); end; KEPT[] = take!(io); nothing)
@noinline big_integers() = for _ in 1:300; KEPT[] = BIG * BIG; end
const KINDS = (pooled, boxes, strings, big_objects, small_arrays, large_arrays, growing, text, big_integers)

@noinline function counted(kind)
    before = Base.gc_num()
    kind()
    return Base.GC_Diff(Base.gc_num(), before)
end

# Compiling allocates too.
foreach(kind -> precompile(kind, ()), KINDS)

truths() = for kind in KINDS
    difference = counted(kind)
    println(kind, " ", difference.allocd, " ", Base.gc_alloc_count(difference))
end
