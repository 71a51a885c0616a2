# Jupyter and Pluto: the page in a cell, and the cells' own source. The package depends on neither.

"""
What [`report`](@ref) gives. It shows itself as text, or as the browser's page where HTML can be shown.
"""
struct Report
    path::String
    query::Keywords
end

"""
    LineCost.report([path]; query...) -> Report

The report of a profile, as a value: text at the prompt, and the browser's page in a notebook. For `query`, see
[`rows`](@ref).
"""
report(path::AbstractString=latest(); query...)::Report = Report(String(path), keywords(values(query)))

"Without its remarks, which would come again whenever a value is shown."
output_of(words::Vector{String})::String = run_command(linecost_command(words), true, true)

Base.show(io::IO, ::MIME"text/plain", report::Report) =
    print(io, strip(output_of(reader_words("report", report.path, report.query)), '\n'))

"The frame keeps the page's styles and keys from the notebook's, and its scripts from the notebook's kernel."
function Base.show(io::IO, ::MIME"text/html", report::Report)
    page = output_of(reader_words("html", report.path, push!(copy(report.query), :output => "-")))
    print(io, """<iframe title="linecost" sandbox="allow-scripts allow-downloads" allow="clipboard-write" """,
          """style="width: 100%; min-width: 600px; height: 600px; border: 1px solid #8884" srcdoc=\"""",
          replace(page, '&' => "&amp;", '"' => "&quot;"), "\"></iframe>")
end

"IJulia, if this process is its kernel."
function jupyter()::Union{Module,Nothing}
    package = isdefined(Main, :IJulia) ? Main.IJulia : loaded("IJulia")
    return package isa Module && isdefined(package, :inited) && package.inited === true ? package : nothing
end

is_in_pluto()::Bool = isdefined(Main, :PlutoRunner)
is_in_notebook()::Bool = is_in_pluto() || jupyter() !== nothing

"Pluto shows only a cell's value, and what it logs. It prints what is displayed as text."
function show_in_notebook(report::Report)::Nothing
    is_in_pluto() ? (@info report) : display(report)
    return nothing
end

"IJulia keeps the text of `In[n]` in a dictionary of that name."
function offer_jupyter_cells()::Nothing
    package = jupyter()
    package === nothing && return
    for (number, text) in package.In::Dict{Int,String}
        agent_add_source("In[$number]", text, false)
    end
end

"The file of a Pluto cell is the notebook's path, this, and the cell's id."
const PLUTO_MARK = "#==#"

"The notebook whose cell began the recording, or \"\", and its cells as they were then."
mutable struct PlutoNotebook
    path::String
    cells::Dict{String,String}
end

const PLUTO_NOTEBOOK = PlutoNotebook("", Dict{String,String}())

"As the recorder names it, in runtimes/julia/symbol/installation.c. The whole id would fill a table."
function pluto_cell_name(id::AbstractString)::String
    number = foldl((sum, byte) -> sum * UInt32(31) + byte, codeunits(id); init=UInt32(0))
    return "Cell[$(string(number; base=16, pad=8))]"
end

"By name. Pluto saves the notebook before it runs a cell. Each follows a line with its id, and any lines of settings."
function read_pluto_cells(path::String)::Dict{String,String}
    cells = Dict{String,String}()
    for part in split(isfile(path) ? read(path, String) : "", "# ╔═╡ ")
        found = match(r"\A([0-9a-f-]{36})\r?\n(?:# ╠═╡ .*\n)*(?:#=╠═╡\r?\n)?((?s).*?)(?:\r?\n  ╠═╡ =#)?\s*\z", part)
        found === nothing || (cells[pluto_cell_name(found[1]::AbstractString)] = found[2]::AbstractString)
    end
    return cells
end

function find_pluto_notebook()::Nothing
    files = String[String(frame.file) for frame in stacktrace()]
    # Code from a macro has the macro's file, then `#@`, and then the mark.
    cell = findfirst(file -> occursin(PLUTO_MARK, file) && !occursin("#@" * PLUTO_MARK, file), files)
    cell === nothing || (PLUTO_NOTEBOOK.path = first(split(files[cell], PLUTO_MARK)))
    PLUTO_NOTEBOOK.cells = read_pluto_cells(PLUTO_NOTEBOOK.path)
    return nothing
end

"A cell that was edited meanwhile may have run in either form."
function offer_pluto_cells()::Nothing
    for (name, text) in read_pluto_cells(PLUTO_NOTEBOOK.path)
        earlier = get(PLUTO_NOTEBOOK.cells, name, text)
        agent_add_source(name, earlier, earlier != text)
    end
end
