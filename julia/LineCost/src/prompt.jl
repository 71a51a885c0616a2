# Evaluating and failing as the prompt does, for the browser's box. box_script.jl includes this without the package.

"Lets a loop assign a global."
function soft_scope(@nospecialize(code))::Any
    Meta.isexpr(code, :toplevel) && return Expr(:toplevel, Any[soft_scope(part) for part in code.args]...)
    has_scopes = Meta.isexpr(code, (:for, :while, :try, :if, :block, :macrocall))
    return has_scopes ? Expr(:block, Expr(:softscope, true), code) : code
end

"Prints the error with its frames up to the input of that name, and gives its first line."
function show_failure(@nospecialize(failure), trace::Vector, input::String)::String
    failure isa LoadError && (failure = failure.error)
    failure isa InterruptException && return "It was interrupted."
    frames = stacktrace(trace)
    resize!(frames, something(findlast(frame -> String(frame.file) == input, frames), 0))
    print(stderr, "ERROR: ")
    showerror(stderr, failure, frames)
    println(stderr)
    return first(split(strip(sprint(showerror, failure)), '\n'))
end
