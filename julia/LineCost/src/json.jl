# Reads the JSON that linecost prints. The standard library has no reader.

const JsonObject = Dict{String,Any}
const JSON_ESCAPES = Dict{Char,Char}('b' => '\b', 'f' => '\f', 'n' => '\n', 'r' => '\r', 't' => '\t')

"Objects become `Dict{String,Any}`, arrays `Vector{Any}`, numbers `Float64`, and null `nothing`."
function read_json(io::IOBuffer)::Any
    next = peek_json(io)
    next == '"' && return read_json_text(io)
    next == '[' && return read_json_items!(list -> push!(list, read_json(io)), Any[], io, ']')
    next == '{' && return read_json_items!(object -> read_json_field!(object, io), JsonObject(), io, '}')
    start = position(io)
    length = position(skipchars(!in(",]}\n"), io)) - start
    word = String(read(seek(io, start), length))
    return word == "null" ? nothing : word in ("true", "false") ? word == "true" : parse(Float64, word)
end

peek_json(io::IOBuffer)::Char = peek(skipchars(in(",: \n"), io), Char)

function read_json_field!(object::JsonObject, io::IOBuffer)::Nothing
    key = read_json_text(io)
    object[key] = read_json(io)
    return nothing
end

function read_json_items!(read_item!::Function, items::T, io::IOBuffer, closing::Char)::T where {T}
    skip(io, 1)
    while peek_json(io) != closing
        read_item!(items)
    end
    skip(io, 1)
    return items
end

"linecost uses `\\u` for control characters only, so there are no surrogates."
function read_json_text(io::IOBuffer)::String
    skip(io, 1)
    text = IOBuffer()
    while (char = read(io, Char)) != '"'
        if char == '\\'
            char = read(io, Char)
            char = char == 'u' ? Char(parse(UInt16, String(read(io, 4)); base=16)) : get(JSON_ESCAPES, char, char)
        end
        write(text, char)
    end
    return String(take!(text))
end
