// Lays out the rows of a search as a result file, and fills that from the journals.
#include "engine/resume/contents.h"
#include "methods/outcome.h"
#include "study/method.h"

#include <sys/param.h>

#define NO_ROW SIZE_MAX

static bool is_unfinished(const Outcome *o) {
  for (size_t number = 0; number < o->tags.count; number++)
    if (o->tried[number].status == GAMBOL_STATUS_PENDING)
      return true;
  return false;
}

// A failed row is passed over where possible, since each repeat would count as another failure.
static size_t choose_padding(const Outcome *o, const size_t *rows, size_t count) {
  for (size_t i = count; i-- > 0;)
    if (outcome_status(o, rows[i]) == GAMBOL_STATUS_OK)
      return rows[i];
  return count ? rows[count - 1] : NO_ROW;
}

// All searches get as many rows as the longest, and this returns that number. A finished search is
// padded with repeats of one of its rows. An unfinished one is padded with pending rows, up to at
// least the number of samples that the study asks for.
static size_t arrange_rows(Outcome *o) {
  const Study *study = o->evaluator->study;
  const size_t nsearches = study_count_lists(study);
  const bool has_gaps = is_unfinished(o);
  size_t *lengths = o->lengths = ARENA_NEW(o->arena, size_t, nsearches);
  size_t longest = has_gaps ? study->nsamples : 1;
  for (size_t row = 0; row < o->ncases; row++) {
    const size_t length = ++lengths[outcome_case(o, row)->search];
    longest = MAX(longest, length);
  }
  o->layout = ARENA_NEW(o->arena, size_t, nsearches * longest);
  memset(lengths, 0, nsearches * sizeof *lengths);
  for (size_t row = 0; row < o->ncases; row++) {
    const size_t search = outcome_case(o, row)->search;
    o->layout[search * longest + lengths[search]++] = row;
  }
  for (size_t search = 0; search < nsearches; search++) {
    size_t *rows = o->layout + search * longest;
    const size_t padding = has_gaps ? NO_ROW : choose_padding(o, rows, lengths[search]);
    for (size_t i = lengths[search]; i < longest; i++)
      rows[i] = padding;
  }
  return longest;
}

static double *column_of_setting(const Outcome *o, size_t v, size_t ncases) {
  const Setting *s = o->evaluator->study->varied[v];
  const double blank = s->param->type == PARAM_REAL ? NAN : 0;
  double *values = ARENA_NEW(o->arena, double, ncases);
  for (size_t i = 0; i < ncases; i++)
    values[i] = o->layout[i] == NO_ROW ? blank : outcome_case(o, o->layout[i])->values[v];
  return values;
}

static double *column_of_variable(const Outcome *o, const RowVariable *variable) {
  double *values = ARENA_NEW(o->arena, double, o->schema.ncases);
  const size_t nsamples = o->schema.ncases / study_count_lists(o->evaluator->study);
  for (size_t i = 0; i < o->schema.ncases; i++) {
    const bool is_padding = i % nsamples >= o->lengths[i / nsamples];
    values[i] = is_padding ? field_blank(&variable->field) : variable->values[o->layout[i]];
  }
  return values;
}

static int amend(const void *outcome, const Result *result, Error *err) {
  const Outcome *o = outcome;
  const Study *study = o->evaluator->study;
  return amend_add(result, o->amendments, o->namendments, err) ||
                 (study->method->amend && study->method->amend(study, result, err))
             ? -1
             : 0;
}

static double number_sample(UNUSED const void *outcome, UNUSED const void *source, size_t sample) {
  return (double)sample;
}

// The file is that of the same study with these cases as its samples. With lists, each search has
// samples of its own, so what it varies is no coordinate but a variable per case.
static void lay_out(Outcome *o) {
  const Study *study = o->evaluator->study;
  Study listed = *study;
  listed.design = DESIGN_TABLE;
  listed.varied = study->axes;
  listed.nvaried = study->naxes;
  listed.nsamples = arrange_rows(o);
  listed.ncases = listed.nsamples * study_count_lists(study);
  Schema *schema = &o->schema;
  *schema = schema_of(&listed, o->arena);
  schema->draw = number_sample;
  schema->amend = amend;
  schema->context = o;
  if (o->attribute.name)
    schema_add_attribute(schema, o->attribute.name, o->attribute.text, o->arena);
  const Dimension *sample = &schema->dimensions[study->naxes];
  for (size_t v = 0; v < study->nvaried; v++) {
    if (setting_is_axis(study->varied[v]))
      continue;
    const Field field = setting_field(study->varied[v], o->arena);
    const double *values = column_of_setting(o, v, listed.ncases);
    if (study->naxes)
      outcome_amend(o, (Amendment){field, sample, 1, values});
    else
      *ARENA_PUSH(o->arena, schema->labels, schema->nlabels) = (Label){field, 0, values, NULL};
  }
  for (const RowVariable *v = o->variables; v && v < o->variables + o->nvariables; v++)
    outcome_amend(o, (Amendment){v->field, sample, 1, column_of_variable(o, v)});
}

static gambol_status status_in_file(const Outcome *o, size_t number) {
  return o->records                    ? o->records[number]->status
         : o->layout[number] == NO_ROW ? GAMBOL_STATUS_PENDING
                                       : outcome_status(o, o->layout[number]);
}

void outcome_finish(Outcome *o) {
  if (o->records)
    o->survey = survey_create(&o->schema, o->arena);
  else
    lay_out(o);
  for (size_t number = 0; number < o->schema.ncases; number++) {
    if (o->records)
      survey_add(&o->survey, o->records[number]);
    o->counts[status_in_file(o, number)]++;
  }
}

static int fill_from_journals(Outcome *o, Window *window, size_t first, size_t count, Error *err) {
  Evaluator *e = o->evaluator;
  SCOPED Arena scratch = {0};
  Evaluation *cases = ARENA_NEW(&scratch, Evaluation, count), *own = cases;
  for (size_t number = first; number < first + count; number++)
    if (status_in_file(o, number) != GAMBOL_STATUS_PENDING) {
      const TriedCase *c = outcome_case(o, o->layout[number]);
      *own++ = (Evaluation){.values = c->values, .check = c->check};
    }
  evaluate(e, cases, (size_t)(own - cases), &scratch);
  index_close(&e->index);
  *err = e->error;
  if (e->state == BATCH_FAILED)
    return -1;
  for (size_t number = first; number < first + count; number++) {
    if (status_in_file(o, number) == GAMBOL_STATUS_PENDING)
      continue;
    if (!cases->record)
      return error_set(err, "finished cases are missing from the journals. Is their folder on a "
                            "file system that all nodes share?");
    window_put_result(window, number, derive(&o->deriver, cases->values, cases->record),
                      cases->record->attempts);
    cases++;
  }
  return 0;
}

int outcome_fill(void *outcome, Window *window, size_t first, size_t count, Error *err) {
  Outcome *o = outcome;
  for (size_t row = first; o->records && row < first + count; row++)
    window_put_result(window, row, o->records[row], o->records[row]->attempts);
  const int status = o->records ? 0 : fill_from_journals(o, window, first, count, err);
  deriver_free(&o->deriver);
  return status;
}
