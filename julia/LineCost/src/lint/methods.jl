# From the recorder's hot lines to the methods that hold them, and the specialisations that ran.

"A line, with its file spelled as the profile spells it."
struct Place
    file::String
    line::Int
end

struct HotLine
    place::Place
    share::Float64
    signature::String # empty where the method was inlined
end

struct HotLines
    lines::Vector{Any}
    spellings::IdDict{Any,Any} # from Julia's name for a file to the profile's, or to `nothing` if it is not hot
end

"Each line of `list` has a share in thousandths, a line number, a signature and a file, between tabs."
function HotLines(list::String)
    lines = Any[]
    for row in split(list, '\n'; keepempty=false)
        fields = split(row, '\t'; limit=4)
        place = Place(String(fields[4]), parse(Int, fields[2]))
        push!(lines, HotLine(place, parse(Int, fields[1]) / 1000, String(fields[3])))
    end
    return HotLines(lines, IdDict{Any,Any}())
end

function spelling(hot::HotLines, file::Symbol)::Union{Nothing,String}
    haskey(hot.spellings, file) && return hot.spellings[file]
    path = String(file)
    name = basename(path)
    for line in hot.lines
        known = line.place.file
        if known == path || (endswith(known, name) && isabspath(path) && samefile(known, path))
            return hot.spellings[file] = known
        end
    end
    return hot.spellings[file] = nothing
end

function share(hot::HotLines, place::Place)::Float64
    total = 0.0
    for line in hot.lines
        line.place === place && (total += line.share)
    end
    return total
end

"The files and lines of a statement: its own, and then those of the macro calls around it."
function locations(source::Core.CodeInfo, index::Int)::Vector{Any}
    nodes = Any[]
    @static if hasfield(Core.CodeInfo, :debuginfo)
        for node in Base.IRShow.buildLineInfoNode(source.debuginfo, nothing, index)
            pushfirst!(nodes, node)
        end
    else
        at = source.codelocs[index]
        while at != 0
            push!(nodes, source.linetable[at])
            at = nodes[end].inlined_at
        end
    end
    return nodes
end

"The profile has the lines of today's text, which differ from the compiled ones where Revise has seen an edit."
function profiled_line(method::Method, line::Integer)::Int
    for package in Base.loaded_modules_array()
        nameof(package) === :LineCost && return package.revised_line(method, Int(line))
    end
    return line
end

"Where a statement is, or `nothing` if a library's macro wrote it."
function place_of(method::Method, source::Core.CodeInfo, index::Int, hot::HotLines)::Union{Nothing,Place}
    nodes = locations(source, index)
    file = isempty(nodes) ? nothing : spelling(hot, nodes[1].file)
    (file === nothing || nodes[1].line <= 0) && return nothing
    return Place(file, nodes[1].file === method.file ? profiled_line(method, nodes[1].line) : nodes[1].line)
end

"Before Julia 1.12 each function has a method table of its own."
function add_tables!(tables::IdDict{Any,Any}, seen::IdDict{Any,Any}, within::Module)::Nothing
    seen[within] = true
    for name in names(within; all=true)
        (Base.isdeprecated(within, name) || !isdefined(within, name)) && continue
        value = getglobal(within, name)
        value isa Module && !haskey(seen, value) && add_tables!(tables, seen, value)
        type = value isa Type ? Base.unwrap_unionall(value) : typeof(value)
        type isa DataType && isdefined(type.name, :mt) && (tables[type.name.mt] = true)
    end
end

function all_methods()::Vector{Any}
    tables, seen = IdDict{Any,Any}(), IdDict{Any,Any}()
    if isdefined(Core, :methodtable)
        tables[Core.methodtable] = true
    else
        for root in Base.loaded_modules_array()
            add_tables!(tables, seen, root)
        end
    end
    found = Any[]
    for table in keys(tables)
        Base.visit(Base.Fix1(push!, found), table)
    end
    return found
end

function_type(signature::Any)::Any = Base.unwrap_unionall(signature).parameters[1]

"Of a method's time. A specialisation with less is not why the method is hot."
const LEAST_SHARE_OF_METHOD = 0.05

function main_signatures(lines::Vector{Any})::Vector{Any}
    shares, total = IdDict{Any,Any}(), 0.0
    for line in lines
        shares[line.signature] = get(shares, line.signature, 0.0) + line.share
        total += line.share
    end
    signatures = Any[]
    for (signature, part) in shares
        part >= LEAST_SHARE_OF_METHOD * total && push!(signatures, signature)
    end
    return signatures
end

"Each method that has a statement on a hot line, with the signatures under which those lines were sampled."
function hot_methods(hot::HotLines)::Vector{Any}
    found = Any[]
    for method in all_methods()
        spelling(hot, method.file) === nothing && continue
        # Sorting keyword arguments is the compiler's code, and the body is a method of its own.
        (!isdefined(method, :source) || function_type(method.sig) === typeof(Core.kwcall)) && continue
        source = Base.uncompressed_ir(method)
        places, lines = IdDict{Any,Any}(), Any[]
        for index in 1:length(source.code)
            places[place_of(method, source, index, hot)] = true
        end
        for line in hot.lines
            haskey(places, line.place) && push!(lines, line)
        end
        isempty(lines) || push!(found, Any[method, main_signatures(lines)])
    end
    return found
end

"As the profile prints types: without their modules."
type_name(type::Any)::String = replace(string(type), r"\b(?:[[:alpha:]_]\w*\.)+(?=[[:alpha:]_])" => "")

function signature_of(instance::Core.MethodInstance)::String
    types = Base.unwrap_unionall(instance.specTypes).parameters
    return "(" * join(Any["::" * type_name(types[i]) for i in 2:length(types)], ", ") * ")"
end

function was_compiled(instance::Core.MethodInstance)::Bool
    code = isdefined(instance, :cache) ? instance.cache : nothing
    while code !== nothing && code.invoke == C_NULL
        code = isdefined(code, :next) ? code.next : nothing
    end
    return code !== nothing
end

"""
Inference also makes specialisations for abstract arguments, which never run. Of the others, those that the profile
names are taken; and all of them where it cannot tell, as for a method that was inlined.
"""
function instances_that_ran(method::Method, signatures::Vector{Any})::Vector{Any}
    possible, named = Any[], Any[]
    for instance in Base.specializations(method)
        (Base.isdispatchtuple(instance.specTypes) || was_compiled(instance)) && push!(possible, instance)
    end
    (length(possible) == 1 || "" in signatures) && return possible
    for instance in possible
        signature_of(instance) in signatures && push!(named, instance)
    end
    return isempty(named) ? possible : named
end
