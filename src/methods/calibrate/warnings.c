#include "methods/calibrate/warnings.h"

#include <string.h>

#define EXACT 1e-12 // Squared residuals below this share of the data's squares are rounding.

typedef struct {
  const Inquiry *inquiry;
  const Objective *objective;
  const Calibration *cal;
  const FitStart *best;
  const double *weights;
  const Appraisal *appraisal; // It is NULL for a posterior.
} Subject;

int side_of_bound(const Descent *d, size_t j) {
  return (d->x[j] >= d->fit->high[j]) - (d->x[j] <= d->fit->low[j]);
}

static void warn_of_directions(const Subject *s) {
  const Fit *fit = &s->objective->fit;
  for (size_t k = 0; k < s->appraisal->ndirections; k++) {
    const double *direction = s->appraisal->directions + k * fit->p;
    double scale = 0;
    SCOPED Arena scratch = {0};
    Text changes;
    text_open(&changes);
    for (size_t j = 0; j < fit->p; j++) {
      if (direction[j] == 0)
        continue;
      const double x = s->best->descent.x[j];
      const bool is_relative = fit->is_logarithmic[j] || x != 0, is_first = scale == 0;
      const double change = direction[j] / (fit->is_logarithmic[j] || x == 0 ? 1 : x / 100) *
                            (fit->is_logarithmic[j] ? 100 : 1);
      scale = is_first ? 1 / change : scale;
      fprintf(changes.out, is_first ? " %s changes by %+.3g%s" : " and %s by %+.3g%s",
              s->cal->unknowns[j].name, change * scale, is_relative ? "%" : "");
    }
    inquiry_warn(s->inquiry, CODE(unidentifiable),
                 "the data cannot fix a combination: the fit is the same if%s%s",
                 text_close(&changes, &scratch),
                 s->appraisal->is_blurred
                     ? ", as far as noisy derivatives can tell; try a smaller solver.rtol"
                     : "");
  }
}

// Gives the name of the unknown that correlates most with j, or NULL if none does so closely.
static const char *find_partner(const Subject *s, size_t j) {
  const size_t p = s->cal->nunknowns;
  const char *partner = NULL;
  double closest = 0.9;
  for (size_t m = 0; m < p; m++)
    if (m != j && fabs(s->appraisal->correlation[j * p + m]) > closest) {
      closest = fabs(s->appraisal->correlation[j * p + m]);
      partner = s->cal->unknowns[m].name;
    }
  return partner;
}

static void warn_of_unknown(const Subject *s, size_t j) {
  static const struct {
    unsigned doubt;
    const char *text;
  } causes[] = {
      {DOUBT_NO_EFFECT, "it has no effect on the fitted values here. The other estimates are wrong "
                        "if it has one elsewhere in its range; try more starts"},
      {DOUBT_NOISY, "its derivative is lost in noise or roughness; try a smaller solver.rtol, or a "
                    "list of values for a profile. The other errors take it as fixed"},
      {DOUBT_FAILS, "cases fail beside the best point, so it has no derivative. The other errors "
                    "take it as fixed"},
      {DOUBT_WIDE, "its interval is wider than its range"},
      {DOUBT_DECADES, "its interval spans more than two decades"},
      {DOUBT_FLAT, "the misfit hardly rises, right to an end of its range"},
      {DOUBT_RIVAL,
       "another start fits as well with a far different value; the interval spans both"},
  };
  const char *name = s->cal->unknowns[j].name, *partner = find_partner(s, j);
  const int side = side_of_bound(&s->best->descent, j);
  if (side)
    inquiry_warn(
        s->inquiry, CODE(at_bound), "%s is on its %s bound, %g; the best value may lie beyond it",
        name, side < 0 ? "lower" : "upper", unknown_value(s->objective, j, s->best->descent.x[j]));
  for (size_t c = 0; c < sizeof causes / sizeof *causes; c++) {
    if (!(s->appraisal->unknowns[j].doubts & causes[c].doubt))
      continue;
    const bool trades = partner && causes[c].doubt == DOUBT_WIDE;
    inquiry_warn(s->inquiry, CODE(unidentifiable), "the data cannot fix %s: %s%s%s", name,
                 causes[c].text, trades ? ", as it trades off against " : "",
                 trades ? partner : "");
  }
  if (s->appraisal->unknowns[j].is_skewed && !s->appraisal->unknowns[j].doubts)
    inquiry_warn(s->inquiry, CODE(nonlinear_fit),
                 "the fit is far from linear in %s: go by its interval, not its standard error",
                 name);
  if (s->appraisal->unknowns[j].is_rough)
    inquiry_warn(s->inquiry, CODE(noisy_derivative),
                 "the derivative for %s is noisy, so its standard error is rough", name);
}

