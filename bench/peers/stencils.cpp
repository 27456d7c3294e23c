// Stencils as a C user writes them: one sweep a step, rows in parallel, each vectorised.
#include "peer.h"
#include "cells.h"

template <class Cell> void sweep(long n, float* const* from, float* const* to) {
#pragma omp parallel for
  for (long row = 0; row < (Cell::axes == 3 ? n * n : n); row++) {
    const float* near[Cell::fields][3][3];
    float* out[Cell::fields];
    for (int f = 0; f < Cell::fields; f++) {
      out[f] = to[f] + row * n;
      for (int z = 0; z < 3; z++)
        for (int y = 0; y < 3; y++) near[f][z][y] = from[f] + ((Cell::axes == 3 ? inside<Cell>(row / n + z - 1, n) * n : 0) + inside<Cell>(row % n + y - 1, n)) * n;
    }
    auto update = [&](long x, long left, long right) {
      float next[Cell::fields];
      Cell::update([&](int f, int dx, int dy, int dz) { return near[f][dz + 1][dy + 1][dx < 0 ? left : dx > 0 ? right : x]; }, next);
      for (int f = 0; f < Cell::fields; f++) out[f][x] = next[f];
    };
    update(0, inside<Cell>(-1, n), 1);
#pragma GCC ivdep
    for (long x = 1; x < n - 1; x++) update(x, x - 1, x + 1);
    update(n - 1, n - 2, inside<Cell>(n, n));
  }
}

template <class Cell> void run(int n, const std::string&) {
  const long cells = lround(pow(n, Cell::axes));
  float *now[Cell::fields], *next[Cell::fields];
  for (int f = 0; f < Cell::fields; f++) now[f] = load<float>(Cell::names[f], cells);
  for (int f = 0; f < Cell::fields; f++) next[f] = zeros<float>(cells);
  serve([&](int steps) { return timed(steps, [&] { sweep<Cell>(n, now, next), std::swap(now, next); }); },
        [&] { for (int f = 0; f < Cell::fields; f++) save(Cell::names[f], now[f], cells); });
}
