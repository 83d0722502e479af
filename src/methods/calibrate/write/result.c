#include "methods/calibrate/write/result.h"

#include "base/arrays.h"
#include "engine/netcdf/amend.h"
#include "engine/resume/contents.h"
#include "methods/calibrate/write/groups.h"

#include <string.h>

enum { FIELD_EVALUATIONS = COMMON_FIELDS, FIELD_CHI_SQUARE, FIRST_UNKNOWN };

static const Record *search_record(const Multistart *o, size_t number, Arena *arena) {
  const FitStart *s = &o->searches[number];
  const bool has_point = search_has_point(s);
  const char *reason = s->doubt                             ? s->doubt
                       : s->status <= GAMBOL_STATUS_PENDING ? ""
                       : has_point                          ? "the search did not converge"
                                                            : s->reason;
  const Record header = {.kind = s->is_checked ? RECORD_VERIFIED : RECORD_RESULT,
                         .status = (uint8_t)(s->doubt ? GAMBOL_STATUS_UNCONVERGED : s->status),
                         .attempts = 1,
                         .nvalues = (uint32_t)(FIRST_UNKNOWN + o->objective.fit.p + s->is_checked),
                         .reason_length = (uint32_t)strlen(reason)};
  Record *record = arena_alloc(arena, 1, record_size(&header));
  *record = header;
  memcpy(record_reason(record), reason, header.reason_length);
  double *values = record_values(record);
  if (has_point)
    memcpy(values, s->common, COMMON_FIELDS * sizeof *values);
  else
    values[FIELD_TIME_REACHED] = s->failures ? s->failure_time : NAN;
  values[FIELD_SECONDS] = s->seconds;
  values[FIELD_EVALUATIONS] = (double)s->evaluations;
  values[FIELD_CHI_SQUARE] = s->chi_square;
  for (size_t j = 0; j < o->objective.fit.p; j++)
    values[FIRST_UNKNOWN + j] = has_point ? unknown_value(&o->objective, j, s->descent.x[j]) : NAN;
  if (s->is_checked)
    values[FIRST_UNKNOWN + o->objective.fit.p + CHECK_DIFFERENCE] = s->difference;
  return record;
}

const Record **fit_records(const Multistart *o, Arena *arena) {
  const Record **records = ARENA_NEW(arena, const Record *, o->study->ncases);
  for (size_t number = 0; number < o->study->ncases; number++)
    records[number] = search_record(o, number, arena);
  return records;
}

// Once a variable has failed, the later ones are not written.
typedef struct {
  const FitInference *inference;
  const Study *study;
  const Calibration *cal;
  size_t nfits;
  const Result *result;
  Arena *arena;
  int status;
  Error *err;
} FitWriter;

// A name that the study has given to something of its own stays with that.
static void put_per_fit(FitWriter *w, Field field, const Dimension *own, size_t nown,
                        const double *values) {
  const Setting *s = study_setting_named(w->study, field.name);
  if (!result_find(w->result, field.name) &&
      !(s && study_is_overridden(w->study, (size_t)(s - w->study->settings))))
    w->status =
        w->status || amend_add(w->result, &(Amendment){field, own, nown, values}, 1, w->err);
}

static void put_per_observation(FitWriter *w, Field field, const double *values) {
  const Dimension observation = {"observation", w->cal->nobservations};
  w->status = w->status || amend_add_plain(w->result, &field, &observation, 1, values, w->err);
}

