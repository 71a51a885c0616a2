# The keywords of a recording, and of a question about a profile.

const Keywords = Vector{Pair{Symbol,Any}}

"One concrete type, whatever was passed, so that nothing is compiled anew for each combination of keywords."
keywords(@nospecialize(given::NamedTuple))::Keywords =
    Pair{Symbol,Any}[Pair{Symbol,Any}(fieldname(typeof(given), i), getfield(given, i)) for i in 1:nfields(given)]

const VIEWS = (:text, :tui, :flame, :browser, :editor, :notebook, :none)

"The keywords that are only true or false, and the recorder's flag for each."
const SWITCHES = Dict{Symbol,String}(:wall => "--wall", :gpu => "--gpu", :lint => "--infer")

Base.@kwdef mutable struct Options
    "What is passed on to the recorder, which judges the values."
    flags::Vector{String} = String[]
    output::Union{String,Nothing} = nothing
    view::Symbol = default_view()
    rate::Int = 1000
    leads_with_allocations::Bool = false
end

function expect(name::Symbol, @nospecialize(value), type::Type, what::String)::Any
    value isa type || throw(ArgumentError("$name= takes $what, not $(repr(value))"))
    return value
end

function checked_view(@nospecialize(view))::Symbol
    view isa Symbol && view in VIEWS && return view
    throw(ArgumentError("view= takes $(join(repr.(VIEWS), ", ", " or ")), not $(repr(view))"))
end

function allocs_flag(@nospecialize(allocs))::String
    allocs === true && return "--allocs"
    allocs === :all && return "--allocs=all"
    return "--allocs=$(Int(expect(:allocs, allocs, Integer, "true, false, :all or a number of bytes"))::Int)"
end

zones_flag(@nospecialize(zones))::String = zones === true ? "--zones" :
    "--zones=" * String(expect(:zones, zones, AbstractString, "true, false or switches such as \"-GC\""))::String

function sample_rate_flag(@nospecialize(rate))::String
    rate isa Real && 0 <= rate <= 1 || throw(ArgumentError("sample_rate= takes a number from 0 to 1, not $(repr(rate))"))
    return "--allocs-rate=$(Float64(rate)::Float64)"
end

function Options(given::Keywords)::Options
    options = Options()
    for (name, value) in given
        if name === :rate
            options.rate = Int(expect(name, value, Integer, "a whole number of Hz"))::Int
            push!(options.flags, "--rate=$(options.rate)")
        elseif haskey(SWITCHES, name)
            is_on = expect(name, value, Bool, "true or false")::Bool
            is_on && push!(options.flags, SWITCHES[name])
            name === :lint && !is_on && push!(options.flags, "--no-infer")
        elseif name === :allocs
            value === false || push!(options.flags, allocs_flag(value))
        elseif name === :sample_rate
            push!(options.flags, sample_rate_flag(value))
        elseif name === :zones
            value === false || push!(options.flags, zones_flag(value))
        elseif name === :output
            options.output = abspath(expanduser(String(expect(name, value, AbstractString, "a path"))::String))
        elseif name === :view
            options.view = checked_view(value)
        else
            throw(ArgumentError("there is no option $name=. The options are rate=, allocs=, sample_rate=, zones=, " *
                                "$(join(sort!(collect(keys(SWITCHES))), "=, "))=, output=, view= and, for the macros, repeat="))
        end
    end
    return options
end

"`not_under=\"f\"` is `--not-under=f`. A vector repeats its option, and linecost judges the names and the values."
function query_flags(query::Keywords)::Vector{String}
    flags = String[]
    for (name, value) in query
        add_flag!(flags, "--" * replace(String(name), '_' => '-'), value)
    end
    return flags
end

"`Solver.advance`, which leaves out its namesakes. One that other modules extend, as they do `show`, goes by its bare name."
function pattern_for(@nospecialize(named::Function))::String
    home = parentmodule(named)
    return all(method -> method.module === home, methods(named)) ? "$(nameof(home)).$(nameof(named))" : "$(nameof(named))"
end

add_flag!(flags::Vector{String}, flag::String, on::Bool) = on && push!(flags, flag)
add_flag!(flags::Vector{String}, flag::String, value::Union{AbstractString,Symbol,Real}) = push!(flags, "$flag=$value")
add_flag!(flags::Vector{String}, flag::String, pattern::Regex) = push!(flags, "$flag=/$(pattern.pattern)/")
add_flag!(flags::Vector{String}, flag::String, named::Function) = push!(flags, "$flag=$(pattern_for(named))")
add_flag!(flags::Vector{String}, flag::String, named::Module) = push!(flags, "$flag=module:$(nameof(named))")
add_flag!(flags::Vector{String}, flag::String, span::Tuple{Real,Real}) = push!(flags, "$flag=$(span[1]):$(span[2])")
add_flag!(flags::Vector{String}, flag::String, values::Vector) = foreach(value -> add_flag!(flags, flag, value), values)
add_flag!(::Vector{String}, flag::String, value::Any) = throw(ArgumentError("$(flag[3:end])= cannot be $(repr(value))"))
