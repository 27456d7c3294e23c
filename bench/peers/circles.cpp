// FLAME GPU's circles model: a counting sort into bins, then a sweep of 27 bins. The points stay in the order of
// their bins. It does not repeat, since atomics decide the order within a bin. Usage: circles SIDE
#include "peer.h"

constexpr float radius = 2, strength = .05f;

int main(int, char** arguments) {
  const int side = atoi(arguments[2]), n = side * side * side, across = (side + 1) / 2, cells = across * across * across + 1;
  float *listed = load<float>("points", 3L * n);
  float4 *points = allocate<float4>(n), *binned = allocate<float4>(n);
  unsigned *counts = zeros<unsigned>(cells), *starts = allocate<unsigned>(cells), *homes = allocate<unsigned>(n), *ranks = allocate<unsigned>(n);
  auto bin = [=] WORK(float x) { return min(max(int((x + side / 2.f) / radius), 0), across - 1); };
  auto count = [=] WORK(unsigned i) {
    float4 a = points[i];
    ranks[i] = take_ticket(counts + (homes[i] = (bin(a.z) * across + bin(a.y)) * across + bin(a.x)));
  };
  auto scatter = [=] WORK(unsigned i) { binned[starts[homes[i]] + ranks[i]] = points[i]; };
  auto move = [=] WORK(unsigned i) {
    const float4* __restrict__ others = binned;
    float4 a = others[i], force = {};
    int neighbours = 0, bx = bin(a.x), by = bin(a.y), bz = bin(a.z);
    for (int z = max(bz - 1, 0); z <= min(bz + 1, across - 1); z++)
      for (int y = max(by - 1, 0); y <= min(by + 1, across - 1); y++) {
        int row = (z * across + y) * across;
        for (int j = starts[row + max(bx - 1, 0)], end = starts[row + min(bx + 1, across - 1) + 1]; j < end; j++) {
          float4 b = others[j];
          float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z, apart = sqrtf(dx * dx + dy * dy + dz * dz);
          if (apart < radius && apart > 0) {
            float k = sinf(apart / radius * -2 * 3.141f) * strength / apart;
            force.x += k * dx, force.y += k * dy, force.z += k * dz, neighbours++;
          }
        }
      }
    float share = 1.f / max(neighbours, 1);
    points[i] = {a.x + share * force.x, a.y + share * force.y, a.z + share * force.z, a.w};
  };
  // A point's w is its index.
  auto restart = [=] WORK(unsigned i) { points[i] = {listed[3 * i], listed[3 * i + 1], listed[3 * i + 2], float(i)}; };
  float* results = allocate<float>(3L * n);
  auto unsort = [=] WORK(unsigned i) { memcpy(results + 3 * long(points[i].w), points + i, 12); };
  serve([&](int steps) {
    each(n, restart);
    return timed(steps, [&] { each(n, count), scan(counts, starts, cells), each(n, scatter), each(n, move); });
  }, [&] { each(n, unsort), save("points", results, 3L * n); });
}
