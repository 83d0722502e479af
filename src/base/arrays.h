// New arrays in an arena that start as a copy of another, or as missing values.
#pragma once

#include "base/arena.h"

#include <math.h>
#include <string.h>

// `items` may be NULL if `count` is 0.
static inline void *array_copy(Arena *arena, const void *items, size_t count, size_t size) {
  void *copy = arena_alloc(arena, count, size);
  return count ? memcpy(copy, items, count * size) : copy;
}
#define ARRAY_COPY(arena, items, count) array_copy(arena, items, count, sizeof *(items))

static inline double *array_of_nans(Arena *arena, size_t count) {
  double *values = ARENA_NEW(arena, double, count);
  for (size_t i = 0; i < count; i++)
    values[i] = NAN;
  return values;
}
