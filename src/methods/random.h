// A stream of random numbers that follows from its key alone.
#pragma once

#include "base/hash.h"
#include "study/sampling/distribution.h"

#include <math.h>

typedef struct {
  uint64_t key, count;
} RandomStream;

static inline double stream_unit(RandomStream *s) {
  return hash_unit(hash_random(s->key, s->count++));
}

// Box and Muller (1958).
static inline double stream_normal(RandomStream *s) {
  const double radius = sqrt(-2 * log(stream_unit(s)));
  return radius * cos(2 * M_PI * stream_unit(s));
}

// Twice a gamma variate, by Marsaglia and Tsang (2000). The freedom must be at least 2.
static inline double stream_chi_square(RandomStream *s, double freedom) {
  const double d = freedom / 2 - 1.0 / 3;
  for (;;) {
    const double z = stream_normal(s), v = pow(1 + z / sqrt(9 * d), 3);
    if (v > 0 && log(stream_unit(s)) < z * z / 2 + d - d * v + d * log(v))
      return 2 * d * v;
  }
}
