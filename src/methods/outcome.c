// Keeps the rows of a search while it runs. outcome_file.c writes them to the result.
#include "methods/outcome.h"

#include "base/arrays.h"

#include <sys/param.h>

Outcome *outcome_create(Evaluator *evaluator, bool checks_all, Arena *arena) {
  Outcome *o = ARENA_NEW(arena, Outcome, 1);
  *o = (Outcome){arena, .evaluator = evaluator, .checks_all = checks_all,
                 .tags = key_table_create(0, arena)};
  return o;
}

void place_lists(const Study *study, size_t search, double *values) {
  for (size_t v = study->nvaried; v-- > 0;) {
    const Setting *s = study->varied[v];
    if (setting_is_axis(s)) {
      values[v] = s->values[search % s->count];
      search /= s->count;
    }
  }
}

static size_t search_of(const Study *study, const double *values) {
  size_t search = 0;
  for (size_t v = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    size_t index = 0;
    if (!setting_is_axis(s))
      continue;
    while (index + 1 < s->count && s->values[index] != values[v])
      index++;
    search = search * s->count + index;
  }
  return search;
}

// The survey needs only the fields of a record, which no layout of the rows changes.
static void prepare(Outcome *o) {
  const Study *study = o->evaluator->study;
  o->deriver = deriver_create(study, o->arena);
  o->schema = (Schema){.result = o->deriver.all,
                       .ntimes = study->ntimes,
                       .least_reason_length = derive_longest_reason(study)};
  o->survey = survey_create(&o->schema, o->arena);
}

static void take_record(Outcome *o, TriedCase *c, const Record *stored) {
  const Study *study = o->evaluator->study;
  o->has_missed |=
      !o->checks_all && study_verifies_sample(study) && check_has_missed(study, stored);
  const Record *record = derive(&o->deriver, c->values, stored);
  survey_add(&o->survey, record);
  c->status = record->status;
  for (size_t i = 0; i < study->ncriteria; i++)
    c->criteria[i] = derive_criterion(&o->deriver, i, c->values, record);
}

// Solves the cases with these numbers. A round is cut up only if its records would fill the memory.
static bool run_cases(Outcome *o, const size_t *numbers, size_t count) {
  enum { ROUND_BYTES = 256 << 20, FEWEST_CASES = 256 };
  const Study *study = o->evaluator->study;
  SCOPED Arena scratch = {0};
  bool is_finished = true;
  for (size_t first = 0, size; first < count; first += size, arena_reset(&scratch)) {
    const size_t bytes = 8 * fields_length(o->deriver.all, study->ntimes, &o->survey.largest);
    size = MIN(count - first, MAX(FEWEST_CASES, ROUND_BYTES / (sizeof(Record) + bytes)));
    Evaluation *cases = ARENA_NEW(&scratch, Evaluation, size);
    for (size_t i = 0; i < size; i++) {
      TriedCase *c = &o->tried[numbers[first + i]];
      c->status = GAMBOL_STATUS_PENDING;
      cases[i] = (Evaluation){.values = c->values, .check = c->check};
    }
    evaluate(o->evaluator, cases, size, &scratch);
    for (size_t i = 0; i < size; i++) {
      is_finished &= cases[i].record != NULL;
      if (cases[i].record)
        take_record(o, &o->tried[numbers[first + i]], cases[i].record);
    }
  }
  deriver_free(&o->deriver);
  return is_finished && !o->has_missed;
}

static void make_room(Outcome *o, size_t more) {
  const size_t needed = o->tags.count + more;
  if (needed + needed / 2 <= o->tags.mask)
    return;
  const size_t count = o->tags.count;
  o->tags = key_table_create(2 * needed, o->arena);
  for (size_t number = 0; number < count; number++)
    key_table_add(&o->tags, case_tag(o->evaluator->study, o->tried[number].values));
}

static void add_row(Outcome *o, size_t number) {
  for (RowVariable *v = o->variables; v && v < o->variables + o->nvariables; v++) {
    v->values = arena_grow(o->arena, v->values, o->ncases, sizeof *v->values);
    v->values[o->ncases] = field_blank(&v->field);
  }
  *ARENA_PUSH(o->arena, o->tried_in, o->ncases) = number;
}

// A point is solved only once, or a model with noise of its own would not resume as it ran.
bool outcome_add_cases(Outcome *o, const double *values, size_t count) {
  const Study *study = o->evaluator->study;
  const size_t width = study->nvaried;
  SCOPED Arena scratch = {0};
  size_t *fresh = ARENA_NEW(&scratch, size_t, count), nfresh = 0;
  if (!o->deriver.study)
    prepare(o);
  make_room(o, count);
  for (const double *own = values; count--; own += width) {
    size_t known = o->tags.count;
    const size_t number = key_table_add(&o->tags, case_tag(study, own));
    add_row(o, number);
    if (number < known)
      continue;
    const bool is_checked = o->checks_all || case_is_verified(study, number, own);
    *ARENA_PUSH(o->arena, o->tried, known) = (TriedCase){
        ARRAY_COPY(o->arena, own, width), ARENA_NEW(o->arena, FormulaValue, study->ncriteria),
        .search = search_of(study, own),
        .check = is_checked ? evaluator_check(o->evaluator, CHECK_TIGHTENING) : CHECK_NONE};
    fresh[nfresh++] = number;
  }
  return run_cases(o, fresh, nfresh);
}

bool outcome_is_settled(const Outcome *o, size_t row) {
  const TriedCase *c = outcome_case(o, row);
  return !is_success(c->status) || c->check == evaluator_check(o->evaluator, CHECK_TIGHTENING);
}

bool outcome_verify(Outcome *o, const size_t *rows, size_t count) {
  SCOPED Arena scratch = {0};
  size_t *due = ARENA_NEW(&scratch, size_t, count), ndue = 0;
  for (size_t i = 0; i < count; i++)
    if (!outcome_is_settled(o, rows[i]))
      o->tried[due[ndue++] = o->tried_in[rows[i]]].check = CHECK_TIGHTENING;
  return run_cases(o, due, ndue);
}

size_t outcome_declare(Outcome *o, Field field) {
  RowVariable variable = {field, NULL};
  for (size_t row = 0; row < o->ncases;)
    *ARENA_PUSH(o->arena, variable.values, row) = field_blank(&field);
  *ARENA_PUSH(o->arena, o->variables, o->nvariables) = variable;
  return o->nvariables - 1;
}