static void put_estimates(FitWriter *w) {
  static const Field fields[NFIGURES] = {
      {"estimate", "1", .doc = "Estimate, in the parameter's own units"},
      {"standard_error", "1", .doc = "Standard error, in the parameter's own units"},
      {"lower", "1", .doc = "Lower end of the 95% interval, within the range"},
      {"upper", "1", .doc = "Upper end of the 95% interval, within the range"},
      {"at_bound", "1", "Whether the estimate is an end of its range", .type = VALUE_INTEGER},
      {"identifiable", "1", "Whether the data fix the parameter", .type = VALUE_INTEGER}};
  const size_t p = count_parameters(w->cal);
  const Conclusion *found = w->inference->conclusions;
  const Dimension dimensions[] = {{"parameter", p}, {"parameter_2", p}};
  const char **names = ARENA_NEW(w->arena, const char *, p);
  for (size_t j = 0; j < p; j++)
    names[j] = parameter_name(w->cal, j, w->arena);
  for (size_t d = 0; d < 2; d++) {
    const Field field = {dimensions[d].name, "1",        "Unknown", VALUE_WORD,
                         .words = names,     .nwords = p};
    w->status = w->status || amend_add_words(w->result, &field, w->err);
  }
  double *values = ARENA_NEW(w->arena, double, w->nfits *p *p);
  for (int what = 0; what < NFIGURES; what++) {
    for (size_t i = 0; i < w->nfits * p; i++)
      values[i] = found[i / p].figures[what][i % p];
    put_per_fit(w, fields[what], dimensions, 1, values);
  }
  for (size_t f = 0; f < w->nfits; f++)
    memcpy(values + f * p * p, found[f].correlation, p * p * sizeof(double));
  put_per_fit(w, (Field){"correlation", "1", .doc = "Correlation of the estimates"}, dimensions, 2,
              values);
}

// Writes the draws that later studies take with `design: {from: FILE}`. An unknown with specimens
// gets the values of new specimens.
static void put_draws(FitWriter *w) {
  const Calibration *cal = w->cal;
  const size_t ndraws = w->inference->ndraws;
  Dimension dimension = {"fit_draw", ndraws};
  while (study_setting_named(w->study, dimension.name))
    dimension.name = arena_printf(w->arena, "%s_", dimension.name);
  double *values = ARENA_NEW(w->arena, double, w->nfits *ndraws);
  for (size_t j = 0, set = 0; j < cal->nunknowns;) {
    const Setting *s = cal->unknowns[j].setting;
    const size_t column = s->has_specimens ? new_specimen_column(cal, set) : j;
    j += s->has_specimens ? cal->specimens[set++].count : 1;
    for (size_t i = 0; i < w->nfits * ndraws; i++)
      values[i] =
          w->inference->conclusions[i / ndraws].draws[i % ndraws * draw_width(cal) + column];
    const Field own = setting_field(s, w->arena);
    put_per_fit(w,
                (Field){arena_printf(w->arena, "%s_draws", s->name), own.units,
                        .doc = arena_printf(w->arena, "%s, drawn for a new experiment", own.doc)},
                &dimension, 1, values);
  }
}

// Rates a fit among those of the lists, where lower is better. It is NaN if the fit has no result.
static double demerit(const FitWriter *w, size_t f) {
  const BestFit *v = &w->inference->starts.verdicts[f];
  const Conclusion *c = &w->inference->conclusions[f];
  return !v->best                                  ? NAN
         : w->cal->method == FIT_POSTERIOR         ? -c->posterior.log_evidence
         : w->cal->nfitted < w->cal->nmeasurements ? c->held_out_error
                                                   : v->best->chi_square;
}

static size_t find_best_fit(const FitWriter *w) {
  size_t best = 0;
  for (size_t f = 1; f < w->nfits; f++)
    if (demerit(w, f) < demerit(w, best) || (isnan(demerit(w, best)) && !isnan(demerit(w, f))))
      best = f;
  return isnan(demerit(w, best)) ? w->nfits : best;
}

enum { COMMON_FIGURES = 9, HELD_OUT_FIGURES = 2, POSTERIOR_FIGURES = 6 };

