#include "methods/calibrate/posterior/modes.h"

#include "base/arrays.h"
#include "base/hash.h"
#include "methods/calibrate/posterior/posterior.h"
#include "methods/ranked.h"
#include "physics/linalg/svd.h"

#include <stdlib.h>

enum {
  MOST_PASSES = 4,
  PASSES_IF_ROUGH = 2,
  SCREENED = 512,
  STARTS_PER_PASS = 16,
  MOST_MODES = 32
};
enum { CONVINCING = 3 }; // So many descents must reach the highest mode.
enum { LADDERS = 4, MOST_RUNGS = 8 };
#define PRIOR_WEIGHT 0.1
#define LADDER_WEIGHT 0.15

typedef struct {
  Ellipsoid shape;
  double cost;
  size_t nfound; // How many descents have ended in it.
} PosteriorMode;

typedef struct {
  const Objective *objective;
  Evaluator *evaluator;
  size_t fit, d;
  Descent *ends; // The descents that have found a point.
  size_t nends;
  PosteriorMode modes[MOST_MODES];
  size_t nmodes, agreeing, ncontenders; // `ncontenders` counts the descents that end in any mode.
  ModeSurvey survey;
  Arena *arena, *own; // `own` is freed when the search ends.
} ModeSearch;

// Laplace's approximation: R'R is the curvature of half the cost. The prior makes it at least 1.
static Ellipsoid shape_at(const Descent *end, size_t d, Arena *arena) {
  Ellipsoid e = {0, ARRAY_COPY(arena, end->x, d), ARENA_NEW(arena, double, d *d),
                 ARENA_NEW(arena, double, d)};
  svd(ARRAY_COPY(arena, end->r, d * d), d, d, e.lengths, e.axes);
  for (size_t k = 0; k < d; k++)
    e.lengths[k] = 1 / fmax(e.lengths[k], 1);
  return e;
}

static int by_cost_and_place(const void *first, const void *second) {
  const Descent *a = first, *b = second;
  if (a->cost != b->cost)
    return a->cost < b->cost ? -1 : 1;
  return memcmp((const void *)a->x, (const void *)b->x, a->fit->p * sizeof *a->x);
}

// A mode that is lower than the highest by 20 + d in the logarithm could have weight only if it
// were far wider.
static void list_modes(ModeSearch *s) {
  if (s->nends)
    qsort(s->ends, s->nends, sizeof *s->ends, by_cost_and_place);
  s->nmodes = s->agreeing = s->ncontenders = 0;
  for (const Descent *end = s->ends; end < s->ends + s->nends; end++) {
    if (end->cost > s->ends[0].cost + 2 * (20 + (double)s->d))
      break;
    s->ncontenders++;
    s->agreeing += end->cost < s->ends[0].cost + 1;
    PosteriorMode *m = s->modes;
    while (m < s->modes + s->nmodes &&
           ellipsoid_distance(&m->shape, s->d, end->x) > 4 + (double)s->d)
      m++;
    if (m < s->modes + s->nmodes)
      m->nfound++;
    else if (s->nmodes < MOST_MODES)
      s->modes[s->nmodes++] = (PosteriorMode){shape_at(end, s->d, s->arena), end->cost, 1};
  }
}

static double log_mass(const ModeSearch *s, const PosteriorMode *m) {
  return ellipsoid_log_volume(&m->shape, s->d) - m->cost / 2;
}

// A mode of some weight that only one descent has found suggests others that none has (Good, 1953).
// On a rough landscape that never ends, but many descents then come close to the highest.
static bool may_lack_modes(const ModeSearch *s, int passes) {
  if (passes >= (s->ncontenders >= CONVINCING ? PASSES_IF_ROUGH : MOST_PASSES))
    return false;
  bool is_in_doubt = s->agreeing < CONVINCING;
  for (const PosteriorMode *m = s->modes; m < s->modes + s->nmodes; m++)
    is_in_doubt |= m->nfound == 1 && log_mass(s, m) > log_mass(s, s->modes) - 3;
  return is_in_doubt;
}

