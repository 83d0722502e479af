#include "methods/calibrate/inference.h"

#include "methods/calibrate/least_squares.h"
#include "methods/calibrate/posterior/posterior.h"

#include <string.h>

// A long profile by least squares shares out the draws of so many fits.
enum { FITS_WITH_ALL_DRAWS = 16, FEWEST_DRAWS = 100 };

static size_t count_draws(const Study *study) {
  const Calibration *cal = study->plan;
  const double share = FITS_WITH_ALL_DRAWS / (double)study_count_lists(study);
  if (cal->method == FIT_POSTERIOR || share >= 1)
    return (size_t)cal->draws;
  return (size_t)fmax(FEWEST_DRAWS, share * cal->draws);
}

static const char *close_lines(Text *text, Arena *arena) {
  char *lines = text_close(text, arena);
  lines[strlen(lines) - (*lines != 0)] = 0;
  return lines;
}

// `survey` is NULL for least squares.
static void conclude(Inquiry *q, const ModeSurvey *survey) {
  Text warnings, codes, notes;
  q->codes = text_open(&codes);
  q->warnings = text_open(&warnings);
  q->notes = text_open(&notes);
  const bool is_finished = survey ? conclude_posterior(q, survey) : conclude_least_squares(q);
  q->found->warnings = close_lines(&warnings, q->arena);
  q->found->codes = close_lines(&codes, q->arena);
  q->found->notes = close_lines(&notes, q->arena);
  forget_unused(q);
  if (!is_finished) {
    put_off(q->verdict);
    *q->found = conclusion_create(q->cal, q->ndraws, q->arena);
  }
}

const FitInference *infer(Evaluator *evaluator, Arena *arena) {
  const Study *study = evaluator->study;
  const Calibration *cal = study->plan;
  const size_t nfits = study_count_lists(study);
  FitInference *inference = ARENA_NEW(arena, FitInference, 1);
  Multistart *starts = &inference->starts;
  ModeSurvey *surveys = cal->method == FIT_POSTERIOR ? ARENA_NEW(arena, ModeSurvey, nfits) : NULL;
  multistart_search(evaluator, arena, starts);
  for (size_t f = 0; surveys && f < nfits; f++)
    surveys[f] = survey_modes(starts, evaluator, f, arena);
  if (!surveys)
    multistart_appraise(evaluator, arena, starts);
  multistart_finish(evaluator, arena, starts);
  inference->ndraws = count_draws(study);
  inference->conclusions = ARENA_NEW(arena, Conclusion, nfits);
  for (size_t f = 0; f < nfits; f++) {
    BestFit *verdict = &starts->verdicts[f];
    inference->conclusions[f] = conclusion_create(cal, inference->ndraws, arena);
    Inquiry inquiry = {
        starts,        cal, evaluator, f, inference->ndraws, verdict, &inference->conclusions[f],
        .arena = arena};
    if (verdict->best && verdict->best->status != GAMBOL_STATUS_PENDING)
      conclude(&inquiry, surveys ? &surveys[f] : NULL);
  }
  return inference;
}
