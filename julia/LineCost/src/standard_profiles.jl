# The data of Julia's own profilers, saved in formats that linecost reads. `Profile` is not a dependency, because
# loading it would slow every `using LineCost`.

const PROFILE = Base.PkgId(Base.UUID("9abbd945-dff8-562f-b5e8-e1ebf5ef1b79"), "Profile")

function write_jlprof(io::IO, frame::Base.StackFrame)::Nothing
    for text in (String(frame.func), String(frame.file))
        write(io, Int32(ncodeunits(text)), text)
    end
    write(io, Int64(frame.line), frame.from_c, frame.inlined)
    return nothing
end

function write_jlprof(io::IO, data::Vector{UInt64}, lidict::AbstractDict)::Nothing
    write(io, "JLPROF\1\0", 0x01020304, 0x01, Int64(length(data)), data, Int64(length(lidict)))
    for (address, found) in lidict
        frames = found isa Base.StackFrame ? [found] : found
        write(io, UInt64(address), Int32(length(frames)))
        foreach(frame -> write_jlprof(io, frame), frames)
    end
    return nothing
end

json_text(text::String)::String =
    '"' * replace(text, r"[\"\\\x00-\x1f]" => found -> "\\u" * string(codepoint(found[1]); base=16, pad=4)) * '"'

"A C frame's file is left out: it is where Julia was built, which may look like the user's own folder."
function frame_json(frame::Base.StackFrame)::String
    place = frame.from_c ? "" : ""","file":$(json_text(String(frame.file))),"line":$(frame.line)"""
    frame.inlined && (place *= ",\"isInlined\":1")
    return """{"name":$(json_text(frame.func === Symbol("") ? "[unknown]" : String(frame.func)))$place}"""
end

"As speedscope's JSON, with a profile for each metric and type."
function write_allocations(io::IO, allocations::Vector)::Nothing
    numbers = Dict{Tuple{Symbol,Symbol,Int},Int}()
    frames = String[]
    number(frame::Base.StackFrame)::Int =
        get!(() -> length(push!(frames, frame_json(frame))) - 1, numbers, (frame.func, frame.file, frame.line))
    by_type = IdDict{Any,Vector{Int}}()
    for (index, allocation) in enumerate(allocations)
        push!(get!(Vector{Int}, by_type, allocation.type), index)
    end
    profiles = String[]
    for (type, indices) in by_type
        stacks = ["[$(join(reverse!(map(number, allocations[index].stacktrace)), ','))]" for index in indices]
        common = """"type":"sampled","allocatedType":$(json_text(string(type))),"samples":[$(join(stacks, ','))]"""
        for (metric, unit, weights) in (("alloc-bytes", "bytes", Int[allocations[index].size for index in indices]),
                                        ("alloc-count", "none", ones(Int, length(indices))))
            push!(profiles, """{"metric":"$metric","unit":"$unit",$common,"weights":[$(join(weights, ','))]}""")
        end
    end
    note = "Profile.Allocs does not keep its sample_rate, so only the allocations that it sampled are counted."
    print(io, """{"linecostNote":"$note","shared":{"frames":[$(join(frames, ','))]},""")
    print(io, """"profiles":[$(join(profiles, ','))]}""")
end

"Saves it as the last profile, so that `top()` and the rest read it too."
function adopt(save::Function, extension::String)::String
    path = splitext(exclusively(unnamed_path))[1] * extension
    open(save, path, "w")
    exclusively() do
        SESSION.latest = path
        SESSION.latest_query = Keywords()
    end
    return path
end

"""
    LineCost.view(Profile; view=:text, query...)
    LineCost.view(data[, lidict]; ...)
    LineCost.view(Profile.Allocs; ...)
    LineCost.view(Profile.Allocs.fetch(); ...)

Shows what Julia's own profilers have gathered, and makes it the last profile. `data` and `lidict` are those of
`Profile.retrieve()`. Allocations count as they were sampled, and are not scaled up.
"""
function view(data::AbstractVector{<:Unsigned}, lidict::AbstractDict; options...)::Nothing
    isempty(data) && throw(LineCostError("Profile has no samples. Try: Profile.@profile work()"))
    of_agent = Set{UInt64}(filter(is_in_agent, collect(UInt64, keys(lidict))))
    return view(adopt(io -> write_jlprof(io, filter(!in(of_agent), Vector{UInt64}(data)), lidict), ".jlprof"); options...)
end

view(data::AbstractVector{<:Unsigned}; options...)::Nothing =
    view(data, Base.invokelatest(() -> Base.require(PROFILE).getdict(Vector{UInt}(data))); options...)

function view(profiler::Module; options...)::Nothing
    Base.PkgId(profiler) == PROFILE || throw(ArgumentError("view takes Profile or Profile.Allocs, not $profiler"))
    return view(profiler.fetch(); options...)
end

function view(results::Any; options...)::Nothing
    nameof(typeof(results)) === :AllocResults ||
        throw(ArgumentError("view takes a path, or the data of Profile or Profile.Allocs, not a $(typeof(results))"))
    isempty(results.allocs) &&
        throw(LineCostError("Profile.Allocs has no samples. Try: Profile.Allocs.@profile sample_rate=1 work()"))
    return view(adopt(io -> write_allocations(io, results.allocs), ".json"); options...)
end
