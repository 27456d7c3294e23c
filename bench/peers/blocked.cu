// Gray–Scott on twinsim's own schedule, by hand: a warp marches down a strip, and keeps the last rows of several steps
// in registers. "exact" rounds every operation as the model does, and "fused" is the plain peer's arithmetic.
// Usage: exact|fused SIZE
#include "peer.h"

struct Row { float u[4], v[4]; };

template <bool exact> __device__ void react(float u, float v, float around_u, float around_v, float& next_u, float& next_v) {
  if (exact) {
    float w = __fmul_rn(__fmul_rn(u, v), v);
    next_u = u + ((__fmul_rn(.16f, around_u - __fmul_rn(4, u)) - w) + __fmul_rn(.035f, 1 - u));
    next_v = v + ((__fmul_rn(.08f, around_v - __fmul_rn(4, v)) + w) - __fmul_rn(.095f, v));
    next_u = next_u < 1e-12f ? 0 : next_u, next_v = next_v < 1e-12f ? 0 : next_v;
  } else {
    float w = u * v * v;
    next_u = u + .16f * (around_u - 4 * u) - w + .035f * (1 - u), next_v = v + .08f * (around_v - 4 * v) + w - .095f * v;
  }
}

__device__ float around(const float* above, const float* here, const float* below, int c) {
  float left = c > 0 ? here[c - 1] : __shfl_up_sync(~0u, here[3], 1), right = c < 3 ? here[c + 1] : __shfl_down_sync(~0u, here[0], 1);
  return (left + right) + (above[c] + below[c]);
}

constexpr int haloOf(int steps) { return (steps + 3) / 4 * 4; }

// n is a power of two.
template <bool exact, int steps, int halo> __global__ void __launch_bounds__(32) march(int n, int band, const float* __restrict__ from, float* __restrict__ to) {
  const int within = 4 * threadIdx.x - halo, x = blockIdx.x * (128 - 2 * halo) + within, top = blockIdx.y * band;
  const bool delivers = within >= 0 && within < 128 - 2 * halo && x < n;
  auto fetch = [&](int row) {
    Row r;
    const float* at = from + ((top + row - steps) & (n - 1)) * n + (x & (n - 1));
    *(float4*)r.u = *(const float4*)at, *(float4*)r.v = *(const float4*)(at + n * n);
    return r;
  };
  Row ahead = fetch(0), above[steps] = {}, here[steps] = {};
#pragma unroll 3
  for (int row = 0; row < band + 2 * steps; row++) {
    Row below = ahead;
    ahead = fetch(row + 1);
#pragma unroll
    for (int s = 0; s < steps; s++) {
      Row next;
#pragma unroll
      for (int c = 0; c < 4; c++)
        react<exact>(here[s].u[c], here[s].v[c], around(above[s].u, here[s].u, below.u, c), around(above[s].v, here[s].v, below.v, c), next.u[c], next.v[c]);
      above[s] = here[s], here[s] = below, below = next;
    }
    if (int y = top + row - 2 * steps; delivers && y >= top && y < n) *(float4*)(to + y * n + x) = *(float4*)below.u, *(float4*)(to + (n + y) * n + x) = *(float4*)below.v;
  }
}

template <bool exact> void run(int n) {
  float *now = allocate<float>(2L * n * n), *next = allocate<float>(2L * n * n);
  copy(now, load<float>("u", n * n), n * n), copy(now + n * n, load<float>("v", n * n), n * n);
  auto launch = [&](int steps, int band) {
    auto kernel = steps == 1 ? march<exact, 1, 4> : steps == 4 ? march<exact, 4, 4> : steps == 5 ? march<exact, 5, 8> : march<exact, 8, 8>;
    kernel<<<dim3((n - 1) / (128 - 2 * haloOf(steps)) + 1, (n - 1) / band + 1), 32>>>(n, band, now, next);
  };
  // The peer gets whichever depth and band are fastest here.
  int depth = 0, band = 0;
  double least = INFINITY;
  for (int steps : {4, 5, 8})
    for (int rows : {64, 100, 145, 200, 290})
      if (double seconds = timed(20, [&] { launch(steps, rows); }) / steps; seconds < least) depth = steps, band = rows, least = seconds;
  serve([&](int steps) {
    return timed([&] {
      for (int taken; steps > 0; steps -= taken) launch(taken = steps >= depth ? depth : 1, band), std::swap(now, next);
    });
  }, [&] { save("u", now, n * n), save("v", now + n * n, n * n); });
}

int main(int, char** arguments) { (strcmp(arguments[1], "exact") ? run<false> : run<true>)(atoi(arguments[2])); }
