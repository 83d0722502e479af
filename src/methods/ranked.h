// Sorts numbered points by a cost. Ties keep the order of the numbers, whatever qsort does.
#pragma once

#include <stdlib.h>

typedef struct {
  double cost; // It is infinite for a point that has failed.
  size_t index;
} RankedPoint;

static inline int ranked_compare(const void *first, const void *second) {
  const RankedPoint *a = first, *b = second;
  return a->cost != b->cost ? (a->cost < b->cost ? -1 : 1) : (a->index < b->index ? -1 : 1);
}

static inline void ranked_sort(RankedPoint *points, size_t count) {
  qsort(points, count, sizeof *points, ranked_compare);
}
