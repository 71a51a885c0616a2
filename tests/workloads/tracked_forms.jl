# Each definition is made with and without @track, or @zone, and must behave the same. Julia itself is the oracle.

const ORDER = Any[]
noted(value) = (push!(ORDER, value); value)
gather(values...; keywords...) = (values, NamedTuple(keywords))
macro unevaluated(code) string(code) end
macro or_return(test) :($(esc(test)) || return 0) end

const DEFINITIONS = quote
    f(x) = gather(noted(1), k=noted(2), noted(3); l=noted(4), x, (m=noted(5),)..., :n => noted(6), (o=7,).o)
    f(x) = gather(Iterators.Stateful(x)..., (x, noted(1))...; (k=x,)...)
    f(x::Vector{T}; n::Int=length(x)) where {T} = zeros(T, n)
    function f(x)::Float64
        y = 1
        g = gather
        g(y, (y = 2; g = (a, b) -> ((a + b,),); y))[1][1] + gather(y, (y = 5); k=y)[1][1]
    end
    function f(x)
        y = x[1] > 0 ? x[1] : nothing
        isnothing(y) && return 0.0
        z = x[1] > 0 ? y : "no"
        return z isa String ? 0.0 : !ismissing(z) ? z^-1 + 2^-1 : 1.0
    end
    f(x) = (ntuple(identity, 3), Val(length((1, 2))), Vector{Int}(undef, 0), getproperty((a=1, b=""), :a))
    f(x) = noted.(x) .+ noted.(2 .* x) .< 7 .< sum(x) .* x .&& true
    f(x) = (y = copy(x); y .= noted.(sqrt.(y)) .+ sum(y); y[noted(1):2] .+= noted(2); @. y = y^2 + $sum(x); y)
    f(x) = round.(x ./ 3; digits=noted(1))
    f(x) = map(x, reverse(x)) do a, b; max(a, b) end
    f(x) = (g(y) = abs(y) + sum(x); h = y -> g(y); ([h(y) for y in x if isodd(Int(y))], sum(abs(y) for y in x)))
    f(x) = (total = sum(x); () -> total + first(x))()
    f(x) = (x[min(end, 2)], x[begin:end-1], x[end ÷ 2], "$(sum(x))", (sum=sum(x),), (; k=sum(x)), x' * x)
    f(x) = (@unevaluated(sum(x)), :(sum(x)), @views(sum(x[1:2])), @fastmath(sqrt(x[1])), ccall(:abs, Cint, (Cint,), -1))
    @inline function f(x)
        total = 0.0
        @inbounds @simd for i in eachindex(x)
            total += abs2(x[i])
        end
        while length(ORDER) < 2 noted(0) end
        let a = sum(x), b = sqrt(a); total + b + fetch(Threads.@spawn sum(x))::Float64 end
    end
    f(x) = try noted(sqrt(-sum(x))) catch failure; typeof(failure) finally noted(1) end
    f(x) = gather(noted(1), return noted(2))
end

const ZONED_DEFINITIONS = quote
    f(x) = (ZONE((y = sum(x);)); () -> y)()
    f(x) = (ZONE(for y in x; y > 1 && return noted(y); y > 5 && break end); 0.0)
    f(x) = (ZONE(ZONE(x[1] > 0 && return)); noted(1); nothing)
    f(x) = (for y in x; ZONE(y == 1 ? continue : y == 3 ? break : noted(y)) end; 1)
    f(x) = (ZONE(@or_return isempty(x)); 1)
    f(x) = ZONE(try return 1 finally noted(2) end)
    f(x) = ZONE(map(y -> (return 2y), x))
    f(x) = try ZONE(ZONE(error("thrown"))) catch failure; noted(1) end
end

replace_zones(code, make) = code
replace_zones(code::Expr, make) = code.head === :call && code.args[1] === :ZONE ? make(replace_zones(code.args[2], make)) :
                                  Expr(code.head, (replace_zones(part, make) for part in code.args)...)

renamed(code, name) = code === :f ? name : code isa Expr ? Expr(code.head, (renamed(part, name) for part in code.args)...) : code
define(code) = Core.eval(Main, renamed(code, gensym(:f)))

function behaviour(f)
    empty!(ORDER)
    return (Base.invokelatest(f, [1.0, 2.0, 3.0]), copy(ORDER), Base.return_types(f, (Vector{Float64},)))
end

without_lines(block) = filter(code -> code isa Expr, block.args)

const PAIRS = [[(code, define(code), define(:(@track $code))) for code in without_lines(DEFINITIONS)];
               [(code, define(replace_zones(code, identity)), define(replace_zones(code, body -> :(@zone "FORM" "form" $body))))
                for code in without_lines(ZONED_DEFINITIONS)]]

function compare_forms()
    for (code, plain, changed) in PAIRS
        expected, found = behaviour(plain), behaviour(changed)
        isequal(expected, found) || println("DIFFERS: $code\n$expected\n$found")
    end
    println("compared $(length(PAIRS))")
end
