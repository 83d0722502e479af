#include "study/write.h"

#include "base/number.h"
#include "text/quote.h"

#include <math.h>
#include <string.h>

static void write_value(FILE *out, const Setting *s, double value) {
  if (s->param->type == PARAM_FILE)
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
  if (s->fill == FILL_GRID)
    fprintf(out, ", count: %zu", s->count);
  fputc('}', out);
}

char *setting_text(const Setting *s, Arena *arena) {
  if (s->fill == FILL_TABLE || (s->fill == FILL_FIXED && isnan(s->values[0])))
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
  } else {
    write_distribution(out, s);
  }
  return text_close(&text, arena);
}

char *outputs_text(const Study *study, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  for (size_t i = 0; i < study->outputs.count; i++)
    fprintf(out, "%s%s", i ? ", " : "[", study->outputs.items[i].name);
  fputc(']', out);
  return text_close(&text, arena);
}

static void write_setting(FILE *out, const Setting *s, Arena *arena) {
  const char *value = setting_text(s, arena);
  if (value)
    fprintf(out, "  %s: %s\n", strchr(s->key, '.') + 1, value);
}

// The varied settings come first, since their order is that of the dimensions.
static void write_section(FILE *out, const Study *study, bool of_solver, Arena *arena) {
  fputs(of_solver ? "solver:\n" : "parameters:\n", out);
  for (size_t v = 0; v < study->nvaried; v++)
    if (study->varied[v]->of_solver == of_solver)
      write_setting(out, study->varied[v], arena);
  for (const Setting *s = study->settings; s < study->settings + study->nsettings; s++)
    if (s->of_solver == of_solver && s->fill == FILL_FIXED)
      write_setting(out, s, arena);
}

char *study_resolved_text(const Study *study, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  fputs("version: 1\ntitle: ", out);
  quote_json(out, study->title);
  fprintf(out, "\nmodel: %s\n", study->model->name);
  const bool solver_first = study->nvaried && study->varied[0]->of_solver;
  write_section(out, study, solver_first, arena);
  write_section(out, study, !solver_first, arena);
  if (study->design == DESIGN_GRID) {
    fputs("design: grid", out);
  } else if (study->design == DESIGN_TABLE) {
    fputs("design: {table: ", out);
    quote_json(out, study->table_path);
    fputc('}', out);
  } else {
    fprintf(out, "design: {%s: %zu}", design_names[study->design], study->nsamples);
  }
  fprintf(out, "\nseed: %zu\ntime: %s\noutputs: %s\nframes: %s\nallow_failed: %s\n", study->seed,
          study->time_text, outputs_text(study, arena), study->frames ? "true" : "false",
          number_text(study->allow_failed).text);
  return text_close(&text, arena);
}
