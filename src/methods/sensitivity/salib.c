#include "methods/sensitivity/salib.h"

#include "base/number.h"
#include "base/words.h"
#include "engine/report/scan.h"
#include "engine/resume/contents.h"
#include "study/cases.h"

#include <math.h>

enum { VALUES_PER_READ = 1 << 18 };

int salib_read_study(const Result *result, Study *study, Error *err) {
  const StudySource source = {result->path, result_attribute(result, "study"), ".",
                              .table_text = "",
                              .model_text = result_attribute(result, MODEL_ATTRIBUTE)};
  if (*result_attribute(result, DATA_ATTRIBUTE))
    return error_set(err, "--salib needs a sweep, not a calibration");
  if (study_parse(&source, result->arena, study, &(Diagnostics){0}) || !study->draws)
    return error_set(err, "--salib needs the design saltelli, morris, sobol, lhs or random");
  if (study->correlation.text)
    return error_set(err, "--salib needs independent inputs, but this study has a correlation");
  if (study->ncases != result->ncases)
    return error_set(err, "'%s' is only a part of its study", result->path);
  CaseScan scan = {result, result_find(result, "case"), .err = err};
  while (scan_next(&scan))
    if (scan.value != (double)scan.number)
      return error_set(err, "'%s' has been reordered, but SALib needs the design's order",
                       result->path);
  return scan.failed ? -1 : 0;
}

// A distribution as SALib takes it. One that it lacks has a name that its samplers refuse. Its
// analyses look at the names and groups alone.
typedef struct {
  const char *name;
  size_t count;
  double bounds[4];
} SalibLaw;

static SalibLaw law_of(const Distribution *d) {
  const double *s = d->shape;
  const bool is_cut =
      d->tail[0] > 0 || d->beyond > 0 || (distribution_is_open(d) && isfinite(d->high));
  switch (d->family) {
  case NORMAL:
    return is_cut ? (SalibLaw){"truncnorm", 4, {d->low, d->high, s[0], s[1]}}
                  : (SalibLaw){"norm", 2, {s[0], s[1]}};
  case LOG_NORMAL:
    return is_cut ? (SalibLaw){"trunclognorm", 2, {d->low, d->high}}
                  : (SalibLaw){"lognorm", 2, {log(s[0]), s[1]}};
  case TRIANGULAR:
    return is_cut ? (SalibLaw){"trunctriang", 2, {d->low, d->high}}
                  : (SalibLaw){"triang", 3, {s[0], s[2], (s[1] - s[0]) / (s[2] - s[0])}};
  case WEIBULL:
    return is_cut ? (SalibLaw){"truncweibull", 2, {d->low, d->high}}
                  : (SalibLaw){"weibull", 2, {s[1], s[0]}};
  default:
    return (SalibLaw){d->family == UNIFORM ? "unif" : "logunif", 2, {d->low, d->high}};
  }
}

// Gives the name of the setting's group, or NULL if the study has no groups.
static const char *group_of(const Study *study, const Setting *s) {
  for (size_t v = 0; v < study->nvaried; v++)
    if (study->varied[v]->group)
      return s->group ? s->group : s->name;
  return NULL;
}

// This format has room for two numbers of each distribution.
static void write_problem(FILE *out, const Study *study, UNUSED Arena *arena) {
  for (size_t v = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    if (setting_is_axis(s))
      continue;
    const SalibLaw law = law_of(&s->distribution);
    const char *group = group_of(study, s);
    fprintf(out, "%s,%s,%s,%s,%s\n", s->name, number_text(law.bounds[0]).text,
            number_text(law.bounds[1]).text, group ? group : "NA", law.name);
  }
}

// The whole problem, as SALib's functions take it. Names hold nothing that JSON must escape.
static void write_problem_json(FILE *out, const Study *study, Arena *arena) {
  Words names = {.arena = arena}, groups = names, laws = names, bounds = names;
  for (size_t v = 0; v < study->nvaried; v++) {
    const Setting *s = study->varied[v];
    if (setting_is_axis(s))
      continue;
    const SalibLaw law = law_of(&s->distribution);
    Words numbers = {.arena = arena};
    for (size_t i = 0; i < law.count; i++)
      words_add(&numbers, arena_printf(arena, "%s", number_text(law.bounds[i]).text));
    words_add(&names, s->name);
    words_add(&laws, law.name);
    words_add(&bounds, words_join(numbers, ", "));
    if (group_of(study, s))
      words_add(&groups, group_of(study, s));
  }
  fprintf(out,
          "{\"num_vars\": %zu,\n \"names\": [\"%s\"],\n \"dists\": [\"%s\"],\n \"bounds\": [[%s]]",
          names.count, words_join(names, "\", \""), words_join(laws, "\", \""),
          words_join(bounds, "], ["));
  if (groups.count)
    fprintf(out, ",\n \"groups\": [\"%s\"]", words_join(groups, "\", \""));
  fputs("}\n", out);
}

static void write_samples(FILE *out, const Study *study, Arena *arena) {
  double *values = ARENA_NEW(arena, double, study->nvaried);
  for (size_t sample = 0; sample < study->nsamples; sample++) {
    case_values(study, sample, values);
    for (size_t v = 0, written = 0; v < study->nvaried; v++)
      if (!setting_is_axis(study->varied[v]))
        fprintf(out, "%s%.17g", written++ ? " " : "", values[v]);
    fputc('\n', out);
  }
}

// Writes a row for each sample, with a column for each time.
static int write_output(const Result *result, ResultVariable *v, size_t first, size_t count,
                        ExportFolder *folder, const char *name, Error *err) {
  FILE *out = export_file_begin(folder, name, err);
  if (!out)
    return -1;
  SCOPED Arena scratch = {0};
  const size_t block = 1 + VALUES_PER_READ / v->width;
  double *values = ARENA_NEW(&scratch, double, block * v->width);
  int status = 0;
  for (size_t done = 0; !status && done < count; done += block) {
    const size_t rows = count - done < block ? count - done : block;
    status = result_read(result, v, first + done, rows, values, err);
    for (size_t i = 0; !status && i < rows * v->width; i++)
      fprintf(out, "%.17g%c", isnan(values[i]) ? NAN : values[i], (i + 1) % v->width ? ' ' : '\n');
  }
  return export_file_end(folder, out, status, err);
}

int salib_write(const Result *result, const Study *study, ExportFolder *folder, Error *err) {
  Arena *arena = result->arena;
  static const struct {
    const char *name;
    void (*write)(FILE *, const Study *, Arena *);
  } files[] = {{"problem.txt", write_problem},
               {"problem.json", write_problem_json},
               {"X.txt", write_samples}};
  for (size_t f = 0; f < sizeof files / sizeof *files; f++) {
    FILE *out = export_file_begin(folder, files[f].name, err);
    if (!out)
      return -1;
    files[f].write(out, study, arena);
    if (export_file_end(folder, out, 0, err))
      return -1;
  }
  for (size_t i = 0; i < study_count_results(study); i++) {
    ResultVariable *v = result_find(result, study_result_name(study, i));
    for (size_t list = 0; v && v->role != ROLE_IMPACT && list < study_count_lists(study); list++) {
      const char *suffix = study->naxes ? arena_printf(arena, "_%zu", list) : "";
      if (write_output(result, v, list * study->nsamples, study->nsamples, folder,
                       arena_printf(arena, "Y_%s%s.txt", v->name, suffix), err))
        return -1;
    }
  }
  return 0;
}
