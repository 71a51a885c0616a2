# Each line that ends in a label spends a known share of time in `spin`, or is known to compile or to lower.
GC.enable(false) # or a statement's compiled code may be gone before a busy recorder has read it
const STATE = Ref(1.0)
@noinline function spin(rounds)
    x = STATE[]
    for _ in 1:rounds * 2_000_000
        x = muladd(x, x, -1.5) / 1.001
    end
    STATE[] = x
end
macro slow()
    spin(4) # expanding
    nothing
end
spin(0)
spin(4) # statement
begin
    spin(4) # first in block
    spin(4) # second in block
end
@time begin # timed block
    spin(4) # timed
end
include("statements_included.jl") # include
@slow # slow macro
evaluate() = @eval spin(4) # eval
evaluate()
parse_loop() = eval(Meta.parse("for _ in 1:4; spin(1); end")) # parsed
parse_loop()
function fail()
    try
        include_string(Main, "error()", "/failing.jl")
    catch
    end
    spin(4) # after an exception
end
fail()
macro far()
    quote
        spin(4) # quoted
    end
end
@far # same file
sink = 0.0
for _ in 1:4
    global sink += spin(1) # global loop
end
@noinline fresh(values) = sum(sort(values .* 2))
fresh(Float16[1, 2]) # compiles
using SparseArrays # using
