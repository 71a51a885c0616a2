# Run while the package is precompiled, so that a session neither waits for our code to compile nor samples that.
# It needs no linecost, which may be installed later.

function warm_up()::Nothing
    given = keywords((rate=1, wall=true, allocs=true, sample_rate=0.5, zones="-GC", lint=false,
                      output="a.lcp", view=:none))
    output_flag(destination(Recording(given).options))
    reader_words("top", "a.lcp", keywords((by=:line, all=true, limit=1, under="f")))
    macroexpand(LineCost, :(@profview f() rate=1))
    macroexpand(LineCost, :(@profview_allocs f() sample_rate=1))
    macroexpand(LineCost, :(@linecost x = f() repeat=true zones=true))
    macroexpand(LineCost, :(@linecost using A))
    print_loads(IOBuffer(), loads_from([Span("LOAD_IMAGE", "A", 0, 1), Span("", "A", 1, 1)],
                                       invalidations_in([Any[nothing, ""]])), 1)
    macroexpand(LineCost, :(@zone "A" "b" (f() && return; @inbounds g()) text=1 size=2 color=3))
    macroexpand(LineCost, :(@track f(x) = (x .= g.(x) .+ 1; @inbounds A.h(x..., 2x; k=1) do y; y end)))
    row = """{"name":"\\u0001","function":"f","signature":"()","file":"a.jl","line":1,"module":"A","self":1,"total":1,
              "samples":1,"causes":{"gc":1},"margin":1,"findings":[{"kind":"a","message":"b"}],"list":[null,true]}"""
    row_from(read_json(IOBuffer(row)))
    stopped_midway([Version("", 0)], methods_by_file(Set([LineCost]))[Symbol(@__FILE__)])
    code = :(f(x) = x + 1)
    are_ambiguous(revision_of("a.jl", "f(x) = x + 1", Tracked[(only(methods(warm_up)), code, 1)], false).definitions)
    foreach(capture -> run_command(`/bin/sh -c :`, capture), (true, false))
    read_pluto_cells(@__FILE__)
    pluto_cell_name(SubString("a"))
    return nothing
end

if IS_SUPPORTED && ccall(:jl_generating_output, Cint, ()) != 0
    warm_up()
    for action in (__init__, on_exit, start, stop, latest, view, top, tree, source, rows, loads, warn_of_old_sections)
        Base.precompile(action, ())
    end
    for action in (begin_recording, begin_unless_recorded, finish, present, watch_loading, lead_with_allocations)
        Base.precompile(action, (Recording,))
    end
    for type in (Int, Float64, Bool, String, Symbol)
        Base.precompile(Pair{Symbol,Any}, (Symbol, type))
    end
    for count in 1:5
        Base.precompile(getindex, (Type{Pair{Symbol,Any}}, fill(Pair{Symbol,Any}, count)...))
    end
    for stream in (Base.TTY, Base.PipeEndpoint, IOStream)
        Base.precompile(print, (stream, String))
        Base.precompile(flush, (stream,))
    end
    for type in (Int, UInt32, Float64, String, Symbol), convert in (as_size, as_color, as_text)
        Base.precompile(convert, (type,))
    end
    Base.precompile(plan_repetition, (Recording, Any))
    Base.precompile(tracked_methods, (Module,))
    Base.precompile(revised_line, (Method, Int))
    Base.precompile(is_switched_on, (Site,))
    Base.precompile(is_on, (Site,))
    Base.precompile(begin_zone, (Site, Float64))
    Base.precompile(begin_zone, (Site, Float64, String, Int32))
    Base.precompile(end_zone, (UInt64,))
    Base.precompile(show_in_browser, (String, Keywords))
    Base.precompile(show_in_editor, (String, Keywords))
    Base.precompile(show_in_notebook, (Report,))
    Base.precompile(find_pluto_notebook, ())
    Base.precompile(listen, (Browser,))
    Base.precompile(run_from_box, (Browser, String))
    Base.precompile(Recording, (Keywords,))
    Base.precompile(on_include, (Module, String))
    Base.precompile(after_loading, (Base.PkgId,))
    Base.precompile(on_package, (Base.PkgId,))
end
