// CUB's exclusive scan and stable sort of pairs, on the keys that bench/models/pairs.wgsl makes. Usage: scan|sort N
#include "peer.h"

int main(int, char** arguments) {
  const bool sorts = !strcmp(arguments[1], "sort");
  const int n = atoi(arguments[2]);
  unsigned *keys = allocate<unsigned>(n), *values = allocate<unsigned>(n), *sorted_keys = allocate<unsigned>(n), *result = allocate<unsigned>(n);
  each(n, [=] WORK(unsigned i) {
    unsigned x = i * 2654435761u;
    x = (x ^ x >> 15) * 2246822519u;
    keys[i] = x ^ x >> 13, values[i] = i;
  });
  void* spare = nullptr;
  size_t bytes = 0;
  auto work = [&] {
    sorts ? cub::DeviceRadixSort::SortPairs(spare, bytes, keys, sorted_keys, values, result, n) : cub::DeviceScan::ExclusiveSum(spare, bytes, keys, result, n);
  };
  work();
  spare = allocate<char>(bytes);
  serve([&](int steps) { return timed(steps, work); }, [&] { save(sorts ? "values" : "keys", result, n); });
}
