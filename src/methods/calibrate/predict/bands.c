#include "methods/calibrate/predict/bands.h"

#include "base/special.h"

enum { HELD_OUT_DRAWS = 512, FEWEST_DRAWS = 40, MOST_ITERATIONS = 60 };
#define MOST_VALUES 3e7 // The most values of responses that are held at once.

double noise_of(const NoiseLaw *law, size_t draw, size_t i, double fitted) {
  const Fit *data = law->data;
  const double sigma =
      law->scales[draw * law->stride + data->group[i]] * fit_sigma(data, i, fitted);
  if (!law->quantities)
    return sigma;
  const QuantityNoise *q = &law->quantities[data->origins[i].quantity];
  return sqrt(q->constant * sigma * sigma + q->growth * fitted * fitted);
}

double *find_scales(const Fit *data, const double *response, const double *weights, Arena *arena) {
  double *scales = ARENA_NEW(arena, double, data->ngroups);
  scales[0] = 1;
  for (size_t i = 0; i < data->n; i++)
    scales[data->group[i]] = 1 / (weights[i] * fit_sigma(data, i, response[i]));
  return scales;
}

// A mixture of normal distributions with equal weights.
typedef struct {
  size_t count;
  double *means, *sds;
  double mean, sd; // These are of the whole mixture.
} NormalMixture;

// Newton's method, within a bracket that Cantelli's inequality gives.
static double mixture_quantile(const NormalMixture *m, double z) {
  const double target = normal_cdf(z) * (double)m->count;
  double low = m->mean - 7 * m->sd, high = m->mean + 7 * m->sd, x = m->mean + z * m->sd;
  for (int iteration = 0; iteration < MOST_ITERATIONS && m->sd > 0; iteration++) {
    double below = 0, density = 0;
    for (size_t k = 0; k < m->count; k++) {
      const double score = (x - m->means[k]) / m->sds[k];
      below += m->sds[k] > 0 ? normal_cdf(score) : x >= m->means[k];
      density += m->sds[k] > 0 ? exp(-score * score / 2) / m->sds[k] : 0;
    }
    *(below < target ? &low : &high) = x;
    const double newton = x + (target - below) * sqrt(2 * M_PI) / density;
    x = newton >= low && newton <= high ? newton : (low + high) / 2;
    if (high - low < 1e-6 * m->sd ||
        (x == newton && fabs(target - below) < 1e-3 * (double)m->count))
      break;
  }
  return x;
}

void bands_from_draws(Conclusion *c, const NoiseLaw *law, const double *const *responses,
                      size_t count, size_t first, size_t end) {
  SCOPED Arena scratch = {0};
  double *room = ARENA_NEW(&scratch, double, 2 * count);
  for (size_t i = first; i < end; i++) {
    NormalMixture m = {.means = room, .sds = room + count};
    double sigmas = 0, squares = 0;
    for (size_t k = 0; k < count; k++) {
      if (!responses[k])
        continue;
      const double value = responses[k][i], offset = value - m.mean;
      const double sigma = noise_of(law, k, i, value);
      m.means[m.count] = value;
      m.sds[m.count++] = law->inflation * sigma;
      m.mean += offset / (double)m.count;
      squares += offset * (value - m.mean) + pow(law->inflation * sigma, 2);
      sigmas += sigma;
    }
    if (!m.count)
      continue;
    m.sd = sqrt(squares / (double)m.count);
    c->fitted[i] = m.mean;
    c->sigma[i] = sigmas > 0 ? sigmas / (double)m.count : NAN;
    c->bands[0][i] = mixture_quantile(&m, -NORMAL_975);
    c->bands[1][i] = mixture_quantile(&m, NORMAL_975);
  }
}

