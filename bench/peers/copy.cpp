// Copies so many bytes. Usage: copy BYTES
#include "peer.h"

int main(int, char** arguments) {
  std::vector<unsigned> words(atol(arguments[2]) / 4);
  std::iota(words.begin(), words.end(), 1);
  unsigned *from = upload(words), *to = zeros<unsigned>(words.size());
  serve([&](int steps) { return timed(steps, [&] { copy(to, from, words.size()); }); }, [] {});
}
