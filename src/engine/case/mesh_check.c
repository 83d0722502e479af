// Each refinement halves the cells where the solution before it was roughest, and round its peaks.
// An error that falls as the size of a cell, or faster, is then at most twice the change. A stress
// that is singular as r^-s grows by the factor 2^s each time, so its changes never shrink.
#include "engine/case/mesh_check.h"

#include "engine/case/runner.h"

// A value has no limit if each of its rises is at least this share of the one before.
#define STEADY_RISE 0.75
#define LEAST_COVER 0.25
// With explicit steps, the finer meshes together may take so many times the work of the case's own
// solve. A small case may always take some seconds' worth.
#define MOST_WORK 20
#define FREE_WORK 1e8

typedef struct {
  int most_levels;
  // Still finer meshes would add so many times the last change. Supports slow the convergence.
  double tail;
  double rise; // A value that grows by more than this share of itself calls for a further level.
  // The first level may add so many cells, but within these multiples of the mesh's own.
  double cells, least_share, most_share;
} MeshBudget;

// Halved cells also halve the steps of a body in motion, so each of its levels costs more.
static const MeshBudget *budget_of(const Runner *runner) {
  static const MeshBudget at_rest = {MAX_REFINEMENTS, 1, 0.015, 4000, 0.5, 7},
                          moving = {2, 0.5, 0.1, 2000, 0.5, 3};
  return runner->latest.problem.layout.form == FORM_STATIC ? &at_rest : &moving;
}

// A difference quotient needs the noise between its cases, in which one mesh's error has no part.
void mesh_check_reset(MeshCheck *check, Runner *runner) {
  const Scene *scene = runner->binding.scene;
  *check = (MeshCheck){0};
  if (!scene)
    return;
  check->scene = runner->job.check == CHECK_TIGHTENING ? scene : NULL;
  scene->meshing->arena = check->scene ? &runner->arena : NULL;
}

void mesh_check_pause(MeshCheck *check, const Attempt *first) {
  if (!check->scene)
    return;
  check->scene->meshing->arena = NULL;
  const double work = (double)meshing_count_cells(check->scene) * (double)first->solution.steps;
  check->work_left =
      first->problem.layout.is_marched ? fmax(MOST_WORK * work, FREE_WORK) : INFINITY;
}

static double rise_at(const OutputTrend *trend, int level) {
  return trend->sizes[level] - trend->sizes[level - 1];
}

// From the second level on, a rise counts only if it has not begun to die away.
static bool keeps_rising(const OutputTrend *trend, int level, const MeshBudget *budget) {
  return !trend->is_noise && rise_at(trend, level) > budget->rise * trend->sizes[level] &&
         (level == 1 || rise_at(trend, level) >= STEADY_RISE * rise_at(trend, level - 1));
}

bool mesh_check_refine(MeshCheck *check, Runner *runner) {
  const MeshBudget *budget = budget_of(runner);
  bool is_needed = !check->nlevels;
  for (size_t i = 0; check->nlevels && i < runner->study->outputs.count; i++)
    is_needed |= keeps_rising(&check->trends[i], check->nlevels, budget);
  if (!check->scene || check->has_failed || !is_needed || check->nlevels == budget->most_levels)
    return false;
  check->has_failed = 2 * check->work > check->work_left; // The steps would be halved again.
  if (check->has_failed)
    return false;
  if (!check->nlevels) {
    if (meshing_is_exact(check->scene))
      return false;
    check->own = check->scene->meshing->bodies->survey;
  }
  const double ncells = (double)meshing_count_cells(check->scene);
  const double growth = fmin(fmax(budget->cells / ncells, budget->least_share), budget->most_share);
  check->scene->meshing->arena = &runner->arena;
  // The later levels are for the peaks alone.
  const double cover = meshing_refine(check->scene, check->nlevels ? 0 : growth);
  if (cover == 0)
    return false;
  check->cover = check->nlevels ? check->cover : fmax(cover, LEAST_COVER);
  const Model *model = runner->study->model;
  check->has_failed = model->inspect(runner->binding.params, &(const char *){NULL}, &(Error){""});
  return !check->has_failed;
}

