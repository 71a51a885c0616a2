# Each part makes garbage in known proportions.
@noinline keep(x) = Base.donotdelete(x)

# A young object in an old array has the next collection look through the whole array, which makes that one slow.
const LIVE = Any[Ref(i) for i in 1:2_000_000]
repeatedly(work, times) = for i in 1:times
    LIVE[1] = LIVE[end] = Ref(i)
    work()
end

# Three objects a round divide a pool's page evenly, so the same line always takes the fresh page.
function thirds(n)
    for i in 1:n
        keep(Ref(i)) # first third
        keep(Ref(i)) # second third
        keep(Ref(i)) # last third
    end
end

function sizes(n)
    for _ in 1:n
        for i in 1:5000 keep(Ref(i)) end # 80 KB of small objects
        keep(Vector{Float64}(undef, 20_000)) # one array of 160 KB
        for _ in 1:20 keep(Vector{Float64}(undef, 500)) end # 80 KB of short arrays
    end
end

function with_bystander(work)
    done = Threads.Atomic{Bool}(false)
    bystander = Threads.@spawn while !done[] GC.safepoint() end # makes no garbage
    work()
    done[] = true
    wait(bystander)
end

@noinline asks() = (GC.gc(); keep(1)) # explicit
@generated expands() = (GC.gc(); 1)
compiles() = keep(Base.invokelatest(expands)) # compiles

thirds(1), sizes(1)
