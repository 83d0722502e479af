// The default method: the cases that the study lists. A sample of them gets its statistics, and on
// request its indices.
#include "study/method.h"
#include "engine/statistics/ranking.h"
#include "engine/statistics/report.h"
#include "engine/statistics/statistics.h"
#include "methods/sweep/indices.h"
#include "study/read/reader.h"

static void read_sweep(Reader *reader, const Node *root) {
  Study *study = reader->study;
  read_cases(reader, root);
  if (study->has_indices)
    list_factors(reader, true);
  finish_design(reader, 1);
  if (study->draws || study->ndraws)
    read_quantiles(reader, root);
}

static int amend(const void *context, const Result *result, Error *err) {
  const Study *study = context;
  return statistics_add(study, result, 1, err) ||
                 (study->has_indices && chaos_add_indices(study, result, err))
             ? -1
             : 0;
}

static int summarise(const Result *result, Summary *summary, Error *err) {
  return statistics_summarise(result, 1, summary, err) || ranking_summarise(result, summary, err)
             ? -1
             : 0;
}

METHOD(sweep) = {"sweep", METHOD_BY_DEFAULT, .read = read_sweep, .amend = amend,
                 .summarise = summarise};
