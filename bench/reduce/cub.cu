// Times CUB's plain and reproducible sums. Standard input is a block of floats, which is repeated to fill the array.
// Each argument is a count; each line of output has the two sums' microseconds for that count.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cub/device/device_reduce.cuh>
#include <vector>

static_assert(CUB_VERSION >= 300100, "the gpu_to_gpu level needs CUB 3.1");

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s\n", cudaGetErrorString(status));
  exit(1);
}

// Replays a graph of many calls, which keeps the host's launch cost out, as a recorded WebGPU pass does.
template <typename Sum>
static double microseconds(int count, Sum sum) {
  const int calls = count > 1 << 24 ? 20 : 200;
  cudaStream_t stream;
  check(cudaStreamCreate(&stream));
  void* scratch = nullptr;
  size_t scratch_bytes = 0;
  check(sum(scratch, scratch_bytes, stream));
  check(cudaMalloc(&scratch, scratch_bytes));

  cudaGraph_t graph;
  cudaGraphExec_t replay;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  for (int call = 0; call < calls; call++) check(sum(scratch, scratch_bytes, stream));
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&replay, graph));

  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  check(cudaGraphLaunch(replay, stream));
  std::vector<float> milliseconds(7);
  for (float& sample : milliseconds) {
    check(cudaEventRecord(start, stream));
    check(cudaGraphLaunch(replay, stream));
    check(cudaEventRecord(end, stream));
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&sample, start, end));
  }
  std::sort(milliseconds.begin(), milliseconds.end());
  return 1000.0 * milliseconds[milliseconds.size() / 2] / calls;
}

int main(int argc, char** argv) {
  std::vector<int> counts;
  for (int index = 1; index < argc; index++) counts.push_back(atoi(argv[index]));
  const size_t longest = *std::max_element(counts.begin(), counts.end());
  std::vector<float> block(longest);
  block.resize(fread(block.data(), sizeof(float), longest, stdin));

  float *values, *result;
  check(cudaMalloc(&values, longest * sizeof(float)));
  check(cudaMalloc(&result, sizeof(float)));
  for (size_t start = 0; start < longest; start += block.size()) {
    const size_t bytes = std::min(block.size(), longest - start) * sizeof(float);
    check(cudaMemcpy(values + start, block.data(), bytes, cudaMemcpyHostToDevice));
  }

  // What the gpu_to_gpu level runs. Its public form also allocates scratch memory in every call.
  using Reproducible = cub::detail::DispatchReduceDeterministic<float*, float*, unsigned, float>;
  for (int count : counts) {
    const double plain = microseconds(count, [&](void* scratch, size_t& bytes, cudaStream_t stream) {
      return cub::DeviceReduce::Sum(scratch, bytes, values, result, count, stream);
    });
    const double reproducible = microseconds(count, [&](void* scratch, size_t& bytes, cudaStream_t stream) {
      return Reproducible::Dispatch(scratch, bytes, values, result, count, 0.0f, stream);
    });
    printf("%f %f\n", plain, reproducible);
  }
}
