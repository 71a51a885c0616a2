# A profile as Julia's values, and as files.

"What linecost says of a line. `stake` is the time that it is about, in nanoseconds, or `nothing`."
const Finding = @NamedTuple{kind::Symbol, message::String, stake::Union{Float64,Nothing}}

findings_in(json::JsonObject)::Vector{Finding} =
    Finding[Finding((Symbol(each["kind"]), each["message"], get(each, "stake", nothing)))
            for each in json["findings"]::Vector{Any}]

causes_in(json::JsonObject)::Dict{Symbol,Float64} =
    Dict{Symbol,Float64}(Symbol(cause) => cost for (cause, cost) in json["causes"]::JsonObject)

line_in(json::JsonObject)::Union{Int,Nothing} = json["line"] === nothing ? nothing : Int(json["line"])

"The fields that name a row. `func` and `mod` are so called because `function` and `module` are keywords."
const LABEL = (:name, :func, :signature, :file, :line, :mod)

label_in(json::JsonObject)::Tuple =
    (json["name"], json["function"], json["signature"], json["file"], line_in(json), json["module"])

"One row of [`rows`](@ref)."
const Row = NamedTuple{(LABEL..., :self, :total, :samples, :causes, :margin, :findings)}

row_from(json::JsonObject)::Row = Row((label_in(json)..., json["self"], json["total"], Int(json["samples"]),
                                       causes_in(json), json["margin"], findings_in(json)))

"""
    LineCost.rows([path]; by=:line, query...) -> Vector{<:NamedTuple}

The rows of `linecost top`, costliest first, with the fields `name`, `func`, `signature`, `file`, `line`, `mod`, `self`,
`total`, `samples`, `causes`, `margin` and `findings`. Times are in nanoseconds, and a field that does not apply is
`nothing`. `margin` is half the width of the 95% interval of `self`. A finding has a `kind`, a `message` and a `stake`.

Each option of `linecost top` is a keyword: `by=:function`, `all=true`, `metric=:wall`, `time=(1, 2.5)`, `limit=5`,
`under=solve`, `not_under=r"^print"`, `hide=["file:io.jl", Base]`.
"""
rows(path::AbstractString=latest(); query...)::Vector{Row} = rows_of(String(path), keywords(values(query)))

rows_of(path::String, query::Keywords)::Vector{Row} =
    Row[row_from(json) for json in ask("top", path, query)["rows"]::Vector{Any}]

"One row of [`changes`](@ref)."
const Change = NamedTuple{(LABEL..., :old, :new, :significant)}

"""
    LineCost.changes(old, new=LineCost.latest(); by=:line, query...) -> Vector{<:NamedTuple}

The rows of `linecost diff` for the profiles at two paths, the largest change first. They are named as [`rows`](@ref)
are, and have the costs `old` and `new`, and whether the change is `significant`.
"""
function changes(old::AbstractString, new::AbstractString=latest(); query...)::Vector{Change}
    words = reader_words("diff", new, push!(keywords(values(query)), :json => true))
    insert!(words, length(words), String(old))
    answer = read_json(IOBuffer(run_command(linecost_command(words), true)))
    return Change[Change((label_in(json)..., json["old"], json["new"], json["significant"])) for json in answer["rows"]]
end

"A caller or a callee in [`callers`](@ref)."
const Call = NamedTuple{(LABEL..., :total, :causes)}

calls_in(list::Vector{Any})::Vector{Call} = Call[Call((label_in(json)..., json["total"], causes_in(json))) for json in list]

"""
    LineCost.callers(of, [path]; query...) -> (; total, callers, callees)

Who calls a function, or a pattern such as `"file:solve.jl:5"`, and what it calls, each with its part of the `total`.
"""
function callers(@nospecialize(of::Union{Function,Module,Regex,AbstractString,Symbol}), path::AbstractString=latest();
                 query...)::@NamedTuple{total::Float64, callers::Vector{Call}, callees::Vector{Call}}
    answer = ask("callers", path, push!(keywords(values(query)), :of => of))
    return (total=answer["matched"], callers=calls_in(answer["callers"]), callees=calls_in(answer["callees"]))
end

function write_with(command::String, file::AbstractString, path::AbstractString, query::Keywords)::String
    target = abspath(expanduser(String(file)))
    run_command(linecost_command(reader_words(command, path, push!(query, :output => target))), true)
    return target
end

"""
    LineCost.html(file, [path]; no_source=false, query...) -> file

Writes the report for the browser, as one file, and returns its absolute path.
"""
html(file::AbstractString, path::AbstractString=latest(); query...)::String =
    write_with("html", file, path, keywords(values(query)))

"""
    LineCost.save(file, [path]; to, query...) -> file

Writes a profile in another tool's format, as `linecost export` does, and returns the file's absolute path. `to` is
`:pprof`, `:speedscope`, `:trace`, `:firefox`, `:callgrind`, `:folded`, `:csv` or `:svg`.
"""
save(file::AbstractString, path::AbstractString=latest(); to::Union{Symbol,AbstractString}, query...)::String =
    write_with("export", file, path, push!(keywords(values(query)), :to => to))
