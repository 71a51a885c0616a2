# Runs the code that was typed in the browser's box, in `Main` and as the prompt would.

"Every input so far."
const BOX_INPUTS = String[]

box_name(index::Int)::String = "box[$index]"

function offer_box_inputs()::Nothing
    for (index, code) in enumerate(BOX_INPUTS)
        agent_add_source(box_name(index), code, false)
    end
end

"The task shares the caller's thread, so it is not running."
interrupt_waiting(task::Task)::Nothing = (istaskdone(task) || schedule(task, InterruptException(); error=true); nothing)

"Code that computes never lets this run. With no answer, the server sends a signal."
function stop_box(browser::Browser)::Nothing
    browser.stopped = true
    task = browser.evaluating
    task === nothing && return
    tell(browser, "heard")
    browser.evaluating === task && interrupt_waiting(task)
    return nothing
end

function open_console(device::AbstractString)::Base.TTY
    flags = Base.Filesystem.JL_O_RDWR | Base.Filesystem.JL_O_NOCTTY | Base.Filesystem.JL_O_CLOEXEC
    descriptor = ccall(:open, Cint, (Cstring, Cint), device, flags)
    systemerror("opening $device", descriptor < 0)
    return Base.TTY(RawFD(descriptor))
end

function evaluate(browser::Browser, code::String, path::String)::Any
    push!(BOX_INPUTS, code)
    try
        tell(browser, "started", path)
        browser.evaluating = current_task()
        browser.stopped && throw(InterruptException())
        return include_string(soft_scope, Main, code, box_name(length(BOX_INPUTS)))
    finally
        browser.evaluating = nothing
        disable_sigint(() -> tell(browser, "evaluated"))
    end
end

"Recordings do not nest, so one that is running covers the code, with its own options."
function record_box(browser::Browser, code::String, extras::Keywords)::Any
    outer = SESSION.running
    recording = outer === nothing ? Recording(extras) : outer
    outer === nothing ? begin_recording(recording) : isempty(extras) || say("the running recording keeps its options")
    try
        return evaluate(browser, code, recording.path)
    finally
        outer === nothing ? end_recording(recording) : latest()
    end
end

function show_value(@nospecialize(value))::Nothing
    show(IOContext(stdout, :limit => true, :displaysize => (20, 120)), MIME"text/plain"(), value)
    println()
end

function run_from_box(browser::Browser, request::String)::Nothing
    device, names, code = split(request, '\n'; limit=3)
    extras = Pair{Symbol,Any}[Symbol(name) => true for name in split(names)]
    message = "Julia could not run or report it."
    # Stop's signal would otherwise end a script.
    isinteractive() || Base.exit_on_sigint(false)
    try
        console = browser.console = @something(browser.console, open_console(device))
        redirect_stdio(; stdout=console, stderr=console) do
            try
                value = record_box(browser, String(code), extras)
                value === nothing || endswith(rstrip(code), ';') || Base.invokelatest(show_value, value)
                message = ""
            catch failure
                message = Base.invokelatest(show_failure, failure, catch_backtrace(), box_name(length(BOX_INPUTS)))
            end
            Libc.flush_cstdio()
        end
    finally
        isinteractive() || Base.exit_on_sigint(true)
        tell(browser, "ended", message)
    end
    return nothing
end