// The errors are weighed as every chi-square is, so that the fits of a list can be compared.
static void score(const Inquiry *q, Arena *scratch) {
  const Fit *data = &q->starts->objective.data;
  const double *scales =
      find_scales(data, q->starts->lowest->response, q->starts->weights, scratch);
  Conclusion *c = q->found;
  double squares = 0, nweighed = 0, held = 0;
  for (size_t i = q->cal->nfitted; i < q->cal->nmeasurements; i++) {
    const double value = data->observed[i], scale = scales[data->group[i]];
    squares += scale > 0 ? pow((value - c->fitted[i]) / (scale * fit_sigma(data, i, value)), 2) : 0;
    nweighed += scale > 0;
    held +=
        isnan(c->bands[0][i]) ? NAN : (double)(value >= c->bands[0][i] && value <= c->bands[1][i]);
  }
  // Values of a kind that was not fitted have no sigma, and count only if there are no others.
  for (size_t i = q->cal->nfitted; nweighed == 0 && i < q->cal->nmeasurements; i++)
    squares += pow(data->observed[i] - c->fitted[i], 2);
  const double count = (double)(q->cal->nmeasurements - q->cal->nfitted);
  c->held_out_error = sqrt(squares / (nweighed > 0 ? nweighed : count));
  c->held_out_coverage = held / count;
}

// Chance leaves a twentieth outside, and far more where the values of an experiment err together.
static void warn_of_held_out(const Inquiry *q, const NoiseLaw *law, const TrialPoint *points,
                             size_t count) {
  size_t nfailed = 0;
  const char *reason = NULL;
  for (size_t k = 0; k < count; k++) {
    nfailed += points[k].status != GAMBOL_STATUS_OK;
    reason = reason || !points[k].status ? reason : points[k].reason;
  }
  if (nfailed)
    inquiry_warn(
        q, CODE(failed_trials),
        "%zu of the %zu draws for the held-out experiments failed, and their bands leave those "
        "out; the first: %s",
        nfailed, count, reason);
  for (size_t i = q->cal->nfitted; i < q->cal->nmeasurements; i++)
    if (law->scales[law->data->group[i]] == 0) {
      inquiry_warn(
          q, CODE(band_without_noise),
          "the band of %s has no noise in it, since nothing like it is fitted; state its sigma",
          q->cal->quantities[q->cal->measurements[i].quantity].name);
      break;
    }
  const double values = (double)(q->cal->nmeasurements - q->cal->nfitted);
  if (q->found->held_out_coverage < 0.8 - 1 / values)
    inquiry_warn(
        q, CODE(poor_coverage),
        "the bands hold only %.0f%% of the held-out values: the model does not carry over to "
        "them, or their specimens differ",
        100 * q->found->held_out_coverage);
}

bool predict_held_out(const Inquiry *q, const NoiseLaw *law, const double *centre) {
  const Calibration *cal = q->cal;
  if (cal->nfitted == cal->nmeasurements)
    return true;
  const double room = fmax(FEWEST_DRAWS, MOST_VALUES / (double)cal->nmeasurements);
  const size_t count = (size_t)fmin(fmin(HELD_OUT_DRAWS, (double)q->ndraws), room);
  SCOPED Arena scratch = {0};
  TrialPoint *points = ARENA_NEW(&scratch, TrialPoint, count + 1);
  for (size_t k = 0; k < count + (centre != NULL); k++) {
    const double *draw = k < count ? q->found->draws + k * draw_width(cal) : centre;
    points[k] = (TrialPoint){calibration_values(q->starts->study, q->fit, draw,
                                                draw + new_specimen_column(cal, 0), &scratch),
                             .is_tight = q->is_tight};
  }
  q->evaluator->progress.stage = "predicting the held-out experiments";
  if (!evaluate_held_out(q->evaluator, points, count + (centre != NULL), &scratch))
    return false;
  const double **responses = ARENA_NEW(&scratch, const double *, count);
  for (size_t k = 0; k < count; k++)
    responses[k] = points[k].status ? NULL : points[k].response;
  bands_from_draws(q->found, law, responses, count, cal->nfitted, cal->nmeasurements);
  for (size_t i = cal->nfitted; centre && !points[count].status && i < cal->nmeasurements; i++)
    q->found->fitted[i] = points[count].response[i];
  score(q, &scratch);
  warn_of_held_out(q, law, points, count);
  return true;
}
