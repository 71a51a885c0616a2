/* On the mock driver: 4 ms of a kernel, launched through stubs such as nvcc makes, 0.6 ms of graphs and a copy of
   0.05 ms. One more kernel never ends, and the records of two are dropped. The zone `round` launches one of the
   four kernels, and then three. */
#include <linecost.h>
#include <stddef.h>

void cuInit(void);
void cuLaunchKernel(const char *name, int microseconds);
void cuGraphLaunch(void);
void cuMemcpyHtoD(size_t bytes);

static void __device_stub__Z4stepIdEvPT_(void) {
    cuLaunchKernel("_Z4stepIdEvPT_", 1000);
}

static void step(void) {
    __device_stub__Z4stepIdEvPT_();
}

int main(void) {
    cuInit();
    cuMemcpyHtoD(50000);
    for (int size = 1; size <= 3; size += 2) {
        LC_ZONE("SOLVER", "round");
        for (int i = 0; i < size; i++) step();
    }
    for (int i = 0; i < 2; i++) cuGraphLaunch();
    for (int i = 0; i < 2; i++) cuLaunchKernel("dropped", -1);
    cuLaunchKernel("endless", 0);
    return 0;
}
