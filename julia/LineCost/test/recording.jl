# An installed package's files are a library's, so the code that is recorded lies elsewhere.
script = joinpath(mktempdir(), "script.jl")
write(script, definition("in_script"))
include(script)

@testset "the slow line is named, and the expression keeps its value" begin
    @test (@profview in_script(ROUNDS) view=:none) == in_script(ROUNDS)
    @test (basename(slowest().file), slowest().line) == ("script.jl", 3)
end

@testset "a report shows itself as text and as a page" begin
    @test occursin("script.jl:3", repr("text/plain", LineCost.report()))
    frame = match(r"\A<iframe [^>]* srcdoc=\"([^\"]*+)\"></iframe>\z", repr("text/html", LineCost.report()))
    page = replace(frame[1], "&quot;" => '"', "&amp;" => '&')
    @test page == LineCost.output_of(["html", "-o", "-", LineCost.latest()])
end

@testset "a mistake is named" begin
    @test_throws "no option speed=" @profview 1 speed=2
    @test_throws "no recording is running" LineCost.stop()
end
