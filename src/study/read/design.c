// The design: how ranges and distributions are filled in.
#include "base/words.h"
#include "study/method.h"
#include "study/read/reader.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define RARE 1e-9 // a share of draws too small to warn of

static const char *const design_names[] = {"grid", "random", "lhs", "sobol"};

// A method reads its own design. Returns false if the node names none.
static bool is_of_a_method(Reader *r, const Node *node, Suggestion *suggestion) {
  Study *study = r->study;
  for (size_t i = 0; method_at(i); i++) {
    const char *name = method_at(i)->name;
    if (method_at(i)->chosen != METHOD_BY_DESIGN)
      continue;
    if (node->kind == NODE_MAP)
      suggestion_offer(suggestion, name);
    if (!yaml_find(node, name) && strcmp(node->text, name) != 0)
      continue;
    if (study->method->chosen == METHOD_BY_SECTION) {
      diagnose_error(r->log, node->place, "the design %s gives no starts for %s; try lhs", name,
                     study->method->noun);
    } else {
      study->design = DESIGN_OWN;
      study->design_name = study->method->name;
    }
    return true;
  }
  return false;
}

void refuse_design(Reader *r, const Node *node, const char *hint) {
  diagnose_error(
      r->log, node->place,
      "design must be one of grid, {random: N}, {lhs: N}, {sobol: N}, {table: FILE}, {from: FILE}, "
      "{saltelli: N}, {morris: N}, local, {subset: N, event: ...} and {boundary: N, event: ...}%s",
      hint);
}

// Reads `table` or `from`. Adds the keys that it knows.
static void read_rows_key(Reader *r, const Node *node, Words *keys, Suggestion *suggestion) {
  Study *study = r->study;
  const Node *table = yaml_find(node, "table"), *entry = table ? table : yaml_find(node, "from");
  if (node->kind == NODE_MAP) {
    suggestion_offer(suggestion, "table");
    suggestion_offer(suggestion, "from");
  }
  if (!entry || !*entry->text)
    return;
  study->table_path = entry->text;
  study->is_chained = !table;
  words_add(keys, entry->key);
  const Node *draws = table ? NULL : yaml_find(node, "draws");
  if (!table)
    words_add(keys, "draws");
  if (draws)
    yaml_whole_number(draws, "draws", 1, MAX_AXIS_LENGTH, &study->ndraws, r->log);
}

// Reads `random`, `lhs` or `sobol`, and returns whether there is one. Adds the keys that it knows.
static bool read_sample_key(Reader *r, const Node *node, Words *keys, Suggestion *suggestion) {
  Study *study = r->study;
  for (Design design = DESIGN_RANDOM; design < DESIGN_TABLE; design++) {
    const Node *entry = yaml_find(node, design_names[design]);
    if (node->kind == NODE_MAP)
      suggestion_offer(suggestion, design_names[design]);
    if (!entry)
      continue;
    study->design = design;
    study->design_name = design_names[design];
    study->sampler.kind = design == DESIGN_SOBOL ? SAMPLER_SOBOL
                          : design == DESIGN_LHS ? SAMPLER_LHS
                                                 : SAMPLER_RANDOM;
    yaml_whole_number(entry, "the number of samples", 1, MAX_CASES, &study->nsamples, r->log);
    words_add(keys, entry->key);
    if (study->method->chosen == METHOD_BY_DEFAULT) {
      const Node *indices = yaml_find(node, "indices");
      study->has_indices = indices && yaml_switch(indices, r->log);
      words_add(keys, "indices");
    }
    return true;
  }
  return false;
}

void read_design(Reader *r, const Node *node) {
  Study *study = r->study;
  study->design_place = node->place;
  if (strcmp(node->text, "grid") == 0)
    return;
  Suggestion suggestion = {.wrong = node->kind == NODE_MAP && node->count ? node->items[0].key
                                                                          : node->text};
  study->design = DESIGN_RANDOM; // So that after an error no complaints about a grid follow.
  study->draws = true;
  if (is_of_a_method(r, node, &suggestion))
    return;
  Words keys = {.arena = r->arena};
  read_rows_key(r, node, &keys, &suggestion);
  const bool may_draw = !study->table_path || study->method->chosen == METHOD_BY_DEFAULT;
  const bool is_sampled = may_draw && read_sample_key(r, node, &keys, &suggestion);
  if (!is_sampled && !study->table_path) {
    refuse_design(r, node, suggestion_hint(&suggestion));
    return;
  }
  if (!is_sampled) {
    study->design = DESIGN_TABLE;
    study->design_name = "table";
    study->draws = false;
  }
  yaml_check_keys(node, keys.items, "this design", r->log);
}