static double residual_of(const Subject *s, size_t i) {
  return (s->best->descent.response[i] - s->objective->fit.observed[i]) * s->weights[i];
}

static bool is_repeat(const Calibration *cal, const Measurement *a, const Measurement *b) {
  return setup_of(cal, a) == setup_of(cal, b) && a->quantity == b->quantity && a->time == b->time &&
         a->impact == b->impact;
}

// The limits are far beyond chance: of ten honest values, under 2 sets in 1,000 scatter so little.
static void warn_of_scatter(const Subject *s, size_t quantity, size_t experiment) {
  const Calibration *cal = s->cal;
  double count = 0, squares = 0, signal = 0;
  for (size_t i = 0; i < cal->nfitted; i++) {
    const Measurement *m = &cal->measurements[i];
    if (m->quantity != quantity || setup_of(cal, m)->experiment != experiment || !isnan(m->sigma))
      continue;
    count++;
    squares += pow(residual_of(s, i), 2);
    signal += pow(m->value * s->weights[i], 2);
  }
  const bool is_less = count >= 10 && squares<count / 6, is_more = squares> 3 * count + 15;
  if ((is_less || is_more) && squares > EXACT * signal &&
      s->appraisal->freedom > (double)cal->nfitted / 2)
    inquiry_warn(s->inquiry, CODE(sigma_shared),
                 "%s of %s scatters far %s than the values whose sigma it shares; state its own",
                 cal->quantities[quantity].name, s->objective->study->experiments[experiment].file,
                 is_less ? "less" : "more");
}

static void warn_of_shared_sigma(const Subject *s) {
  const size_t *group = s->objective->fit.group;
  const Quantity *first = NULL;
  for (size_t i = 0, shared = 0; s->appraisal->freedom > 0 && i < s->cal->nfitted; i++) {
    const Quantity *q = &s->cal->quantities[s->cal->measurements[i].quantity];
    if (!group[i] || !has_unknown_scale(q) || q == first)
      continue;
    if (first && group[i] == shared) {
      inquiry_warn(
          s->inquiry, CODE(sigma_shared),
          "%s and %s share one estimated sigma, since there are too few values for one each; "
          "unless they scatter alike, state their sigmas",
          first->name, q->name);
      return;
    }
    first = q;
    shared = group[i];
  }
}

// The share of the data's variation about their means that the fit explains; 1 if too few of them
// differ in their conditions or times to tell.
static double share_explained(const Subject *s) {
  const Measurement *m = s->cal->measurements;
  double variation = 0, left = 0;
  size_t distinct = 0;
  for (size_t q = 0; q < s->cal->nquantities; q++) {
    double total = 0, mean = 0;
    for (size_t i = 0; i < s->cal->nfitted; i++) {
      if (m[i].quantity != q)
        continue;
      const double weight = pow(s->weights[i], 2), offset = m[i].value - mean;
      distinct += total > 0 && !is_repeat(s->cal, &m[i - 1], &m[i]);
      total += weight;
      mean += offset * weight / total;
      variation += weight * offset * (m[i].value - mean);
      left += pow(residual_of(s, i), 2);
    }
  }
  return distinct >= 10 && fmax(variation, left) > (double)distinct / 2 ? 1 - left / variation : 1;
}

void warn_of_poor_fit(const Inquiry *q, const double *weights) {
  const Subject s = {q, &q->starts->objective, q->cal, q->verdict->best, weights, NULL};
  if (isnan(q->found->reduced_chi_square) && share_explained(&s) < 0.25)
    inquiry_warn(
        q, CODE(poor_fit),
        "the fit explains little of the data's variation: they are mostly noise, or the model "
        "or %s is wrong",
        s.objective->has_prior ? "a prior" : "the minimum");
}

