#include "engine/report/failures.h"

#include "base/number.h"
#include "engine/report/counts.h"
#include "engine/report/scan.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#define CHANCE 0.02

// Whether it means something that all failures are among `inside` of the finished cases: if those
// all failed, or if failures placed at random would rarely all be there.
static bool is_telling(const Summary *s, size_t inside) {
  const size_t finished = s->nfailed + count_successes(s->counts);
  double chance = 1;
  for (size_t i = 0; i < s->nfailed && chance >= CHANCE; i++)
    chance *= (double)(inside - i) / (double)(finished - i);
  return inside < finished && (inside == s->nfailed || chance < CHANCE);
}

// Rounds a bound towards the nearest value that did not fail, so that the condition stays true. It
// keeps enough digits to leave that value out.
static NumberText shorten(double bound, double neighbour) {
  const double outwards = neighbour > bound ? 1 : -1;
  for (int digits = 4; digits <= DBL_DIG; digits++) {
    NumberText out;
    snprintf(out.text, sizeof out.text, "%.*g", digits, bound);
    double near = strtod(out.text, NULL);
    if ((near - bound) * outwards < 0)
      near += outwards * pow(10, floor(log10(fabs(bound))) + 1 - digits);
    snprintf(out.text, sizeof out.text, "%.*g", digits < 6 ? 6 : digits, near);
    near = strtod(out.text, NULL);
    if ((near - bound) * outwards >= 0 && (neighbour - near) * outwards > 0)
      return out;
  }
  return number_text(bound);
}

static int find_bounds(const Result *result, ResultVariable *label, const Summary *s,
                       SummaryCell *conditions, Error *err) {
  double low = INFINITY, high = -INFINITY;
  CaseScan scan = {result, label, .err = err};
  while (scan_next(&scan))
    if (is_failure(scan.status)) {
      low = fmin(low, scan.value);
      high = fmax(high, scan.value);
    }
  size_t above = 0, below = 0, between = 0;
  double next_lower = -INFINITY, next_higher = INFINITY;
  for (scan.next = 0; !scan.failed && scan_next(&scan);)
    if (scan.status != GAMBOL_STATUS_PENDING) {
      above += scan.value >= low;
      below += scan.value <= high;
      between += scan.value >= low && scan.value <= high;
      next_lower = scan.value < low ? fmax(next_lower, scan.value) : next_lower;
      next_higher = scan.value > high ? fmin(next_higher, scan.value) : next_higher;
    }
  if (scan.failed)
    return -1;
  Arena *arena = result->arena;
  if (low == high && between > 1 && is_telling(s, between)) {
    summary_text(conditions, NULL,
                 arena_printf(arena, "%s = %s", label->name, number_text(low).text));
    return 0;
  }
  if (is_telling(s, above))
    summary_text(conditions, NULL,
                 arena_printf(arena, "%s >= %s", label->name, shorten(low, next_lower).text));
  if (is_telling(s, below))
    summary_text(conditions, NULL,
                 arena_printf(arena, "%s <= %s", label->name, shorten(high, next_higher).text));
  return 0;
}

static int find_words(const Result *result, ResultVariable *label, const Summary *s,
                      SummaryCell *conditions, Error *err) {
  Arena *arena = result->arena;
  struct {
    size_t finished;
    bool fails;
  } *tally = NULL;
  size_t nwords = 0, inside = 0;
  CaseScan scan = {result, label, .err = err};
  while (scan_next(&scan)) {
    while (nwords <= (size_t)scan.value)
      ARENA_PUSH(arena, tally, nwords)->fails = false;
    tally[(size_t)scan.value].finished += scan.status != GAMBOL_STATUS_PENDING;
    tally[(size_t)scan.value].fails |= is_failure(scan.status);
  }
  const char *words = "";
  for (size_t w = 0; w < nwords; w++)
    if (tally[w].fails) {
      inside += tally[w].finished;
      words = arena_printf(arena, "%s%s%s", words, *words ? " or " : "", label->words[w]);
    }
  if (!scan.failed && is_telling(s, inside))
    summary_text(conditions, NULL, arena_printf(arena, "%s = %s", label->name, words));
  return scan.failed ? -1 : 0;
}

int failures_find_conditions(const Result *result, ResultVariable *label, const Summary *summary,
                             SummaryCell *conditions, Error *err) {
  return (label->is_text ? find_words : find_bounds)(result, label, summary, conditions, err);
}
