# From the recorder's hot lines to the methods that hold them, and the specialisations that ran.

"A line, with its file spelled as the profile spells it."
struct Place
    file::String
    line::Int
end

"Its figures are shares: of the time in the user's lines, and of all dispatch."
struct HotLine
    place::Place
    share::Float64
    dispatch::Float64
    in_library::Float64          # the part of that in the functions that it called
    signature::String            # empty where the method was inlined
    owner::Union{Nothing,Place}  # for a package's line, the user's that called it
    callee::String               # a method that the library dispatched to; or empty
end

struct HotLines
    lines::Vector{Any}         # the most dispatch first
    needs_evidence::Bool       # a finding must lead to a line on which dispatch was sampled
    spellings::IdDict{Any,Any} # from Julia's name for a file to the profile's, or to `nothing` if it is not hot
    methods::Vector{Any}       # to examine, in the order of their lines, each with its signatures
    callers::Vector{Any}       # likewise, those that only lead to them
end

"Each line of `list` has the fields of a HotLine between tabs, with shares in thousandths, and places as a file and a line."
function HotLines(list::String, needs_evidence::Bool)
    lines = Any[]
    for row in split(list, '\n'; keepempty=false)
        share, dispatch, in_library, signature, file, line, owner_file, owner_line, callee = split(row, '\t')
        owner = isempty(owner_file) ? nothing : Place(String(owner_file), parse(Int, owner_line))
        push!(lines, HotLine(Place(String(file), parse(Int, line)), parse(Int, share) / 1000, parse(Int, dispatch) / 1000,
                             parse(Int, in_library) / 1000, String(signature), owner, String(callee)))
    end
    hot = HotLines(lines, needs_evidence, IdDict{Any,Any}(), Any[], Any[])
    find_methods!(hot)
    return hot
end

"Of those at that place, the one with most dispatch; or `nothing`."
function hot_line(hot::HotLines, place::Union{Nothing,Place})::Union{Nothing,HotLine}
    for line in hot.lines
        line.place === place && return line
    end
    return nothing
end

function comes_with_julia(home::Module)::Bool
    root = Base.moduleroot(home)
    return root === Base || root === Core || startswith(something(pathof(root), ""), Sys.STDLIB)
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
    # Julia 1.10 gives no line to the only statement of a method such as `f() = x`.
    isempty(nodes) && length(source.code) == 1 && push!(nodes, method)
    (isempty(nodes) || nodes[1].line <= 0) && return nothing
    file = spelling(hot, nodes[1].file)
    file === nothing && return nodes[1].file === method.file ? Place(String(method.file), Int(nodes[1].line)) : nothing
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
        shares[line.signature] = get(shares, line.signature, 0.0) + line.share + line.dispatch
        total += line.share + line.dispatch
    end
    signatures = Any[]
    for (signature, part) in shares
        part >= LEAST_SHARE_OF_METHOD * total && push!(signatures, signature)
    end
    return signatures
end

"Finds each method that has a statement on a hot line, with the signatures under which those lines were sampled."
function find_methods!(hot::HotLines)::Nothing
    by_first_line = empty_lists(length(hot.lines))
    for method in all_methods()
        spelling(hot, method.file) === nothing && continue
        # Sorting keyword arguments is the compiler's code, and the body is a method of its own.
        (!isdefined(method, :source) || function_type(method.sig) === typeof(Core.kwcall)) && continue
        isempty(Base.specializations(method)) && continue
        source = Base.uncompressed_ir(method)
        places, lines, first, is_suspect = IdDict{Any,Any}(), Any[], 0, false
        for index in 1:length(source.code)
            places[place_of(method, source, index, hot)] = true
        end
        for index in 1:length(hot.lines)
            line = hot.lines[index]
            haskey(places, line.place) || continue
            push!(lines, line)
            first == 0 && (first = index)
            is_suspect |= line.dispatch > 0 || (line.share > 0 && !hot.needs_evidence)
        end
        first == 0 || push!(is_suspect ? by_first_line[first] : hot.callers, Any[method, main_signatures(lines)])
    end
    for methods in by_first_line
        append!(hot.methods, methods)
    end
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
