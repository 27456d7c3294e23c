// CUB's exclusive scan and stable sort of pairs, on the keys that bench/models/pairs.wgsl makes.
// Usage: cub scan|sort N. It prints the rate, and a checksum of the result.
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cub/cub.cuh>
#include <vector>

__global__ void fill(unsigned* keys, unsigned* values, int n) {
  unsigned i = blockIdx.x * 256 + threadIdx.x, x = i * 2654435761u;
  x = (x ^ x >> 15) * 2246822519u;
  if (i < n) keys[i] = x ^ x >> 13, values[i] = i;
}

int main(int, char** arguments) {
  const bool sorts = !strcmp(arguments[1], "sort");
  const int n = atoi(arguments[2]), turns = 100;
  unsigned *keys, *values, *sorted_keys, *result;
  for (auto array : {&keys, &values, &sorted_keys, &result}) cudaMalloc(array, 4L * n);
  fill<<<(n + 255) / 256, 256>>>(keys, values, n);
  void* spare = nullptr;
  size_t bytes = 0;
  auto work = [&] {
    sorts ? cub::DeviceRadixSort::SortPairs(spare, bytes, keys, sorted_keys, values, result, n)
          : cub::DeviceScan::ExclusiveSum(spare, bytes, keys, result, n);
  };
  work();
  cudaMalloc(&spare, bytes);
  cudaEvent_t began, ended;
  cudaEventCreate(&began), cudaEventCreate(&ended);
  for (int i = -turns; i < turns; i++) {
    if (i == 0) cudaEventRecord(began);
    work();
  }
  cudaEventRecord(ended);
  std::vector<unsigned> words(n);
  if (cudaMemcpy(words.data(), result, 4L * n, cudaMemcpyDeviceToHost)) return 1;
  float milliseconds;
  cudaEventElapsedTime(&milliseconds, began, ended);
  unsigned checksum = 0;
  for (unsigned word : words) checksum = 31 * checksum + word;
  printf("%.3f G/s checksum %u\n", 1e-6 * n * turns / milliseconds, checksum);
}
