# Finding and running the `linecost` executable.

const AGENT_NAME = "liblinecost-agent.so"

is_program(path::String)::Bool = isfile(path) && filemode(path) & 0o111 != 0

"The path of `linecost`: `ENV[\"LINECOST\"]`, or the one that this package came with, or the one on `PATH`."
function executable()::String
    named = get(ENV, "LINECOST", "")
    if !isempty(named)
        is_program(named) || throw(LineCostError("ENV[\"LINECOST\"] is $(repr(named)), which is not a program"))
        return realpath(named)
    end
    # A checkout has julia/LineCost, and an installed tree has share/linecost/julia/LineCost.
    package = dirname(dirname(pathof(LineCost)::String))
    for place in ("../../build/linecost", "../../../../bin/linecost")
        is_program(joinpath(package, place)) && return realpath(joinpath(package, place))
    end
    on_path = Sys.which("linecost")
    on_path === nothing || return realpath(on_path)
    throw(LineCostError("cannot find the linecost executable. Run `make` in a checkout of linecost, then put " *
                        "build/linecost on PATH, or set ENV[\"LINECOST\"] to its path"))
end

function agent_path()::String
    folder = dirname(executable())
    for place in (".", "../lib/linecost")
        isfile(joinpath(folder, place, AGENT_NAME)) && return realpath(joinpath(folder, place, AGENT_NAME))
    end
    throw(LineCostError("cannot find $AGENT_NAME in $folder or ../lib/linecost; build or install linecost again"))
end

"linecost's message, without its name."
message_in(said::String)::String = replace(strip(said), r"^linecost: "m => "", r" \(see linecost .* --help\)" => "")

"Runs linecost with its output going to `output`. Its warnings are passed on, and its failure is thrown."
function run_linecost(words::Vector{String}, @nospecialize(output::IO))::Nothing
    # A session that names nothing keeps a recording in progress from following this child.
    command = addenv(Cmd([executable(); words]), "LINECOST_SESSION" => "none")
    said = IOBuffer()
    flush(output)
    process = run(ignorestatus(command), devnull, output, said)
    text = String(take!(said))
    success(process) || throw(LineCostError(isempty(text) ? "linecost $(words[1]) was killed" : message_in(text)))
    print(stderr, text)
end
