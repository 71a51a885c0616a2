# Launches by `ccall`, as Julia's GPU packages do. OpenCL and the mock of CUDA have both started, and each `ccall` has
# run, before the first recording. Each recording has 5 OpenCL kernels and 2 ms of CUDA's.
using LineCost
const CL, CUDA, Handle = "libOpenCL.so.1", ENV["LINECOST_CUPTI"], Ptr{Cvoid}

platform, device = Ref{Handle}(), Ref{Handle}()
@ccall CL.clGetPlatformIDs(1::Cuint, platform::Ptr{Handle}, C_NULL::Handle)::Cint
@ccall CL.clGetDeviceIDs(platform[]::Handle, 0xffffffff::UInt64, 1::Cuint, device::Ptr{Handle}, C_NULL::Handle)::Cint
context = @ccall CL.clCreateContext(C_NULL::Handle, 1::Cuint, device::Ptr{Handle}, 0::Int, 0::Int, 0::Int)::Handle
text = ["kernel void idle() { for (volatile int i = 0; i < 1000; i++); }"]
program = @ccall CL.clCreateProgramWithSource(context::Handle, 1::Cuint, text::Ptr{Cstring}, 0::Int, 0::Int)::Handle
@ccall CL.clBuildProgram(program::Handle, 1::Cuint, device::Ptr{Handle}, ""::Cstring, 0::Int, 0::Int)::Cint
const kernel = @ccall CL.clCreateKernel(program::Handle, "idle"::Cstring, 0::Int)::Handle
new_queue() = @ccall CL.clCreateCommandQueue(context::Handle, device[]::Handle, 0::UInt64, 0::Int)::Handle
@ccall CUDA.cuInit()::Cvoid

function work(queue::Handle)
    for _ in 1:5
        @ccall CL.clEnqueueNDRangeKernel(queue::Handle, kernel::Handle, 1::Cuint, 0::Int, 256::Ref{Int}, 0::Int, 0::Cuint, 0::Int, 0::Int)::Cint
    end
    @ccall CUDA.cuLaunchKernel(:mocked::Cstring, 2000::Cint)::Cvoid
    @ccall CL.clFinish(queue::Handle)::Cint
end

old_queue = new_queue()
work(old_queue)
@profview work(old_queue) gpu=true output="old.lcp" view=:none
work(old_queue)
@track tracked(queue::Handle) = work(queue)
@profview tracked(new_queue()) gpu=true zones=true output="new.lcp" view=:none
