# Truth: `chunk` does its work in tasks: 75% in those that `assemble` spawns, and 25% in those of `smooth`, which
# another task calls. `halve` spawns itself 12 levels deep.
include("burn.jl")
@noinline chunk() = @burn 2_000_000
spawn_all(n) = foreach(wait, [Threads.@spawn chunk() for _ in 1:n])
@noinline assemble() = (spawn_all(6); nothing)
@noinline smooth() = (spawn_all(2); nothing)
@noinline outer() = wait(Threads.@spawn smooth())
function halve(depth)
    depth == 0 && return @burn 50_000
    left = Threads.@spawn halve(depth - 1)
    right = Threads.@spawn halve(depth - 1)
    wait(left), wait(right)
end
rounds(n) = for _ in 1:n; assemble(); outer(); end
