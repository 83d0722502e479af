#include "solver/output.h"

#include "base/diagnostics.h"
#include "base/param.h"
#include "solver/impacts.h"

#include <string.h>

static const struct {
  const char *suffix, *doc;
} kinds[] = {
    [OUTPUT_SERIES] = {"", ""},
    [OUTPUT_MAX] = {"_max", ", greatest"},
    [OUTPUT_MIN] = {"_min", ", least"},
    [OUTPUT_MEAN] = {"_mean", ", mean"},
    [OUTPUT_INTEGRAL] = {"_integral", ", time integral"},
    [OUTPUT_FINAL] = {"_final", ", final"},
    [OUTPUT_SCALAR] = {"", ""},
    [OUTPUT_IMPACTS] = {"", ""},
    [OUTPUT_FIRST_IMPACT] = {"_first", ", first"},
};

const char *const item_kind_names[] = {"body", "obstacle", "region"};

const Output impact_count_output = {
    .name = "impact_count", .units = "1", .doc = "Number of impacts", .kind = OUTPUT_IMPACT_COUNT};

typedef struct {
  Outputs *outputs;
  Arena *arena;
  Suggestion suggestion; // holds the name sought
  bool found;
} NameLookup;

static void append(NameLookup *search, Output output) {
  Outputs *outputs = search->outputs;
  search->found = true;
  for (size_t i = 0; i < outputs->count; i++)
    if (strcmp(outputs->items[i].name, output.name) == 0)
      return;
  *ARENA_PUSH(search->arena, outputs->items, outputs->count) = output;
}

static bool is_sought(NameLookup *search, const char *stem, const char *component,
                      OutputKind kind) {
  char name[128];
  snprintf(name, sizeof name, "%s%s%s", stem, component, kinds[kind].suffix);
  suggestion_offer(&search->suggestion, name);
  return strcmp(name, search->suggestion.wrong) == 0;
}

static const char *times_seconds(const char *units, Arena *arena) {
  size_t length = strlen(units);
  if (strcmp(units, "1") == 0)
    return "s";
  if (strcmp(units, "s-1") == 0)
    return "1";
  if (length > 4 && strcmp(units + length - 4, " s-1") == 0)
    return arena_text(arena, units, length - 4);
  return arena_printf(arena, "%s s", units);
}

static void search_table(NameLookup *search, const Signal *table, OutputKind first,
                         OutputKind last) {
  Arena *arena = search->arena;
  for (const Signal *s = table; s->name; s++)
    for (OutputKind kind = first; kind <= last; kind++) {
      if (s->is_scalar != (kind == OUTPUT_SCALAR))
        continue;
      bool whole = is_sought(search, s->name, "", kind);
      for (int c = 0; c < (int)s->shape; c++) {
        const char *component = shape_suffix(s->shape, c);
        if (!whole && !is_sought(search, s->name, component, kind))
          continue;
        const char *doc = shape_doc(s->doc, s->shape, c, arena);
        append(search,
               (Output){arena_printf(arena, "%s%s%s", s->name, component, kinds[kind].suffix),
                        kind == OUTPUT_INTEGRAL ? times_seconds(s->units, arena) : s->units,
                        arena_printf(arena, "%s%s", doc, kinds[kind].doc), kind,
                        s->index + (size_t)c, s->needs, s->has_kinks, s->is_free,
                        s->unknown ? s->unknown + (size_t)c : 0});
        if (kind == OUTPUT_IMPACTS)
          append(search, impact_count_output);
      }
    }
}

const char *output_suffix(OutputKind kind) {
  return kinds[kind].suffix;
}

OutputKind output_reduction(const char *name) {
  const char *suffix = strrchr(name, '_');
  for (OutputKind kind = OUTPUT_MAX; suffix && suffix > name && kind <= OUTPUT_FINAL; kind++)
    if (strcmp(suffix, kinds[kind].suffix) == 0)
      return kind;
  return OUTPUT_SERIES;
}

const char *output_stem(const char *name, Arena *arena) {
  return output_reduction(name) ? arena_text(arena, name, (size_t)(strrchr(name, '_') - name))
                                : NULL;
}

bool output_is_reduction(const char *name, const char *series) {
  const size_t length = strlen(series);
  return output_reduction(name) && strncmp(name, series, length) == 0 &&
         strrchr(name, '_') == name + length;
}

// What follows the item's name and an underscore, or NULL.
static const char *after_item(const NamedItem *item, const char *name) {
  const size_t length = strlen(item->name);
  return strncmp(name, item->name, length) == 0 && name[length] == '_' ? name + length + 1 : NULL;
}

bool output_names_item(const Model *model, const char *name) {
  for (size_t i = 0; i < model->nitems; i++)
    if (after_item(&model->items[i], name))
      return true;
  return false;
}

// Gives the outputs of that name in `search->outputs`, as if the item were the whole model.
static bool search_kind(NameLookup *search, const Model *model, ItemKind kind) {
  const Signal *table = model->scene->item_signals[kind].table;
  if (table)
    search_table(search, table, OUTPUT_SERIES, OUTPUT_SCALAR);
  return search->found;
}

