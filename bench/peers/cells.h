// The stencils' cells. near(field, x, y, z) is a neighbour's value. Edges are periodic unless they mirror.

struct GrayScott {
  static constexpr int fields = 2, axes = 2;
  static constexpr bool mirrors = false;
  static constexpr const char* names[] = {"u", "v"};
  template <class Near> WORK static void update(Near near, float* next) {
    float u = near(0, 0, 0, 0), v = near(1, 0, 0, 0), uvv = u * v * v;
    next[0] = u + .16f * (near(0, -1, 0, 0) + near(0, 1, 0, 0) + near(0, 0, -1, 0) + near(0, 0, 1, 0) - 4 * u) - uvv + .035f * (1 - u);
    next[1] = v + .08f * (near(1, -1, 0, 0) + near(1, 1, 0, 0) + near(1, 0, -1, 0) + near(1, 0, 1, 0) - 4 * v) + uvv - .095f * v;
  }
};

struct Wave {
  static constexpr int fields = 2, axes = 2;
  static constexpr bool mirrors = true;
  static constexpr const char* names[] = {"height", "velocity"};
  template <class Near> WORK static void update(Near near, float* next) {
    float height = near(0, 0, 0, 0);
    next[1] = near(1, 0, 0, 0) + .25f * (near(0, -1, 0, 0) + near(0, 1, 0, 0) + near(0, 0, -1, 0) + near(0, 0, 1, 0) - 4 * height);
    next[0] = height + next[1];
  }
};

struct NinePoint {
  static constexpr int fields = 1, axes = 2;
  static constexpr bool mirrors = false;
  static constexpr const char* names[] = {"dye"};
  template <class Near> WORK static void update(Near near, float* next) {
    next[0] = .5f * near(0, 0, 0, 0) + .1f * (near(0, -1, 0, 0) + near(0, 1, 0, 0) + near(0, 0, -1, 0) + near(0, 0, 1, 0)) +
              .025f * (near(0, -1, -1, 0) + near(0, 1, -1, 0) + near(0, -1, 1, 0) + near(0, 1, 1, 0));
  }
};

struct Heat3 {
  static constexpr int fields = 1, axes = 3;
  static constexpr bool mirrors = false;
  static constexpr const char* names[] = {"heat"};
  template <class Near> WORK static void update(Near near, float* next) {
    float here = near(0, 0, 0, 0);
    next[0] = here + .15f * (near(0, -1, 0, 0) + near(0, 1, 0, 0) + near(0, 0, -1, 0) + near(0, 0, 1, 0) + near(0, 0, 0, -1) + near(0, 0, 0, 1) - 6 * here);
  }
};

template <class Cell> WORK int inside(int at, int n) {
  if (Cell::mirrors) return min(max(at, 0), n - 1);
  return at < 0 ? n - 1 : at >= n ? at - n : at;
}

template <class Cell> void run(int size, const std::string& variant);

// Usage: WORK SIZE [VARIANT]
int main(int count, char** arguments) {
  const std::string work = arguments[1];
  auto chosen = work == "grayscott" ? run<GrayScott> : work == "wave" ? run<Wave> : work == "ninepoint" ? run<NinePoint> : run<Heat3>;
  chosen(atoi(arguments[2]), count > 3 ? arguments[3] : "");
}
