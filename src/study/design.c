// The design: how ranges and distributions are filled in.
#include "study/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RARE 1e-9 // a share of draws too small to warn of

const char *const design_names[] = {"grid", "random", "lhs", "sobol", "table", NULL};

void read_design(Reader *r, const Node *node) {
  Study *study = r->study;
  study->design_place = node->place;
  if (strcmp(node->text, "grid") == 0)
    return;
  if (node->kind == NODE_MAP)
    yaml_check_keys(node, design_names, "design", r->log);
  for (Design design = DESIGN_RANDOM; design <= DESIGN_TABLE && node->count == 1; design++) {
    const Node *entry = yaml_find(node, design_names[design]);
    if (!entry || (design == DESIGN_TABLE && !*entry->text))
      continue;
    study->design = design;
    if (design == DESIGN_TABLE)
      study->table_path = entry->text;
    else
      yaml_whole_number(entry, "the number of samples", 1, MAX_CASES, &study->nsamples, r->log);
    return;
  }
  study->design = DESIGN_RANDOM; // so that no complaints about a grid follow
  diagnose_error(r->log, node->place,
                 "design must be one of grid, {random: N}, {lhs: N}, {sobol: N} and {table: FILE}");
}

static void fit_to_design(Reader *r, Setting *s) {
  const Distribution *d = &s->distribution;
  Error err;
  if (r->study->design == DESIGN_GRID) {
    s->fill = FILL_GRID;
    if (!s->count)
      diagnose_error(r->log, s->place,
                     "%s: a grid needs a count; add one, or choose another design", s->name);
    else if (s->count == 1 && (d->family == UNIFORM || d->family == LOG_UNIFORM))
      diagnose_error(r->log, s->place, "%s: a grid includes both ends, so count must be at least 2",
                     s->name);
  } else if (r->study->design == DESIGN_TABLE) {
    diagnose_error(r->log, s->place, "%s has a range, but no column in the table", s->name);
  } else {
    if (s->count)
      diagnose_warning(r->log, s->place, "%s: count is ignored, since the design draws the values",
                       s->name);
    if (s->param->type != PARAM_INTEGER &&
        (param_check(s->param, s->bounds, distribution_quantile(d, RARE), &err) ||
         param_check(s->param, s->bounds, distribution_quantile(d, 1 - RARE), &err)))
      diagnose_warning(r->log, s->place,
                       "%s may be drawn outside %s, which makes a case invalid; add limits",
                       s->name, s->param->allowed);
  }
}

static void lay_out_grid(Reader *r, Setting *s) {
  s->values = ARENA_NEW(r->arena, double, s->count);
  for (size_t i = 0; i < s->count; i++) {
    s->values[i] = distribution_grid_point(&s->distribution, i, s->count);
    Error err;
    if (param_check(s->param, s->bounds, s->values[i], &err)) {
      diagnose_error(r->log, s->place, "%s: the grid's value %s", s->name, err.text);
      return;
    }
  }
  sort_distinct(r, s->values, s->count, s->place, s->name);
}

static int by_order(const void *a, const void *b) {
  return (*(Setting *const *)a)->order - (*(Setting *const *)b)->order;
}

static int count_cases(Reader *r) {
  Study *study = r->study;
  double ncases = (double)study->nsamples;
  const Setting *longest = NULL;
  for (size_t a = 0; a < study->naxes; a++) {
    ncases *= (double)study->axes[a]->count;
    if (!longest || study->axes[a]->count > longest->count)
      longest = study->axes[a];
  }
  if (longest && study->naxes > MAX_AXES)
    return refuse(r->log, longest->place, "the study has %zu dimensions; the limit is %d",
                  study->naxes, MAX_AXES);
  if (longest && ncases > MAX_CASES)
    return refuse(r->log, longest->place,
                  "the study has %.3g cases, too many: the limit is %.0e. Use fewer values, or a "
                  "design such as {sobol: N}",
                  ncases, (double)MAX_CASES);
  study->ncases = (size_t)ncases;
  return 0;
}

void apply_design(Reader *r) {
  Study *study = r->study;
  study->varied = ARENA_NEW(r->arena, Setting *, study->nsettings);
  study->axes = ARENA_NEW(r->arena, Setting *, study->nsettings);
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++) {
    if (s->fill == FILL_SAMPLED)
      fit_to_design(r, s);
    if (s->fill != FILL_FIXED)
      study->varied[study->nvaried++] = s;
  }
  qsort((void *)study->varied, study->nvaried, sizeof(Setting *), by_order);
  for (size_t v = 0; v < study->nvaried; v++)
    if (setting_is_axis(study->varied[v]))
      study->axes[study->naxes++] = study->varied[v];
  if (count_cases(r))
    return;
  for (size_t a = 0; a < study->naxes; a++) {
    Setting *axis = study->axes[a];
    if (axis->fill == FILL_GRID && axis->count > (axis->distribution.family <= LOG_UNIFORM))
      lay_out_grid(r, axis);
  }

  if (study->design == DESIGN_GRID || study->design == DESIGN_TABLE)
    return;
  const size_t ncolumns = study->nvaried - study->naxes;
  if (!ncolumns && !r->log->errors)
    diagnose_warning(r->log, study->design_place,
                     "no parameter has a range, so all samples are alike");
  if (ncolumns > SOBOL_MAX_COLUMNS) {
    diagnose_error(r->log, study->design_place, "more than %d parameters are drawn",
                   SOBOL_MAX_COLUMNS);
    return;
  }
  SamplerKind kind = study->design == DESIGN_SOBOL ? SAMPLER_SOBOL
                     : study->design == DESIGN_LHS ? SAMPLER_LHS
                                                   : SAMPLER_RANDOM;
  study->sampler = sampler_create(kind, study->seed, study->nsamples, ncolumns, r->arena);
}
