# With -t3. In each case a task waits at `waits: CASE` only for the line `holds: CASE`, and never for an innocent one.
include("burn.jl")

# Runs `other` again and again on a task of its own, until this one has run `own` so many times.
function beside(own::Function, other::Function, rounds::Int)
    done = Threads.Atomic{Bool}(false)
    task = Threads.@spawn while !done[]
        other()
        Libc.systemsleep(0.0005)
        yield() # it may be on the main task's thread
    end
    foreach(_ -> own(), 1:rounds)
    done[] = true
    wait(task)
end

function cases(unit::Int, pause::Float64, rounds::Int)
    wanted, unwanted, spinning = ReentrantLock(), ReentrantLock(), Threads.SpinLock()
    beside(() -> lock(() -> nothing, wanted), rounds) do # waits: running
        @lock unwanted @burn unit # innocent
        @lock wanted @burn unit # holds: running
    end
    beside(() -> lock(() -> nothing, wanted), rounds) do # waits: suspended
        sleep(pause) # innocent
        @lock wanted sleep(4pause) # holds: suspended
    end
    beside(() -> lock(() -> nothing, wanted), rounds) do # waits: blocked
        Libc.systemsleep(pause) # innocent
        @lock wanted Libc.systemsleep(4pause) # holds: blocked
    end
    beside(() -> lock(() -> nothing, spinning), rounds) do # waits: spinning
        @burn unit # innocent
        @lock spinning @burn unit # holds: spinning
    end
end

cases(1, 0.001, 2)
cases(15_000_000, 0.01, 10)
