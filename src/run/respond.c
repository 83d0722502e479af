#include "run/respond.h"

#include "base/hash.h"
#include "store/legend.h"

#include <math.h>

struct Station {
  const Study *study; // NULL until the first portion
  Runner runner;
  Fields fields;
  double *values, *slots;
  const double **outputs; // in the runner's record
};

size_t count_portions(const Study *study) {
  return study->has_model ? study->calibration->nsetups : 1;
}

Portion portion_of(const Study *study, size_t number) {
  const Calibration *cal = study->calibration;
  const Setup *setup = &cal->setups[number];
  return study->has_model ? (Portion){setup, 1, setup->first, setup->count}
                          : (Portion){setup, cal->nsetups, 0, cal->nmeasurements};
}

// With 64 bits, two of a million records share a key once in 40 million fits.
uint64_t response_key(const Study *study, size_t portion, const double *varied, bool is_tight) {
  const Portion own = portion_of(study, portion);
  uint64_t key = is_tight;
  for (size_t i = 0; i < own.nsetups; i++)
    key = hash_random(key, own.setups[i].stamp);
  for (size_t v = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    key = hash_random(setting_has_words(s) ? hash_text(key, s->words[(size_t)varied[v]])
                                           : hash_bytes(key, &varied[v], sizeof *varied),
                      v);
  }
  return key;
}

Responder responder_create(const Study *study, uint64_t run_id, Arena *arena) {
  return (Responder){study, run_id, legend_number(stored_fields(study, arena)), arena,
                     .stations = ARENA_NEW(arena, Station, study->calibration->nexperiments)};
}

void responder_free(Responder *responder) {
  for (size_t e = 0; e < responder->study->calibration->nexperiments; e++)
    if (responder->stations[e].study)
      runner_free(&responder->stations[e].runner);
  arena_free(&responder->scratch);
}

static Station *station_of(Responder *r, const Setup *setup) {
  Station *station = &r->stations[setup->experiment];
  if (station->study)
    return station;
  const Study *study = &r->study->calibration->experiments[setup->experiment].study;
  *station = (Station){study,
                       runner_create(study, r->run_id, r->arena),
                       result_fields(study, r->arena),
                       ARENA_NEW(r->arena, double, study->nvaried),
                       ARENA_NEW(r->arena, double, slot_of_output(study, study->outputs.count)),
                       ARENA_NEW(r->arena, const double *, study->outputs.count)};
  for (size_t i = 0; i < study->nsettings; i++)
    station->slots[i] = study->settings[i].values[0];
  return station;
}

Runner *responder_begin(Responder *r, size_t portion, const double *varied, bool is_tight) {
  arena_reset(&r->scratch);
  if (!r->study->has_model)
    return NULL;
  const Setup *setup = portion_of(r->study, portion).setups;
  Station *station = station_of(r, setup);
  setup_values(r->study, setup, varied, is_tight, station->values);
  runner_begin(&station->runner, response_key(r->study, portion, varied, is_tight),
               station->values);
  return &station->runner;
}

// Follows the order of result_fields.
static void locate_outputs(Station *station, const Record *solved) {
  const Study *study = station->study;
  const double *at = record_values(solved) + COMMON_FIELDS;
  for (size_t i = 0; i < study->nsettings; i++)
    if (setting_is_computed(&study->settings[i]))
      station->slots[i] = *at++;
  const Field *field = station->fields.items + (at - record_values(solved));
  for (size_t i = 0; i < study->outputs.count; i++) {
    station->outputs[i] = at;
    at += field_length(field++, study->ntimes, solved);
  }
}

