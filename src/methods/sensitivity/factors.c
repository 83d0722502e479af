// The designs for sensitivity: their factors, and the size of their blocks.
#include "methods/sensitivity/factors.h"
#include "base/number.h"
#include "engine/statistics/indices.h"
#include "study/method.h"
#include "study/user_model.h"

#include <math.h>
#include <string.h>

#define FAR_TAIL 1e-5 // The share of a distribution beyond a limit.
enum { LOCAL_TIGHTENING = 100, DEFAULT_LEVELS = 4, MAX_LEVELS = 1000 };

// What the result file appends to the name of an output.
static const char *const suffixes[] = {
    "_S1",       "_S1_conf",     "_ST",          "_ST_conf",      "_S2",
    "_S2_conf",  "_mu",          "_mu_star",     "_mu_star_conf", "_morris_sigma",
    "_variance", "_blocks_used", "_half_change", "_derivative",   "_derivative_conf",
    NULL};

enum { NARROW = 30 }; // A range is narrow if the start is more than so many times its spread.

static bool may_go_to(const Setting *s, double value, bool within_range) {
  Error err;
  return !param_check(s->param, s->bounds, value, &err) &&
         (!within_range || (value >= s->distribution.low && value <= s->distribution.high));
}

// The error of a central difference is least where the step is near the cube root of the noise; a
// third of that suits outputs as curved as the crawl's. At the edge of a range, both points lie on
// the one side.
static void choose_steps(Reader *r, Setting *s) {
  const Distribution *d = &s->distribution;
  if (s->param->type == PARAM_INTEGER)
    diagnose_error(r->log, s->place, "%s is a whole number, so it has no derivative", s->name);
  const double start = isnan(s->start) ? distribution_quantile(d, 0.5) : s->start;
  const double spread = (distribution_quantile(d, 0.84) - distribution_quantile(d, 0.16)) / 2;
  // A step in proportion to a start of nearly zero would be lost in the noise. The cases of a run
  // with a manifest of format 1 were taken with such a step, and must be read with it.
  const bool is_linear = d->family != LOG_UNIFORM && d->family != LOG_NORMAL;
  const double negligible =
      is_linear && r->source->manifest_format != 1 ? cbrt(study_noise(r->study)) * spread : 0;
  const bool may_be_zero = fabs(start) <= negligible || (d->low < 0 && d->high > 0);
  double step = cbrt(study_noise(r->study)) / 3 * fmax(fabs(start), may_be_zero ? spread : 0);
  // A narrow range may be the scale on which the output bends.
  const double narrowness = NARROW * spread / fabs(start);
  if (r->study->has_model && narrowness < 1)
    step *= cbrt(narrowness * narrowness);
  // Formulas have no noise to speak of, so the step can be as small as a narrow range asks.
  if (!r->study->has_model)
    step = fmin(step, spread / 1000);
  const bool fits = d->high - d->low > 4 * step;
  s->is_stepped = true;
  s->values = ARENA_NEW(r->arena, double, 3);
  s->values[0] = start;
  s->values[1] = may_go_to(s, start + step, fits) ? start + step : start - 2 * step;
  s->values[2] = may_go_to(s, start - step, fits) ? start - step : start + 2 * step;
}

static MorrisLevel *lay_out_levels(Reader *r, const Setting *s, size_t levels) {
  const Distribution *d = &s->distribution;
  MorrisLevel *grid = morris_grid(d, levels, r->arena);
  if (distribution_is_open(d) && grid->share == 0 &&
      fmin(d->tail[0], d->beyond) < FAR_TAIL * fabs(d->tail[1] - d->tail[0]))
    diagnose_warning(r->log, s->place, CODE(limit_in_tail),
                     "%s: morris runs cases at the limits, and one lies far out in a tail, where "
                     "an output may behave otherwise; narrow the limits, or leave them out",
                     s->name);
  return grid;
}

