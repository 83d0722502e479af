// A range of cases as rectangular blocks of their dimensions, which is how NetCDF takes them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MAX_RANK = 32 };

typedef struct {
  // The lengths of the variable's dimensions: those of the cases, and then its own.
  const size_t *lengths;
  size_t ncase_dimensions, rank;
  size_t next, end; // The range of cases that is left.

  // The latest block, and its first case.
  size_t start[MAX_RANK], count[MAX_RANK], first;
} Slabs;

// At most two blocks per dimension cover any range.
static inline bool slabs_next(Slabs *s) {
  if (s->next >= s->end)
    return false;
  size_t rest = s->next, size = 1;
  bool whole = true; // Whether the block spans all the later dimensions.
  for (size_t d = s->rank; d-- > 0;) {
    s->start[d] = 0;
    s->count[d] = s->lengths[d];
    if (d >= s->ncase_dimensions)
      continue;
    s->start[d] = rest % s->lengths[d];
    rest /= s->lengths[d];
    size_t room = s->lengths[d] - s->start[d], fits = whole ? (s->end - s->next) / size : 1;
    s->count[d] = fits < room ? fits : room;
    size *= s->count[d];
    whole = whole && s->count[d] == s->lengths[d];
  }
  s->first = s->next;
  s->next += size;
  return true;
}