static void warn_of_fit(const Subject *s) {
  const Appraisal *a = s->appraisal;
  if (a->widening > 1)
    inquiry_warn(
        s->inquiry, CODE(residuals_too_large),
        "the residuals exceed the stated errors (reduced chi-square %.3g): the model or the "
        "sigmas are wrong, or the minimum is. The sigmas are widened %.3g times, and the "
        "intervals with them",
        a->reduced_chi_square, a->widening);
  if (isnan(a->quantile))
    inquiry_warn(
        s->inquiry, CODE(no_error_estimate),
        "no value is left over to estimate sigma from, so there are no errors; state a sigma");
  if (a->fall > 1)
    inquiry_warn(
        s->inquiry, CODE(search_stalled),
        "the search stalled short of a smooth minimum: the landscape is rough or cases fail "
        "there, and the intervals are only a guide");
  if (a->solver_shift > 0.5)
    inquiry_warn(s->inquiry, CODE(solver_error),
                 "the solver's own error makes up much of the standard errors; try a smaller "
                 "solver.rtol");
  if (s->best->failures)
    inquiry_warn(s->inquiry, CODE(failed_trials),
                 "%zu of the best start's %zu trial points failed; the first: %s",
                 s->best->failures, s->best->evaluations, s->best->reason);
}

void warn_of_check(const Inquiry *q) {
  if (q->verdict->best->doubt)
    inquiry_warn(q, CODE(unconverged_cases),
                 "a case at the estimates is unconverged: %s; try a smaller solver.rtol",
                 q->verdict->best->doubt);
}

// A sign that may be mere chance gives a note, and a clearer one gives a warning.
static void tell_of_noise(const Inquiry *q, NoiseSign sign, WarningCode code, const char *cause,
                          const char *consequence) {
  const char *stop = *consequence ? ". " : "";
  if (sign == SIGN_HINT)
    fprintf(q->notes, "perhaps by chance, %s%s%s\n", cause, stop, consequence);
  else
    inquiry_warn(q, code, "%s%s%s", cause, stop, consequence);
}

// A cause that leaves the intervals as they are is named only if it is glaring. Experiments that
// differ also look like growing noise and like streaks, so they are then the cause to mend first.
void warn_of_noise(const Inquiry *q, const NoiseFindings *noise, const char *consequence) {
  const bool matters = noise->widening > 1;
  SCOPED Arena scratch = {0};
  consequence = matters ? consequence : "";
  for (size_t i = 0; i < q->cal->nquantities; i++) {
    const QuantityNoise *own = &noise->quantities[i];
    const char *name = q->cal->quantities[i].name;
    if (own->grows && matters && noise->experiments_differ < SIGN_CLEAR)
      tell_of_noise(
          q, own->grows, CODE(noise_grows),
          arena_printf(
              &scratch,
              "the noise of %s grows with its value; a relative sigma, as in 'sigma: {%s: 5%%}', "
              "would weigh it better",
              name, name),
          consequence);
    if (own->has_streaks && (matters || own->has_streaks == SIGN_GLARING) &&
        !noise->experiments_differ)
      tell_of_noise(q, own->has_streaks, CODE(residuals_correlated),
                    arena_printf(&scratch,
                                 "the residuals of %s run in streaks (neighbours correlate at "
                                 "%.2f): the noise drifts, "
                                 "the model misses something, or the minimum is a wrong one",
                                 name, own->correlation),
                    consequence);
  }
  if (noise->experiments_differ > (matters ? SIGN_NONE : SIGN_HINT))
    tell_of_noise(
        q, noise->experiments_differ, CODE(experiments_differ),
        arena_printf(
            &scratch,
            "the experiments differ by more than their noise: the model misses something, or their "
            "specimens need their own values%s, with 'per: experiment'",
            q->cal->nspecimens ? " of more unknowns" : ""),
        consequence);
}

void warn_of_least_squares(const Inquiry *q) {
  const Objective *o = &q->starts->objective;
  const Subject s = {
      q, o, q->cal, q->verdict->best, q->verdict->appraisal.weights, &q->verdict->appraisal};
  SCOPED Arena scratch = {0};
  warn_of_noise(q, &s.appraisal->noise,
                arena_printf(&scratch, "The intervals are widened, in all up to %.3g times",
                             s.appraisal->noise.widening));
  warn_of_poor_fit(q, s.weights);
  warn_of_fit(&s);
  warn_of_check(q);
  if (q->verdict->agreeing == 1 && o->study->nsamples > 1)
    inquiry_warn(q, CODE(lone_minimum),
                 "only one start reached this minimum, so a better one may exist; add starts");
  warn_of_shared_sigma(&s);
  warn_of_directions(&s);
  for (size_t j = 0; j < o->fit.p; j++)
    if (fit_uses(o, q->fit, j))
      warn_of_unknown(&s, j);
  for (size_t i = 0; i < s.cal->nquantities; i++)
    for (size_t e = 0; e < o->study->nexperiments; e++)
      warn_of_scatter(&s, i, e);
}
