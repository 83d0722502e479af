#include "methods/calibrate/residuals.h"

#include "methods/calibrate/migration.h"

#define RECORD_BYTES_PER_ROUND 64e6
#define WORK_WORTH_THREADS 1e5 // A round with so many measurements is worth threads.

// What the formulas of one experiment read.
typedef struct {
  const Study *study;
  double *values, *slots;
  double **places; // Per slot: its values in the case's record.
} Workspace;

typedef struct {
  const Study *study;
  const Calibration *cal;
  Fields *fields;         // The fields of each experiment's records.
  const Setup *setups;    // The first of those that are matched.
  size_t ncases, nsetups; // Cases per point, and setups per case.
  size_t most_slots;      // The most slots that any experiment has.
  Arena *arena;
} Matching;

static double value_of(const Workspace *w, const Measurement *m, size_t nimpacts) {
  const Study *study = w->study;
  double *slots = w->slots;
  slots[slot_of_time(study)] = study->times[m->time];
  for (size_t i = 0; i < study->outputs.count; i++) {
    const Span span = output_span(&study->outputs.items[i]);
    const size_t index = span == SPAN_TIME ? m->time : span == SPAN_IMPACT ? m->impact : 0;
    const size_t slot = slot_of_output(study, i);
    slots[slot] = span == SPAN_IMPACT && index >= nimpacts ? NAN : w->places[slot][index];
  }
  for (size_t i = 0; m->slot < slot_of_output(study, 0) && i < study->nformulas; i++) {
    const size_t slot = study->formula_order[i];
    const Formula *formula = &study_formula_in(study, slot)->formula;
    double probe = 0; // It becomes NaN if any input is, which min and max would hide.
    for (size_t n = 0; n < formula->nnames; n++)
      probe += 0 * slots[formula->names[n].slot];
    slots[slot] = probe == 0 ? formula_evaluate(formula, slots) : NAN;
    if (slot == m->slot)
      break;
  }
  return slots[m->slot];
}

// Fills in the point's response for one setup. Returns the first measurement that has no finite
// counterpart, or NULL.
static const Measurement *measure(const Matching *m, Workspace *w, const Setup *setup,
                                  const Record *record, TrialPoint *point) {
  const Study *study = &m->study->experiments[setup->experiment].study;
  for (size_t i = 0; w->study != study && i < study->nsettings; i++)
    w->slots[i] = study->settings[i].values[0];
  w->study = study;
  setup_values(m->study, setup, point->varied, point->is_tight, w->values);
  for (size_t v = 0; v < study->nvaried; v++)
    w->slots[study->varied[v] - study->settings] = w->values[v];
  if (study->has_model) {
    fields_locate(m->fields[setup->experiment], study->ntimes, record, w->places);
    for (size_t i = 0; i < study->nsettings; i++)
      if (setting_is_computed(&study->settings[i]))
        w->slots[i] = *w->places[i];
  }
  for (size_t i = setup->first; i < setup->first + setup->count; i++)
    if (!isfinite(point->response[i] = value_of(w, &m->cal->measurements[i], record->nimpacts)))
      return &m->cal->measurements[i];
  return NULL;
}

// Marks the point as failed. Threads share the arena, so they write the reason one at a time.
static void fail(const Matching *m, const Setup *setup, const Record *record,
                 const Measurement *lacking, TrialPoint *point) {
  const Calibration *cal = m->cal;
  point->status = lacking ? GAMBOL_STATUS_NON_FINITE : record->status;
  point->common[FIELD_TIME_REACHED] = NAN;
#pragma omp critical(trial_point_reason)
  {
    point->reason = arena_text(m->arena, record_reason(record), record->reason_length);
    if (lacking) {
      const Experiment *e = &m->study->experiments[setup_of(cal, lacking)->experiment];
      const bool lacks_impact = study_span_of(&e->study, lacking->slot) == SPAN_IMPACT &&
                                lacking->impact >= record->nimpacts;
      point->reason = arena_printf(
          m->arena, "%s is %s, for %s:%d", cal->quantities[lacking->quantity].name,
          lacks_impact ? "undefined, since the case has too few impacts" : "infinite or undefined",
          e->file, cal->observations[lacking->observation].line);
    }
    if (m->ncases > 1)
      point->reason = arena_printf(m->arena, "with --observation %zu: %s",
                                   cal->measurements[setup->first].observation, point->reason);
  }
}

static void combine(double *common, const double *own) {
  common[FIELD_STEPS] = fmin(common[FIELD_STEPS] + own[FIELD_STEPS], INT32_MAX);
  common[FIELD_SECONDS] += own[FIELD_SECONDS];
  common[FIELD_TIME_REACHED] = fmax(common[FIELD_TIME_REACHED], own[FIELD_TIME_REACHED]);
  for (int f = FIELD_WARNING; f <= FIELD_METHOD; f++)
    common[f] = (unsigned)common[f] | (unsigned)own[f];
}

static void note_check(const Matching *m, const Setup *setup, const Record *record,
                       TrialPoint *point) {
  const Study *study = &m->study->experiments[setup->experiment].study;
  const double difference = check_values(study, record)[CHECK_DIFFERENCE];
  if (difference > point->difference) {
    point->difference = difference;
    point->reason = arena_text(m->arena, record_reason(record), record->reason_length);
  }
}

