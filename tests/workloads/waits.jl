# Each marked line waits for the seconds that its comment gives, whichever thread its task resumes on.
function worker()
    sleep(0.8) # in a task, 0.8
    return 1
end
function main()
    task = Threads.@spawn worker()
    fetch(task) # fetching, 0.8
    ccall(:usleep, Cint, (Cuint,), 400_000) == 0 || error("interrupted") # in C, 0.4
    return nothing
end
main()
sleep(0.5) # at top level, 0.5
