"""LineCost.view on the data of Julia's own profilers. Julia's counts are the truth."""
import unittest

from harness import with_each_julia
from package_harness import START, PackageCase

SCRIPT = START + r"""
using Profile
total(name; query...) = sum(row.total for row in LineCost.rows(; by=:function, query...) if row.func == name)
failure(action) = try action(); "no error" catch error sprint(showerror, error) end

work(0.01)
Profile.@profile work(0.2)
# On a busy machine the sampler's thread may add a last sample after it was stopped.
function view_when_settled()
    before = Profile.fetch()
    LineCost.view(Profile)
    return before == Profile.fetch() ? before : view_when_settled()
end
data = view_when_settled()
lidict = Profile.getdict(data)
ends = filter(i -> Profile.is_block_end(data, i), eachindex(data))
is_work(address) = any(frame -> frame.func === :work, get(lidict, address, []))
in_work = count(any(is_work, data[before+1:last-6]) for (before, last) in zip([0; ends], ends))
@assert in_work > 0
@assert total("work"; all=true) == in_work (total("work"; all=true), in_work)
in_threads = sum(row.self for row in LineCost.rows(by=:thread, all=true))
@assert in_threads == length(ends) (in_threads, length(ends))
LineCost.view(Profile.strip_meta(data), lidict; view=:none)
@assert total("work"; all=true) == in_work (total("work"; all=true), in_work)

if VERSION >= v"1.12"
    Profile.clear()
    @eval Profile.@profile_walltime wait(Threads.@spawn sleep(0.1))
    of_tasks = view_when_settled()
    blocks = count(i -> Profile.is_block_end(of_tasks, i), eachindex(of_tasks))
    @assert sum(row.self for row in LineCost.rows(by=:function, limit=0)) == blocks
end

@profview work(0.01) view=:none
Profile.clear()
Profile.@profile for i in 1:30; @eval sum(x -> sin(x) + $i, 1:3); end
LineCost.view(Profile; view=:none)
@assert !any(occursin("agent/", something(row.file, "")) for row in LineCost.rows(by=:file, all=true, limit=0))

mutable struct Cell; value::Int; end
@noinline var"fill \"é\\"(cells) = for i in eachindex(cells); cells[i] = Cell(i); end
cells = Vector{Any}(undef, 50)
var"fill \"é\\"(cells)
# A collection would run finalizers, which allocate too.
GC.enable(false)
Profile.Allocs.@profile sample_rate=1 var"fill \"é\\"(cells)
GC.enable(true)
LineCost.view(Profile.Allocs)
@assert total("fill \"é\\"; metric="alloc-count") == 50
cell_type = VERSION < v"1.11" ? Profile.Allocs.UnknownType : Cell
cell_bytes = sum(each.size for each in Profile.Allocs.fetch().allocs if each.type === cell_type)
@assert total("fill \"é\\") == cell_bytes
@assert only(row.self for row in LineCost.rows(by=:type) if row.name == string(cell_type)) == cell_bytes

Profile.clear()
@assert occursin("Profile has no samples", failure(() -> LineCost.view(Profile)))
@assert occursin("not Base", failure(() -> LineCost.view(Base)))
"""


class StandardProfiles(PackageCase):
    @with_each_julia
    def test_view_takes_the_samples_and_allocations_of_profile(self, julia: str) -> None:
        said = self.julia(julia, SCRIPT)
        self.assertIn("work.jl:", said)
        self.assertIn("script.jl:", said)
        self.assertIn("sample_rate", said)


if __name__ == "__main__":
    unittest.main()
