#include "methods/calibrate/write/groups.h"

#include "base/arrays.h"
#include "engine/netcdf/amend.h"
#include "methods/calibrate/posterior/posterior.h"
#include "methods/random.h"

// The draws are independent. They are dealt into chains only since ArviZ expects several.
enum { CHAINS = 4 };
#define TIE_BREAK 1e-10 // The most that is added to the logarithm of a likelihood.

// It collects the variables of one group at a time.
typedef struct {
  const FitInference *inference;
  const Study *study;
  const Calibration *cal;
  size_t nfits, ndraws;
  Dimension dimensions[MAX_RANK]; // They are `chain`, `draw` and the lists.
  size_t rank;
  Amendment *variables;
  size_t count;
  Arena *arena;
} GroupWriter;

static void add_variable_on(GroupWriter *w, Field field, const Dimension *dimensions, size_t rank,
                            const double *values) {
  Dimension *own = ARRAY_COPY(w->arena, dimensions, rank);
  *ARENA_PUSH(w->arena, w->variables, w->count) = (Amendment){field, own, rank, values};
}

static void add_numbering(GroupWriter *w, Dimension dimension, const char *doc) {
  double *numbers = ARENA_NEW(w->arena, double, dimension.length);
  for (size_t i = 0; i < dimension.length; i++)
    numbers[i] = (double)i;
  add_variable_on(w, (Field){dimension.name, "1", doc, .type = VALUE_INTEGER}, &dimension, 1,
                  numbers);
}

static void add_draw_coordinates(GroupWriter *w) {
  add_numbering(w, w->dimensions[0], "Number of the chain");
  add_numbering(w, w->dimensions[1], "Number of the draw");
  for (size_t a = 0; a < w->study->naxes; a++)
    add_variable_on(w, setting_field(w->study->axes[a], w->arena), &w->dimensions[2 + a], 1,
                    w->study->axes[a]->values);
}

// Returns room for its values, [draws][fits], and then along `own` if that has a name.
static double *add_per_draw(GroupWriter *w, Field field, Dimension own) {
  double *values = array_of_nans(w->arena, w->ndraws * w->nfits * (own.name ? own.length : 1));
  w->dimensions[w->rank] = own;
  add_variable_on(w, field, w->dimensions, w->rank + (own.name != NULL), values);
  return values;
}

// The fit that draw i belongs to, where the draws of all fits are in the order of the groups.
static const Conclusion *conclusion_at(const GroupWriter *w, size_t i) {
  return &w->inference->conclusions[i % w->nfits];
}

static void list_posterior(GroupWriter *w) {
  const Calibration *cal = w->cal;
  const Fit *data = &w->inference->starts.objective.data;
  add_draw_coordinates(w);
  for (size_t j = 0; j < count_parameters(cal); j++) {
    const Field own = setting_field(parameter_setting(cal, j), w->arena);
    const Field field = {parameter_name(cal, j, w->arena), own.units, own.doc,
                         .logarithmic = own.logarithmic};
    double *values = add_per_draw(w, field, (Dimension){0});
    for (size_t i = 0; i < w->ndraws * w->nfits; i++)
      values[i] = conclusion_at(w, i)->draws[i / w->nfits * draw_width(cal) + j];
  }
  for (size_t q = 0; q < cal->nquantities; q++) {
    size_t m = 0;
    while (m < data->n && (cal->measurements[m].quantity != q || !data->group[m]))
      m++;
    if (m == data->n)
      continue;
    const Quantity *own = &cal->quantities[q];
    const Field field = {arena_printf(w->arena, "%s_sigma", own->name), own->units,
                         .doc = "Standard deviation of the noise, where none is stated"};
    double *values = add_per_draw(w, field, (Dimension){0});
    for (size_t i = 0; i < w->ndraws * w->nfits; i++) {
      const double *scales = conclusion_at(w, i)->posterior.scales;
      values[i] = scales ? scales[i / w->nfits * data->ngroups + data->group[m]] : NAN;
    }
  }
}

static void list_sample_stats(GroupWriter *w) {
  add_draw_coordinates(w);
  const Field field = {"lp", "1",
                       .doc = "Logarithm of likelihood times prior, in the normal scores"};
  double *values = add_per_draw(w, field, (Dimension){0});
  for (size_t i = 0; i < w->ndraws * w->nfits; i++) {
    const double *densities = conclusion_at(w, i)->posterior.log_densities;
    values[i] = densities ? densities[i / w->nfits] : NAN;
  }
}

// Appends the fitted measurements of a quantity to `order`, as the files have them. Gives their
// count.
static size_t order_measurements(const GroupWriter *w, size_t quantity, size_t *order) {
  size_t *at_row = ARENA_NEW(w->arena, size_t, w->cal->nobservations), count = 0;
  for (size_t m = 0; m < w->cal->nfitted; m++)
    if (w->cal->measurements[m].quantity == quantity)
      at_row[w->cal->measurements[m].observation] = m + 1;
  for (size_t row = 0; row < w->cal->nobservations; row++)
    if (at_row[row])
      order[count++] = at_row[row] - 1;
  return count;
}

