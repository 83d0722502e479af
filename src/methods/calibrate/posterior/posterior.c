#include "methods/calibrate/posterior/posterior.h"

#include "base/arrays.h"
#include "methods/calibrate/posterior/assumptions.h"
#include "methods/calibrate/posterior/importance.h"
#include "methods/calibrate/predict/bands.h"
#include "methods/calibrate/predict/specimens.h"
#include "methods/calibrate/warnings.h"
#include "methods/random.h"

// So many values of the latest rounds' responses are kept, which spares solving the draws again.
#define KEPT_VALUES 3e7
enum { FEWEST_EFFECTIVE = 200, DRAWS_FOR_BANDS = 1000, FEWEST_FOR_BANDS = 40 };
#define LIKE_THE_PRIOR 0.7 // A standard deviation of a normal score, which is 1 under the prior.
// A descent bears a posterior out if it ends within so many standard deviations of the mean.
#define WITHIN_REACH 8.0
#define CLEARLY_HIGHER 3.0 // A difference of log densities.
#define NOTABLE_FAILURES 0.01
#define FAR_OUT 4.0 // A normal score, beyond which a prior has 3e-5 of its weight.

typedef struct {
  Inquiry *inquiry;
  const Objective *objective;
  const ModeSurvey *survey;
  Importance importance;
  double *squares;                      // [points][groups]: the sums of the squared residuals.
  const double **responses;             // The response of each point, or NULL if it is not kept.
  const char **reasons;                 // The reason of the first failure in each round.
  Arena rounds[MOST_IMPORTANCE_ROUNDS]; // Each holds the responses of one round.
  Arena *arena;
} Sampling;

static const double **respond(const Sampling *s, double *points, size_t count,
                              TrialPoint **evaluated, Arena *arena) {
  const Inquiry *q = s->inquiry;
  const Trials trials = {count, points, q->is_tight ? count : 0};
  return objective_evaluate(s->objective, q->evaluator, q->fit, &trials, evaluated, arena);
}

// Evaluates so many points from `first` on, and keeps their responses if it is given an arena.
static bool run_batch(Sampling *s, size_t first, size_t count, Arena *kept) {
  const Fit *fit = &s->objective->fit;
  const double constant = fit_log_constant(fit);
  const char **reason = &s->reasons[s->importance.nrounds - 1];
  SCOPED Arena scratch = {0};
  TrialPoint *points;
  const double **responses =
      respond(s, s->importance.points + first * fit->p, count, &points, kept ? kept : &scratch);
  for (size_t t = 0; responses && t < count; t++) {
    const double cost = fit_cost(fit, responses[t]);
    s->importance.log_densities[first + t] = isnan(cost) ? -INFINITY : constant - cost / 2;
    s->responses[first + t] = kept ? responses[t] : NULL;
    for (size_t g = 1; responses[t] && g < fit->ngroups; g++)
      s->squares[(first + t) * fit->ngroups + g] =
          fit->sizes[g] > 0 ? fmax(fit_sum_squares(fit, responses[t], g), fit->floors[g]) : 0;
    if (!responses[t] && !*reason)
      *reason = arena_printf(s->arena, "%s", points[t].reason);
  }
  return responses != NULL;
}

static bool run_round(Sampling *s) {
  const Importance *im = &s->importance;
  const Fit *fit = &s->objective->fit;
  const size_t round = im->nrounds - 1, size = im->round_size, most = posterior_batch_size(fit);
  const size_t nkept = (size_t)(KEPT_VALUES / (double)(size * fit->width));
  if (nkept && round >= nkept) {
    arena_free(&s->rounds[round - nkept]);
    memset((void *)(s->responses + (round - nkept) * size), 0, size * sizeof *s->responses);
  }
  s->inquiry->evaluator->progress.stage =
      arena_printf(s->inquiry->arena, "round %zu of the posterior, %.0f of %.0f effective draws",
                   round + 1, im->effective, im->goal);
  for (size_t done = 0; done < size; done += most)
    if (!run_batch(s, round * size + done, size - done < most ? size - done : most,
                   nkept ? &s->rounds[round] : NULL))
      return false;
  return true;
}

typedef struct {
  double mean, sd;
} ScoreMoments;

static ScoreMoments moments_of(const Importance *im, size_t j) {
  const double *scores = im->points + im->first * im->d + j;
  double mean = 0, squares = 0;
  for (size_t i = 0; i < im->count; i++)
    mean += im->weights[i] * scores[i * im->d];
  for (size_t i = 0; i < im->count; i++)
    squares += im->weights[i] * pow(scores[i * im->d] - mean, 2);
  return (ScoreMoments){mean, sqrt(squares)};
}

