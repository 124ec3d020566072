// The CUDA twin of bench/kernels/tree-sum.wgsl. Prints the median milliseconds of a launch, start-up left out.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>

__global__ void treeSum(const float* values, float* sums) {
  __shared__ float partial[256];
  unsigned lane = threadIdx.x;
  partial[lane] = values[blockIdx.x * 256 + lane];
  for (unsigned stride = 128; stride > 0; stride >>= 1) {
    __syncthreads();
    if (lane < stride) partial[lane] += partial[lane + stride];
  }
  if (lane == 0) sums[blockIdx.x] = partial[0];
}

int main(int, char** arguments) {
  int count = atoi(arguments[1]);
  float *values, *sums;
  cudaMalloc(&values, 4 * count);
  cudaMalloc(&sums, 4 * count / 256);
  cudaMemset(values, 0, 4 * count);
  double times[4];
  for (double& time : times) {
    auto start = std::chrono::steady_clock::now();
    treeSum<<<count / 256, 256>>>(values, sums);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) return 1;
    time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(times + 1, times + 4);
  printf("milliseconds %f\n", times[2]);
}
