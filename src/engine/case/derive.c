#include "engine/case/derive.h"

#include "engine/case/reduce.h"
#include "gambol.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define REASON "the formula for %s gives an infinite or undefined value"
#define UNRESOLVED "the output times are too few for %s; ask for more"
_Static_assert(sizeof UNRESOLVED <= sizeof REASON, "derive_longest_reason must hold both");

Deriver deriver_create(const Study *study, Arena *arena) {
  const size_t nslots = slot_of_output(study, study->outputs.count);
  return (Deriver){study,
                   result_fields(study, arena),
                   file_fields(study, arena),
                   derive_longest_reason(study),
                   ARENA_NEW(arena, double, nslots),
                   ARENA_NEW(arena, double, nslots),
                   ARENA_NEW(arena, double *, nslots),
                   {0}};
}

void deriver_free(Deriver *deriver) {
  arena_free(&deriver->arena);
}

size_t derive_longest_reason(const Study *study) {
  size_t longest = 0;
  for (size_t i = 0; i < study->nderived; i++)
    if (strlen(REASON) + strlen(study->derived[i].source.owner) > longest)
      longest = strlen(REASON) + strlen(study->derived[i].source.owner);
  return longest;
}

static void locate_values(Deriver *d, const double *varied, const Record *record) {
  const Study *study = d->study;
  for (size_t i = 0; i < study->nsettings; i++)
    if (study->settings[i].fill == FILL_FIXED)
      d->slots[i] = study->settings[i].values[0];
  for (size_t v = 0; v < study->nvaried; v++)
    d->slots[study->varied[v] - study->settings] = varied[v];
  d->sources[slot_of_time(study)] = (double *)study->times;
  fields_locate(d->all, study->ntimes, record, d->sources);
}

// The place of a slot's error among those of the check.
static size_t error_index(const Study *study, size_t slot) {
  return slot >= slot_of_output(study, 0) ? slot - slot_of_output(study, 0)
                                          : study->outputs.count + slot - slot_of_derived(study, 0);
}

// Sets the slots that the formula reads to their `k`th values. Returns whether all are defined.
static bool load_names(Deriver *d, const Formula *formula, size_t k) {
  bool is_defined = true;
  for (size_t n = 0; n < formula->nnames; n++) {
    const size_t slot = formula->names[n].slot;
    if (d->sources[slot])
      d->slots[slot] = d->sources[slot][k && study_span_of(d->study, slot) ? k : 0];
    if (!isfinite(d->slots[slot])) {
      d->slots[slot] = NAN;
      is_defined = false;
    }
  }
  return is_defined;
}

static double evaluate_moved(Deriver *d, const Formula *formula, size_t slot, double shift) {
  const double kept = d->slots[slot];
  d->slots[slot] += shift;
  const double value = formula_evaluate(formula, d->slots);
  d->slots[slot] = kept;
  return value;
}

// Moves each output that the formula reads to either end of its error, and adds up the changes.
// Errors that would cancel are added too, so this is a bound to first order.
static double propagate(Deriver *d, const Formula *formula, double value, const double *errors) {
  double sum = 0;
  for (size_t n = 0; n < formula->nnames; n++) {
    const size_t slot = formula->names[n].slot;
    const double error = slot > slot_of_time(d->study) ? errors[error_index(d->study, slot)] : 0;
    double change = isinf(error) ? INFINITY : 0;
    for (int side = -1; error > 0 && side <= 1; side += 2)
      change = fmax(change, fabs(evaluate_moved(d, formula, slot, side * error) - value));
    sum += change;
  }
  return sum > 0 ? sum + DBL_EPSILON * fabs(value) : 0;
}

// Returns false if the formula itself gave something that is not finite. `errors` is NULL unless
// the case is verified.
static bool evaluate(Deriver *d, size_t index, const Record *record, double *errors) {
  const Study *study = d->study;
  const Formula *formula = &study->derived[index].source.formula;
  const Field *field = &d->all.items[d->stored.count + index];
  const size_t slot = slot_of_derived(study, index),
               length = field_length(field, study->ntimes, record);
  double *out = d->sources[slot];
  bool finite = true;
  for (size_t k = 0; k < length; k++) {
    const bool is_defined = load_names(d, formula, k);
    out[k] = formula_evaluate(formula, d->slots);
    // There, x / time is undefined.
    const bool is_start = field->extent == PER_TIME && study->times[k] == 0;
    finite = finite && (!is_defined || is_start || isfinite(out[k]));
    out[k] = isfinite(out[k]) ? out[k] : NAN;
    if (errors && !is_start && !isnan(out[k]))
      errors[error_index(study, slot)] =
          fmax(errors[error_index(study, slot)], propagate(d, formula, out[k], errors));
  }
  return finite;
}

// What the output times miss of each result, in the order of the errors. NULL if nothing asks.
static MissedPeaks *find_misses(Deriver *d) {
  const Study *study = d->study;
  bool is_asked = false;
  for (size_t i = 0; i < study->nderived; i++)
    is_asked |= derived_spans_time(&study->derived[i]);
  MissedPeaks *misses =
      is_asked ? ARENA_NEW(&d->arena, MissedPeaks, study_count_results(study)) : NULL;
  for (size_t i = 0; misses && i < study->outputs.count; i++)
    misses[i] = missed_peaks(study, i, d->sources);
  return misses;
}

