// The profile likelihood (Bates and Watts, 1988, chapter 6). Its root is straight for a linear
// model, so the secant method finds the end in a few points.
#include "methods/calibrate/search/profile.h"

#include <math.h>
#include <string.h>

enum { MAX_VISITS = 10, ROUNDS_PER_VISIT = 15 };
enum { MOST_REFITTED = 20 }; // With more unknowns, p^2 cases a round cost too much.
#define CLOSE 0.05           // A height that is this close to 1 marks the end.

static size_t count_refitted(size_t p) {
  return p <= MOST_REFITTED ? p - 1 : 0;
}

size_t profile_most_trials(size_t p) {
  return 1 + 2 * count_refitted(p);
}

// Gives a copy of p items, without that of the profiled unknown.
static void *without_unknown(const Profile *w, const void *items, size_t size) {
  const size_t head = w->unknown * size, tail = (w->fit->p - 1) * size - head;
  char *copy = memcpy(arena_alloc(w->arena, w->fit->p, size), items, head);
  memcpy(copy + head, (const char *)items + head + size, tail);
  return copy;
}

static void set_others(const Profile *w, const double *others, double *x) {
  for (size_t m = 0; m < w->others.p; m++)
    x[m + (m >= w->unknown)] = others[m];
}

static void ask(Profile *w) {
  const size_t p = w->fit->p;
  w->trials.count = w->others.p ? w->descent.trials.count : 1;
  for (size_t t = 0; t < w->trials.count; t++) {
    double *point = memcpy(w->trials.points + t * p, w->x, p * sizeof *point);
    if (w->others.p)
      set_others(w, w->descent.trials.points + t * w->others.p, point);
  }
}

// Moves to where the line through two points has this distance, or as near as the ranges allow.
static void visit(Profile *w, Waypoint from, Waypoint to, double distance) {
  const Fit *fit = w->fit;
  const double share = (distance - from.distance) / (to.distance - from.distance);
  w->x = ARENA_NEW(w->arena, double, fit->p);
  for (size_t m = 0; m < fit->p; m++)
    w->x[m] = fmin(fmax(from.x[m] + share * (to.x[m] - from.x[m]), fit->low[m]), fit->high[m]);
  if (w->others.p)
    descent_start(&w->descent, &w->others, without_unknown(w, w->x, sizeof *w->x), w->arena);
  ask(w);
}

static double distance_of(const Profile *w, const double *x) {
  return fabs(x[w->unknown] - w->best[w->unknown]);
}

void profile_start(Profile *w, const double *first, Arena *arena) {
  const Fit *fit = w->fit;
  w->arena = arena;
  w->trials.points = ARENA_NEW(arena, double, profile_most_trials(fit->p) * fit->p);
  w->others = *fit;
  w->others.p = count_refitted(fit->p);
  w->others.low = without_unknown(w, fit->low, sizeof *fit->low);
  w->others.high = without_unknown(w, fit->high, sizeof *fit->high);
  w->others.is_logarithmic = without_unknown(w, fit->is_logarithmic, sizeof(bool));
  w->others.has_solver = true; // This gives the descent its coarser precision.
  w->inside = (Waypoint){.x = w->best};
  w->distance = distance_of(w, first);
  visit(w, w->inside, (Waypoint){w->distance, .x = first}, w->distance);
}

// Gives the distance at which the line through two points has the height 1. It is drawn against the
// logarithm of the distance, if both points have one.
static double secant(Waypoint a, Waypoint b) {
  const double share = (1 - a.height) / (b.height - a.height);
  return a.distance > 0 ? a.distance * pow(b.distance / a.distance, share) : b.distance * share;
}

static void go_further(Profile *w) {
  const Waypoint before = w->before, last = w->inside;
  const double farthest = last.distance * (before.distance > 0 ? 16 : 4);
  const double guess = last.height > before.height ? secant(before, last) : farthest;
  visit(w, before, last, fmin(guess, farthest));
}

// The secant is kept from the ends, where it would crawl. A failed point has an infinite height.
static void go_between(Profile *w) {
  const double ratio = w->outside.distance / w->inside.distance;
  const double guess = secant(w->inside, w->outside) / w->inside.distance;
  const double share = isinf(w->outside.height) ? 0.5 : log(guess) / log(ratio);
  visit(w, w->inside, w->outside, w->inside.distance * pow(ratio, fmin(fmax(share, 0.2), 0.8)));
}

static void arrive(Profile *w, double cost) {
  const size_t j = w->unknown;
  const Waypoint here = {distance_of(w, w->x), sqrt(fmax(cost - w->least, 0) / w->rise), w->x};
  w->trials.count = 0;
  if (!w->visits++ && here.height > PROFILE_FAIR)
    return;
  if (fabs(here.height - 1) < CLOSE) {
    w->distance = here.distance / here.height;
    return;
  }
  if (here.height < 1)
    w->before = w->inside;
  *(here.height < 1 ? &w->inside : &w->outside) = here;
  const bool is_at_bound = w->x[j] == w->fit->low[j] || w->x[j] == w->fit->high[j];
  const bool is_spent = w->visits == MAX_VISITS;
  w->distance = w->outside.x ? w->outside.distance : w->inside.distance;
  w->is_open = !w->outside.x && (is_at_bound || is_spent);
  if (is_spent || w->is_open)
    return;
  if (!w->outside.x)
    go_further(w);
  else if (w->outside.distance > (1 + CLOSE) * w->inside.distance)
    go_between(w);
}

void profile_tell(Profile *w, const double *const *responses, Arena *scratch) {
  if (!w->others.p) {
    arrive(w, fit_cost(w->fit, responses[0]));
    return;
  }
  descent_tell(&w->descent, responses, scratch);
  if (w->descent.trials.count && w->descent.rounds < ROUNDS_PER_VISIT) {
    ask(w);
    return;
  }
  set_others(w, w->descent.x, w->x);
  arrive(w, w->descent.cost);
}
