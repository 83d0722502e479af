#include "methods/search_study.h"

#include "study/method.h"

enum { MOST_SAMPLES = 1000000, MOST_ROWS = 10000000, MOST_RANGES = 200 };

void search_read_cases(Reader *r, const Node *root, const Node *count, size_t fallback) {
  Study *study = r->study;
  study->design = DESIGN_OWN;
  study->design_name = study->method->name;
  study->draws = true;
  study->sampler.kind = SAMPLER_SOBOL;
  study->nsamples = fallback;
  if (count)
    yaml_whole_number(count, "the number of cases", 1, MOST_SAMPLES, &study->nsamples, r->log);
  read_cases(r, root);
  if (!study->nranges && !r->log->errors)
    diagnose_error(r->log, study->design_place,
                   "%s needs a parameter with a range, as in {range: [0, 1]}", study->method->noun);
  if (study->nranges > MOST_RANGES)
    diagnose_error(r->log, study->design_place, "there are %zu ranges; the limit is %d",
                   study->nranges, MOST_RANGES);
  finish_design(r, 1);
  if (study->ncases > MOST_ROWS)
    diagnose_error(r->log, study->design_place,
                   "the searches have %zu cases in all; the limit is %d", study->ncases, MOST_ROWS);
}

void search_reserve_name(Reader *r, const char *name) {
  const Study *study = r->study;
  const Setting *setting = study_setting_named(study, name);
  const Derived *derived = study_derived_named(study, name);
  if (setting || derived || find_output(study->outputs, name) < study->outputs.count)
    diagnose_error(r->log,
                   setting   ? setting->place
                   : derived ? derived->source.place
                             : study->model_place,
                   "the name '%s' is reserved in %s; choose another", name, study->method->noun);
}

bool search_has_own_event(const Study *study) {
  return strcmp(study->criteria->source.formula.text, "event") == 0;
}

void search_reserve_event(Reader *r) {
  if (!search_has_own_event(r->study))
    search_reserve_name(r, "event");
}
