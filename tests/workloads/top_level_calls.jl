# Interpreted lines that call libraries. Two block in C for 0.4 s each. With an argument, two more then sort for ever.
Libc.systemsleep(0.4) # statement
begin
    started = time()
    Libc.systemsleep(0.4) # in a block
end
numbers = rand(100_000)
sort(numbers)
println("ready")
while !isempty(ARGS)
    global rounds = 1
    sort(numbers) # first sort
    sort(numbers) # second sort
end
