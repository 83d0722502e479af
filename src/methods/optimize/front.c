#include "methods/optimize/front.h"

#include <stdlib.h>

enum { MOST_COMPARED = 200 }; // So many points of a front are compared, and they are chosen evenly.

typedef struct {
  double costs[MOST_OBJECTIVES];
  size_t number;
} RatedCase;

static int by_costs(const void *first, const void *second) {
  const RatedCase *a = first, *b = second;
  for (size_t k = 0; k < MOST_OBJECTIVES; k++)
    if (a->costs[k] != b->costs[k])
      return a->costs[k] < b->costs[k] ? -1 : 1;
  return (a->number > b->number) - (a->number < b->number);
}

// The cases so far that no other beats in both the second and the third cost. Along it the second
// cost rises, and the third falls.
typedef struct {
  const double **steps;
  size_t count;
} Staircase;

// Adds the costs, unless a step is as good in both. Returns whether it did.
static bool staircase_add(Staircase *s, const double *costs) {
  size_t first = 0; // This becomes the first step whose second cost is greater.
  for (size_t end = s->count; first < end;) {
    const size_t middle = (first + end) / 2;
    if (s->steps[middle][1] <= costs[1])
      first = middle + 1;
    else
      end = middle;
  }
  if (first && s->steps[first - 1][2] <= costs[2])
    return false;
  size_t end = first;
  while (end < s->count && s->steps[end][2] >= costs[2])
    end++;
  memmove((void *)(s->steps + first + 1), (void *)(s->steps + end),
          (s->count - end) * sizeof *s->steps);
  s->count = s->count + 1 - (end - first);
  s->steps[first] = costs;
  return true;
}

// In the order of their costs, a case can only be beaten by an earlier one (Kung, Luccio and
// Preparata, 1975). The cost of an objective that the study lacks is 0.
size_t front_extract(const Candidates *c, size_t *cases, size_t count, Arena *scratch) {
  RatedCase *rated = ARENA_NEW(scratch, RatedCase, count);
  Staircase staircase = {ARENA_NEW(scratch, const double *, count), 0};
  size_t *beaten = ARENA_NEW(scratch, size_t, count), size = 0;
  for (size_t i = 0; i < count; i++) {
    rated[i].number = cases[i];
    for (size_t k = 0; k < c->goal->nobjectives; k++)
      rated[i].costs[k] = candidate_cost(c, cases[i], k);
  }
  qsort(rated, count, sizeof *rated, by_costs);
  for (size_t i = 0; i < count; i++)
    if (staircase_add(&staircase, rated[i].costs))
      cases[size++] = rated[i].number;
    else
      beaten[i - size] = rated[i].number;
  memcpy(cases + size, beaten, (count - size) * sizeof *cases);
  return size;
}

double front_advance(const Candidates *c, const size_t *front, size_t count, const size_t *earlier,
                     size_t nearlier, const double *scales) {
  double sum = 0, n = 0;
  for (size_t i = 0; i < count; i += 1 + count / MOST_COMPARED) {
    double least = INFINITY;
    for (size_t j = 0; j < nearlier; j++) {
      double lead = 0;
      for (size_t k = 0; k < c->goal->nobjectives; k++)
        lead = fmax(lead, (candidate_cost(c, earlier[j], k) - candidate_cost(c, front[i], k)) /
                              scales[k]);
      least = fmin(least, lead);
    }
    sum += least;
    n++;
  }
  return sum / n;
}
