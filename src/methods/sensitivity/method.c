// The three methods of sensitivity analysis. Each is a design, and indices added to its result.
#include "study/method.h"
#include "engine/statistics/ranking.h"
#include "engine/statistics/report.h"
#include "methods/sensitivity/factors.h"
#include "methods/sensitivity/indices.h"
#include "study/cases.h"

static void read_saltelli(Reader *reader, const Node *root) {
  sensitivity_read(reader, root, SENSITIVITY_SOBOL);
}

static void read_morris(Reader *reader, const Node *root) {
  sensitivity_read(reader, root, SENSITIVITY_MORRIS);
}

static void read_local(Reader *reader, const Node *root) {
  sensitivity_read(reader, root, SENSITIVITY_LOCAL);
}

// The samples of `local` are the start, and then two for each parameter.
static double draw(const Study *study, const Setting *setting, size_t sample, size_t column) {
  const Sensitivity *plan = study->plan;
  if (plan->kind == SENSITIVITY_LOCAL)
    return setting->values[sample && (sample - 1) / 2 == column ? 1 + (sample - 1) % 2 : 0];
  return setting_quantile(setting, plan->kind == SENSITIVITY_SOBOL
                                       ? saltelli_draw(&plan->blocks, sample, column)
                                       : morris_draw(&plan->blocks, sample, column));
}

static int summarise(const Result *result, Summary *summary, Error *err) {
  return statistics_summarise(result, ranking_block_rows(result), summary, err) ||
                 ranking_summarise(result, summary, err)
             ? -1
             : 0;
}

#define MAX_LOST                                                                                   \
  "max_lost", "share", .doc = "The share of the blocks that may be lost to failed cases"

static const StudyKey saltelli_keys[] = {
    {"saltelli", "count", "Sobol' indices from so many blocks of cases", .is_required = true},
    {"second_order", "switch", .doc = "Whether to estimate the indices of pairs too"},
    {MAX_LOST},
    {0}};

static const StudyKey morris_keys[] = {
    {"morris", "count", "Morris screening along so many trajectories", .is_required = true},
    {"levels", "count", .doc = "The even number of levels in each range"},
    {MAX_LOST},
    {0}};

#define SHARED METHOD_BY_DESIGN, .draw = draw, .amend = indices_add, .summarise = summarise
METHOD(saltelli) = {"saltelli", SHARED, .keys = saltelli_keys, .read = read_saltelli};
METHOD(morris) = {"morris", SHARED, .keys = morris_keys, .read = read_morris};
METHOD(local) = {"local", SHARED, .doc = "The derivatives at one point", .read = read_local};
