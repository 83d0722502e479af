#include "methods/calibrate/multistart.h"

#include "base/arrays.h"
#include "base/hash.h"
#include "study/cases.h"

#include <string.h>

#define WAVE_BYTES 128e6          // The bytes of responses that a wave may hold at once.
enum { LARGEST_POPULATION = 16 }; // The most that the population of CMA-ES grows by.

typedef enum { EVOLVING, DESCENDING, APPRAISING } SearchStage;

typedef struct {
  Multistart *outcome;
  Evaluator *evaluator;
  SearchStage stage;
  size_t first, end;  // The range of the starts that are in the wave.
  Arena *arena, *own; // `own` is freed when the wave ends.
} Wave;

static BestFit *verdict_of(const Multistart *o, size_t number) {
  return &o->verdicts[number / o->study->nsamples];
}

// Gives the points that a start asks for at this stage, or NULL if there are none.
static const Trials *trials_of(const Wave *c, size_t number) {
  const FitStart *search = &c->outcome->searches[number];
  const BestFit *verdict = verdict_of(c->outcome, number);
  const Trials *trials = c->stage == EVOLVING      ? &search->evolution.trials
                         : c->stage == DESCENDING  ? &search->descent.trials
                         : verdict->best == search ? &verdict->appraisal.trials
                                                   : NULL;
  return trials && trials->count && !search->is_waiting ? trials : NULL;
}

static void place_points(const Multistart *o, size_t number, const Trials *trials,
                         TrialPoint *points, Arena *scratch) {
  objective_place(&o->objective, number / o->study->nsamples, trials, points, scratch);
}

static void tell(const Wave *c, size_t number, TrialPoint *points, Arena *scratch) {
  const Trials *trials = trials_of(c, number);
  const size_t count = trials->count;
  FitStart *search = &c->outcome->searches[number];
  for (size_t t = 0; t < count; t++)
    search->is_waiting |= points[t].status == GAMBOL_STATUS_PENDING;
  if (search->is_waiting)
    return;
  const double **responses = objective_responses(&c->outcome->objective, trials, points, scratch);
  for (size_t t = 0; t < count; t++) {
    const double *common = points[t].common;
    search->seconds += common[FIELD_SECONDS];
    search->evaluations++;
    if (points[t].status && !search->failures++) {
      search->failure = points[t].status;
      search->reason = arena_printf(c->arena, "%s", points[t].reason);
      search->failure_time = common[FIELD_TIME_REACHED];
    }
  }
  if (c->stage == EVOLVING)
    evolution_tell(&search->evolution, responses, scratch);
  else if (c->stage == DESCENDING)
    descent_tell(&search->descent, responses, scratch);
  else
    appraisal_tell(&verdict_of(c->outcome, number)->appraisal, responses, scratch);
}

// Returns whether any search asked for anything.
static bool run_round(const Wave *c, Arena *scratch) {
  static const char *const verbs[] = {"evolving", "descending", "being appraised"};
  size_t count = 0, active = 0;
  for (size_t s = c->first; s < c->end; s++) {
    count += trials_of(c, s) ? trials_of(c, s)->count : 0;
    active += trials_of(c, s) != NULL;
  }
  TrialPoint *points = ARENA_NEW(scratch, TrialPoint, count), *own = points;
  for (size_t s = c->first; s < c->end; s++)
    if (trials_of(c, s)) {
      place_points(c->outcome, s, trials_of(c, s), own, scratch);
      own += trials_of(c, s)->count;
    }
  c->evaluator->progress.stage = arena_printf(scratch, "%zu of %zu starts %s", active,
                                              c->outcome->study->ncases, verbs[c->stage]);
  evaluate_points(c->evaluator, points, count, scratch);
  SCOPED Arena work = {0};
  for (size_t s = c->first; s < c->end; s++, arena_reset(&work))
    if (trials_of(c, s)) {
      const size_t asked = trials_of(c, s)->count;
      tell(c, s, points, &work);
      points += asked;
    }
  c->outcome->rounds += active > 0;
  return active;
}

static void run_stage(Wave *c, SearchStage stage) {
  SCOPED Arena scratch = {0};
  for (c->stage = stage; run_round(c, &scratch);)
    arena_reset(&scratch);
}

static void begin(const Wave *c, size_t number, double *x) {
  const Study *study = c->outcome->study;
  const Fit *fit = &c->outcome->objective.fit;
  const size_t sample = case_sample(study, number);
  FitStart *search = &c->outcome->searches[number];
  for (size_t j = 0; j < fit->p; j++) {
    x[j] = unknown_coordinate(&c->outcome->objective, j, calibration_start(study, sample, j));
    x[j] = fmin(fmax(x[j], fit->low[j]), fit->high[j]); // The ends of a grid are rounded.
  }
  if (calibration_of(study)->method == FIT_CMA_ES)
    evolution_start(&search->evolution, fit, x, hash_random(~study->seed, sample), c->own);
  else
    descent_start(&search->descent, fit, x, c->own);
}