// At each time, moves each series that the formula reads by what the times miss of it. The changes
// add up to bounds, which reach some way beyond the derived series' own peaks.
static void propagate_misses(Deriver *d, size_t index, MissedPeaks *misses) {
  const Study *study = d->study;
  const Formula *formula = &study->derived[index].source.formula;
  const size_t own = slot_of_derived(study, index);
  double least = NAN, greatest = NAN, lower = NAN, upper = NAN;
  for (size_t k = 0; k < study->ntimes; k++) {
    const double value = d->sources[own][k];
    double low = value, high = value;
    load_names(d, formula, k);
    for (size_t n = 0; n < formula->nnames; n++) {
      const size_t slot = formula->names[n].slot;
      if (slot <= slot_of_time(study))
        continue;
      const MissedPeaks missed = misses[error_index(study, slot)];
      const double down = evaluate_moved(d, formula, slot, -missed.below) - value;
      const double up = evaluate_moved(d, formula, slot, missed.above) - value;
      low += fmin(0, fmin(down, up));
      high += fmax(0, fmax(down, up));
    }
    least = fmin(least, value);
    greatest = fmax(greatest, value);
    lower = fmin(lower, low);
    upper = fmax(upper, high);
  }
  misses[error_index(study, own)] =
      (MissedPeaks){fmax(0, least - lower), fmax(0, upper - greatest)};
}

// Returns false if the output times are too few for the reduction.
static bool reduce(Deriver *d, size_t index, const Record *record, double *errors,
                   const MissedPeaks *misses) {
  const Study *study = d->study;
  const Derived *derived = &study->derived[index];
  const size_t slot = slot_of_derived(study, index), source = derived->source.formula.names->slot;
  const double *values = d->sources[source];
  const MissedPeaks missed = misses ? misses[error_index(study, source)] : (MissedPeaks){0};
  const double error = errors ? errors[error_index(study, source)] : 0;
  const Reduced reduced = derived->reduction == OUTPUT_FIRST_IMPACT
                              ? (Reduced){record->nimpacts ? values[0] : NAN, error, true}
                              : reduce_series(study, derived->reduction, values, error, missed);
  *d->sources[slot] = reduced.value;
  if (errors && !isnan(reduced.value))
    errors[error_index(study, slot)] = reduced.error;
  return reduced.is_resolved;
}

static void derive_one(Deriver *d, size_t index, Record *out, double *errors, MissedPeaks *misses) {
  const Derived *derived = &d->study->derived[index];
  const bool is_sound =
      derived->reduction ? reduce(d, index, out, errors, misses) || out->status != GAMBOL_STATUS_OK
                         : evaluate(d, index, out, errors) || !is_success(out->status);
  if (misses && derived->span == SPAN_TIME)
    propagate_misses(d, index, misses);
  if (is_sound)
    return;
  out->status = derived->reduction ? GAMBOL_STATUS_UNCONVERGED : GAMBOL_STATUS_NON_FINITE;
  out->reason_length =
      (uint32_t)snprintf(record_reason(out), d->longest_reason,
                         derived->reduction ? UNRESOLVED : REASON, derived->source.owner);
}

const Record *derive(Deriver *d, const double *varied, const Record *record) {
  const Study *study = d->study;
  if (!study->nderived || !record->nvalues)
    return record;
  arena_reset(&d->arena);
  Record header = *record;
  const size_t nvalues = fields_length(d->all, study->ntimes, record);
  const size_t nchecks = record->kind == RECORD_VERIFIED ? CHECK_ERRORS + study->outputs.count : 0;
  header.nvalues = (uint32_t)(nvalues + (nchecks ? nchecks + study->nderived : 0));
  Record *out = arena_alloc(&d->arena, 1, record_size(&header) + d->longest_reason);
  *out = header;
  memcpy(record_keys(out), record_keys(record),
         8 * (record->nkeys + fields_length(d->stored, study->ntimes, record)));
  memcpy(record_reason(out), record_reason(record), record->reason_length);
  double *check = record_values(out) + nvalues;
  if (nchecks)
    memcpy(check, check_values(study, record), nchecks * sizeof *check);
  locate_values(d, varied, out);
  MissedPeaks *misses = find_misses(d);
  for (size_t i = 0; i < study->nformulas; i++)
    if (study->formula_order[i] >= study->nsettings)
      derive_one(d, study->formula_order[i] - slot_of_derived(study, 0), out,
                 nchecks ? check + CHECK_ERRORS : NULL, misses);
  return out;
}

FormulaValue derive_criterion(Deriver *d, size_t index, const double *varied,
                              const Record *record) {
  const Study *study = d->study;
  if (!is_success(record->status) || !record->nvalues)
    return (FormulaValue){NAN, NAN};
  locate_values(d, varied, record);
  for (size_t slot = 0; slot < slot_of_output(study, study->outputs.count); slot++) {
    if (d->sources[slot] && study_span_of(study, slot) == SPAN_CASE)
      d->slots[slot] = *d->sources[slot];
    d->margins[slot] = NAN;
  }
  for (size_t i = 0; i < study->nformulas; i++) {
    const size_t slot = study->formula_order[i];
    if (study_span_of(study, slot) == SPAN_CASE && !study_reduces_in(study, slot))
      d->margins[slot] =
          formula_judge(&study_formula_in(study, slot)->formula, d->slots, d->margins).margin;
  }
  return formula_judge(&study->criteria[index].source.formula, d->slots, d->margins);
}
