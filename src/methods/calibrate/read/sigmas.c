// Settles the sigmas that depend on more than their own row of the data.
#include "methods/calibrate/read/data.h"

#include <math.h>

// What the fitted values of a quantity state.
typedef struct {
  double count, squares;    // The count and the summed squares of their absolute sigmas.
  double nrelative, shares; // The count and the sum of their relative sigmas.
  bool has_unstated;
  double smallest; // The least size above 0 of any value, held out or not.
} StatedSigmas;

static StatedSigmas *survey_sigmas(const Calibration *cal, Arena *arena) {
  StatedSigmas *all = ARENA_NEW(arena, StatedSigmas, cal->nquantities);
  for (size_t i = 0; i < cal->nmeasurements; i++) {
    const Measurement *m = &cal->measurements[i];
    StatedSigmas *s = &all[m->quantity];
    if (m->value != 0 && (s->smallest == 0 || (i < cal->nfitted && fabs(m->value) < s->smallest)))
      s->smallest = fabs(m->value);
    if (i >= cal->nfitted)
      continue;
    s->nrelative += m->share > 0;
    s->shares += m->share;
    s->count += !isnan(m->sigma);
    s->squares += isnan(m->sigma) ? 0 : m->sigma * m->sigma;
    s->has_unstated |= isnan(m->sigma) && m->share == 0;
  }
  return all;
}

// A value that is held out, and states none, is taken to be measured as the fitted ones were.
static void inherit_sigma(const StatedSigmas *s, Measurement *m) {
  if (!isnan(m->sigma) || m->share > 0 || s->has_unstated)
    return;
  if (s->nrelative > s->count)
    m->share = s->shares / s->nrelative;
  else if (s->count > 0)
    m->sigma = sqrt(s->squares / s->count);
}

// With several groups, the likelihood grows without bound as the unknowns fit one of them exactly.
// A posterior cannot have that even with one.
static void check_sigmas_can_be_estimated(Reader *r, Place place) {
  const Calibration *cal = r->study->plan;
  const Measurement *end = cal->measurements + cal->nfitted;
  size_t *sizes = ARENA_NEW(r->arena, size_t, cal->ngroups);
  for (const Measurement *m = cal->measurements; m < end; m++)
    sizes[isnan(m->sigma) ? cal->quantities[m->quantity].group : 0]++;
  for (const Measurement *m = cal->measurements; m < end; m++) {
    const Quantity *q = &cal->quantities[m->quantity];
    const bool is_alone = sizes[q->group] == cal->nfitted;
    if (!isnan(m->sigma) || !sizes[q->group] || sizes[q->group] > cal->nunknowns ||
        (is_alone && cal->method != FIT_POSTERIOR))
      continue;
    diagnose_error(r->log, place, "%s needs a sigma: it has too few values to %s", q->name,
                   is_alone ? "estimate one beside the unknowns"
                            : "weigh it against the other data");
    sizes[q->group] = 0;
  }
}

// A relative sigma has a floor, so that it is finite where the model or the measurement gives 0.
void settle_sigmas(Reader *r, Place place) {
  const Calibration *cal = r->study->plan;
  const StatedSigmas *stated = survey_sigmas(cal, r->arena);
  for (size_t i = 0; i < cal->nmeasurements; i++) {
    Measurement *m = &cal->measurements[i];
    if (i >= cal->nfitted)
      inherit_sigma(&stated[m->quantity], m);
    if (m->share == 0)
      continue;
    const double size = i < cal->nfitted ? fabs(m->value) : 0; // A band must not see its data.
    m->sigma = m->share * fmax(size, stated[m->quantity].smallest) / 2;
    if (!(m->sigma > 0)) {
      diagnose_error(r->log, r->study->experiments[setup_of(cal, m)->experiment].place,
                     "sigma: every value of %s is 0, so it needs an absolute sigma",
                     cal->quantities[m->quantity].name);
      return;
    }
  }
  check_sigmas_can_be_estimated(r, place);
}
