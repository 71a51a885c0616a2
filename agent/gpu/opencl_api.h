/* The part of OpenCL's binary interface that the agent uses, so that it builds without OpenCL's headers.
   tests/agent/gpu/declarations_test.py holds it against them. */
#ifndef LC_AGENT_GPU_OPENCL_API_H
#define LC_AGENT_GPU_OPENCL_API_H

#include <stddef.h>
#include <stdint.h>

#define LC_CL_CONSTANTS(X)                                                                                             \
    X(CL_COMPLETE, 0)                                                                                                  \
    X(CL_PROFILING_INFO_NOT_AVAILABLE, -7)                                                                             \
    X(CL_INVALID_VALUE, -30)                                                                                           \
    X(CL_QUEUE_PROFILING_ENABLE, 2)                                                                                    \
    X(CL_QUEUE_ON_DEVICE, 4)                                                                                           \
    X(CL_PLATFORM_VERSION, 0x901)                                                                                      \
    X(CL_PLATFORM_ICD_SUFFIX_KHR, 0x920)                                                                               \
    X(CL_QUEUE_PROPERTIES, 0x1093)                                                                                     \
    X(CL_QUEUE_PROPERTIES_ARRAY, 0x1098)                                                                               \
    X(CL_IMAGE_ELEMENT_SIZE, 0x1111)                                                                                   \
    X(CL_KERNEL_FUNCTION_NAME, 0x1190)                                                                                 \
    X(CL_EVENT_COMMAND_QUEUE, 0x11d0)                                                                                  \
    X(CL_PROFILING_COMMAND_QUEUED, 0x1280)                                                                             \
    X(CL_PROFILING_COMMAND_START, 0x1282)                                                                              \
    X(CL_PROFILING_COMMAND_END, 0x1283)                                                                                \
    X(CL_LAYER_API_VERSION, 0x4240)                                                                                    \
    X(CL_LAYER_API_VERSION_100, 100)

/* Places in a dispatch table. */
#define LC_CL_FUNCTIONS(X)                                                                                             \
    X(clCreateCommandQueue, 9)                                                                                         \
    X(clGetCommandQueueInfo, 12)                                                                                       \
    X(clGetImageInfo, 21)                                                                                              \
    X(clGetKernelInfo, 39)                                                                                             \
    X(clGetEventInfo, 42)                                                                                              \
    X(clRetainEvent, 43)                                                                                               \
    X(clReleaseEvent, 44)                                                                                              \
    X(clGetEventProfilingInfo, 45)                                                                                     \
    X(clEnqueueReadBuffer, 48)                                                                                         \
    X(clEnqueueWriteBuffer, 49)                                                                                        \
    X(clEnqueueCopyBuffer, 50)                                                                                         \
    X(clEnqueueReadImage, 51)                                                                                          \
    X(clEnqueueWriteImage, 52)                                                                                         \
    X(clEnqueueCopyImage, 53)                                                                                          \
    X(clEnqueueCopyImageToBuffer, 54)                                                                                  \
    X(clEnqueueCopyBufferToImage, 55)                                                                                  \
    X(clEnqueueMapBuffer, 56)                                                                                          \
    X(clEnqueueMapImage, 57)                                                                                           \
    X(clEnqueueUnmapMemObject, 58)                                                                                     \
    X(clEnqueueNDRangeKernel, 59)                                                                                      \
    X(clEnqueueTask, 60)                                                                                               \
    X(clSetEventCallback, 81)                                                                                          \
    X(clEnqueueReadBufferRect, 86)                                                                                     \
    X(clEnqueueWriteBufferRect, 87)                                                                                    \
    X(clEnqueueCopyBufferRect, 88)                                                                                     \
    X(clEnqueueFillBuffer, 102)                                                                                        \
    X(clEnqueueFillImage, 103)                                                                                         \
    X(clEnqueueMigrateMemObjects, 104)                                                                                 \
    X(clCreateCommandQueueWithProperties, 123)                                                                         \
    X(clEnqueueSVMMemcpy, 129)                                                                                         \
    X(clEnqueueSVMMemFill, 130)                                                                                        \
    X(clEnqueueSVMMap, 131)                                                                                            \
    X(clEnqueueSVMUnmap, 132)

#define LC_CL_CONSTANT(name, value) LC_##name = (value),
#define LC_CL_SLOT(name, slot) LC_SLOT_##name = (slot),
enum { LC_CL_CONSTANTS(LC_CL_CONSTANT) };
enum { LC_CL_FUNCTIONS(LC_CL_SLOT) };

/* A table's length in OpenCL 1.1, 1.2 and 2.0, and a length that leaves room for versions to come. */
enum { LC_CL_SLOTS_1_1 = 93, LC_CL_SLOTS_1_2 = 123, LC_CL_SLOTS_2_0 = 136, LC_CL_SLOTS = 256 };

typedef int32_t lc_cl_query(void *object, uint32_t what, size_t room, void *value, size_t *size);
typedef lc_cl_query lc_clGetCommandQueueInfo, lc_clGetImageInfo, lc_clGetKernelInfo, lc_clGetEventInfo,
    lc_clGetEventProfilingInfo;
typedef int32_t lc_clRetainEvent(void *event);
typedef lc_clRetainEvent lc_clReleaseEvent;
typedef int32_t lc_clSetEventCallback(void *event, int32_t status, void (*callback)(void *, int32_t, void *),
                                      void *data);
typedef void *lc_clCreateCommandQueue(void *context, void *device, uint64_t flags, int32_t *error);
typedef void *lc_clCreateCommandQueueWithProperties(void *context, void *device, const uint64_t *properties,
                                                    int32_t *error);

#endif
