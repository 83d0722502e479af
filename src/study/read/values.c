// What a setting can be given: a value, a list or a distribution.
#include "base/number.h"
#include "study/method.h"
#include "study/read/reader.h"

#include "base/words.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>

int read_scalar(Reader *r, const char *text, Setting *setting, double *value, Error *err) {
  if (!*text)
    return error_set(err, "the value is missing");
  if (!setting_is_text(setting))
    return param_parse(setting->param, text, value, err);
  if (strchr(text, '\n'))
    return error_set(err, "a %sname cannot have several lines",
                     setting->param->type == PARAM_FILE ? "file's " : "");
  *value = (double)word_find_or_add(text, &setting->words, &setting->nwords, r->arena);
  return 0;
}

static int read_item(Reader *r, const Node *node, Setting *setting, double *value) {
  Error err;
  if (node->kind != NODE_TEXT)
    return refuse(r->log, node->place, "%s: a list holds plain values only", setting->name);
  if (read_scalar(r, node->text, setting, value, &err))
    return refuse(r->log, *node->text ? node->place : setting->place, "%s: %s", setting->name,
                  err.text);
  return 0;
}

int sort_distinct(Reader *r, double *values, size_t count, Place place, const char *what) {
  qsort(values, count, sizeof *values, number_compare);
  for (size_t i = 1; i < count; i++)
    if (values[i] == values[i - 1])
      return refuse(r->log, place, "%s: the value %s is repeated", what,
                    number_text(values[i]).text);
  return 0;
}

static void read_list(Reader *r, const Node *node, Setting *setting) {
  if (!node->count) {
    diagnose_error(r->log, node->place, "%s: the list is empty", setting->name);
    return;
  }
  setting->fill = FILL_LIST;
  setting->count = node->count;
  double *values = setting->values = ARENA_NEW(r->arena, double, node->count);
  int status = 0;
  for (size_t i = 0; i < node->count; i++)
    status |= read_item(r, &node->items[i], setting, &values[i]);
  if (!status && !setting_has_words(setting))
    sort_distinct(r, values, node->count, node->place, setting->name);
  bool *seen = ARENA_NEW(r->arena, bool, setting->nwords);
  for (size_t i = 0; !status && setting_has_words(setting) && i < node->count; i++) {
    if (seen[(size_t)values[i]])
      diagnose_error(r->log, node->items[i].place, "%s: the value '%s' is repeated", setting->name,
                     node->items[i].text);
    seen[(size_t)values[i]] = true;
  }
}

static int read_shape(Reader *r, const Node *node, Distribution *d) {
  const char *const *names = family_shape_names[d->family];
  if (!names[0])
    return yaml_numbers(node, node->key, d->family == TRIANGULAR ? 3 : 2, d->shape, r->log);
  yaml_check_keys(node, names, node->key, r->log);
  const Node *first = yaml_find(node, names[0]), *second = yaml_find(node, names[1]);
  if (!first || !second)
    return refuse(r->log, node->place, "%s needs {%s: ..., %s: ...}", node->key, names[0],
                  names[1]);
  return yaml_number(first, names[0], &d->shape[0], r->log) |
         yaml_number(second, names[1], &d->shape[1], r->log);
}

static const Node *find_family(Reader *r, const Node *node, Setting *setting) {
  const Node *found = NULL;
  for (Family family = UNIFORM; family < NFAMILIES; family++) {
    const Node *entry = yaml_find(node, family_names[family]);
    if (entry && found) {
      diagnose_error(r->log, entry->key_place, "%s has both '%s' and '%s'", setting->name,
                     found->key, entry->key);
      return NULL;
    }
    if (entry) {
      found = entry;
      setting->distribution.family = family;
    }
  }
  if (!found)
    diagnose_error(r->log, node->place,
                   "%s needs one of range, log_range, normal, lognormal, triangular and weibull",
                   setting->name);
  return found;
}

