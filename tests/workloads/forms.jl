# The ways to write a function, each of which calls `spin`.
module Forms
const STATE = Ref(1.0)
@noinline spin(rounds) = STATE[] = foldl((x, _) -> muladd(x, x, -1.5) / 1.001, 1:rounds * 2_000_000; init=STATE[])
@noinline apply(f) = f(2) + 1
@noinline keywords(a; scale=1.0) = scale * spin(a)
@generated function generated(x)
    spin(2)
    :(x)
end
struct Callable
    rounds::Int
end
@noinline (callable::Callable)(x) = spin(callable.rounds) + x
function main()
    keywords(2; scale=2.0)
    apply() do rounds
        spin(rounds) + 1 # do block
    end
    generated(1)
    Callable(2)(1.0)
    Threads.@threads for _ in 1:2
        spin(1) # threads
    end
    [spin(1) + i for i in 1:2] # comprehension
end
end
Forms.main()
