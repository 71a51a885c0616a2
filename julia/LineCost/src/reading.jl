# Showing a profile.

reader_flags(path::AbstractString, query::Keywords)::Vector{String} =
    append!(path == SESSION.latest ? query_flags(SESSION.latest_query) : String[], query_flags(query))

reader_words(command::String, path::AbstractString, query::Keywords)::Vector{String} =
    push!(pushfirst!(reader_flags(path, query), command), "--", path)

print_reader(command::String, path::AbstractString, query::Keywords)::Nothing =
    print_output(linecost_command(reader_words(command, path, query)))

"The answer of one of linecost's commands, with `--json`."
function ask(command::String, path::AbstractString, query::Keywords)::JsonObject
    words = reader_words(command, path, push!(copy(query), :json => true))
    return read_json(IOBuffer(run_command(linecost_command(words), true)))
end

"A report covers every metric. An editor or a page shows one, which `editor_query` may choose."
function show_profile(path::String, view::Symbol, query::Keywords, editor_query::Keywords=query)::Nothing
    view === :none && return
    view === :browser && return Base.invokelatest(show_in_browser, path, query)
    view === :notebook && return Base.invokelatest(show_in_notebook, Report(path, editor_query))
    view === :editor && show_in_editor(path, editor_query) &&
        return print(stdout, "Shown in VS Code, and saved to $path. As text: LineCost.view(view=:text)\n")
    command = view === :flame ? "flame" : view === :tui && stdout isa Base.TTY ? "tui" : "report"
    print_reader(command, path, query)
    print(stdout, "Saved to $path. Next: LineCost.source(), LineCost.tree()\n")
end

"""
    LineCost.view([path]; view, query...)

Shows the report of a profile: by default the last one, or the recording that is running. For `view`, see
[`@profview`](@ref), and for `query`, [`rows`](@ref).
"""
view(path::AbstractString=latest(); view::Symbol=default_view(), query...)::Nothing =
    show_profile(String(path), checked_view(view), keywords(values(query)))

"    LineCost.top([path]; by=:line, query...)\n\nPrints the costliest lines, loops, functions, modules or processes."
top(path::AbstractString=latest(); query...)::Nothing = print_reader("top", path, keywords(values(query)))

"    LineCost.tree([path]; query...)\n\nPrints your lines, costliest first, and what each calls."
tree(path::AbstractString=latest(); query...)::Nothing = print_reader("tree", path, keywords(values(query)))

"    LineCost.source([path]; file, query...)\n\nPrints your source, with a bar beside each line."
source(path::AbstractString=latest(); query...)::Nothing = print_reader("source", path, keywords(values(query)))

"""
    LineCost.asm(of, [path]; query...)

Prints the hot instructions of a function, or of a pattern such as `"file:solve.jl:5"`, each with its cost and its line.
"""
asm(@nospecialize(of::Union{Function,Module,Regex,AbstractString,Symbol}), path::AbstractString=latest(); query...)::Nothing =
    print_reader("asm", path, push!(keywords(values(query)), :of => of))

"    LineCost.flame([path]; query...)\n\nPrints a flame graph."
flame(path::AbstractString=latest(); query...)::Nothing = print_reader("flame", path, keywords(values(query)))