static double value_of(Station *station, const Measurement *m, size_t nimpacts) {
  const Study *study = station->study;
  double *slots = station->slots;
  slots[slot_of_time(study)] = study->times[m->time];
  for (size_t i = 0; i < study->outputs.count; i++) {
    const Span span = output_span(&study->outputs.items[i]);
    const size_t index = span == SPAN_TIME ? m->time : span == SPAN_IMPACT ? m->impact : 0;
    slots[slot_of_output(study, i)] =
        span == SPAN_IMPACT && index >= nimpacts ? NAN : station->outputs[i][index];
  }
  for (size_t i = 0; m->slot < slot_of_output(study, 0) && i < study->nformulas; i++) {
    const size_t slot = study->formula_order[i];
    const Formula *formula = &study_formula_in(study, slot)->formula;
    double probe = 0; // since min and max would hide a NaN
    for (size_t n = 0; n < formula->nnames; n++)
      probe += 0 * slots[formula->names[n].slot];
    slots[slot] = probe == 0 ? formula_evaluate(formula, slots) : NAN;
    if (slot == m->slot)
      break;
  }
  return slots[m->slot];
}

// Gives "", or why a value is lacking. `fitted` has a place for each of the setup's measurements.
static const char *measure(Responder *r, const Setup *setup, size_t nimpacts, double *fitted) {
  const Calibration *cal = r->study->calibration;
  Station *station = station_of(r, setup);
  const Study *study = station->study;
  for (size_t v = 0; v < study->nvaried; v++)
    station->slots[study->varied[v] - study->settings] = station->values[v];
  for (size_t i = 0; i < setup->count; i++) {
    const Measurement *m = &cal->measurements[setup->first + i];
    if (isfinite(fitted[i] = value_of(station, m, nimpacts)))
      continue;
    const bool lacks_impact = study_span_of(study, m->slot) == SPAN_IMPACT && m->impact >= nimpacts;
    return arena_printf(
        &r->scratch, "%s is %s, for %s:%d", cal->quantities[m->quantity].name,
        lacks_impact ? "undefined, since the case has too few impacts" : "infinite or undefined",
        cal->experiments[setup->experiment].file, cal->observations[m->observation].line);
  }
  return "";
}

const Record *responder_solve(Responder *r, size_t number, const double *varied, bool is_tight) {
  const Portion portion = portion_of(r->study, number);
  double *values = ARENA_NEW(&r->scratch, double, COMMON_FIELDS + portion.count);
  Record header = {.attempts = 1, .nkeys = 1, .legend = r->legend};
  const char *reason = "";
  values[FIELD_TIME_REACHED] = NAN;
  if (r->study->has_model) {
    Station *station = station_of(r, portion.setups);
    const Record *solved = runner_solve(&station->runner, station->values, false);
    if (!solved)
      return NULL;
    header.status = solved->status;
    header.nimpacts = solved->nimpacts;
    reason = arena_text(&r->scratch, record_reason(solved), solved->reason_length);
    if (solved->nvalues)
      memcpy(values, record_values(solved), COMMON_FIELDS * sizeof *values);
    if (solved->status == GAMBOL_STATUS_OK)
      locate_outputs(station, solved);
  }
  for (const Setup *setup = portion.setups;
       !header.status && setup < portion.setups + portion.nsetups; setup++) {
    if (!r->study->has_model)
      setup_values(r->study, setup, varied, false, station_of(r, setup)->values);
    reason =
        measure(r, setup, header.nimpacts, values + COMMON_FIELDS + setup->first - portion.first);
    header.status = *reason ? GAMBOL_STATUS_NON_FINITE : GAMBOL_STATUS_OK;
  }

  header.nvalues = (uint32_t)(COMMON_FIELDS + (header.status ? 0 : portion.count));
  header.reason_length = (uint32_t)strlen(reason);
  Record *record = arena_alloc(&r->scratch, 1, record_size(&header));
  *record = header;
  *record_keys(record) = response_key(r->study, number, varied, is_tight);
  memcpy(record_values(record), values, header.nvalues * sizeof *values);
  memcpy(record_reason(record), reason, header.reason_length);
  record_seal(record, r->run_id);
  return record;
}
