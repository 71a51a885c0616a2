# What @zone and @track call as the program runs; agent/api.h describes the other end.

"Null until the agent is found, and again in a cache file."
mutable struct ZoneCalls
    image::Ptr{UInt32}
    announce::Ptr{Cvoid}
    start::Ptr{Cvoid}
    describe::Ptr{Cvoid}
    finish::Ptr{Cvoid}
end

const ZONE_CALLS = ZoneCalls(C_NULL, C_NULL, C_NULL, C_NULL, C_NULL)

"It loads no agent. A cache file must not keep the memos of a recording, so precompilation records no zones."
function connect_zones()::Nothing
    find_image = global_symbol(:linecost_zone_image)
    find_image != C_NULL && ccall(:jl_generating_output, Cint, ()) == 0 || return
    ZONE_CALLS.announce = global_symbol(:linecost_zone_announce)
    ZONE_CALLS.start = global_symbol(:linecost_zone_begin)
    ZONE_CALLS.describe = global_symbol(:linecost_zone_describe)
    ZONE_CALLS.finish = global_symbol(:linecost_zone_end)
    Threads.atomic_fence()
    ZONE_CALLS.image = ccall(find_image, Ptr{UInt32}, ())
    return nothing
end

"One place in the source. The macros put it into their expansions."
mutable struct Site
    @atomic memo::UInt64
    const subsystem::String
    const name::String
    const file::String
    const line::UInt32
    const is_call::Bool
end

Site(subsystem::String, name::String, place::LineNumberNode, is_call::Bool) =
    Site(0, subsystem, name, String(something(place.file, :none)), max(place.line, 0), is_call)

"The recording that wants zones, or 0."
@inline function zone_image()::UInt32
    image = ZONE_CALLS.image
    return image == C_NULL ? 0 : Core.Intrinsics.atomic_pointerref(image, :monotonic)
end

@noinline function is_switched_on(site::Site)::Bool
    memo = @atomic :acquire site.memo
    if memo >> 32 != zone_image()
        memo = ccall(ZONE_CALLS.announce, UInt64, (Ptr{UInt8}, Ptr{UInt8}, Ptr{UInt8}, UInt32, Bool),
                     site.subsystem, site.name, site.file, site.line, site.is_call)
        @atomic :release site.memo = memo
    end
    return memo % UInt32 != 0
end

@inline is_on(site::Site)::Bool = zone_image() != 0 && is_switched_on(site)

const NO_ZONE, NO_SIZE, NO_COLOR = UInt64(0), NaN, Int32(-1)

@noinline begin_zone(site::Site, size::Float64)::UInt64 =
    ccall(ZONE_CALLS.start, UInt64, (UInt64, Float64), (@atomic :acquire site.memo), size)

@noinline function begin_zone(site::Site, size::Float64, text::String, color::Int32)::UInt64
    zone = begin_zone(site, size)
    zone == NO_ZONE || ccall(ZONE_CALLS.describe, Cvoid, (Ptr{UInt8}, Csize_t, Int32), text, sizeof(text), color)
    return zone
end

@noinline end_recorded_zone(zone::UInt64)::Nothing = ccall(ZONE_CALLS.finish, Cvoid, (UInt64,), zone)
@inline end_zone(zone::UInt64)::Nothing = zone == NO_ZONE ? nothing : end_recorded_zone(zone)

# A value of the wrong kind is left out, so that being recorded never makes a program fail.
as_size(size::Real)::Float64 = Float64(size)
as_size(::Any)::Float64 = NO_SIZE
as_color(color::Integer)::Int32 = color % Int32 & Int32(0xffffff)
as_color(::Any)::Int32 = NO_COLOR
as_text(text::Any)::String = String(string(text))

@inline is_array(@nospecialize(value))::Bool = value isa AbstractArray

"The larger of a size and the length of a value that is an array."
@inline larger(size::Float64, @nospecialize(value))::Float64 = value isa AbstractArray ? longer(size, value) : size

function longer(size::Float64, array::AbstractArray)::Float64
    count = length(array)
    return count isa Base.BitInteger && !(size >= count) ? count : size
end

"Only a splatted tuple can be looked into without a trace: an iterator might be used up."
largest(size::Float64, values::Union{Tuple,NamedTuple})::Float64 = foldl(larger, Tuple(values); init=size)
largest(size::Float64, values::Base.Pairs{Symbol,<:Any,<:Any,<:NamedTuple})::Float64 =
    largest(size, Base.values(values))
largest(size::Float64, ::Any)::Float64 = size
