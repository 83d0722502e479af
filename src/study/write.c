#include "study/write.h"

#include "base/number.h"
#include "base/text/quote.h"
#include "base/text/table_stored.h"
#include "study/method.h"
#include "study/scene.h"
#include "study/user_model.h"

#include "base/words.h"
#include <csv.h>
#include <math.h>
#include <string.h>

static void write_value(FILE *out, const Setting *s, double value) {
  if (setting_is_text(s))
    quote_json(out, s->words[(size_t)value]);
  else
    fputs(s->param->type == PARAM_CHOICE ? s->words[(size_t)value] : number_text(value).text, out);
}

static void write_distribution(FILE *out, const Setting *s) {
  const Distribution *d = &s->distribution;
  const char *const *names = family_shape_names[d->family];
  NumberText a = number_text(d->shape[0]), b = number_text(d->shape[1]);
  fprintf(out, "{%s: ", family_names[d->family]);
  if (names[0])
    fprintf(out, "{%s: %s, %s: %s}", names[0], a.text, names[1], b.text);
  else if (d->family == TRIANGULAR)
    fprintf(out, "[%s, %s, %s]", a.text, b.text, number_text(d->shape[2]).text);
  else
    fprintf(out, "[%s, %s]", a.text, b.text);
  if (isfinite(d->limits[0]))
    fprintf(out, ", limits: [%s, %s]", number_text(d->limits[0]).text,
            number_text(d->limits[1]).text);
  if (s->group) {
    fputs(", group: ", out);
    quote_json(out, s->group);
  }
  if (s->has_specimens)
    fputs(", per: experiment", out);
  if (!isnan(s->start))
    fprintf(out, ", start: %s", number_text(s->start).text);
  if (s->fill == FILL_GRID || (s->is_unknown && s->fill == FILL_SAMPLED && s->count))
    fprintf(out, ", count: %zu", s->count);
  fputc('}', out);
}

char *setting_text(const Setting *s, Arena *arena) {
  if ((setting_is_column(s) && !s->is_unknown) || (s->fill == FILL_FIXED && isnan(s->values[0])) ||
      (s->param->tells_if_given && !s->order))
    return NULL;
  Text text;
  FILE *out = text_open(&text);
  if (s->fill == FILL_FIXED) {
    write_value(out, s, s->values[0]);
  } else if (s->fill == FILL_LIST) {
    for (size_t i = 0; i < s->count; i++) {
      fputs(i ? ", " : "[", out);
      write_value(out, s, s->values[i]);
    }
    fputc(']', out);
  } else if (s->fill == FILL_FORMULA) {
    fputs(setting_is_history(s) ? "{history: " : "{formula: ", out);
    quote_json(out, setting_is_history(s) ? s->words[0] : s->formula.formula.text);
    fputc('}', out);
  } else {
    write_distribution(out, s);
  }
  return text_close(&text, arena);
}

static Words list_outputs(const Study *study, Arena *arena) {
  Words names = {.arena = arena};
  for (size_t i = 0; i < study->outputs.count; i++)
    words_add(&names, study->outputs.items[i].name);
  return names;
}

char *outputs_text(const Study *study, Arena *arena) {
  return arena_printf(arena, "[%s]", words_join(list_outputs(study, arena), ", "));
}

// The reductions of derived series come from being named, in `outputs` or in a formula.
static void write_outputs(FILE *out, const Study *study, Arena *arena) {
  Words names = list_outputs(study, arena);
  for (size_t i = 0; i < study->nderived; i++)
    if (study->derived[i].reduction && study->derived[i].is_listed)
      words_add(&names, study->derived[i].source.owner);
  if (names.count)
    fprintf(out, "outputs: [%s]\n", words_join(names, ", "));
  for (size_t i = 0; i < study->nderived && !study->derived[i].reduction; i++) {
    fprintf(out, "%s  %s: ", i ? "" : "derived:\n", study->derived[i].source.owner);
    quote_json(out, study->derived[i].source.formula.text);
    fputc('\n', out);
  }
}

static void write_setting(FILE *out, const Setting *s, Arena *arena) {
  const char *value = setting_text(s, arena);
  if ((value && !setting_is_omitted(s)) || s->section == SECTION_VARIABLES)
    fprintf(out, "  %s: %s\n", strchr(s->key, '.') + 1, value ? value : "");
}

// Varied parameters come first, since their order is that of the dimensions. Variables are in the
// study's order as they are.
static void write_section(FILE *out, const Study *study, Section section, Arena *arena) {
  const bool in_order = section == SECTION_VARIABLES;
  if (in_order ? study->settings[study->nsettings - 1].section != section : !study->has_model)
    return;
  if (section == SECTION_PARAMETERS && !study->model->params->name)
    return;
  fprintf(out, "%s:\n", section_names[section]);
  for (size_t v = 0; !in_order && v < study->nvaried; v++)
    if (study->varied[v]->section == section)
      write_setting(out, study->varied[v], arena);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->section == section && !setting_is_row(study, s) &&
        (in_order || s->fill == FILL_FIXED || s->fill == FILL_FORMULA))
      write_setting(out, s, arena);
}

