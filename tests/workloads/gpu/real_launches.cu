// `spin` runs for as many µs as it is told to: 10 launches of 2 ms, and 5 launches of a graph of two nodes of 1 ms.
// It also copies 4 MB each way. It exits with 77 where there is no device.
// With an argument, it prints the ns that the launch of an empty kernel takes.
#include <chrono>
#include <cstdio>
#include <cuda_runtime.h>

__global__ void spin(unsigned long long microseconds) {
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < microseconds * 1000);
}

__global__ void empty() {}

static int launch_many() {
    enum { BATCHES = 50, BATCH = 500 };
    auto quickest = std::chrono::nanoseconds::max();
    for (int batch = 0; batch < BATCHES; batch++) {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < BATCH; i++) empty<<<1, 32>>>();
        if (cudaDeviceSynchronize() != cudaSuccess) return 1;
        auto taken = std::chrono::steady_clock::now() - start;
        if (taken < quickest) quickest = taken;
    }
    printf("%ld\n", quickest.count() / BATCH);
    return 0;
}

static char host[4 << 20];

int main(int count, char **) {
    int devices = 0;
    if (cudaGetDeviceCount(&devices) != cudaSuccess || !devices) return 77;
    if (count > 1) return launch_many();
    void *device;
    cudaMalloc(&device, sizeof host);
    cudaMemcpy(device, host, sizeof host, cudaMemcpyHostToDevice);
    for (int i = 0; i < 10; i++) spin<<<2, 32>>>(2000);

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < 2; i++) spin<<<1, 32, 0, stream>>>(1000);
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiateWithFlags(&ready, graph, 0);
    for (int i = 0; i < 5; i++) cudaGraphLaunch(ready, stream);

    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
    return cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess;
}
