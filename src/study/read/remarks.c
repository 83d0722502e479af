// Tells a column of remarks from one whose name is misspelt.
#include "base/number.h"
#include "study/read/reader.h"

#include <strings.h>

static bool is_value_of(const Reader *r, const Setting *s, const char *text) {
  if (s->param->type == PARAM_FILE)
    return strchr(text, '.') && file_exists(path_join(r->study->directory, text, r->arena));
  for (size_t i = 0; s->param->type == PARAM_CHOICE && i < s->nwords; i++)
    if (strcasecmp(s->words[i], text) == 0)
      return true;
  return s->param->type == PARAM_DURATION && duration_parse(text, &(double){0});
}

// Text may be meant for a setting that takes words, if their names are alike or if it is a value
// of that setting. An empty column may be meant for any setting.
static void find_meant_setting(const Reader *r, const TableColumn *column, Suggestion *suggestion) {
  const Setting *first = r->study->settings, *end = first + r->study->nsettings;
  for (const Setting *s = first; s < end; s++)
    if (s->section != SECTION_SCENE && (setting_has_words(s) || !column->first_text))
      suggestion_offer(suggestion, s->name);
  for (const Setting *s = first; s < end && column->first_text && !*suggestion->best; s++)
    if (s->section != SECTION_SCENE && is_value_of(r, s, column->first_text))
      snprintf(suggestion->best, sizeof suggestion->best, "%s", s->name);
}

bool is_remarks(Reader *r, const Table *table, size_t index, Place header, Suggestion *suggestion) {
  const TableColumn *column = &table->columns[index];
  if (table->is_stored || table_names_remarks(column->name))
    return true;
  if (!table_holds_remarks(column))
    return false;
  find_meant_setting(r, column, suggestion);
  if (*suggestion->best)
    return false;
  diagnose_warning(r->log, header, CODE(column_ignored),
                   "column '%s' is taken for remarks, and ignored", column->name);
  return true;
}
