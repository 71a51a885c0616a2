# Zones in tasks that yield, move and throw. It needs work.jl, and two threads or more.

function wander(moves)
    for _ in 1:40
        @zone "TASK" "outer" begin
            thread = Threads.threadid()
            @zone "TASK" "inner" (yield(); work(0.0002); yield())
            try
                @zone "TASK" "thrown" (yield(); error("thrown"))
            catch
                @zone "TASK" "caught" yield()
            end
            thread == Threads.threadid() || Threads.atomic_add!(moves, 1)
        end
    end
end

function wander_in_tasks()
    moves = Threads.Atomic{Int}(0)
    @sync for _ in 1:8
        Threads.@spawn wander(moves)
    end
    return moves[]
end

"The first is open, and suspended, while the second works on the same thread."
function take_turns()
    turn = Base.Event()
    @sync begin
        @async @zone "TURN" "waiting" wait(turn)
        @async (@zone "TURN" "working" work(0.2); notify(turn))
    end
end

described(n) = @zone "SOLVER" "step" n + 1 text="grid $n" color=0xd04040 size=n

@track function tracked(x)
    y = sort(x; rev=true)
    y = @. y - 1
    return sum(y .* 2) + 1
end
