/* A user's own OpenCL layer. At exit it prints how many launches it saw, and how many of them asked for an event. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <stdio.h>

static cl_icd_dispatch own;
static const cl_icd_dispatch *next;
static int launches, events;

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *items, const size_t *group, cl_uint count, const cl_event *waits, cl_event *event) {
    launches++;
    events += event != NULL;
    return next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, count, waits, event);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
    if (param_value_size) *(cl_uint *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret) *param_value_size_ret = sizeof(cl_uint);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch, cl_uint *num_entries_ret,
                   const cl_icd_dispatch **layer_dispatch_ret) {
    next = target_dispatch;
    own.clEnqueueNDRangeKernel = launch;
    *num_entries_ret = num_entries;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}

__attribute__((destructor)) static void report(void) {
    printf("the layer saw %d launches and %d events\n", launches, events);
}
