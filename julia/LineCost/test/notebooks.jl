# Stand-ins for IJulia and Pluto, with as much of each as the package sees.

struct CellDisplay <: AbstractDisplay
    shown::Vector{String}
end

Base.display(cell::CellDisplay, value) = push!(cell.shown, repr("text/html", value))

module IJulia
inited = true
const In = Dict{Int,String}()
end

@testset "Jupyter" begin
    cell = CellDisplay(String[])
    pushdisplay(cell)
    merge!(IJulia.In, Dict(1 => definition("in_jupyter"), 2 => "@profview in_jupyter(ROUNDS)"))
    for number in 1:2
        include_string(@__MODULE__, IJulia.In[number], "In[$number]")
    end
    popdisplay(cell)
    IJulia.inited = false
    @test startswith(only(cell.shown), "<iframe")
    @test (slowest().file, slowest().line) == ("In[1]", 3)
    @test occursin("total += sin(total + i)", stored_text("In[1]"))
end

@testset "Pluto" begin
    notebook = joinpath(mktempdir(), "notebook.jl")
    cells = ["a0000000-0000-4000-8000-000000000001" => definition("in_pluto"),
             "a0000000-0000-4000-8000-000000000002" => "@profview in_pluto(ROUNDS)"]
    write(notebook, "### A Pluto.jl notebook ###\n\n",
          ("# ╔═╡ $id\n# ╠═╡ show_logs = true\n$code\n\n" for (id, code) in cells)..., "# ╔═╡ Cell order:\n")
    Core.eval(Main, :(module PlutoRunner end))
    logs, _ = Test.collect_test_logs() do
        foreach(((id, code),) -> include_string(@__MODULE__, code, "$notebook#==#$id"), cells)
    end
    @test only(logs).message isa LineCost.Report
    @test startswith(slowest().file, "Cell[") && slowest().line == 3
    @test occursin(r"\b3 .*total \+= sin\(total \+ i\)", stored_text(slowest().file))
end
