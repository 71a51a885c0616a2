"""
    LineCost.precompile(name; options...) -> path

Precompiles one package of the active environment, and records that. The options are those of [`@profview`](@ref).
The report counts the package's lines as yours. The result goes to a temporary depot, so your caches stay as they are.
"""
precompile(name::AbstractString; options...)::String = precompile_package(String(name), keywords(values(options)))

function precompile_package(name::String, options::Keywords)::String
    package = Base.identify_package(name)
    entry = package === nothing ? nothing : Base.locate_package(package)
    entry === nothing && throw(LineCostError("no package called $(repr(name)) is installed in the active environment"))
    recording = Recording(options)
    push!(recording.query, :mine => dirname(entry))
    snapshot_folder(dirname(entry))
    mktempdir(; prefix="linecost-depot-") do depot
        # Caches are written to the first depot, here and in the child, and read from all.
        pushfirst!(DEPOT_PATH, depot)
        try
            begin_recording(recording)
            outcome = Base.compilecache(package::Base.PkgId, entry::String, stderr, stdout, false)
            outcome isa Exception && throw(LineCostError("$name says that it cannot be precompiled"))
        finally
            filter!(!=(depot), DEPOT_PATH)
            finish(recording)
        end
    end
    return recording.path
end
