# `view=:editor`. The VS Code extension names its socket to the window's terminals. docs/editors.md has the protocol.

"A window whose SSH connection has dropped accepts a request, and never answers."
const EDITOR_PATIENCE_SECONDS = 15.0

editor_address()::String = get(ENV, "LINECOST_EDITOR", "")

"Whoever sends the output to a file or a pipe wants the report there."
default_view()::Symbol = is_in_notebook() ? :notebook : !isempty(editor_address()) && stdout isa Base.TTY ? :editor : :text

"The answer is `shown`, or why not."
function ask_editor(address::String, words::Vector{String})::String
    isempty(address) && return "this is not a terminal of a VS Code that has linecost's extension"
    socket = Sockets.PipeEndpoint()
    timer = Timer(_ -> close(socket), EDITOR_PATIENCE_SECONDS)
    try
        Sockets.connect(socket, address)
        write(socket, join(words, '\0') * "\0\0")
        answer = read(socket, String)
        return isempty(answer) ? "VS Code did not answer" : answer
    catch failure
        failure isa Union{Base.IOError,ArgumentError} || rethrow()
        return "linecost's extension is not running in this terminal's VS Code window"
    finally
        close(timer)
        close(socket)
    end
end

"False if the editor does not show it."
function show_in_editor(path::String, query::Keywords)::Bool
    answer = ask_editor(editor_address(), pushfirst!(reader_flags(path, query), executable(), abspath(path)))
    answer == "shown" || say("$(rstrip(answer, '.')). Here is the report as text.")
    return answer == "shown"
end