// A retry would only run into the same limit.
SolverOptions mesh_check_options(const MeshCheck *check, const Runner *runner) {
  SolverOptions options = attempt_patient_options(runner);
  const double steps = check->work_left / (double)check->scene->meshing->nfiner_cells;
  options.max_steps = (int)fmin(options.max_steps, ceil(steps));
  options.retries = isinf(steps) ? options.retries : 0;
  return options;
}

// A peak may be nearly the same at many places, of which few are refined. If it falls there, the
// others hide that. The survey's stress is a fair likeness only in an elastic body at rest.
static double hidden_fall(const MeshCheck *check, const Runner *runner, const Output *output) {
  if (runner->latest.problem.layout.form != FORM_STATIC ||
      !(strstr(output->name, "peak_von_mises") || strstr(output->name, "peak_principal")))
    return 0;
  const Outputs *outputs = &runner->study->outputs;
  const SceneItem *region = NULL;
  for (size_t b = 0; b < outputs->nblocks && outputs->blocks[b].first <= output->index; b++) {
    const NamedItem *item = outputs->blocks[b].item;
    region = item->kind == ITEM_REGION ? &check->scene->regions.items[item->index] : NULL;
  }
  return survey_peak_fall(&check->own, &check->scene->meshing->bodies->survey, region);
}

void mesh_check_add(MeshCheck *check, Runner *runner, const Attempt *finer) {
  check->has_failed = !finer || finer->solution.status != GAMBOL_STATUS_OK;
  if (check->has_failed)
    return;
  check->work = (double)check->scene->meshing->nfiner_cells * (double)finer->solution.steps;
  check->work_left -= check->work;
  const size_t count = runner->study->outputs.count;
  if (!check->nlevels++)
    check->trends = ARENA_NEW(&runner->arena, OutputTrend, count);
  const Attempt *own = &runner->latest;
  for (size_t i = 0; i < count; i++) {
    OutputTrend *trend = &check->trends[i];
    const OutputChange change = output_change(&own->problem, &own->solution, &finer->solution, i);
    trend->sizes[0] = output_change(&own->problem, &finer->solution, &own->solution, i).size;
    trend->sizes[check->nlevels] = change.size;
    trend->changes[check->nlevels] =
        fmax(change.change,
             trend->sizes[0] * hidden_fall(check, runner, &runner->study->outputs.items[i]));
    trend->is_noise = change.is_noise;
  }
}

// A stress is refined where it is read. What belongs to the whole body shows only a part of its
// error if the budget left much roughness uncut, though more than that share, since the cuts
// spread.
static double error_of(const MeshCheck *check, const Runner *runner, size_t output) {
  const OutputTrend *trend = &check->trends[output];
  const MeshBudget *budget = budget_of(runner);
  const int last = check->nlevels;
  const bool is_local = strcmp(runner->study->outputs.items[output].units, "Pa") == 0;
  if ((last == budget->most_levels || check->has_failed) && keeps_rising(trend, last, budget))
    return INFINITY;
  double greatest = 0;
  for (int level = 1; level <= last; level++)
    greatest = fmax(greatest, trend->changes[level]);
  // The levels after the first leave most of the mesh as it was.
  const double latest = fabs(trend->changes[last] - trend->changes[last - 1]);
  return (greatest + budget->tail * fmax(latest, trend->changes[1] / 2)) /
         (is_local ? 1 : sqrt(check->cover));
}

// A case in equilibrium has no error but its mesh's, so without a survey nothing is known of it.
bool mesh_check_finish(const MeshCheck *check, const Runner *runner, double *errors) {
  const bool is_unknown = runner->latest.problem.layout.form == FORM_STATIC &&
                          !(check->scene && meshing_count_cells(check->scene));
  for (size_t i = 0; i < runner->study->outputs.count; i++)
    if (is_unknown)
      errors[i] = NAN;
    else if (check->has_failed && !check->nlevels)
      errors[i] = INFINITY;
    else if (check->nlevels)
      errors[i] += error_of(check, runner, i);
  return !is_unknown;
}