// Its coordinate is the number of each value's row on the root's `observation`.
static Dimension add_observations(GroupWriter *w, const char *name, const size_t *order,
                                  size_t count) {
  const Dimension dimension = {arena_printf(w->arena, "%s_observation", name), count};
  double *rows = ARENA_NEW(w->arena, double, count);
  for (size_t k = 0; k < count; k++)
    rows[k] = (double)w->cal->measurements[order[k]].observation;
  add_variable_on(w,
                  (Field){dimension.name, "1", "Number of the observation", .type = VALUE_INTEGER},
                  &dimension, 1, rows);
  return dimension;
}

// With a stream, the values are new measurements. Without, they are the logarithms of the
// likelihood.
static void fill_per_value(const GroupWriter *w, const size_t *order, size_t count,
                           RandomStream *stream, double *values) {
  const Fit *data = &w->inference->starts.objective.data;
  for (size_t i = 0; i < w->ndraws * w->nfits; i++) {
    const PosteriorDraws *p = &conclusion_at(w, i)->posterior;
    const size_t draw = i / w->nfits;
    for (size_t k = 0; p->responses && k < count; k++) {
      const size_t m = order[k];
      const double fitted = p->responses[draw * data->n + m];
      const double sigma =
          p->scales[draw * data->ngroups + data->group[m]] * fit_sigma(data, m, fitted);
      values[i * count + k] =
          stream ? fitted + sigma * stream_normal(stream)
                 : -pow((data->observed[m] - fitted) / sigma, 2) / 2 - log(sigma * sqrt(2 * M_PI));
    }
  }
}

// ArviZ 1.3 refuses a value whose likelihood is the same in all draws, such as a position at t = 0.
// Each draw of such a value gets a slightly different offset, which changes no estimate.
static void break_ties(double *values, size_t ndraws, size_t stride) {
  for (size_t i = 0; i < ndraws; i++)
    if (!(fabs(values[i * stride] - values[0]) < TIE_BREAK))
      return;
  for (size_t i = 0; i < ndraws; i++)
    values[i * stride] += TIE_BREAK * (double)i / (double)ndraws;
}

// ArviZ's `loo` takes a single variable, so several quantities share one.
static void list_log_likelihood(GroupWriter *w) {
  size_t *order = ARENA_NEW(w->arena, size_t, w->cal->nfitted), count = 0;
  for (size_t q = 0; q < w->cal->nquantities; q++)
    count += order_measurements(w, q, order + count);
  const size_t first = w->cal->measurements[order[0]].quantity;
  const bool is_alone = first == w->cal->measurements[order[count - 1]].quantity;
  const char *name = is_alone ? w->cal->quantities[first].name : "all_outputs";
  const Dimension own =
      is_alone ? add_observations(w, name, order, count) : (Dimension){"measurement", count};
  add_draw_coordinates(w);
  const Field field = {name, "1", .doc = "Logarithm of the likelihood of each value"};
  double *values = add_per_draw(w, field, own);
  fill_per_value(w, order, count, NULL, values);
  for (size_t k = 0; k < w->nfits * count; k++)
    break_ties(values + k, w->ndraws, w->nfits * count);
}

static void list_quantities(GroupWriter *w, RandomStream *stream) {
  size_t *order = ARENA_NEW(w->arena, size_t, w->cal->nfitted);
  for (size_t q = 0; q < w->cal->nquantities; q++) {
    const Quantity *quantity = &w->cal->quantities[q];
    const size_t count = order_measurements(w, q, order);
    if (!count)
      continue;
    const Dimension own = add_observations(w, quantity->name, order, count);
    const Field field = {quantity->name, quantity->units,
                         .doc = stream ? "A new measurement" : "As measured"};
    if (stream) {
      fill_per_value(w, order, count, stream, add_per_draw(w, field, own));
      continue;
    }
    double *observed = ARENA_NEW(w->arena, double, count);
    for (size_t k = 0; k < count; k++)
      observed[k] = w->cal->measurements[order[k]].value;
    add_variable_on(w, field, &own, 1, observed);
  }
}

static void list_observed_data(GroupWriter *w) {
  list_quantities(w, NULL);
}

static void list_posterior_predictive(GroupWriter *w) {
  add_draw_coordinates(w);
  list_quantities(w, &(RandomStream){hash_text(w->study->seed, "measurements"), 0});
}

int write_posterior_groups(const FitInference *inference, const Result *result, Error *err) {
  static const struct {
    const char *name;
    void (*list)(GroupWriter *);
    bool needs_responses;
  } groups[] = {{"posterior", list_posterior, false},
                {"sample_stats", list_sample_stats, false},
                {"log_likelihood", list_log_likelihood, true},
                {"posterior_predictive", list_posterior_predictive, true},
                {"observed_data", list_observed_data, false}};
  const Study *study = inference->starts.study;
  const size_t nchains = inference->ndraws % CHAINS ? 1 : CHAINS;
  for (size_t g = 0; g < sizeof groups / sizeof *groups; g++) {
    if (groups[g].needs_responses && !posterior_keeps_responses(study))
      continue;
    SCOPED Arena scratch = {0};
    GroupWriter w = {inference,         study,
                     study->plan,       study_count_lists(study),
                     inference->ndraws, {{"chain", nchains}, {"draw", inference->ndraws / nchains}},
                     2 + study->naxes,  .arena = &scratch};
    for (size_t a = 0; a < study->naxes; a++)
      w.dimensions[2 + a] = (Dimension){study->axes[a]->name, study->axes[a]->count};
    groups[g].list(&w);
    if (amend_add_group(result, groups[g].name, w.variables, w.count, err))
      return -1;
  }
  return 0;
}
