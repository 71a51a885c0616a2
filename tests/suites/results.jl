# Runs a file of tests, and writes how the test at each place came out, once. Usage: results.jl FILE OUTPUT
using Test

const RESULTS = Set{String}()

struct Listing <: Test.AbstractTestSet end
Listing(description; options...) = Listing()
Test.finish(listing::Listing) = listing

function Test.record(::Listing, result::Test.Result)
    result isa Union{Test.Fail,Test.Error} && show(result)
    place = hasproperty(result, :source) ? result.source : result.orig_expr
    push!(RESULTS, "$(result isa Test.Pass ? "passed" : nameof(typeof(result))) $place")
    return result
end

const FILE, OUTPUT = splice!(ARGS, 1:2)
# Some start scripts that lie beside them.
cd(() -> (@testset Listing "all" include(FILE)), dirname(FILE))
write(OUTPUT, join(RESULTS, "\n"))