// Takes the point's cases in turn, up to the first that has failed.
static void match(const Matching *m, Workspace *w, const Evaluation *cases, TrialPoint *point) {
  double *common = point->common;
  common[FIELD_TIME_REACHED] = NAN;
  for (size_t c = 0; c < m->ncases && !point->status; c++) {
    const Record *record = cases[c].record;
    const Setup *first = &m->setups[c];
    const Measurement *lacking = NULL;
    const bool is_former = record_tag(record) == cases[c].former_tag;
    const bool has_failed = is_failure(record->status) && (is_former || m->study->has_model);
    if (is_former && !has_failed)
      memcpy(point->response + first->first, record_values(record) + FORMER_COMMON_FIELDS,
             (record->nvalues - FORMER_COMMON_FIELDS) * sizeof(double));
    for (size_t s = 0; !is_former && !has_failed && !lacking && s < m->nsetups; s++)
      lacking = measure(m, w, first + s, record, point);
    if (has_failed || lacking)
      fail(m, first, record, lacking, point);
    if (record->nvalues && m->study->has_model)
      combine(common, record_values(record));
    if (record->kind == RECORD_VERIFIED && !point->status)
      note_check(m, first, record, point);
  }
}

static void run_round(const Matching *m, Evaluator *e, TrialPoint *points, size_t count,
                      Arena *scratch) {
  Evaluation *cases = ARENA_NEW(scratch, Evaluation, count * m->ncases);
  for (size_t i = 0; i < count * m->ncases; i++) {
    const Setup *setup = &m->setups[i % m->ncases];
    const TrialPoint *point = &points[i / m->ncases];
    double *values =
        ARENA_NEW(scratch, double, m->study->experiments[setup->experiment].study.nvaried);
    setup_values(m->study, setup, point->varied, point->is_tight, values);
    cases[i] = (Evaluation){
        1 + setup->experiment, values,
        e->stored.count && !point->is_checked ? former_tag(m->study, setup, m->nsetups, point) : 0,
        .check = point->is_checked ? CHECK_HOLDING : CHECK_NONE};
  }
  evaluate(e, cases, count * m->ncases, scratch);
  Workspace *workspaces = ARENA_NEW(scratch, Workspace, count);
  for (size_t i = 0; i < count * m->ncases; i++)
    if (!cases[i].record)
      points[i / m->ncases].status = GAMBOL_STATUS_PENDING;
  for (size_t i = 0; i < count; i++)
    if (points[i].status != GAMBOL_STATUS_PENDING) {
      points[i].response =
          ARENA_NEW(m->arena, double, m->cal->nmeasurements + m->cal->nunknowns + COMMON_FIELDS);
      workspaces[i] = (Workspace){NULL, ARENA_NEW(scratch, double, m->most_slots),
                                  ARENA_NEW(scratch, double, m->most_slots),
                                  ARENA_NEW(scratch, double *, m->most_slots)};
    }
#pragma omp parallel for if (!m->study->has_model &&                                               \
                             (double)(count * m->cal->nmeasurements) > WORK_WORTH_THREADS)
  for (size_t i = 0; i < count; i++)
    if (points[i].response)
      match(m, &workspaces[i], cases + i * m->ncases, &points[i]);
}

static bool evaluate_setups(Evaluator *e, size_t first_setup, size_t nsetups, TrialPoint *points,
                            size_t count, Arena *arena) {
  const Study *study = e->study;
  const Calibration *cal = study->plan;
  Matching m = {study,
                cal,
                ARENA_NEW(arena, Fields, study->nexperiments),
                cal->setups + first_setup,
                study->has_model ? nsetups : 1,
                study->has_model ? 1 : nsetups,
                .arena = arena};
  double case_bytes = 0;
  for (size_t i = 0; i < study->nexperiments; i++) {
    const Study *own = &study->experiments[i].study;
    const size_t nslots = slot_of_output(own, own->outputs.count);
    m.fields[i] = e->decoders[1 + i].own.fields;
    m.most_slots = nslots > m.most_slots ? nslots : m.most_slots;
    case_bytes = fmax(case_bytes, 8.0 * (double)(3 * nslots + m.fields[i].count * own->ntimes));
  }
  const size_t most = (size_t)fmax(1, RECORD_BYTES_PER_ROUND / (case_bytes * (double)m.ncases));
  SCOPED Arena scratch = {0};
  for (size_t first = 0; first < count; first += most, arena_reset(&scratch))
    run_round(&m, e, points + first, count - first < most ? count - first : most, &scratch);
  for (size_t i = 0; i < count; i++)
    if (points[i].status == GAMBOL_STATUS_PENDING)
      return false;
  return true;
}

bool evaluate_points(Evaluator *e, TrialPoint *points, size_t count, Arena *arena) {
  return evaluate_setups(e, 0, calibration_of(e->study)->nfitted_setups, points, count, arena);
}

bool evaluate_held_out(Evaluator *e, TrialPoint *points, size_t count, Arena *arena) {
  const Calibration *cal = e->study->plan;
  return evaluate_setups(e, cal->nfitted_setups, cal->nsetups - cal->nfitted_setups, points, count,
                         arena);
}
