# The expansions hold no line of this file, so that all of their cost is the caller's.

function option_pair(option::Any)::Expr
    Meta.isexpr(option, :(=), 2) && option.args[1] isa Symbol ||
        throw(ArgumentError("options follow the expression, as in `@profview work() rate=5000`; `$option` is not one"))
    return Expr(:call, Pair{Symbol,Any}, QuoteNode(option.args[1]), esc(option.args[2]))
end

"Unlike `try`, a bare `:tryfinally` opens no scope, so assignments in the expression stay visible, as with `@time`."
function recorded(expression::Any, @nospecialize(options::Tuple), place::LineNumberNode, of_allocations::Bool=false)::Expr
    given, work = Expr(:ref, Pair{Symbol,Any}), esc(expression)
    of_allocations && push!(given.args, option_pair(:(allocs = true)))
    loads, zones = loads_packages(expression), false
    for option in options
        pair = option_pair(option)
        zones |= option.args[1] === :zones
        option.args[1] === :repeat || push!(given.args, pair)
        option.args[1] === :repeat && !loads && (work = repeated(expression, option.args[2], place))
    end
    loads && !zones && push!(given.args, option_pair(:(zones = true)))
    setup, body = Expr(:block, :(local recording = Recording($given))), Expr(:block, :(begin_unless_recorded(recording)))
    of_allocations && push!(setup.args, :(lead_with_allocations(recording)))
    loads && push!(body.args, :(watch_loading(recording)))
    zones && push!(body.args, SEE_NEW_METHODS, :(warn_of_old_sections()))
    push!(body.args, work)
    push!(setup.args, Expr(:tryfinally, body, :(finish(recording))))
    return setup
end

"Before Julia 1.12, each statement at top level sees them anyway."
const SEE_NEW_METHODS = VERSION >= v"1.12" ? Expr(Symbol("latestworld-if-toplevel")) : nothing

lead_with_allocations(recording::Recording)::Bool = recording.options.leads_with_allocations = true

"""
    @profview expression [rate=1000] [wall=false] [allocs=false] [zones=false] [lint]
                         [repeat=false] [output="name.lcp"] [view=:text]

Records the expression, shows which of your lines it spent its time in, and returns its value. If it throws, or is
interrupted, the profile is still saved and shown. If it has a `using` or an `import`, the report also has what each
package cost to load; see [`loads`](@ref).

- `rate`: samples for each second of a thread's CPU time.
- `wall`: also record where threads and tasks wait.
- `allocs`: also record allocations: `true`, `:all`, or the mean number of bytes between samples.
- `zones`: also record [`@zone`](@ref), [`@track`](@ref) and Julia's runtime: `true`, or switches such as `"-GC"`.
- `gpu`: also record CUDA and OpenCL work, on the lines that launch it.
- `lint`: `true` asks inference about all hot methods afterwards, and `false` never. By default it is asked where
  dispatch has a tenth of the time.
- `repeat`: run a short expression again and again, until there are 1,000 samples or five seconds have passed.
- `output`: where to save the profile. The default is a new file in a temporary folder.
- `view`: `:text`, `:tui` to explore it in the terminal, `:flame` for a flame graph, `:browser`, `:editor`,
  `:notebook` or `:none`. The default is `:notebook` in Jupyter and Pluto, `:editor` in the terminals of a VS Code that
  has linecost's extension, and else `:text`.

See also `LineCost.source`, `LineCost.tree`, `LineCost.rows` and `LineCost.start`.
"""
macro profview(expression, options...)
    recorded(expression, options, __source__)
end

"""
    @profview_allocs expression [sample_rate=0.1] [options...]

[`@profview`](@ref) with `allocs=true`, and a report of which of your lines allocate.

With `sample_rate`, each allocation is recorded with that chance, from 0 (none) to 1 (all), and the totals are scaled
up. Without it, the first allocations are all recorded, and later ones are sampled by bytes, which misses no large array.
"""
macro profview_allocs(expression, options...)
    recorded(expression, options, __source__, true)
end

"""
    @linecost expression [options...]

[`@profview`](@ref), under a name that no other package exports.
"""
macro linecost(expression, options...)
    recorded(expression, options, __source__)
end