static void fit_to_design(Reader *r, Setting *s) {
  const Distribution *d = &s->distribution;
  Error err;
  if (s->is_unknown && !r->study->draws) {
    if (r->study->design == DESIGN_GRID && s->count) // a grid of starts, which are samples
      r->study->nsamples =
          (size_t)fmin((double)r->study->nsamples * (double)s->count, 2.0 * MAX_CASES);
  } else if (r->study->design == DESIGN_GRID) {
    s->fill = FILL_GRID;
    if (!s->count)
      diagnose_error(r->log, s->place,
                     "%s: a grid needs a count; add one, or choose another design", s->name);
    else if (s->count == 1 && (d->family == UNIFORM || d->family == LOG_UNIFORM))
      diagnose_error(r->log, s->place, "%s: a grid includes both ends, so count must be at least 2",
                     s->name);
  } else if (r->study->design == DESIGN_TABLE) {
    if (r->study->table_text) // Otherwise the table's own error has been given.
      diagnose_error(r->log, s->place, "%s has a range, but no column in the table%s", s->name,
                     r->study->method->chosen == METHOD_BY_DEFAULT && !r->source->points_path
                         ? "; to draw it for each row, add 'sobol: N' to the design"
                         : "");
  } else {
    if (s->count)
      diagnose_warning(r->log, s->place, CODE(key_ignored),
                       "%s: count is ignored, since the design draws the values", s->name);
    if (s->param->type != PARAM_INTEGER && r->study->draws &&
        (param_check(s->param, s->bounds, distribution_quantile(d, RARE), &err) ||
         param_check(s->param, s->bounds, distribution_quantile(d, 1 - RARE), &err)))
      diagnose_warning(r->log, s->place, CODE(draws_out_of_range),
                       "%s may be drawn outside %s, which makes a case invalid; add limits",
                       s->name, s->param->allowed);
  }
}

static int lay_out_grid(Reader *r, Setting *s) {
  s->values = ARENA_NEW(r->arena, double, s->count);
  for (size_t i = 0; i < s->count; i++) {
    s->values[i] = distribution_grid_point(&s->distribution, i, s->count);
    Error err;
    if (param_check(s->param, s->bounds, s->values[i], &err))
      return refuse(r->log, s->place, "%s: the grid's value %s", s->name, err.text);
  }
  return sort_distinct(r, s->values, s->count, s->place, s->name);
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
  if (ncases > MAX_CASES)
    return refuse(r->log, longest ? longest->place : study->design_place,
                  "the study has %.3g cases, too many: the limit is %.0e. Use fewer values, or a "
                  "design such as {sobol: N}",
                  ncases, (double)MAX_CASES);
  study->ncases = (size_t)ncases;
  return 0;
}

static void create_sampler(Reader *r, size_t each) {
  Study *study = r->study;
  const size_t ndrawn = study->nranges;
  if (!ndrawn && !r->log->errors)
    diagnose_warning(r->log, study->design_place, CODE(samples_alike),
                     "no parameter has a range, so all samples are alike");
  const SamplerKind kind = study->sampler.kind;
  if (kind == SAMPLER_SOBOL && each * ndrawn > SOBOL_MAX_COLUMNS)
    diagnose_error(r->log, study->design_place, "this design can draw %zu parameters at most",
                   SOBOL_MAX_COLUMNS / each);
  else
    study->sampler = sampler_create(kind, study->seed, study->nsamples, each * ndrawn, r->arena);
}

void list_varied(Reader *r) {
  Study *study = r->study;
  study->varied = ARENA_NEW(r->arena, Setting *, study->nsettings);
  study->axes = ARENA_NEW(r->arena, Setting *, study->nsettings);
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->fill != FILL_FIXED && s->fill != FILL_FORMULA)
      study->varied[study->nvaried++] = s;
  qsort((void *)study->varied, study->nvaried, sizeof(Setting *), by_order);
  study->nranges = 0;
  for (size_t v = 0; v < study->nvaried; v++) {
    if (setting_is_axis(study->varied[v]))
      study->axes[study->naxes++] = study->varied[v];
    study->nranges += study->varied[v]->fill == FILL_SAMPLED;
  }
}

void list_ranges(Reader *r) {
  Study *study = r->study;
  for (Setting *s = study->settings; s < study->settings + study->nsettings; s++) {
    if (s->fill == FILL_SAMPLED)
      fit_to_design(r, s);
    if (s->section == SECTION_VARIABLES && !s->order && !study->has_experiments)
      diagnose_error(r->log, s->place, "%s: the value is missing", s->name);
  }
  list_varied(r);
}

void finish_design(Reader *r, size_t columns_per_range) {
  Study *study = r->study;
  if (count_cases(r))
    return;
  for (size_t a = 0; a < study->naxes; a++) {
    Setting *axis = study->axes[a];
    if (axis->fill == FILL_GRID && axis->count > (axis->distribution.family <= LOG_UNIFORM))
      lay_out_grid(r, axis);
  }

  if (study->draws)
    create_sampler(r, columns_per_range);
}