static const double **respond(ModeSearch *s, const Trials *trials, Arena *scratch) {
  s->survey.points += trials->count;
  return objective_evaluate(s->objective, s->evaluator, s->fit, trials, NULL, scratch);
}

// Begins descents at the best of many draws from the prior, and at the highest end, which may have
// been cut short. Returns their number, or -1 if a case is pending.
static int begin_descents(ModeSearch *s, int pass, Descent *descents) {
  const Fit *fit = &s->objective->fit;
  SCOPED Arena scratch = {0};
  Arena batch = {0};
  double *points = ARENA_NEW(&scratch, double, SCREENED * s->d);
  RankedPoint *ranks = ARENA_NEW(&scratch, RankedPoint, SCREENED);
  mixture_draw(&(Mixture){s->d, .prior_weight = 1},
               hash_random(~s->objective->study->seed, (uint64_t)pass), SCREENED, points);
  const size_t most = posterior_batch_size(fit);
  s->survey.rounds++;
  for (size_t first = 0; first < SCREENED; first += most, arena_free(&batch)) {
    const Trials trials = {SCREENED - first < most ? SCREENED - first : most, points + first * s->d,
                           0};
    const double **responses = respond(s, &trials, &batch);
    if (!responses) {
      arena_free(&batch);
      return -1;
    }
    for (size_t t = 0; t < trials.count; t++)
      ranks[first + t] = (RankedPoint){fit_cost(fit, responses[t]), first + t};
  }
  ranked_sort(ranks, SCREENED);
  int count = 0;
  if (s->nends)
    descent_start(&descents[count++], fit, s->ends[0].x, s->own);
  for (size_t k = 0; count < STARTS_PER_PASS && isfinite(ranks[k].cost); k++)
    descent_start(&descents[count++], fit, points + ranks[k].index * s->d, s->own);
  return count;
}

// Runs the descents in step. Returns false if a case is pending.
static bool run_descents(ModeSearch *s, Descent *descents, size_t count) {
  SCOPED Arena scratch = {0};
  for (;; arena_reset(&scratch)) {
    Trials all = {.points = ARENA_NEW(&scratch, double, count *(1 + 2 * s->d) * s->d)};
    for (const Descent *d = descents; d < descents + count; d++) {
      memcpy(all.points + all.count * s->d, d->trials.points,
             d->trials.count * s->d * sizeof(double));
      all.count += d->trials.count;
    }
    if (!all.count)
      return true;
    s->survey.rounds++;
    const double **responses = respond(s, &all, &scratch);
    if (!responses)
      return false;
    for (Descent *d = descents; d < descents + count; d++) {
      const size_t asked = d->trials.count;
      if (asked)
        descent_tell(d, responses, &scratch);
      responses += asked;
    }
  }
}

static bool search_further(ModeSearch *s, int pass) {
  Descent descents[STARTS_PER_PASS];
  s->evaluator->progress.stage = "looking for more modes";
  const bool resumes = s->nends > 0;
  const int count = begin_descents(s, pass, descents);
  if (count < 0 || !run_descents(s, descents, (size_t)count))
    return false;
  for (int k = 0; k < count; k++)
    if (k == 0 && resumes) // It continues a descent, so it does not count as a second one.
      s->ends[0] = descents[0].cost < s->ends[0].cost ? descents[0] : s->ends[0];
    else if (isfinite(descents[k].cost))
      *ARENA_PUSH(s->own, s->ends, s->nends) = descents[k];
  return true;
}

