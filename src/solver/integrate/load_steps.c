// The steps of the static form. There is no state to advance: they only divide the load into spans,
// within which the observer seeks means and extremes.
#include "solver/integrate/stepper.h"

#include <math.h>

static int step(Stepper *s) {
  const double longest = s->model->statics.load_step(s->self, s->last_time), rest = s->end - s->t;
  // The first step is the whole load, quartered until it is short enough.
  double h = s->t == 0 ? rest : fmin(rest, longest);
  while (h > longest)
    h /= 4;
  h = fmin(h, s->longest_step);
  s->t = h == rest ? s->end : s->t + h;
  return 0;
}

const Integrator load_integrator = {.step = step};