// Whether the sample can be trusted to have found the main mode. The weights may be even about one
// spike among thousands. But no second descent would find that spike. Nor could the sampling climb
// higher than the best descent, as it does where descents stall at a jump.
static bool is_borne_out(const Sampling *s) {
  const size_t d = s->importance.d;
  const double reached =
      fit_log_constant(&s->objective->fit) - s->inquiry->verdict->best->descent.cost / 2;
  for (size_t i = 0; i < s->importance.count; i++)
    if (s->importance.log_densities[s->importance.first + i] > reached + CLEARLY_HIGHER)
      return true;
  ScoreMoments *moments = ARENA_NEW(s->arena, ScoreMoments, d);
  for (size_t j = 0; j < d; j++)
    moments[j] = moments_of(&s->importance, j);
  size_t count = 0;
  for (const double *end = s->survey->ends; end < s->survey->ends + s->survey->nends * d;
       end += d) {
    bool is_near = true;
    for (size_t j = 0; j < d; j++)
      is_near &= fabs(end[j] - moments[j].mean) <= WITHIN_REACH * moments[j].sd;
    count += is_near;
  }
  return count > 1;
}

// The scores end, so a posterior that lies further out would pile up where they do. Gives the name
// of an unknown that comes near there, or NULL.
static const char *find_cut_off(const Sampling *s) {
  const Importance *im = &s->importance;
  for (size_t j = 0; j < im->d; j++) {
    double weight = 0;
    for (size_t i = 0; i < im->count; i++)
      if (fabs(im->points[(im->first + i) * im->d + j]) > OFF_THE_CHART - 1)
        weight += im->weights[i];
    if (weight > 0.01)
      return s->inquiry->cal->unknowns[j].name;
  }
  return NULL;
}

// Next to a bound, a large score says only that the prior is wide.
static void warn_of_conflict(const Inquiry *q, const Unknown *unknown, double score) {
  const Distribution *d = &unknown->setting->distribution;
  const double end = score > 0 ? d->high : d->low;
  if (fabs(score) > FAR_OUT && (isinf(end) || (end == 0 && d->family == LOG_NORMAL)))
    inquiry_warn(
        q, CODE(prior_conflict),
        "the data contradict the prior of %s: its posterior lies %.2g standard deviations out "
        "in that. Check the prior and its units",
        unknown->name, fabs(score));
}

// Whether a stretch with next to no weight splits the middle of a sorted sample.
static bool has_gap(const WeightedValue *sorted, size_t count, double width) {
  double below = 0, at_last = 0, last = sorted[0].value;
  for (const WeightedValue *v = sorted; v < sorted + count; v++) {
    below += v->weight;
    if (below < at_last + 1e-3)
      continue;
    if (at_last > 0.025 && at_last < 0.975 && v->value - last > width / 4)
      return true;
    at_last = below;
    last = v->value;
  }
  return false;
}

// The weighted points are more exact than the draws that stand for them. An unknown presses on a
// bound if that is as close to its interval as it is for half a normal distribution, or nearly.
static void describe_unknown(const Sampling *s, size_t j, WeightedValue *sample) {
  const Inquiry *q = s->inquiry;
  const Importance *im = &s->importance;
  const Unknown *unknown = &q->cal->unknowns[j];
  double *const *figures = q->found->figures;
  for (size_t i = 0; i < im->count; i++) {
    const double score = im->points[(im->first + i) * im->d + j];
    sample[i] = (WeightedValue){unknown_value(s->objective, j, score), im->weights[i]};
  }
  const double median = describe_sample(q->found, j, sample, im->count);
  const double ends[] = {figures[FIGURE_LOWER][j], figures[FIGURE_UPPER][j]};
  const double bounds[] = {unknown->setting->distribution.low, unknown->setting->distribution.high};
  if (!fit_uses(s->objective, q->fit, j))
    return;
  const ScoreMoments score = moments_of(im, j);
  warn_of_conflict(q, unknown, score.mean);
  figures[FIGURE_IDENTIFIABLE][j] = score.sd < LIKE_THE_PRIOR;
  if (figures[FIGURE_IDENTIFIABLE][j] == 0)
    inquiry_warn(q, CODE(unidentifiable),
                 "the data say little of %s: its posterior is nearly as wide as its prior",
                 unknown->name);
  for (int side = 0; side < 2 && figures[FIGURE_IDENTIFIABLE][j] != 0; side++) {
    const double beyond = is_multiplicative(unknown->setting)
                              ? log(bounds[side] / ends[side]) / log(ends[side] / median)
                              : (bounds[side] - ends[side]) / (ends[side] - median);
    if (!(fabs(beyond) < 0.1))
      continue;
    figures[FIGURE_AT_BOUND][j] = 1;
    inquiry_warn(q, CODE(at_bound), "%s presses on its %s bound, %g, so that shapes its posterior",
                 unknown->name, side ? "upper" : "lower", bounds[side]);
  }
  if (has_gap(sample, im->count, ends[1] - ends[0]))
    inquiry_warn(q, CODE(separate_modes),
                 "the posterior of %s has separate modes, so its mean may lie where no draw does",
                 unknown->name);
}

