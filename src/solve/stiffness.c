#include "solve/stiffness.h"

#include "base/hash.h"

#include <math.h>

// A look costs three right-hand sides. BDF starts at first order, and needs time to find its step.
enum { STEPS_PER_LOOK = 12, STEPS_TO_SETTLE = 40, VOTES_TO_SWITCH = 2 };

// In step times spectral radius. Dormand-Prince is unstable beyond 3.3.
// Its steps cost twice BDF's, and are four times as long where stability allows.
#define TOO_STIFF_FOR_EXPLICIT 2.5
#define TOO_MILD_FOR_BDF 0.8

#define NUDGE 1e-8 // of each unknown's scale
#define STIRRING 0.05

Stiffness stiffness_create(const Model *model, void *self, const Layout *layout, Arena *arena) {
  const size_t n = layout->nstate;
  double *work = ARENA_NEW(arena, double, 4 * n);
  return (Stiffness){model,    self,         layout,       work,
                     work + n, work + 2 * n, work + 3 * n, .next_look = STEPS_PER_LOOK};
}

static double normalise(double *v, size_t n) {
  double squares = 0;
  for (size_t i = 0; i < n; i++)
    squares += v[i] * v[i];
  const double length = sqrt(squares), per_length = length > 0 ? 1 / length : 0;
  for (size_t i = 0; i < n; i++)
    v[i] *= per_length;
  return length;
}

// Two rounds of the power method, by differences, going on from the last look. Two, because an
// oscillation stretches positions and velocities in turn.
static double spectral_radius(Stiffness *s, double t, const double *y) {
  const size_t n = s->layout->nstate;
  const double *scale = s->layout->scale;
  if (s->model->rate(s->self, t, y, s->rate))
    return INFINITY;
  for (size_t i = 0; i < n; i++) // so that a mode that has only now become fast is not missing
    s->mode[i] += STIRRING * (hash_unit(hash_random(0, i)) - 0.5);
  normalise(s->mode, n);
  double growth = 1;
  for (int round = 0; round < 2; round++) {
    for (size_t i = 0; i < n; i++)
      s->trial[i] = y[i] + NUDGE * scale[i] * s->mode[i];
    if (s->model->rate(s->self, t, s->trial, s->trial_rate))
      return INFINITY;
    for (size_t i = 0; i < n; i++)
      s->mode[i] = (s->trial_rate[i] - s->rate[i]) / (NUDGE * scale[i]);
    growth *= normalise(s->mode, n);
  }
  return sqrt(growth);
}

Method stiffness_choose(Stiffness *s, Method method, double t, const double *y) {
  if (++s->steps < s->next_look)
    return method;
  const double stiffness = spectral_radius(s, t, y) * (t - s->looked_at) / s->steps;
  const bool other_is_better =
      method == METHOD_BDF ? stiffness < TOO_MILD_FOR_BDF : !(stiffness < TOO_STIFF_FOR_EXPLICIT);
  s->votes = other_is_better ? s->votes + 1 : 0;
  s->looked_at = t;
  s->steps = 0;
  s->next_look = method == METHOD_BDF ? 2 * STEPS_PER_LOOK : STEPS_PER_LOOK;
  if (s->votes < VOTES_TO_SWITCH)
    return method;
  s->votes = 0;
  s->next_look = method == METHOD_BDF ? STEPS_PER_LOOK : STEPS_TO_SETTLE;
  return method == METHOD_BDF ? METHOD_EXPLICIT : METHOD_BDF;
}
