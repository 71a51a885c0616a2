# Truth: the output depends on the seed alone. The seed picks a few acts that are hard on a profiler, and they run at
# once, each as a task. With OPTIONS, which is a named tuple, the package records them. Usage: turmoil.jl SEED [OPTIONS]
using LineCost

work(seed::UInt, steps::Int)::UInt = foldl((x, _) -> x * 0x5851f42d4c957f2d + 1, 1:steps; init=seed)

@noinline descend(depth::Int)::Int = depth == 0 ? error("bottom") : @zone "STRESS" "descend" descend(depth - 1) + 1

function throwing(seed::UInt)::UInt
    for i in 1:100
        try
            descend(i % 20)
        catch failure
            seed = work(seed, length(failure.msg))
            yield()
        end
    end
    return seed
end

function collecting(seed::UInt)::UInt
    kept = Any[Ref(seed) for _ in 1:1000]
    for i in 1:200_000
        seed = work(seed + kept[seed % 1000 + 1][], 1)
        kept[i % 1000 + 1] = i % 100 == 0 ? finalizer(identity, Ref(seed)) : Ref(seed)
        i % 50_000 == 0 && GC.gc(i == 200_000 && seed % 4 == 0)
    end
    return seed
end

function spawning(seed::UInt, depth::Int=11)::UInt
    depth == 0 && return @zone "STRESS" "leaf" work(seed, 3000)
    other = Threads.@spawn spawning(seed + 1, depth - 1)
    return spawning(3seed, depth - 1) + fetch(other)::UInt
end

running(seed::UInt)::UInt = sum(i -> parse(UInt, read(`echo $(seed + i)`, String)), 1:4)

function loading(seed::UInt)::UInt
    for i in 1:50
        library = Libc.Libdl.dlopen(joinpath(ENV["PLUGINS"], isodd(i) ? "plugin_a.so" : "plugin_b.so"))
        ccall(Libc.Libdl.dlsym(library, :run), Cvoid, (Clong,), 100_000)
        Libc.Libdl.dlclose(library)
    end
    return seed
end

compiling(seed::UInt)::UInt = sum(i -> Base.invokelatest(eval(:(x -> work(x + $i, 100_000))), seed)::UInt, 1:10)

function waiting(seed::UInt)::UInt
    channel = Channel{UInt}(0; spawn=true) do out
        foreach(i -> (sleep(0.001); put!(out, work(seed + i, 10_000))), 1:20)
    end
    return sum(channel)
end

const ADOPTED = Threads.Atomic{UInt}(0)
adopted(seed::UInt)::UInt = Threads.atomic_add!(ADOPTED, sum([work(seed, 1000) for _ in 1:100]))

"Threads that Julia did not start."
function adopting(seed::UInt)::UInt
    entry, thread = @cfunction(adopted, UInt, (UInt,)), Ref{Culong}(0)
    for i in 1:10
        before = ADOPTED[]
        ccall(:pthread_create, Cint, (Ptr{Culong}, Ptr{Cvoid}, Ptr{Cvoid}, UInt), thread, C_NULL, entry, seed + i)
        ccall(:pthread_detach, Cint, (Culong,), thread[])
        while ADOPTED[] == before
            sleep(0.001)
        end
    end
    return ADOPTED[]
end

function play(seed::UInt)
    acts = Any[throwing, collecting, spawning, running, loading, compiling, waiting, adopting]
    chosen = [act for (i, act) in enumerate(acts) if work(seed, 10 + i) >> 63 == 1]
    for (act, task) in zip(chosen, [Threads.@spawn act(seed) for act in chosen])
        println(act, " ", fetch(task))
    end
end

println("started ", getpid())
length(ARGS) > 1 && LineCost.start(; eval(Meta.parse(ARGS[2]))...)
play(parse(UInt, ARGS[1]))
length(ARGS) > 1 && LineCost.stop()