static void arrange_blocks(Reader *r) {
  Study *study = r->study;
  Sensitivity *plan = study->plan;
  Blocks *b = &plan->blocks;
  Setting *rtol = study_find_setting(study, "solver.rtol");
  if (plan->kind == SENSITIVITY_LOCAL && study_is_solved(study) &&
      !rtol->order) // Differences lose digits.
    rtol->values[0] = number_round(rtol->values[0] / LOCAL_TIGHTENING);
  b->grids = ARENA_NEW(r->arena, MorrisLevel *, study->nvaried);
  list_factors(r, plan->kind != SENSITIVITY_LOCAL);
  b->factors = study->factors.of_range;
  b->nfactors = study->factors.count;
  for (size_t v = 0; v < study->nvaried; v++) {
    Setting *s = study->varied[v];
    if (setting_is_axis(s))
      continue;
    b->ncolumns++;
    if (plan->kind == SENSITIVITY_LOCAL)
      choose_steps(r, s);
    if (plan->kind == SENSITIVITY_MORRIS)
      b->grids[b->ncolumns - 1] = lay_out_levels(r, s, b->levels);
  }
  b->rows = plan->kind == SENSITIVITY_LOCAL    ? 1 + 2 * b->nfactors
            : plan->kind == SENSITIVITY_MORRIS ? 1 + b->nfactors
                                               : 2 + (b->second_order ? 2U : 1U) * b->nfactors;
  study->nsamples *= b->rows;
}

// Reads `{saltelli: N, ...}` or `{morris: N, ...}`.
static void read_blocks(Reader *r, const Node *node) {
  Study *study = r->study;
  Sensitivity *plan = study->plan;
  Blocks *b = &plan->blocks;
  const bool is_morris = plan->kind == SENSITIVITY_MORRIS;
  const char *name = study->design_name, *option = is_morris ? "levels" : "second_order";
  const Node *given = yaml_find(node, option), *max_lost = yaml_find(node, "max_lost");
  yaml_whole_number(yaml_find(node, name), "the number of samples", 2, MAX_CASES, &study->nsamples,
                    r->log);
  check_keys(r, node, study->method->keys, "this design");
  b->second_order = given && !is_morris && yaml_switch(given, r->log);
  if (given && is_morris && !yaml_whole_number(given, option, 2, MAX_LEVELS, &b->levels, r->log) &&
      b->levels % 2)
    diagnose_error(r->log, given->place, "levels must be even");
  plan->max_lost = max_lost ? yaml_share(max_lost, r->log) : DEFAULT_MAX_LOST;
  study->sampler.kind = is_morris ? SAMPLER_RANDOM : SAMPLER_SOBOL;

  const char *options = is_morris         ? arena_printf(r->arena, ", levels: %zu", b->levels)
                        : b->second_order ? ", second_order: true"
                                          : "";
  add_method_fact(r, "design", arena_printf(r->arena, "%s%s", name, options), node->place);
  study->method_text = arena_printf(r->arena, "{%s: %zu%s, max_lost: %s}", name, study->nsamples,
                                    options, number_text(plan->max_lost).text);
}

void sensitivity_read(Reader *r, const Node *root, SensitivityKind kind) {
  Study *study = r->study;
  const Node *node = yaml_find(root, "design");
  Sensitivity *plan = study->plan = ARENA_NEW(r->arena, Sensitivity, 1);
  *plan = (Sensitivity){kind, .blocks.levels = DEFAULT_LEVELS};
  study->suffixes = suffixes;
  study->draws = kind != SENSITIVITY_LOCAL;
  study->method_text = study->design_name;
  if (study->draws != (node->kind == NODE_MAP))
    refuse_design(r, node, "");
  else if (study->draws)
    read_blocks(r, node);
  read_cases(r, root);
  arrange_blocks(r);
  finish_design(r, 2);
  if (kind == SENSITIVITY_SOBOL)
    read_quantiles(r, root);
  plan->blocks.sampler = study->sampler;
}