// A posterior needs its starts only to come near its modes.
static gambol_status status_of(FitStart *search) {
  if (search->is_waiting)
    return GAMBOL_STATUS_PENDING;
  if (search->descent.state == DESCENT_CONVERGED)
    return GAMBOL_STATUS_OK;
  if (search->descent.state == DESCENT_EXHAUSTED)
    return search->descent.fit->most_rounds ? GAMBOL_STATUS_OK : GAMBOL_STATUS_STEP_LIMIT;
  if (!search->failures)
    search->reason = "the residuals are too large to square";
  return search->failures ? search->failure : GAMBOL_STATUS_NON_FINITE;
}

// A start that has not converged wins only if it is clearly better.
static FitStart *find_best(FitStart *searches, size_t count) {
  FitStart *best = NULL;
  double least = INFINITY;
  for (FitStart *s = searches; s < searches + count; s++) {
    if (s->status == GAMBOL_STATUS_PENDING)
      return NULL;
    const double cost = s->descent.cost + (s->status == GAMBOL_STATUS_OK ? 0 : 0.1);
    if (search_has_point(s) && cost < least) {
      least = cost;
      best = s;
    }
  }
  return best;
}

// Copies what is needed later out of the wave's arena. If there are several waves, a response is
// kept only if it may turn out to be the best of its fit, or of all fits.
static void keep_results(const Wave *c) {
  const Multistart *o = c->outcome;
  const size_t nstarts = o->study->nsamples;
  const FitStart *best = NULL, *lowest = NULL;
  for (const FitStart *s = o->searches + c->first; s < o->searches + c->end; s++)
    if (search_has_point(s) && (!lowest || s->descent.cost < lowest->descent.cost))
      lowest = s;
  for (size_t number = c->first; number < c->end; number++) {
    FitStart *s = &o->searches[number];
    Descent *d = &s->descent;
    if (number == c->first || number % nstarts == 0)
      best = find_best(
          s, (size_t)fmin((double)(c->end - number), (double)(nstarts - number % nstarts)));
    s->chi_square = NAN;
    if (!search_has_point(s))
      continue;
    memcpy(s->common, d->response + o->objective.fit.n, sizeof s->common);
    d->x = ARRAY_COPY(c->arena, d->x, o->objective.fit.p);
    d->reach = ARRAY_COPY(c->arena, d->reach, o->objective.fit.p);
    if (o->objective.has_prior)
      d->r = ARRAY_COPY(c->arena, d->r, o->objective.fit.p * o->objective.fit.p);
    const bool is_needed = c->end - c->first == o->study->ncases || s == best || s == lowest;
    d->response = is_needed ? ARRAY_COPY(c->arena, d->response, o->objective.fit.width) : NULL;
  }
}

static void search(Wave *c) {
  Multistart *o = c->outcome;
  double *x = ARENA_NEW(c->own, double, o->objective.fit.p);
  for (size_t number = c->first; number < c->end; number++)
    begin(c, number, x);
  run_stage(c, EVOLVING);
  for (FitStart *s = o->searches + c->first; s < o->searches + c->end; s++)
    if (s->evolution.fit && isfinite(s->evolution.cost) && !s->is_waiting)
      descent_start(&s->descent, &o->objective.fit, s->evolution.x, c->own);
  run_stage(c, DESCENDING);
  for (FitStart *s = o->searches + c->first; s < o->searches + c->end; s++)
    s->status = status_of(s);
  keep_results(c);
}

void multistart_appraise(Evaluator *evaluator, Arena *arena, Multistart *o) {
  BestFit *end = o->verdicts + study_count_lists(o->study);
  for (BestFit *v = o->verdicts; v < end; v++)
    if (v->best && v->best->status == GAMBOL_STATUS_OK)
      appraisal_start(&v->appraisal, &v->best->descent, arena);
  run_stage(&(Wave){o, evaluator, .end = o->study->ncases, .arena = arena}, APPRAISING);
  for (BestFit *v = o->verdicts; v < end; v++)
    if (v->best && v->best->is_waiting)
      put_off(v);
}

// The weights of the best search of all, so that every chi-square in the file is on one scale. With
// a single unknown sigma they are 1, and chi-square is the plain sum of squares.
static void choose_common_weights(Multistart *o, Arena *arena) {
  const Fit *fit = &o->objective.data;
  for (const FitStart *s = o->searches; s < o->searches + o->study->ncases; s++)
    if (search_has_point(s) && (!o->lowest || s->descent.cost < o->lowest->cost))
      o->lowest = &s->descent;
  o->weights = ARENA_NEW(arena, double, fit->n);
  for (size_t i = 0; i < fit->n; i++)
    o->weights[i] = 1 / fit_sigma(fit, i, o->lowest ? o->lowest->response[i] : fit->observed[i]);
  if (o->lowest && fit->sizes[fit->group[0]] < (double)fit->n)
    fit_weigh(fit, o->lowest->response, o->weights);
}

