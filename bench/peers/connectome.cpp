// The connectome in plain code: a counting sort into cells, the nearest twelve of at most 64 candidates, and
// five points on each link. Usage: connectome NODES CELLS_ACROSS
#include "peer.h"

constexpr unsigned degree = 12, budget = 64, none = ~0u;
constexpr float radius = 32, dt = 1.f / 60, pi = 3.14159265f;

WORK unsigned mix(unsigned x) {
  x = (x ^ x >> 16) * 0x85ebca6b;
  x = (x ^ x >> 13) * 0xc2b2ae35;
  return x ^ x >> 16;
}

// The model's own draws, for seed 0.
WORK unsigned draw(unsigned stream, unsigned identity, unsigned step) {
  return mix(mix(identity + mix(mix(mix(0x9e3779b9) + stream) + step)) ^ mix(mix(mix(step + 0x7f4a7c15)) - stream));
}

WORK void wave(float4 a, float4 b, unsigned i, unsigned j, float t, float* points) {
  float dx = b.x - a.x, dy = b.y - a.y, dz = b.z - a.z, d = sqrtf(dx * dx + dy * dy + dz * dz);
  float fire = .5f + .5f * sinf(38 * t + 6 * (a.w + b.w) + .7f * i), retract = .25f + .75f * sinf(16 * t + .55f * d + .3f * i);
  float phase = .13f * a.x + .17f * b.z + .0007f * i + .0011f * j;
  float amplitude = (d < 11.25f ? .22f * d : 2.35f) * (.26f + .74f * retract) * (.55f + .45f * (1 - d / radius)) * (.85f + .35f * fire);
  float shrink = d > 1e-4f ? 1 / d : 0, ax = dx * shrink, ay = dy * shrink, az = dz * shrink, level = sqrtf(ax * ax + az * az);
  float sx = level >= 1e-4f ? -az / level : 1, sz = level >= 1e-4f ? ax / level : 0;
  for (int k = 0; k < 5; k++) {
    float u = (k + 1) / 6.f, reach = amplitude * sinf(pi * u);
    float side = reach * sinf(2 * pi * u + 22 * t + phase), up = reach * .6f * cosf(3 * pi * u + 17 * t + 1.3f * phase);
    points[3 * k] = a.x + u * dx + side * sx + up * ay * sz;
    points[3 * k + 1] = a.y + u * dy + up * (az * sx - ax * sz);
    points[3 * k + 2] = a.z + u * dz + side * sz - up * ay * sx;
  }
}

int main(int, char** arguments) {
  const int n = atoi(arguments[2]), across = atoi(arguments[3]), cells = across * across + 1;
  float4 *nodes = load<float4>("nodes", n), *binned = allocate<float4>(n);
  float *activation = zeros<float>(n), *earlier = allocate<float>(n), *waves = zeros<float>(15L * degree * n);
  unsigned *counts = zeros<unsigned>(cells), *starts = allocate<unsigned>(cells), *homes = allocate<unsigned>(n), *ranks = allocate<unsigned>(n);
  unsigned *order = allocate<unsigned>(n), *links = allocate<unsigned>(degree * n), step = 0;
  auto bin = [=] WORK(float x) { return min(max(int((x + radius / 2 * across) / radius), 0), across - 1); };
  auto advance = [&] {
    step++;
    each(n, [=] WORK(unsigned i) { ranks[i] = take_ticket(counts + (homes[i] = bin(nodes[i].z) * across + bin(nodes[i].x))), earlier[i] = activation[i]; });
    scan(counts, starts, cells);
    each(n, [=] WORK(unsigned i) {
      unsigned slot = starts[homes[i]] + ranks[i];
      binned[slot] = nodes[i], order[slot] = i;
    });
    each(n, [=] WORK(unsigned slot) {
      const float4 a = binned[slot];
      const int x = bin(a.x), z = bin(a.z);
      unsigned i = order[slot], first[3] = {}, count[3] = {}, others[degree];
      float squares[degree], inflow = 0;
      for (int r = 0; r < 3; r++)
        if (int row = z + r - 1; row >= 0 && row < across) first[r] = starts[row * across + max(x - 1, 0)], count[r] = starts[row * across + min(x + 2, across)] - first[r];
      for (unsigned r = 0; r < degree; r++) squares[r] = radius * radius, others[r] = none;
      const unsigned total = count[0] + count[1] + count[2], phase = draw(4, i, step) % total;
      for (unsigned j = 0; j < min(total, budget); j++) {
        unsigned k = total > budget ? (j * total + phase) / budget : j;
        unsigned other = k < count[0] ? first[0] + k : k < count[0] + count[1] ? first[1] + k - count[0] : first[2] + k - count[0] - count[1];
        float4 b = binned[other];
        float square = (b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y) + (b.z - a.z) * (b.z - a.z);
        if (square >= squares[degree - 1] || other == slot) continue;
        for (unsigned r = 0; r < degree; r++)
          if (square < squares[r]) {
            float held_square = squares[r];
            unsigned held = others[r];
            squares[r] = square, others[r] = other, square = held_square, other = held;
          }
      }
      for (unsigned r = 0; r < degree; r++) {
        unsigned other = links[i * degree + r] = others[r] == none ? none : order[others[r]];
        if (other != none) inflow += .5f * (a.w + binned[others[r]].w) * earlier[other];
      }
      activation[i] = fmaxf(fminf(.975f * earlier[i] + .045f * inflow + .5f * ((draw(5, i, step) >> 8) * 0x1p-24f - .5f), 4), -4);
    });
    each(degree * n, [=] WORK(unsigned link) {
      float points[15] = {};
      if (links[link] != none) wave(nodes[link / degree], nodes[links[link]], link / degree, links[link], step * dt, points);
      for (int k = 0; k < 15; k++) waves[15L * link + k] = points[k];
    });
  };
  serve([&](int steps) { return timed(steps, advance); }, [&] { save("activation", activation, n), save("waves", waves, 15L * degree * n); });
}
