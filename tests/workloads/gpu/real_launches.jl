# Launches through the real driver by `ccall`, as CUDA.jl does, and starts to record after CUDA has started.
# Each of two recordings has 5 kernels of 2 ms on one line, and a task's 3 of 1 ms on another.
using LineCost
const CUDA, Handle = "libcuda.so.1", Ptr{Cvoid}
const PTX = """
.version 7.0
.target sm_52
.address_size 64
.visible .entry spin(.param .u64 nanoseconds) {
    .reg .u64 now, until;
    .reg .pred early;
    ld.param.u64 until, [nanoseconds];
    mov.u64 now, %globaltimer;
    add.u64 until, until, now;
again:
    mov.u64 now, %globaltimer;
    setp.lt.u64 early, now, until;
    @early bra again;
    ret;
}
"""

check(result::Cint) = result == 0 || error("CUDA answered $result")
const context, code, kernel = Ref{Handle}(), Ref{Handle}(), Ref{Handle}()
check(@ccall CUDA.cuInit(0::Cuint)::Cint)
check(@ccall CUDA.cuDevicePrimaryCtxRetain(context::Ptr{Handle}, 0::Cint)::Cint)
check(@ccall CUDA.cuCtxSetCurrent(context[]::Handle)::Cint)
check(@ccall CUDA.cuModuleLoadData(code::Ptr{Handle}, PTX::Cstring)::Cint)
check(@ccall CUDA.cuModuleGetFunction(kernel::Ptr{Handle}, code[]::Handle, "spin"::Cstring)::Cint)

function launch(nanoseconds::Int)
    argument = Ref(nanoseconds)
    GC.@preserve argument check(@ccall CUDA.cuLaunchKernel(kernel[]::Handle, 1::Cuint, 1::Cuint, 1::Cuint, 32::Cuint, 1::Cuint, 1::Cuint, 0::Cuint, 0::Int, pointer_from_objref(argument)::Ref{Handle}, 0::Int)::Cint)
end

function work()
    for _ in 1:5 launch(2_000_000) end
    wait(@async foreach(_ -> launch(1_000_000), 1:3))
    check(@ccall CUDA.cuCtxSynchronize()::Cint)
end

for output in ("first.lcp", "second.lcp")
    work()
    @profview work() gpu=true output=output view=:none
end