// Compares the wave's searches with the best. Responses that were not kept are evaluated again.
static void compare(const Wave *c) {
  Multistart *o = c->outcome;
  TrialPoint *points = ARENA_NEW(c->own, TrialPoint, c->end - c->first);
  size_t count = 0;
  for (size_t number = c->first; number < c->end; number++) {
    const FitStart *s = &o->searches[number];
    if (search_has_point(s) && !s->descent.response)
      place_points(o, number, &(Trials){1, s->descent.x, 0}, &points[count++], c->own);
  }
  c->evaluator->progress.stage = "comparing the starts";
  evaluate_points(c->evaluator, points, count, c->own);
  for (size_t number = c->first; number < c->end; number++) {
    FitStart *s = &o->searches[number];
    BestFit *v = verdict_of(o, number);
    if (!search_has_point(s))
      continue;
    Descent end = s->descent;
    const TrialPoint *again = end.response ? NULL : points++;
    if (again && again->status == GAMBOL_STATUS_PENDING)
      s->status = GAMBOL_STATUS_PENDING;
    if (again && again->status)
      continue;
    end.response = again ? again->response : end.response;
    s->chi_square = fit_chi_square(&o->objective.data, end.response, o->weights);
    if (is_appraised(v))
      v->agreeing += appraisal_compare(&v->appraisal, &end);
  }
}

// Checks the cases at the point where each search has ended, since the result reports those.
static void verify(const Wave *c) {
  Multistart *o = c->outcome;
  TrialPoint *points = ARENA_NEW(c->own, TrialPoint, c->end - c->first);
  size_t count = 0;
  for (size_t number = c->first; number < c->end; number++)
    if (o->searches[number].status == GAMBOL_STATUS_OK) {
      place_points(o, number, &(Trials){1, o->searches[number].descent.x, 0}, &points[count],
                   c->own);
      points[count++].is_checked = true;
    }
  c->evaluator->progress.stage = "checking the fits";
  evaluate_points(c->evaluator, points, count, c->own);
  for (size_t number = c->first; number < c->end; number++) {
    FitStart *s = &o->searches[number];
    if (s->status != GAMBOL_STATUS_OK)
      continue;
    const TrialPoint *point = points++;
    if (point->status == GAMBOL_STATUS_PENDING) {
      s->status = GAMBOL_STATUS_PENDING;
      continue;
    }
    s->is_checked = true;
    s->difference = point->status ? INFINITY : point->difference;
    if (s->difference > VERIFY_AGREEMENT)
      s->doubt = arena_printf(c->arena, "%s", point->reason);
  }
}

static bool next_wave(Wave *c) {
  const Multistart *o = c->outcome;
  const size_t p = o->objective.fit.p, total = o->study->ncases;
  const size_t npoints = calibration_of(o->study)->method == FIT_CMA_ES
                             ? LARGEST_POPULATION * evolution_population(p)
                             : 2 * p + 2;
  const double size = fmax(1, WAVE_BYTES / (8.0 * (double)(npoints * o->objective.fit.width)));
  arena_free(c->own);
  c->first = c->end;
  c->end = (size_t)fmin((double)c->first + size, (double)total);
  return c->first < total;
}

void multistart_search(Evaluator *evaluator, Arena *arena, Multistart *o) {
  const Study *study = evaluator->study;
  const size_t nfits = study_count_lists(study);
  *o = (Multistart){study, objective_create(study, evaluator->is_former, arena),
                    ARENA_NEW(arena, FitStart, study->ncases),
                    .verdicts = ARENA_NEW(arena, BestFit, nfits)};
  Arena own = {0};
  for (Wave wave = {o, evaluator, .arena = arena, .own = &own}; next_wave(&wave);)
    search(&wave);
  for (size_t f = 0; f < nfits; f++)
    o->verdicts[f].best = find_best(o->searches + f * study->nsamples, study->nsamples);
}

void multistart_finish(Evaluator *evaluator, Arena *arena, Multistart *o) {
  Arena own = {0};
  const Wave none = {o, evaluator, .arena = arena, .own = &own};
  choose_common_weights(o, arena);
  for (Wave wave = none; next_wave(&wave);)
    compare(&wave);
  o->is_checked = evaluator_check(evaluator, CHECK_HOLDING);
  for (Wave wave = none; o->is_checked && next_wave(&wave);)
    verify(&wave);
}
