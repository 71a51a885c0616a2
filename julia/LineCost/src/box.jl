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
    # In this order, because writing yields to the task, which might start to compute and never yield back.
    interrupt_waiting(task)
    tell(browser, "heard")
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

"The browser whose box's code is the caller, if it is."
function calling_browser()::Union{Browser,Nothing}
    browser = BROWSER[]
    return browser !== nothing && browser.evaluating === current_task() ? browser : nothing
end

"Code in the box that starts a recording, as with `@profview`, gets it in place of the box's own, with the box's options too."
function replace_box_recording(recording::Recording)::Nothing
    browser = calling_browser()
    own = browser === nothing ? nothing : browser.recording
    own === nothing && return
    prepend!(recording.options.flags, own.options.flags)
    end_recording(own) && rm(own.path; force=true)
    return nothing
end

"The page counts the samples of this file, and shows it when the box's code ends."
function name_box_recording(recording::Recording)::Nothing
    browser = calling_browser()
    browser === nothing || tell(browser, "recording", recording.path)
    return nothing
end

"Recordings do not nest, so one that is running covers the code, with its own options."
function record_box(browser::Browser, code::String, extras::Keywords)::Any
    outer = SESSION.running
    recording = outer === nothing ? Recording(extras) : outer
    outer === nothing ? begin_recording(recording) : isempty(extras) || say("the running recording keeps its options")
    browser.recording = outer === nothing ? recording : nothing
    try
        return evaluate(browser, code, recording.path)
    finally
        outer === nothing && end_recording(recording)
        tell(browser, "recording", latest())
    end
end

"It leaves the prompt's own values to the terminal."
struct BoxDisplay <: AbstractDisplay end

function Base.display(box::BoxDisplay, @nospecialize(value))
    calling_browser() === nothing && throw(MethodError(display, (box, value)))
    return show_value(value)
end

function Base.display(box::BoxDisplay, mime::MIME, @nospecialize(value))
    calling_browser() !== nothing && istextmime(mime) || throw(MethodError(display, (box, mime, value)))
    show(stdout, mime, value)
    return println()
end

"The box takes the terminal's place. A display that was pushed later, such as a plot's window, still comes first."
function with_box_display(action::Function)::Any
    displays = Base.Multimedia.displays
    terminal = findlast(each -> each isa TextDisplay || nameof(typeof(each)) === :REPLDisplay, displays)
    insert!(displays, something(terminal, 0) + 1, BoxDisplay())
    try
        return action()
    finally
        popdisplay(BoxDisplay())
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
                value = with_box_display(() -> record_box(browser, String(code), extras))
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
