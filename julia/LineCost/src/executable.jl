# Finding and running the `linecost` executable.

const AGENT_NAME = "liblinecost-agent.so"

is_program(path::String)::Bool = isfile(path) && filemode(path) & 0o111 != 0

"What Pkg has fetched for this platform. Only the package that `make package` writes has such a thing."
const ARTIFACT = let list = joinpath(dirname(@__DIR__), "Artifacts.toml")
    isfile(list) && include_dependency(list)
    isfile(list) ? Artifacts.artifact_hash("linecost", list) : nothing
end

"The artifact is the tarball, which has one folder."
function executable_in_artifact()::Union{String,Nothing}
    ARTIFACT === nothing && return nothing
    folder = Artifacts.artifact_path(ARTIFACT)
    isdir(folder) || throw(LineCostError("the linecost executable has not been downloaded. Run Pkg.instantiate()"))
    return joinpath(only(readdir(folder; join=true)), "bin/linecost")
end

"The path of `linecost`: `ENV[\"LINECOST\"]`, the one that this package came with, or one on `PATH` or in `~/.local`."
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
    IS_SUPPORTED && (fetched = executable_in_artifact()) !== nothing && return realpath(fetched)
    on_path = Sys.which("linecost")
    on_path === nothing || return realpath(on_path)
    at_home = joinpath(homedir(), ".local/bin/linecost")
    is_program(at_home) && return realpath(at_home)
    IS_SUPPORTED || throw(LineCostError(UNSUPPORTED))
    throw(LineCostError("cannot find the linecost executable. Unpack linecost's tarball and put its bin on PATH, or " *
                        "run `make install PREFIX=~/.local` in a clone; neither needs root. If it is installed " *
                        "elsewhere, set ENV[\"LINECOST\"] to its path"))
end

function agent_path()::String
    folder = dirname(executable())
    for place in (".", "../lib/linecost")
        isfile(joinpath(folder, place, AGENT_NAME)) && return realpath(joinpath(folder, place, AGENT_NAME))
    end
    throw(LineCostError("cannot find $AGENT_NAME in $folder or ../lib/linecost; build or install linecost again"))
end

"linecost's message, without its name, and with our options for its own."
message_in(said::String)::String =
    replace(strip(said), r"^linecost: "m => "", r" \(see linecost .* --help\)" => "", r" with -o$"m => " with output=")

"Returns its output, unless that goes straight to ours. Its remarks are passed on, unless `quiet`, and its failure is thrown."
function run_command(command::Cmd, capture::Bool, quiet::Bool=false)::String
    output, errors = Pipe(), Pipe()
    # A session that names nothing keeps a recording in progress from following this child.
    command = addenv(command, "LINECOST_SESSION" => "none", "LINECOST_HINTS" => "julia")
    process = run(command, devnull, capture ? output : RawFD(1), errors; wait=false)
    answer = capture ? read_to_end(output) : ""
    said = message_in(read_to_end(errors))
    success(process) || throw(LineCostError(isempty(said) ? "$(command.exec[1]) was killed" : said))
    isempty(said) || quiet || say(said)
    return answer
end

read_to_end(pipe::Pipe)::String = (close(pipe.in); read(pipe.out, String))

linecost_command(words::Vector{String})::Cmd = Cmd(pushfirst!(words, executable()))

"Given the descriptor, linecost can see a terminal's width and colours. A notebook's `stdout` has none."
function print_output(command::Cmd)::Nothing
    flush(stdout)
    print(stdout, run_command(command, !(stdout isa Union{Base.TTY,Base.PipeEndpoint,IOStream})))
end