static void put_quality(FitWriter *w) {
  const Multistart *o = &w->inference->starts;
  const char **cautions = ARENA_NEW(w->arena, const char *, w->nfits);
  const char **codes = ARENA_NEW(w->arena, const char *, w->nfits);
  const char **notes = ARENA_NEW(w->arena, const char *, w->nfits);
  enum { COUNT = COMMON_FIGURES + HELD_OUT_FIGURES + POSTERIOR_FIGURES };
  const Field fields[COUNT] = {
      {"chi_square", "1", .doc = "Sum of the squared residuals, each over its sigma"},
      {"reduced_chi_square", "1", .doc = "Chi-square per degree of freedom, where sigma is stated"},
      {"degrees_of_freedom", "1", .doc = "Values, less the combinations that they fix"},
      {"best_sample", "1", "Start that gave the estimates; -1 if none", .type = VALUE_INTEGER},
      {"starts_agreeing", "1", "Starts that reached its chi-square", .type = VALUE_INTEGER},
      {"fit_warnings", "1", "What speaks against the fit, a line each", VALUE_WORD,
       .words = cautions},
      {"fit_warning_codes", "1", "The code of each warning, line for line", VALUE_WORD,
       .words = codes},
      {"fit_notes", "1", "Why its intervals are widened, where that may be chance", VALUE_WORD,
       .words = notes},
      {"best_fit", "1", "Whether it is the best fit of the lists", .type = VALUE_INTEGER},
      {"held_out_error", "1",
       .doc = "Root mean square of the held-out residuals, weighed as in chi_square"},
      {"held_out_coverage", "1", .doc = "Share of the held-out values within their bands"},
      {"log_evidence", "1", .doc = "Natural logarithm of the evidence"},
      {"posterior_converged", "1", "Whether the sampling converged", .type = VALUE_INTEGER},
      {"posterior_too_narrow", "1", .doc = "Factor by which the residuals show it to be so, or 1"},
      {"effective_sample_size", "1", .doc = "Independent draws that the posterior is worth"},
      {"posterior_cases", "1", .doc = "Cases of the posterior, with those of its starts"},
      {"posterior_rounds", "1", "Rounds in which they were solved", .type = VALUE_INTEGER}};
  double *values = ARENA_NEW(w->arena, double, COUNT * w->nfits);
  const size_t best = find_best_fit(w);
  for (size_t f = 0; f < w->nfits; f++) {
    const BestFit *v = &o->verdicts[f];
    const Conclusion *c = &w->inference->conclusions[f];
    const double own[COUNT] = {
        v->best ? v->best->chi_square : NAN,
        c->reduced_chi_square,
        c->freedom,
        v->best ? (double)((size_t)(v->best - o->searches) % o->study->nsamples) : -1,
        (double)v->agreeing,
        (double)f,
        (double)f,
        (double)f,
        f == best,
        c->held_out_error,
        c->held_out_coverage,
        c->posterior.log_evidence,
        c->posterior.is_converged,
        c->posterior.too_narrow,
        c->posterior.effective,
        c->posterior.cases,
        c->posterior.rounds};
    cautions[f] = c->warnings;
    codes[f] = c->codes;
    notes[f] = c->notes;
    for (size_t i = 0; i < COUNT; i++)
      values[i * w->nfits + f] = own[i];
  }
  for (size_t i = 0; i < COUNT; i++)
    if (i < COMMON_FIGURES ||
        (i < COMMON_FIGURES + HELD_OUT_FIGURES ? w->cal->nfitted < w->cal->nmeasurements
                                               : w->cal->method == FIT_POSTERIOR))
      put_per_fit(w, fields[i], NULL, 0, values + i * w->nfits);
}

static void put_quantity(FitWriter *w, size_t quantity) {
  static const char *const kinds[][2] = {
      {"observed", "as measured"},
      {"fitted", "as fitted"},
      {"sigma", "its stated or estimated error"},
      {"lower", "lower end of the 95% band of a new measurement"},
      {"upper", "upper end of the 95% band of a new measurement"}};
  const Quantity *q = &w->cal->quantities[quantity];
  const size_t rows = w->cal->nobservations;
  double *values = array_of_nans(w->arena, w->nfits * rows);
  for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
    for (size_t i = 0; i < w->cal->nmeasurements; i++) {
      const Measurement *m = &w->cal->measurements[i];
      for (size_t f = 0; m->quantity == quantity && f < w->nfits; f++) {
        const Conclusion *c = &w->inference->conclusions[f];
        const double own[] = {m->value, c->fitted[i], c->sigma[i], c->bands[0][i], c->bands[1][i]};
        values[f * rows + m->observation] = own[k];
      }
    }
    const Field field = {arena_printf(w->arena, "%s_%s", q->name, kinds[k][0]), q->units,
                         .doc = arena_printf(w->arena, "%s, %s", q->name, kinds[k][1])};
    if (k == 0)
      put_per_observation(w, field, values);
    else
      put_per_fit(w, field, &(Dimension){"observation", rows}, 1, values);
  }
}

