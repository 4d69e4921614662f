// Runs with or without a GPU: only the host's routines are counted.
#include <cstdio>
#include <vector>

__host__ __device__ float both(float x) { return 2 * x; } // calls both(float): 3
__device__ float on_device(float x) { return both(x) + 1; }
template <class T> __global__ void kernel(T *values) { values[threadIdx.x] = on_device(values[threadIdx.x]); }

static float on_host(const std::vector<float> &values) // calls on_host(const std::vector<float> &): 1
{
    float sum = 0;
    for (float value : values)
        sum += both(value);
    return sum;
}

int main() // calls main: 1
{
    float *values = nullptr;
    if (cudaMalloc(&values, 32 * sizeof *values) == cudaSuccess)
        kernel<<<1, 32>>>(values);
    std::printf("%g\n", on_host({1, 2, 3}));
}