// Given the unknowns, the variance of a group is its sum of squares over a chi-square variate.
static void take_draws(const Sampling *s, const size_t *chosen) {
  const Inquiry *q = s->inquiry;
  const Fit *fit = &s->objective->fit;
  PosteriorDraws *p = &q->found->posterior;
  RandomStream stream = {inquiry_key(q, "sigmas"), 0};
  p->log_densities = ARENA_NEW(q->arena, double, q->ndraws);
  p->scales = ARENA_NEW(q->arena, double, q->ndraws * fit->ngroups);
  for (size_t k = 0; k < q->ndraws; k++) {
    for (size_t j = 0; j < fit->p; j++)
      q->found->draws[k * draw_width(q->cal) + j] =
          unknown_value(s->objective, j, s->importance.points[chosen[k] * fit->p + j]);
    p->log_densities[k] = s->importance.log_densities[chosen[k]];
    p->scales[k * fit->ngroups] = 1;
    for (size_t g = 1; g < fit->ngroups; g++)
      if (fit->sizes[g] > 0)
        p->scales[k * fit->ngroups + g] = sqrt(s->squares[chosen[k] * fit->ngroups + g] /
                                               stream_chi_square(&stream, fit->sizes[g]));
  }
}

// Gives the responses of the first `count` draws, or NULL if a case is pending. Those that were not
// kept are solved again.
static const double **recall_responses(const Sampling *s, const size_t *chosen, size_t count) {
  const size_t d = s->importance.d;
  const double **responses = ARENA_NEW(s->arena, const double *, count);
  double *points = ARENA_NEW(s->arena, double, count *d);
  size_t nlost = 0;
  for (size_t k = 0; k < count; k++)
    if (!(responses[k] = s->responses[chosen[k]]))
      memcpy(points + nlost++ * d, s->importance.points + chosen[k] * d, d * sizeof *points);
  const double **again = nlost ? respond(s, points, nlost, NULL, s->arena) : responses;
  for (size_t k = 0, next = 0; again && k < count; k++)
    responses[k] = responses[k] ? responses[k] : again[next++];
  return again ? responses : NULL;
}

static bool predict(const Sampling *s, const size_t *chosen) {
  const Inquiry *q = s->inquiry;
  const Fit *data = &s->objective->data;
  const bool keeps_all = posterior_keeps_responses(q->starts->study);
  const double room = fmax(FEWEST_FOR_BANDS, KEPT_VALUES / (double)data->n);
  const size_t nbanded = (size_t)fmin(fmin(DRAWS_FOR_BANDS, (double)q->ndraws), room);
  const double **responses = recall_responses(s, chosen, keeps_all ? q->ndraws : nbanded);
  if (!responses)
    return false;
  PosteriorDraws *p = &q->found->posterior;
  p->responses = keeps_all ? array_of_nans(q->arena, q->ndraws * data->n) : NULL;
  for (size_t k = 0; keeps_all && k < q->ndraws; k++)
    if (responses[k])
      memcpy(p->responses + k * data->n, responses[k], data->n * sizeof(double));
  const NoiseLaw law = {data, p->scales, data->ngroups, NULL, 1};
  bands_from_draws(q->found, &law, responses, nbanded, 0, data->n);
  return predict_held_out(q, &law, NULL);
}