// A condition is NaN, or an empty word, where an experiment leaves it to a formula or to the model.
static void put_condition(FitWriter *w, size_t index) {
  const Calibration *cal = w->cal;
  const Setting *shared = &w->study->settings[index];
  double *values = array_of_nans(w->arena, cal->nobservations);
  const char **words = ARENA_NEW(w->arena, const char *, cal->nobservations);
  for (size_t row = 0; row < cal->nobservations; row++) {
    const Setup *setup = &cal->setups[cal->observations[row].setup];
    const Setting *own = &w->study->experiments[setup->experiment].study.settings[index];
    if (own->fill != FILL_FORMULA)
      values[row] = own->values[own->fill == FILL_TABLE ? setup->sample : 0];
    if (setting_has_words(own)) {
      words[row] = isnan(values[row]) ? "" : own->words[(size_t)values[row]];
      values[row] = (double)row;
    }
  }
  const Field field = setting_field(shared, w->arena);
  put_per_observation(w,
                      (Field){field.name, field.units, field.doc,
                              setting_has_words(shared) ? VALUE_WORD : VALUE_REAL, .words = words},
                      values);
}

static void put_observations(FitWriter *w) {
  const Calibration *cal = w->cal;
  double *experiments = array_of_nans(w->arena, cal->nobservations),
         *times = array_of_nans(w->arena, cal->nobservations);
  double *is_held_out = ARENA_NEW(w->arena, double, cal->nobservations);
  bool has_times = false;
  for (size_t row = 0; row < cal->nobservations; row++) {
    experiments[row] = (double)cal->setups[cal->observations[row].setup].experiment;
    is_held_out[row] = cal->observations[row].setup >= cal->nfitted_setups;
    times[row] = cal->observations[row].time;
    has_times |= !isnan(times[row]);
  }
  put_per_observation(
      w, (Field){"experiment", "1", "Number of the experiment, from 0", .type = VALUE_INTEGER},
      experiments);
  if (cal->nfitted < cal->nmeasurements && !study_setting_named(w->study, "held_out"))
    put_per_observation(
        w, (Field){"held_out", "1", "Whether the fit has not seen it", .type = VALUE_INTEGER},
        is_held_out);
  if (has_times)
    put_per_observation(w, (Field){"time", "s", .doc = "Time"}, times);
  for (size_t i = 0; i < w->study->nsettings; i++)
    if (study_is_overridden(w->study, i))
      put_condition(w, i);
  for (size_t q = 0; q < cal->nquantities; q++)
    put_quantity(w, q);
}

static int amend(const void *context, const Result *result, Error *err) {
  const FitInference *inference = context;
  const Study *study = inference->starts.study;
  FitWriter w = {inference, study,         study->plan, study_count_lists(study),
                 result,    result->arena, 0,           err};
  put_estimates(&w);
  put_quality(&w);
  put_observations(&w);
  put_draws(&w);
  if (w.status || w.cal->method != FIT_POSTERIOR)
    return -w.status;
  return write_posterior_groups(inference, result, err);
}

Schema fit_schema(const FitInference *inference, Arena *arena) {
  const Multistart *o = &inference->starts;
  const Study *study = o->study;
  const Calibration *cal = study->plan;
  Schema schema = schema_of_labels(study, arena);
  schema.amend = amend;
  schema.context = inference;
  if (o->is_checked) {
    schema.check = (Fields){check_fields(study, arena).items, 1};
    schema.nverified = study->ncases;
  }
  Fields *fields = &schema.result;
  *fields = common_fields(study, arena);
  *ARENA_PUSH(arena, fields->items, fields->count) =
      (Field){"evaluations", "1", "Trial points of the search", .type = VALUE_INTEGER};
  *ARENA_PUSH(arena, fields->items, fields->count) =
      (Field){"sample_chi_square", "1", .doc = "Chi-square where the search ended"};
  for (size_t j = 0; j < cal->nunknowns; j++) {
    Field field = setting_field(cal->unknowns[j].setting, arena);
    field.name = cal->unknowns[j].name;
    double *starts = ARENA_NEW(arena, double, study->nsamples);
    for (size_t sample = 0; sample < study->nsamples; sample++)
      starts[sample] = calibration_start(study, sample, j);
    Label *start = ARENA_PUSH(arena, schema.labels, schema.nlabels);
    *start = (Label){field, (int)study->naxes, starts, NULL};
    start->field.name = arena_printf(arena, "%s_start", field.name);
    start->field.doc = arena_printf(arena, "%s, at the start", field.doc);
    field.key = NULL;
    *ARENA_PUSH(arena, fields->items, fields->count) = field;
  }
  return schema;
}
