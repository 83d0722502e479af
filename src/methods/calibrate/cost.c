#include "methods/calibrate/cost.h"

#include "base/answer.h"
#include "base/number.h"
#include "base/text/json.h"
#include "base/words.h"
#include "methods/calibrate/posterior/posterior.h"
#include "methods/pilot.h"

// Generations count at their first size.
enum { TYPICAL_ITERATIONS = 15, TYPICAL_GENERATIONS = 100 };
enum { TYPICAL_SAMPLING_ROUNDS = 6 };

// How many trial points a search takes cannot be known beforehand, so this is for a typical one.
// The pilot runs its cases of each experiment, at random points.
void calibration_check(const Study *study, const char *path, size_t npilot, Arena *arena) {
  const Calibration *cal = study->plan;
  const size_t nfits = study_count_lists(study);
  printf("%s is valid: %zu fit%s of %zu unknown%s to %zu value%s in %zu experiment%s, from %zu "
         "start%s\n",
         path, nfits, plural(nfits), cal->nunknowns, plural(cal->nunknowns), cal->nfitted,
         plural(cal->nfitted), study->nexperiments, plural(study->nexperiments), study->nsamples,
         plural(study->nsamples));
  fflush(stdout);
  const bool evolves = cal->method == FIT_CMA_ES;
  const double first = (double)(study->ncases * (evolves ? evolution_population(cal->nunknowns)
                                                         : cal->nunknowns + 1));
  double points = first * (evolves ? TYPICAL_GENERATIONS : TYPICAL_ITERATIONS);
  if (cal->method == FIT_POSTERIOR)
    points += (double)(nfits * TYPICAL_SAMPLING_ROUNDS * posterior_round_size(cal));
  const size_t ncases = count_cases_per_point(study);
  double seconds = 0, bytes = 0; // These are the costs of one trial point.
  const char *reason = NULL;
  Estimate each = {0};
  for (const Setup *setup = cal->setups; setup < cal->setups + cal->nfitted_setups; setup++) {
    const Study *experiment = &study->experiments[setup->experiment].study;
    if (setup->sample == 0)
      each = pilot_estimate(experiment, npilot, arena);
    seconds += each.mean_seconds;
    bytes += setup < cal->setups + ncases ? each.journal_bytes / (double)experiment->ncases : 0;
    reason = reason ? reason : each.first_reason;
  }
  answer_put("fits", json_of_count(nfits));
  answer_put("unknowns", json_of_count(cal->nunknowns));
  answer_put("cases", json_of_number(points * (double)ncases));
  answer_put("cost",
             json_pack("{s:o, s:o}", "journal_bytes", json_of_number(round(points * bytes)),
                       "core_hours", json_of_number(npilot ? points * seconds / 3600 : NAN)));
  if (reason)
    answer_add_message("warnings", (Place){0}, CODE(failed_cases).name, reason);
  printf("work: a first round of %.0f cases; roughly %.2g in all, and %s of journals\n",
         first * (double)ncases, points * (double)ncases, bytes_text(points * bytes).text);
  if (reason)
    printf("  some cases of the pilot failed; the first because %s\n", reason);
  if (npilot)
    printf("time: a trial point takes %.3g s, so roughly %s on one core, or %.2g core-hours\n",
           seconds, duration_text(fmax(1, points * seconds)).text, points * seconds / 3600);
}
