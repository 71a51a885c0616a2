/* How GPU work reaches the recorder. A launch sends its stack at once, under an id. The device's times come later, from
   any thread, in one record for each kernel or copy with that id: the launch of a graph has many. */
#ifndef LC_WIRE_GPU_H
#define LC_WIRE_GPU_H

#include <stdatomic.h>
#include <stdbool.h>

#include "wire/records.h"

/* CUDA's ids have 32 bits. OpenCL's start here, and each has exactly one record. */
#define LC_FIRST_OPENCL_LAUNCH (UINT64_C(1) << 32)

enum { LC_LONGEST_KERNEL_NAME = 16 << 10 };

typedef struct {
    bool wanted;
    _Atomic bool met_runtime;
    _Atomic uint64_t dropped;    /* by the runtime, or for want of room in the ring */
    _Atomic uint64_t unfinished; /* records that the runtime gave up with no times */
    _Atomic bool follows_cuda;   /* in some process, which need not be the one with the problem */
    /* Why the last process that failed to follow CUDA did so, as the end of a sentence; or empty. */
    char problem[512];
    char problem_program[16];
    _Atomic uint32_t problem_pid;
} lc_gpu_settings;

typedef enum {
    LC_GPU_TIMED,
    LC_GPU_TIMED_BY_HOST, /* its queue has no profiling */
    LC_GPU_FAILED,        /* it has no times */
} lc_gpu_outcome;

typedef struct {
    uint64_t launch;
    int64_t start, end; /* CLOCK_MONOTONIC */
    uint64_t size;      /* work items or bytes; 0 if it is not known */
    uint32_t device, queue;
    uint32_t outcome;
} lc_gpu_work;

typedef struct {
    lc_wire_head head;
    lc_gpu_work work;
    char name[]; /* terminated */
} lc_wire_gpu_work;

#endif
