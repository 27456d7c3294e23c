// Stencils as a CUDA user writes them: fields interleaved, one step a launch, a few rows to a thread, with fused
// multiply-adds. The variant "graph" replays launches from a graph. Sizes are multiples of 128.
#include "peer.h"
#include "cells.h"

template <class Cell> struct alignas(4 * Cell::fields) Packed { float field[Cell::fields]; };

template <class Cell> __device__ float read(const Packed<Cell>* cell, int field) {
  if (Cell::fields == 1) return __ldg(cell->field);
  float2 both = __ldg((const float2*)cell);
  return field ? both.y : both.x;
}

template <class Cell, int rows> __global__ void sweep(int n, const Packed<Cell>* __restrict__ from, Packed<Cell>* __restrict__ to) {
  const int x = blockIdx.x * 128 + threadIdx.x, top = (blockIdx.y * 2 + threadIdx.y) * rows, z = blockIdx.z;
  auto at = [&](int dx, int dy, int dz) {
    return unsigned(((dz ? inside<Cell>(z + dz, n) : z) * n + (dy < 0 || dy >= rows ? inside<Cell>(top + dy, n) : top + dy)) * n + (dx ? inside<Cell>(x + dx, n) : x));
  };
  Packed<Cell> next[rows];
#pragma unroll
  for (int y = 0; y < rows; y++) {
    Cell::update([&](int f, int dx, int dy, int dz) { return read(from + at(dx, y + dy, dz), f); }, next[y].field);
  }
#pragma unroll
  for (int y = 0; y < rows; y++) to[at(0, y, 0)] = next[y];
}

template <class Cell> void run(int n, const std::string& variant) {
  constexpr int graphSteps = 100;
  const long cells = lround(pow(n, Cell::axes));
  Packed<Cell>*now = allocate<Packed<Cell>>(cells), *next = allocate<Packed<Cell>>(cells);
  float* plain[Cell::fields];
  for (int f = 0; f < Cell::fields; f++) {
    const float* field = plain[f] = load<float>(Cell::names[f], cells);
    each(cells, [=] WORK(unsigned i) { now[i].field[f] = field[i]; });
  }
  auto launch = [&](int rows) {
    auto kernel = rows == 1 ? sweep<Cell, 1> : rows == 2 ? sweep<Cell, 2> : rows == 4 ? sweep<Cell, 4> : sweep<Cell, 8>;
    kernel<<<dim3(n / 128, n / 2 / rows, Cell::axes == 3 ? n : 1), dim3(128, 2)>>>(n, now, next);
  };
  auto capture = [&](auto step) {
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    cudaStreamBeginCapture(cudaStreamPerThread, cudaStreamCaptureModeGlobal);
    for (int i = 0; i < graphSteps; i++) step();
    cudaStreamEndCapture(cudaStreamPerThread, &graph);
    cudaGraphInstantiate(&ready, graph);
    return [=] { cudaGraphLaunch(ready, cudaStreamPerThread); };
  };
  // The peer gets whichever number of rows is fastest here.
  int rows = 0;
  double least = INFINITY;
  for (int tried = 1; tried <= 8; tried *= 2) {
    auto replay = capture([&] { launch(tried); });
    replay();
    if (double seconds = timed(replay); seconds < least) rows = tried, least = seconds;
  }
  auto step = [&] { launch(rows), std::swap(now, next); };
  auto replay = capture(step);
  const auto* captured = now;
  serve([&](int steps) {
    return timed([&] {
      while (steps > 0) {
        if (variant == "graph" && now == captured && steps >= graphSteps) replay(), steps -= graphSteps;
        else step(), steps--;
      }
    });
  }, [&] {
    for (int f = 0; f < Cell::fields; f++) {
      float* field = plain[f];
      each(cells, [=] WORK(unsigned i) { field[i] = now[i].field[f]; });
      save(Cell::names[f], field, cells);
    }
  });
}