static void judge_sampling(const Sampling *s) {
  const Inquiry *q = s->inquiry;
  const Importance *im = &s->importance;
  const char *cut_off = find_cut_off(s);
  q->found->posterior.is_converged = im->effective >= im->goal && !cut_off && is_borne_out(s);
  if (cut_off)
    inquiry_warn(
        q, CODE(posterior_unconverged),
        "the posterior did not converge, so do not trust it: the data put %s further out in "
        "its prior than can be sampled. Widen that prior",
        cut_off);
  else if (im->effective < im->goal)
    inquiry_warn(
        q, CODE(posterior_unconverged),
        "the posterior did not converge, so do not trust it: %zu rounds gave %.0f effective "
        "draws of the %.0f that it needs. The model may be rough, or the unknowns too many",
        im->nrounds, im->effective, im->goal);
  else if (!q->found->posterior.is_converged)
    inquiry_warn(
        q, CODE(posterior_unconverged),
        "the posterior did not converge, so do not trust it: at most one of %zu searches led to "
        "it, so there may be other modes. Add starts, or narrow the priors",
        s->survey->nends);
  double nfailed = 0;
  for (size_t i = (im->nrounds - 1) * im->round_size; i < im->nrounds * im->round_size; i++)
    nfailed += isinf(im->log_densities[i]) && isfinite(im->log_own[i]);
  if (nfailed > NOTABLE_FAILURES * (double)im->round_size && s->reasons[im->nrounds - 1])
    inquiry_warn(
        q, CODE(failed_trials),
        "%.0f%% of the last round's points failed, and the posterior takes such values to be "
        "impossible; the first: %s",
        100 * nfailed / (double)im->round_size, s->reasons[im->nrounds - 1]);
}

static bool conclude(Sampling *s) {
  const Inquiry *q = s->inquiry;
  Importance *im = &s->importance;
  do {
    if (!run_round(s))
      return false;
  } while (importance_advance(im));
  PosteriorDraws *p = &q->found->posterior;
  p->log_evidence = im->log_evidence;
  p->effective = im->effective;
  p->rounds += (double)im->nrounds;
  p->cases += (double)(im->nrounds * im->round_size * count_cases_per_point(q->starts->study));
  judge_sampling(s);
  if (im->effective == 0)
    return true;
  WeightedValue *sample = ARENA_NEW(s->arena, WeightedValue, im->count);
  for (size_t j = 0; j < im->d; j++)
    describe_unknown(s, j, sample);
  size_t *chosen = ARENA_NEW(s->arena, size_t, q->ndraws);
  importance_resample(im, q->ndraws, chosen);
  take_draws(s, chosen);
  draw_specimens(q);
  correlate_draws(q, 0);
  return predict(s, chosen);
}

// The share of a range that lies below a value is linear in that value, or in its logarithm. For a
// normal or lognormal prior, the score itself is.
static const ChartAxis *make_chart(const Calibration *cal, bool takes_logarithms, Arena *arena) {
  ChartAxis *chart = ARENA_NEW(arena, ChartAxis, cal->nunknowns);
  for (size_t j = 0; j < cal->nunknowns; j++) {
    const Distribution *d = &cal->unknowns[j].setting->distribution;
    if (takes_logarithms && d->family == UNIFORM && d->low >= 0)
      chart[j] = (ChartAxis){CHART_LOGARITHM, d->low / (d->high - d->low)};
    else if (d->family == UNIFORM || d->family == LOG_UNIFORM)
      chart[j].kind = CHART_SHARE;
  }
  return chart;
}

bool conclude_posterior(Inquiry *q, const ModeSurvey *survey) {
  const Objective *o = &q->starts->objective;
  const size_t nprobes = test_assumptions(q, survey->proposal.parts);
  if (!nprobes)
    return false;
  warn_of_check(q);
  q->found->posterior.rounds = (double)survey->rounds + 1;
  q->found->posterior.cases =
      (double)((survey->points + nprobes) * count_cases_per_point(o->study));
  SCOPED Arena own = {0};
  const size_t size = posterior_round_size(q->cal), most = MOST_IMPORTANCE_ROUNDS * size;
  Sampling s = {q,
                o,
                survey,
                {o->fit.p, size, fmax(FEWEST_EFFECTIVE, (double)q->ndraws),
                 .key = inquiry_key(q, "posterior")},
                ARENA_NEW(&own, double, most * o->fit.ngroups),
                ARENA_NEW(&own, const double *, most),
                ARENA_NEW(&own, const char *, MOST_IMPORTANCE_ROUNDS),
                .arena = &own};
  for (size_t c = 0; c < OTHER_CHARTS; c++)
    s.importance.charts[c] = make_chart(q->cal, c == 1, &own);
  importance_start(&s.importance, &survey->proposal, &own);
  const bool is_finished = conclude(&s);
  for (size_t round = 0; round < MOST_IMPORTANCE_ROUNDS; round++)
    arena_free(&s.rounds[round]);
  return is_finished;
}
