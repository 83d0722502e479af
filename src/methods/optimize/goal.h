// What the section `optimize` asks for, and how the cases of a search measure up to that.
#pragma once

#include "methods/rounds.h"
#include "study/method.h"

enum { MOST_OBJECTIVES = 3, FIRST_SAMPLE = 128 };

// The study's criteria are the objectives, and then the constraints.
typedef struct {
  size_t nobjectives, nconstraints;
  double signs[MOST_OBJECTIVES];      // 1 to minimize, and -1 to maximize.
  const char *names[MOST_OBJECTIVES]; // The name of each objective in the result file.
} Goal;

// The names that the result adds.
#define OBJECTIVES_ATTRIBUTE "objectives" // As in "maximize speed minimize work".
#define CONSTRAINT_DIMENSION "subject_to"

void goal_read(struct Reader *reader, const struct Node *root);

static inline bool objective_is_a_name(const Study *study, size_t k) {
  const Formula *formula = &study->criteria[k].source.formula;
  return formula->length == 1 && formula->nnames == 1;
}

// The cases of one search, as candidates for the best. They are numbered as in the trail.
typedef struct {
  const Goal *goal;
  Trail *trail;
  double *scales; // The typical margin of each constraint in the first sample.
} Candidates;

// Whether the case is ok, and all its criteria are defined. No other can win.
bool candidate_is_usable(const Candidates *c, size_t i);
// Whether the case belongs to a sample of the whole ranges, or is the study's `start`.
static inline bool candidate_is_sampled(const Candidates *c, size_t i) {
  return !i || c->trail->is_uniform[i];
}
// An objective, with the sign that makes less better.
double candidate_cost(const Candidates *c, size_t i, size_t objective);
// By how much the case breaks a constraint. This is positive only if it does.
double candidate_excess(const Candidates *c, size_t i, size_t constraint);
// The sum of the positive excesses over their scales: 0 if it is feasible, infinite if unusable.
double candidate_violation(const Candidates *c, size_t i);
// Feasible cases come first, by the first objective, and then the others by their violation.
bool candidate_is_better(const Candidates *c, size_t i, size_t other);
// Sorts the numbers of cases into that order, for qsort_r.
int candidates_compare(const void *first, const void *second, void *candidates);
// The median distance from `origin` of a cost or an excess, in the first sample. It is positive.
// `criterion` counts the objectives and then the constraints.
double candidates_scale(const Candidates *c, size_t criterion, double origin);
// The standard deviation of a cost or an excess among those of these cases that are usable.
double candidates_spread(const Candidates *c, const size_t *cases, size_t count, size_t criterion);
// Sets the scales of the constraints.
void candidates_measure_scales(Candidates *c);

// Proposes the next points of a Sobol' sample. The first is the study's `start`, if it has one.
void propose_sample(Trail *trail, size_t count, Arena *scratch);
