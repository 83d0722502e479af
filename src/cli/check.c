// The command `check`: validates a study, and estimates what it will cost.
#include "base/answer.h"
#include "base/number.h"
#include "base/text/json.h"
#include "base/words.h"
#include "cli/command.h"
#include "methods/chain.h"
#include "methods/pilot.h"
#include "study/method.h"

static void print_shape(const char *path, const Study *study) {
  printf("%s is valid: %zu case%s of the model %s", path, study->ncases, plural(study->ncases),
         study->model->name);
  const char *before = " (";
  for (size_t a = 0; a < study->naxes; a++, before = " x ")
    printf("%s%zu %s", before, study->axes[a]->count, study->axes[a]->name);
  if (study->design != DESIGN_GRID)
    printf("%s%zu %s samples", before, study->nsamples, study->design_name);
  printf("%s, %zu output%s, %zu time%s\n", study->naxes || study->design != DESIGN_GRID ? ")" : "",
         study_count_results(study), plural(study_count_results(study)), study->ntimes,
         plural(study->ntimes));
}

static void answer_shape(const Study *study) {
  json_t *dimensions = json_object(), *outputs = json_array();
  for (size_t a = 0; a < study->naxes; a++)
    json_put(dimensions, study->axes[a]->name, json_of_count(study->axes[a]->count));
  if (study->design != DESIGN_GRID)
    json_put(dimensions, "sample", json_of_count(study->nsamples));
  for (size_t i = 0; i < study_count_results(study); i++)
    json_array_append_new(outputs, json_of_text(study_result_name(study, i)));
  answer_put("cases", json_of_count(study->ncases));
  answer_put("dimensions", dimensions);
  answer_put("outputs", outputs);
  answer_put("times", json_of_count(study->ntimes));
}

static void answer_estimate(const Estimate *e) {
  json_t *cost = json_object();
  json_put(cost, "result_bytes", json_of_number(round(e->file_bytes)));
  json_put(cost, "journal_bytes", json_of_number(round(e->journal_bytes)));
  json_put(cost, "core_hours", json_of_number(e->ncases ? e->core_hours : NAN));
  json_put(cost, "core_hours_error", json_of_number(e->ncases ? e->core_hours_error : NAN));
  answer_put("cost", cost);
  if (e->nfailed)
    answer_add_message("warnings", (Place){0}, CODE(failed_cases).name, e->first_reason);
  if (e->ncases)
    answer_put("pilot",
               json_pack("{s:o, s:o, s:o, s:o}", "cases", json_of_count(e->ncases), "failed",
                         json_of_count(e->nfailed), "mean_seconds", json_of_number(e->mean_seconds),
                         "longest_seconds", json_of_number(e->longest_seconds)));
}

static gambol_exit run(const Arguments *a) {
  size_t ncases = 0;
  Study study;
  Error err;
  if (option_count(a, "--pilot", MAX_CASES, &ncases, &err))
    return command_fail(a, GAMBOL_EXIT_BAD_INPUT, &err);
  if (study_read(chain_source(a->operands[0], NULL), a->arena, &study,
                 &(Diagnostics){.out = stderr}))
    return GAMBOL_EXIT_BAD_INPUT;
  answer_put("model", json_of_text(study.has_model ? study.model->name : NULL));
  answer_put("method", json_of_text(study.method->name));
  if (study.method->check) {
    study.method->check(&study, a->operands[0], ncases, a->arena);
    return GAMBOL_EXIT_OK;
  }
  print_shape(a->operands[0], &study);
  fflush(stdout);
  const Estimate e = pilot_estimate(&study, ncases, a->arena);
  answer_shape(&study);
  answer_estimate(&e);
  if (study.method->typical_levels)
    printf("work: so many cases in each level; the estimates are for %d levels\n",
           study.method->typical_levels);
  if (e.ncases) {
    printf("pilot: %zu case%s took %.3g s each, the longest %.3g s\n", e.ncases, plural(e.ncases),
           e.mean_seconds, e.longest_seconds);
    if (e.nfailed)
      printf("  %zu failed; the first because %s\n", e.nfailed, e.first_reason);
    printf("time: %s on one core, which is about %.3g core-hours (standard error %.2g)\n",
           duration_text(fmax(1, 3600 * e.core_hours)).text, e.core_hours, e.core_hours_error);
  }
  printf("disk: about %s for the result and %s for its journals", bytes_text(e.file_bytes).text,
         bytes_text(e.journal_bytes).text);
  if (!e.ncases && (study.frames || e.has_impacts))
    printf(", without the %s; --pilot measures those", !e.has_impacts ? "frames"
                                                       : study.frames ? "frames and impacts"
                                                                      : "impacts");
  else if (e.has_impacts && e.ncases < study.ncases)
    printf(", or more if the pilot missed rare cases with many impacts");
  putchar('\n');
  return GAMBOL_EXIT_OK;
}

static const Option options[] = {
    {"--pilot", "[N]", "Run N cases (20) to estimate the core-hours", "20"},
    {"--json", .doc = "Print the findings or the errors as one object, for scripts"},
    {0}};

const Command check_command = {
    "check", {"STUDY"},          "Validate a study, and estimate its cost",
    options, .has_answer = true, .run = run};
