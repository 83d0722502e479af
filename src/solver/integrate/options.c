#include "solver/integrate/options.h"

#include "base/rows.h"

#define ROW_STRUCT SolverOptions

const Param solver_params[] = {
    {CHOICE(method), "auto", "auto|bdf|ida|adams|explicit", .doc = "Method of integration"},
    {REAL(rtol), "1", NULL, "[1e-14, 0.1]", .doc = "Relative tolerance of a step"},
    {INTEGER(max_steps), "2000000", "[1, 2e9]", .doc = "Most steps that a case may take"},
    {MEMBER(timeout), PARAM_DURATION, SCALAR, "s", NULL, "(0, inf)",
     .doc = "Longest time that a case may take"},
    {INTEGER(retries), "0", "[0, 10]",
     .doc = "Further attempts at a failed case, with safer settings"},
    {REAL(verify), "1", "auto", "[0, 1]", .doc = "Share of the cases that further solves check"},
    {0},
};

int solver_check(const SolverOptions *options, const Model *model, const char **culprit,
                 Error *err) {
  if (!model->mesh.solve_linear ||
      (options->method != METHOD_IDA && options->method != METHOD_ADAMS))
    return 0;
  *culprit = "solver_method";
  return error_set(err, "model '%s' takes the methods auto, bdf and explicit", model->name);
}
