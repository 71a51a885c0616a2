# A comment of the form "finds KIND NAME" marks each line that must get a finding. No other line may get one.
scale = 2.0
typed::Float64 = 2.0

struct Body
    mass::Real
end

function with_global(v)
    s = 0.0
    for x in v
        a = x * scale # finds untyped-global scale
        b = a + 1
        s += b * a
    end
    return s
end

function with_box(v)
    count = 0
    foreach(x -> (count += 1; nothing), v) # finds boxed count
    return nothing
end

function with_elements(v)
    s = 0.0
    for x in v # finds unstable x
        s += x
    end
    return s
end

@inline weight(body) = body.mass * 9.8 # finds unstable body.mass

function with_field(bodies)
    s = 0.0
    for body in bodies
        s += weight(body)
    end
    return s
end

function with_keyword(v; step=1.5)
    total = 0 # finds unstable total
    for x in v
        total += sqrt(x * step)
    end
    return total
end

@noinline function stable(v, table)
    s = 0.0
    for (i, x) in enumerate(v)
        found = findfirst(>(x), (0.1, 0.5))
        s += found === nothing ? sqrt(x) * typed : x * table[1]::Float64
        s < 0 && @warn "negative" i s table[1]
    end
    return s
end

@noinline function hot_only_with_floats(v)
    s = 0.0
    for x in v
        s += sqrt(x)
    end
    return s
end

function spend(f, arguments...)
    f(arguments...)
    start = ccall(:clock, Clong, ())
    while ccall(:clock, Clong, ()) - start < 100_000
        Base.donotdelete(f(arguments...))
    end
end

const v = rand(100_000)
if "stable" ∉ ARGS
    spend(with_global, v)
    spend(with_box, v)
    spend(with_elements, Any[v...])
    spend(with_field, Body.(v))
    spend(with_keyword, v)
end
spend(stable, v, Any[1.0])
spend(hot_only_with_floats, v)
hot_only_with_floats(Any[])
