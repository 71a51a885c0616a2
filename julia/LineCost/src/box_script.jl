# Usage: julia box_script.jl FILE
# What `linecost serve` records for the Julia code in its box, when there is no session to run it in.
module LineCostBox

# It runs once, and compiling it would be a part of the profile.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

include("prompt.jl")

const path = pop!(ARGS)
# The code's `include` starts from the working folder.
task_local_storage(:SOURCE_PATH, nothing)
try
    include_string(soft_scope, Main, read(path, String), path)
catch failure
    show_failure(failure, catch_backtrace(), path)
    exit(1)
end

end
