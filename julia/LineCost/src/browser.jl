# `view=:browser`. One `linecost serve` lasts as long as this process, and sends it the code that is typed in its box.
# docs/serve.md lists the messages.

const Message = Pair{String,String}

Base.@kwdef mutable struct Browser
    const process::Base.Process
    const url::String
    "The answers to `show`."
    const answers::Channel{Message} = Channel{Message}(Inf)
    const lock::ReentrantLock = ReentrantLock()
    "Where the box's code prints."
    console::Union{Base.TTY,Nothing} = nothing
    "The task that is in the box's code, and whether Stop was asked for."
    evaluating::Union{Task,Nothing} = nothing
    stopped::Bool = false
    "What the box started for its code, unless a recording was running already."
    recording::Union{Recording,Nothing} = nothing
end

const BROWSER = Ref{Union{Browser,Nothing}}(nothing)

"A server that has gone hears nothing, and `listen` deals with that."
function tell(browser::Browser, word::String, body::String="")::Nothing
    try
        write(browser.process, "$word $(sizeof(body))\n$body")
    catch failure
        failure isa Base.IOError || rethrow()
    end
    return nothing
end

function handle(browser::Browser, word::AbstractString, body::String)::Nothing
    if word == "run"
        browser.stopped = false
        @async Base.invokelatest(run_from_box, browser, body)
    elseif word == "stop"
        stop_box(browser)
    else
        put!(browser.answers, String(word) => body)
    end
    return nothing
end

function listen(browser::Browser)::Nothing
    while true
        try
            eof(browser.process) && break
            word, length = split(readline(browser.process))
            handle(browser, word, String(read(browser.process, parse(Int, length))))
        catch failure
            # Ctrl-C goes to the task that waited last, which may be this one. It is meant for another.
            failure isa InterruptException || break
            interrupt_waiting(something(browser.evaluating, Base.roottask))
        end
    end
    stop_box(browser)
    put!(browser.answers, "refused" => "linecost serve has ended")
    return nothing
end

function start_browser()::Browser
    errors = Pipe()
    command = addenv(linecost_command(["serve", "--julia-session", "--open"]), "LINECOST_SESSION" => "none")
    # In a group of its own, it does not get the prompt's Ctrl-C. It ends when its input does.
    process = open(pipeline(detach(command); stderr=errors), "r+")
    url = readline(process)
    isempty(url) && throw(LineCostError(message_in(read_to_end(errors))))
    close(errors)
    browser = Browser(; process, url)
    @async listen(browser)
    return browser
end

function show_in_browser(path::String, query::Keywords)::Nothing
    isempty(query) || throw(ArgumentError("view=:browser takes no $(query[1].first)=. The page has its own filters"))
    browser = @lock SESSION.lock begin
        present = BROWSER[]
        BROWSER[] = present !== nothing && process_running(present.process) ? present : start_browser()
    end
    word, lines = @lock browser.lock begin
        # What is there answers a call that Ctrl-C cut short.
        isready(browser.answers) && process_running(browser.process) && take!(browser.answers)
        tell(browser, "show", abspath(path))
        take!(browser.answers)
    end
    word == "shown" || throw(LineCostError(lines))
    print(stdout, browser.url, "\n", lines, isinteractive() ? "" : "The URL lasts as long as this Julia does.\n")
end