static void write_sections(FILE *out, const Study *study, Arena *arena) {
  bool written[NSECTIONS] = {0};
  for (size_t i = 0; i < study->nvaried + NSECTIONS; i++) {
    const Section section =
        i < study->nvaried ? study->varied[i]->section : (Section)(i - study->nvaried);
    if (!written[section])
      write_section(out, study, section, arena);
    written[section] = true;
  }
}

static void write_design(FILE *out, const Study *study) {
  if (study->design == DESIGN_OWN || study->design == DESIGN_GRID) {
    fputs(study->design == DESIGN_OWN ? study->method_text : "grid", out);
    return;
  }
  fputc('{', out);
  if (study->table_path) {
    fputs(study->is_chained ? "from: " : "table: ", out);
    quote_json(out, study->table_path);
  }
  if (study->ndraws)
    fprintf(out, ", draws: %zu", study->ndraws);
  if (study->design != DESIGN_TABLE)
    fprintf(out, "%s%s: %zu", study->table_path ? ", " : "", study->design_name, study->nsamples);
  fputs(study->has_indices ? ", indices: true}" : "}", out);
}

char *study_resolved_text(const Study *study, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  fprintf(out, "version: %d\ntitle: ", GRAMMAR_VERSION);
  quote_json(out, study->title);
  fputc('\n', out);
  if (study->has_model)
    fprintf(out, "model: %s\n", study->own ? study->own->text : study->model->name);
  write_sections(out, study, arena);
  scene_write(out, study, arena);
  if (study->correlation.text)
    fprintf(out, "correlation: %s\n", study->correlation.text);
  if (study->design != DESIGN_OWN || study->method->chosen == METHOD_BY_DESIGN) {
    fputs("design: ", out);
    write_design(out, study);
    fputc('\n', out);
  }
  fprintf(out, "seed: %zu\n", study->seed);
  if (study->quantiles_text)
    fprintf(out, "quantiles: %s\n", study->quantiles_text);
  if (study->time_text)
    fprintf(out, "time: %s\n", study->time_text);
  write_outputs(out, study, arena);
  if (study->method->chosen == METHOD_BY_SECTION)
    fputs(study->method_text, out);
  fprintf(out, "frames: %s\nallow_failed: %s\n", study->frames ? "true" : "false",
          number_text(study->allow_failed).text);
  return text_close(&text, arena);
}

// Whether the row holds a word that no earlier row does; `seen` has a flag per setting and word.
static bool brings_new_word(const Study *study, size_t row, bool **seen) {
  bool is_new = false;
  for (size_t v = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    if (setting_is_column(s) && setting_has_words(s) && !seen[v][(size_t)s->values[row]])
      is_new = seen[v][(size_t)s->values[row]] = true;
  }
  return is_new;
}

// Row -1 is the header.
static void write_row(FILE *out, const Study *study, ptrdiff_t row) {
  for (size_t v = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    if (!setting_is_column(s))
      continue;
    fputc(',', out); // an empty first column, so that no row can look like a comment
    const char *word = row < 0                ? s->name
                       : setting_has_words(s) ? s->words[(size_t)s->values[row]]
                                              : NULL;
    if (word)
      csv_fwrite(out, word, strlen(word));
    else
      fputs(number_text(s->values[row]).text, out);
  }
  fputc('\n', out);
}

char *study_table_text(const Study *study, bool is_digest, Arena *arena) {
  bool **seen = ARENA_NEW(arena, bool *, study->nvaried);
  for (size_t v = 0; v < study->nvaried; v++)
    seen[v] = ARENA_NEW(arena, bool, study->varied[v]->nwords);
  Text text;
  FILE *out = text_open(&text);
  size_t nrows = 0;
  for (size_t v = 0; study->table_path && v < study->nvaried; v++)
    nrows = setting_is_column(study->varied[v]) ? study->varied[v]->count : nrows;
  if (study->table_path)
    write_row(out, study, -1);
  for (size_t row = 0; row < nrows; row++)
    if (brings_new_word(study, row, seen) || row == 0 || !is_digest)
      write_row(out, study, (ptrdiff_t)row);
  return stored_table_write(text_close(&text, arena), (TableLayout){1, ','}, arena);
}

char *study_data_text(const Study *study, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  for (size_t e = 0; e < study->nexperiments; e++) {
    const char *stored =
        stored_table_write(study->experiments[e].text, study->experiments[e].layout, arena);
    fprintf(out, "%zu\n%s", strlen(stored), stored);
  }
  return text_close(&text, arena);
}