static size_t find_block(Outputs *outputs, const Model *model, const NamedItem *item,
                         Arena *arena) {
  for (size_t b = 0; b < outputs->nblocks; b++)
    if (outputs->blocks[b].item->kind == item->kind &&
        outputs->blocks[b].item->index == item->index)
      return outputs->blocks[b].first;
  const size_t first = outputs_count_signals(outputs, model);
  *ARENA_PUSH(arena, outputs->blocks, outputs->nblocks) = (ItemBlock){item, first};
  outputs->nitem_signals += model->scene->item_signals[item->kind].count;
  return first;
}

static void append_of_item(NameLookup *search, const Model *model, const NamedItem *item,
                           const Outputs *own) {
  const size_t first = find_block(search->outputs, model, item, search->arena);
  for (size_t i = 0; i < own->count; i++) {
    Output output = own->items[i];
    output.name = arena_printf(search->arena, "%s_%s", item->name, output.name);
    output.doc = arena_printf(search->arena, "%s (%s %s)", output.doc, item_kind_names[item->kind],
                              item->name);
    output.index += first;
    output.needs |= NEEDS_ITEMS;
    append(search, output);
  }
}

static int search_items(NameLookup *search, const Model *model, Error *err) {
  const char *name = search->suggestion.wrong;
  const NamedItem *owner = NULL;
  Outputs own = {0};
  for (size_t i = 0; i < model->nitems; i++) {
    const NamedItem *item = &model->items[i];
    NameLookup inner = {&own, search->arena, {.wrong = after_item(item, name)}, false};
    if (!inner.suggestion.wrong || !search_kind(&inner, model, item->kind))
      continue;
    if (owner)
      return error_set(err, "'%s' may be an output of %s '%s' or of %s '%s'; rename one of them",
                       name, item_kind_names[owner->kind], owner->name, item_kind_names[item->kind],
                       item->name);
    owner = item;
  }
  if (owner)
    append_of_item(search, model, owner, &own);
  return 0;
}

static int explain_signal(const Model *model, const NamedItem *item, const char *rest, Arena *arena,
                          Error *err) {
  NameLookup inner = {&(Outputs){0}, arena, {.wrong = rest}, false};
  search_kind(&inner, model, item->kind);
  const char *kind = item_kind_names[item->kind], *known = "";
  if (*inner.suggestion.best)
    return error_set(err, "%s '%s' has no output '%s'. Did you mean '%s_%s'?", kind, item->name,
                     rest, item->name, inner.suggestion.best);
  for (const Signal *s = model->scene->item_signals[item->kind].table; s && s->name; s++)
    known = arena_printf(arena, "%s%s%s", known, *known ? ", " : "", s->name);
  return error_set(err, "%s '%s' has no output '%s'; in model '%s', each %s has %s", kind,
                   item->name, rest, model->name, kind, *known ? known : "none of its own");
}

// Returns -1 if the name ends as an item's output does, so that its start must be at fault.
static int explain_item(const Model *model, const char *name, Arena *arena, Error *err) {
  for (const char *end = strchr(name, '_'); end; end = strchr(end + 1, '_')) {
    NameLookup inner = {&(Outputs){0}, arena, {.wrong = end + 1}, false};
    for (ItemKind kind = ITEM_BODY; kind < NITEM_KINDS; kind++)
      search_kind(&inner, model, kind);
    if (!inner.found)
      continue;
    Suggestion suggestion = {.wrong = arena_text(arena, name, (size_t)(end - name))};
    for (size_t i = 0; i < model->nitems; i++)
      suggestion_offer(&suggestion, model->items[i].name);
    return error_set(err, "model '%s' has no output '%s', and the scene has nothing named '%s'%s",
                     model->name, name, suggestion.wrong, suggestion_hint(&suggestion));
  }
  return 0;
}

static int explain_unknown(NameLookup *search, const Model *model, Error *err) {
  const char *name = search->suggestion.wrong;
  const NamedItem *longest = NULL;
  for (size_t i = 0; i < model->nitems; i++)
    if (after_item(&model->items[i], name) &&
        (!longest || strlen(model->items[i].name) > strlen(longest->name)))
      longest = &model->items[i];
  if (longest)
    return explain_signal(model, longest, after_item(longest, name), search->arena, err);
  const bool is_close = *search->suggestion.best && search->suggestion.distance <= 2;
  if (model->nitems && !is_close && explain_item(model, name, search->arena, err))
    return -1;
  return error_set(err, "model '%s' has no output '%s'%s", model->name, name,
                   suggestion_hint(&search->suggestion));
}

// The model's own names come first, so that no item's name can change what a study means.
int outputs_add(Outputs *outputs, const Model *model, const char *name, Arena *arena, Error *err) {
  NameLookup search = {outputs, arena, {.wrong = name}, false};
  search_table(&search, model->signals, OUTPUT_SERIES, OUTPUT_SCALAR);
  if (impacts_apply(model)) {
    search_table(&search, impact_signals, OUTPUT_IMPACTS, OUTPUT_FIRST_IMPACT);
    if (is_sought(&search, impact_count_output.name, "", OUTPUT_SERIES))
      append(&search, impact_count_output);
  }
  if (!search.found && search_items(&search, model, err))
    return -1;
  return search.found ? 0 : explain_unknown(&search, model, err);
}
