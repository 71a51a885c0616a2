# Truth: each line that ends in a comment is slow for the reason in it.
using LinearAlgebra
struct Loose; value; end
const KEPT = Ref{Any}()
plain(x) = (for _ in 1:100_000_000; x = xor(x * 3, x >> 7); end; x)        # plain
dispatching(xs) = for _ in 1:3000, x in xs; KEPT[] = x.value < x.value; end # dispatch
allocating() = for i in 1:20_000_000; KEPT[] = Ref(i); end                  # garbage
multiplying(a, c) = for _ in 1:15; mul!(c, a, a); end                       # native
compiling() = for i in 1:8; @eval ((x) -> sum(x .* $i))([1.0]); end         # compile
throwing() = for _ in 1:2000; try error("no") catch end; end                # exception
locking(l) = for _ in 1:10_000_000; lock(l); unlock(l); end                 # locks
BLAS.set_num_threads(1)
KEPT[] = plain(rand(Int))
dispatching([Loose(v) for _ in 1:200 for v in (1, 2.0, 3f0, 0x4, Int16(5))])
allocating()
multiplying(rand(600, 600), zeros(600, 600))
compiling()
throwing()
locking(Threads.SpinLock())
