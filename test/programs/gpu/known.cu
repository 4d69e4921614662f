// Known work for a real GPU. With no argument it prints the mean time of `spin` by CUDA's events,
// in seconds. With COUNT and MICROSECONDS it prints the seconds for each of that many launches.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <nvtx3/nvToolsExt.h>
#include <vector>

#define CHECK(call)                                                    \
    if (cudaError_t error = (call)) {                                  \
        std::printf("%s: %s\n", #call, cudaGetErrorName(error));       \
        std::exit(3);                                                  \
    }

__global__ void spin(long long cycles)
{
    for (long long start = clock64(); clock64() - start < cycles;)
        continue;
}

template <class T> __global__ void fill(T *values, T value)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

__global__ void in_graph(int *values)
{
    values[threadIdx.x]++;
}

// Queued behind another kernel, so that the events do not time the host.
static double time_by_events(long long cycles, int count)
{
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    spin<<<1, 32>>>(cycles);
    CHECK(cudaEventRecord(start));
    for (int i = 0; i < count; i++)
        spin<<<1, 32>>>(cycles);
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds / 1e3 / count;
}

static void move_data(int *device, size_t bytes)
{
    std::vector<char> host(bytes);
    CHECK(cudaMemset(device, 0, bytes));
    for (int i = 0; i < 3; i++)
        CHECK(cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice));
    for (int i = 0; i < 250; i++)
        fill<<<64, 128>>>(device, i);
    CHECK(cudaMemcpy(host.data(), device, bytes / 2, cudaMemcpyDeviceToHost));
}

static void run_graph(int *device)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 4; i++)
        in_graph<<<1, 32, 0, stream>>>(device);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&runnable, graph, 0));
    nvtxRangePushA("graphs");
    for (int i = 0; i < 10; i++)
        CHECK(cudaGraphLaunch(runnable, stream));
    nvtxRangePop();
    CHECK(cudaStreamSynchronize(stream));
}

static double time_launches(int count, double microseconds)
{
    time_by_events(1000000, 200); // until the clock has risen
    auto cycles = (long long)(microseconds / time_by_events(1000000, 20));
    auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < count; i++)
        spin<<<1, 32>>>(cycles);
    CHECK(cudaDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
}

int main(int count, char **arguments)
{
    int *device;
    CHECK(cudaMalloc(&device, 1 << 22));
    if (count == 3) {
        std::printf("%.9f\n", time_launches(std::atoi(arguments[1]), std::atof(arguments[2])));
        return 0;
    }
    move_data(device, 1 << 22);
    run_graph(device);
    std::printf("%.9f\n", time_by_events(2000000, 99));
    CHECK(cudaFree(device));
}