// Adds a ladder of components whose widths lead from the mode's to the prior's, as tempering the
// likelihood would. So no harm is done if the mode's curvature is only that of a ripple, or of a
// bend in a ridge.
static void add_ladder(const ModeSearch *s, const Ellipsoid *mode, double weight, Mixture *m) {
  double thinnest = 1;
  for (size_t k = 0; k < s->d; k++)
    thinnest = fmin(thinnest, mode->lengths[k]);
  const int count = (int)fmin(fmax(-log(thinnest), 1), MOST_RUNGS);
  for (int rung = 1; rung <= count; rung++) {
    const double power = pow(thinnest, 2.0 * rung / (count + 1));
    Ellipsoid *e = &m->parts[m->count++];
    *e = (Ellipsoid){weight / count, mode->centre, mode->axes, ARENA_NEW(s->arena, double, s->d)};
    for (size_t k = 0; k < s->d; k++)
      e->lengths[k] = 1 / sqrt(1 + power * (pow(mode->lengths[k], -2) - 1));
  }
}

// The modes share half their weight equally, and half by their masses.
static Mixture propose(const ModeSearch *s) {
  Mixture m = {s->d, s->nmodes,
               ARENA_NEW(s->arena, Ellipsoid, s->nmodes + (size_t)LADDERS * MOST_RUNGS),
               .prior_weight = PRIOR_WEIGHT};
  double total = -INFINITY;
  for (size_t k = 0; k < s->nmodes; k++)
    total = log_add(total, log_mass(s, &s->modes[k]));
  const size_t nladders = s->nmodes < LADDERS ? s->nmodes : LADDERS;
  for (size_t k = 0; k < s->nmodes; k++) {
    m.parts[k] = s->modes[k].shape;
    m.parts[k].weight = (1 - PRIOR_WEIGHT - LADDER_WEIGHT) / 2 *
                        (1 / (double)s->nmodes + exp(log_mass(s, &s->modes[k]) - total));
    if (k < nladders)
      add_ladder(s, &m.parts[k], LADDER_WEIGHT / (double)nladders, &m);
  }
  return m;
}

static void move_best_start(const ModeSearch *s, BestFit *verdict) {
  const Descent *highest = &s->ends[0];
  const Fit *fit = highest->fit;
  FitStart *best = verdict->best;
  verdict->agreeing = s->agreeing;
  if (search_has_point(best) && best->descent.cost <= highest->cost)
    return;
  best->status = GAMBOL_STATUS_OK;
  best->descent = (Descent){fit, .x = s->modes[0].shape.centre, .cost = highest->cost,
                            .response = ARENA_NEW(s->arena, double, fit->width)};
  memcpy(best->descent.response, highest->response, fit->width * sizeof(double));
  memcpy(best->common, highest->response + fit->n, sizeof best->common);
}

ModeSurvey survey_modes(Multistart *o, Evaluator *evaluator, size_t fit, Arena *arena) {
  SCOPED Arena own = {0};
  ModeSearch s = {&o->objective,  evaluator,  fit, o->objective.fit.p, .survey.rounds = o->rounds,
                  .arena = arena, .own = &own};
  FitStart *starts = o->searches + fit * o->study->nsamples;
  BestFit *verdict = &o->verdicts[fit];
  for (const FitStart *start = starts; start < starts + o->study->nsamples; start++) {
    if (start->status == GAMBOL_STATUS_PENDING)
      return s.survey;
    s.survey.points += start->evaluations;
    if (search_has_point(start))
      *ARENA_PUSH(&own, s.ends, s.nends) = start->descent;
  }
  verdict->best = verdict->best ? verdict->best : starts;
  list_modes(&s);
  for (int pass = 0; may_lack_modes(&s, pass); pass++) {
    if (!search_further(&s, pass)) {
      put_off(verdict);
      return s.survey;
    }
    list_modes(&s);
  }
  if (!s.nmodes) {
    verdict->best = NULL;
    return s.survey;
  }
  move_best_start(&s, verdict);
  s.survey.proposal = propose(&s);
  s.survey.nends = s.nends;
  s.survey.ends = ARENA_NEW(arena, double, s.nends *s.d);
  for (size_t k = 0; k < s.nends; k++)
    memcpy(s.survey.ends + k * s.d, s.ends[k].x, s.d * sizeof(double));
  return s.survey;
}
