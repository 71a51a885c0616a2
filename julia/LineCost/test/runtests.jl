# `Pkg.test("LineCost")`: does this installation record this Julia, and show the result?
using LineCost, Test

include("work.jl")

@testset "LineCost" begin
    if LineCost.IS_SUPPORTED
        include("recording.jl")
        include("notebooks.jl")
    else
        @test (@profview 1 + 1) == 2
        @test (@zone "Test" "zone" 1 + 1) == 2
        @test_throws "needs Linux on x86-64" LineCost.start()
    end
end
