/* `heavy` is launched 6 times, over 4,096 to 24,576 items, and does nine times the work of `light`.
   Without an argument it also copies, and prints all that it can see of its queue and events.
   `stuck` leaves 3 kernels waiting at exit. `many` prints the ns that a launch takes. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KERNEL(name, steps)                                                                                            \
    "kernel void " #name "(global float *a) { float x = a[get_global_id(0)];"                                          \
    "for (int i = 0; i < " #steps "; i++) x = x * x + 0.1f; a[get_global_id(0)] = x; }"

static const char *source = KERNEL(heavy, 2700) KERNEL(light, 300) KERNEL(empty, 0);
static float numbers[24576];
static const size_t group = 64;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem data;

static cl_kernel kernel_named(const char *name) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &data);
    return kernel;
}

static void describe(cl_event event) {
    cl_ulong flags = 9, time, properties[8] = {0};
    size_t size = 9;
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof properties, properties, &size);
    int timed = clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
    int refused = clEnqueueReadBuffer(queue, data, CL_TRUE, sizeof numbers, 4, numbers, 0, NULL, NULL);
    printf("flags %lu, %zu bytes of properties, profiling %d, past the end %d, result %g\n", flags, size, timed,
           refused, numbers[0]);
}

static int work(void) {
    cl_kernel heavy = kernel_named("heavy"), light = kernel_named("light");
    cl_event event;
    int failed = clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, sizeof numbers, numbers, 0, NULL, NULL);
    for (size_t items = 4096; items <= 24576; items += 4096) {
        failed |= clEnqueueNDRangeKernel(queue, heavy, 1, NULL, &items, &group, 0, NULL, NULL);
        failed |= clEnqueueNDRangeKernel(queue, light, 1, NULL, &items, &group, 0, NULL, &event);
        failed |= clReleaseEvent(event);
    }
    failed |= clReleaseKernel(heavy) | clEnqueueReadBuffer(queue, data, CL_TRUE, 0, 4096, numbers, 0, NULL, &event);
    describe(event);
    return failed;
}

static int leave_stuck(void) {
    cl_event never = clCreateUserEvent(context, NULL);
    int failed = 0;
    for (int i = 0; i < 3; i++)
        failed |= clEnqueueNDRangeKernel(queue, kernel_named("empty"), 1, NULL, &group, &group, 1, &never, NULL);
    return failed;
}

static int launch_many(void) {
    enum { BATCHES = 50, BATCH = 500 };
    cl_kernel empty = kernel_named("empty");
    double quickest = 1e18;
    int failed = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        struct timespec start, end;
        clock_gettime(CLOCK_MONOTONIC, &start);
        for (int i = 0; i < BATCH; i++)
            failed |= clEnqueueNDRangeKernel(queue, empty, 1, NULL, &group, &group, 0, NULL, NULL);
        failed |= clFinish(queue);
        clock_gettime(CLOCK_MONOTONIC, &end);
        double taken = (double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec);
        if (taken < quickest) quickest = taken;
    }
    printf("%.0f\n", quickest / BATCH);
    return failed;
}

int main(int count, char **words) {
    cl_platform_id platform;
    cl_device_id device;
    if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
        return 2;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "", 0, NULL)) return 3;
    data = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof numbers, numbers, NULL);
    return (count < 2 ? work() : strcmp(words[1], "stuck") == 0 ? leave_stuck() : launch_many()) != 0;
}
