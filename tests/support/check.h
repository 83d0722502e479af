// cmocka, with seeded random numbers and a relative comparison.
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/hash.h"

#include <math.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define RUN_TESTS(...)                                                                             \
  int main(void) {                                                                                 \
    const struct CMUnitTest tests[] = {__VA_ARGS__};                                               \
    return cmocka_run_group_tests(tests, NULL, NULL);                                              \
  }

#define assert_near(got, wanted, tolerance)                                                        \
  do {                                                                                             \
    const double got_ = (got), wanted_ = (wanted);                                                 \
    if (!(fabs(got_ - wanted_) <= (tolerance)))                                                    \
      fail_msg("%s is %.17g, not %.17g", #got, got_, wanted_);                                     \
  } while (0)

static inline uint64_t random_bits(void) {
  static uint64_t counter;
  return hash_random(2026, counter++);
}

static inline double random_between(double low, double high) {
  return low + (high - low) * hash_unit(random_bits());
}

static inline size_t random_below(size_t count) {
  return random_bits() % count;
}

// Overwrites a few bytes, mostly with characters that mean something to a parser.
static inline void mutate(char *text, size_t length, const char *alphabet) {
  for (size_t edits = 1 + random_below(4); edits; edits--)
    text[random_below(length)] = (char)(random_below(8) ? alphabet[random_below(strlen(alphabet))]
                                                        : (int)(1 + random_below(255)));
}