static void read_per(Reader *r, const Node *node, Setting *setting) {
  setting->has_specimens = node != NULL;
  if (node && strcmp(node->text, "experiment") != 0)
    diagnose_error(r->log, node->key_place, "%s: 'per' takes only the word 'experiment'",
                   setting->name);
  else if (node && !r->study->method->has_experiments && !r->source->points_path)
    diagnose_error(r->log, node->key_place,
                   "%s: 'per: experiment' is for the unknowns of a calibration", setting->name);
}

// The count stays 0 if none is given. The design settles the fill.
static int read_distribution(Reader *r, const Node *node, Setting *setting) {
  if (setting_has_words(setting))
    return refuse(r->log, node->place, "%s takes a word or a list of words", setting->name);
  Words keys = {.arena = r->arena};
  for (Family family = UNIFORM; family < NFAMILIES; family++)
    words_add(&keys, family_names[family]);
  list_keys(distribution_keys, &keys);
  yaml_check_keys(node, keys.items, "a range or distribution", r->log);
  Distribution *d = &setting->distribution;
  *d = (Distribution){.limits = {-INFINITY, INFINITY}};
  const Node *shape = find_family(r, node, setting);
  const Node *limits = yaml_find(node, "limits"), *count = yaml_find(node, "count");
  size_t npoints = 0;
  if (!shape || read_shape(r, shape, d) ||
      (limits && yaml_numbers(limits, "limits", 2, d->limits, r->log)) ||
      (count && yaml_whole_number(count, "count", 1, MAX_AXIS_LENGTH, &npoints, r->log)))
    return -1;
  Error err;
  // The open ends of a bell are never reached; a draw out of range makes its case invalid.
  const bool bell = distribution_is_open(d);
  if (distribution_prepare(d, &err) ||
      (!bell && (param_check(setting->param, setting->bounds, d->low, &err) ||
                 param_check(setting->param, setting->bounds, d->high, &err))))
    return refuse(r->log, shape->place, "%s: %s", setting->name, err.text);
  const Node *group = yaml_find(node, "group"), *start = yaml_find(node, "start");
  setting->group = group ? group->text : NULL;
  setting->start = NAN;
  if (group && (!*group->text || group->text[formula_name_length(group->text)]))
    diagnose_error(r->log, group->key_place, "%s: a group needs a name of letters, digits and _",
                   setting->name);
  if (start && read_item(r, start, setting, &setting->start) == 0 &&
      (setting->start < d->low || setting->start > d->high))
    diagnose_error(r->log, start->place, "%s: start is outside its range", setting->name);
  read_per(r, yaml_find(node, "per"), setting);
  setting->fill = FILL_SAMPLED;
  setting->count = npoints;
  return 0;
}

static void read_dependence(Reader *r, const Node *node, Setting *setting) {
  if (node->count > 1)
    diagnose_error(r->log, node->place,
                   "%s: a formula stands alone; put it in quotes if it has commas", setting->name);
  else if (read_formula(r, yaml_find(node, "formula"), setting->name, &setting->formula) == 0)
    setting->fill = FILL_FORMULA;
}

void read_value(Reader *r, const Node *node, Setting *setting) {
  setting->fill = FILL_FIXED;
  setting->count = 1;
  setting->group = NULL;
  setting->has_specimens = false;
  setting->is_whole = false;
  if (setting->param->type != PARAM_CHOICE) {
    setting->words = NULL;
    setting->nwords = 0;
  }
  if (node->kind == NODE_TEXT)
    read_item(r, node, setting, setting->values);
  else if (node->kind == NODE_LIST)
    read_list(r, node, setting);
  else if (yaml_find(node, "formula") && !setting_has_words(setting))
    read_dependence(r, node, setting);
  else if (yaml_find(node, "history") && !setting_has_words(setting))
    read_history(r, node, setting);
  else
    read_distribution(r, node, setting);
}
