// What the compiled peers share. g++ builds them for the CPU with OpenMP, and nvcc for the GPU.
//
// A peer's arguments are its work and then sizes. It loads NAME.in from its folder. For each number of steps
// on its standard input it prints the seconds that they took, and for 0 it saves NAME.out, up to 2²⁶ numbers.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <vector>

inline void require(bool holds, const char* problem) {
  if (!holds) fprintf(stderr, "%s\n", problem), exit(1);
}

#ifdef __CUDACC__
#include <cub/cub.cuh>
#define WORK __device__

inline void finish() {
  cudaDeviceSynchronize();
  cudaError_t error = cudaGetLastError();
  require(!error, cudaGetErrorString(error));
}

template <class T> T* allocate(long n) {
  T* array;
  require(!cudaMalloc(&array, n * sizeof(T)), "the GPU is out of memory");
  return array;
}

template <class T> void copy(T* to, const T* from, long n) { cudaMemcpyAsync(to, from, n * sizeof(T), cudaMemcpyDefault); }

template <class F> __global__ void each_kernel(unsigned n, F body) {
  if (unsigned i = blockIdx.x * 256 + threadIdx.x; i < n) body(i);
}

template <class F> void each(unsigned n, F body) { each_kernel<<<(n + 255) / 256, 256>>>(n, body); }

WORK inline unsigned take_ticket(unsigned* counter) { return atomicAdd(counter, 1); }

// Scans counts, and clears them for the next step.
inline void scan(unsigned* counts, unsigned* starts, unsigned n) {
  static void* spare;
  static size_t bytes;
  if (!spare) cub::DeviceScan::ExclusiveSum(nullptr, bytes, counts, starts, n), spare = allocate<char>(bytes);
  cub::DeviceScan::ExclusiveSum(spare, bytes, counts, starts, n);
  cudaMemsetAsync(counts, 0, 4L * n);
}
#else
#include <omp.h>
#define WORK
using std::max, std::min;
struct alignas(16) float4 { float x, y, z, w; };

inline void finish() {}

// Each array starts in other cache sets.
template <class T> T* allocate(long n) {
  static int made;
  return (T*)((char*)aligned_alloc(4096, (n * sizeof(T) / 4096 + 2) * 4096) + 832 * made++ % 4096);
}

template <class T> void copy(T* to, const T* from, long n) {
#pragma omp parallel
  {
    long parts = omp_get_num_threads(), first = n * omp_get_thread_num() / parts, end = n * (omp_get_thread_num() + 1) / parts;
    memcpy(to + first, from + first, (end - first) * sizeof(T));
  }
}

template <class F> void each(unsigned n, F body) {
#pragma omp parallel for
  for (unsigned i = 0; i < n; i++) body(i);
}

inline unsigned take_ticket(unsigned* counter) { return __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

inline void scan(unsigned* counts, unsigned* starts, unsigned n) {
  std::exclusive_scan(counts, counts + n, starts, 0u);
  std::fill(counts, counts + n, 0);
}
#endif

template <class T> T* upload(const std::vector<T>& host) {
  T* array = allocate<T>(host.size());
  copy(array, host.data(), host.size());
  finish();
  return array;
}

template <class T> T* zeros(long n) { return upload(std::vector<T>(n)); }

template <class T> T* load(const std::string& name, long n) {
  std::vector<T> host(n);
  FILE* file = fopen((name + ".in").c_str(), "rb");
  require(file && fread(host.data(), sizeof(T), n, file) == size_t(n) && !fclose(file), "an input is missing or short");
  return upload(host);
}

template <class T> void save(const std::string& name, const T* array, long n) {
  n = std::min(n, 1L << 26);
  std::vector<T> host(n);
  copy(host.data(), array, n);
  finish();
  FILE* file = fopen((name + ".out").c_str(), "wb");
  require(file && fwrite(host.data(), sizeof(T), n, file) == size_t(n) && !fclose(file), "an output could not be written");
}

template <class F> double timed(F work) {
  finish();
  auto began = std::chrono::steady_clock::now();
  work();
  finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
}

template <class F> double timed(int steps, F step) {
  return timed([&] { for (int i = 0; i < steps; i++) step(); });
}

// seconds_for takes so many steps.
template <class F, class G> void serve(F seconds_for, G save_all) {
  for (int steps; scanf("%d", &steps) == 1; fflush(stdout)) printf("%.9g\n", steps ? seconds_for(steps) : timed(save_all));
}
