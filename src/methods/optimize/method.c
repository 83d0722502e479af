// The method `optimize`: finds the best values of the study's ranges, or their Pareto front.
#include "study/method.h"
#include "methods/optimize/best.h"
#include "methods/optimize/nsga2.h"
#include "methods/optimize/race.h"
#include "methods/optimize/report.h"

// The state of one search. Both kinds have their candidates as their first member.
typedef union {
  Candidates candidates;
  Race race;
  Nsga2 nsga2;
} Optimiser;

static void search(const Study *study, UNUSED Evaluator *evaluator, Outcome *outcome) {
  const Goal *goal = study->plan;
  const size_t count = study_count_lists(study);
  const bool has_front = goal->nobjectives > 1;
  Trail *trails = trails_create(outcome);
  Optimiser *optimisers = ARENA_NEW(outcome->arena, Optimiser, count);
  for (size_t s = 0; s < count; s++) {
    optimisers[s].candidates =
        (Candidates){goal, &trails[s], ARENA_NEW(outcome->arena, double, goal->nconstraints)};
  }
  const bool is_finished = trails_extend(trails, has_front ? nsga2_propose : race_propose,
                                         optimisers, sizeof *optimisers);
  BestCases *searches = ARENA_NEW(outcome->arena, BestCases, count);
  for (size_t s = 0; s < count; s++) {
    Candidates *c = &optimisers[s].candidates;
    if (goal->nconstraints && c->scales[0] == 0) // It has ended within its first sample.
      candidates_measure_scales(c);
    const double front_spread = optimisers[s].nsga2.count ? 0 : INFINITY;
    searches[s] =
        (BestCases){c, .spread = has_front ? front_spread : race_spread(&optimisers[s].race)};
  }
  best_cases_find(searches, count, is_finished);
  best_cases_store(searches, count);
}

static const StudyKey keys[] = {
    {"maximize", "texts", .doc = "An output or formula to make large, or a list of them"},
    {"minimize", "texts", .doc = "An output or formula to make small, or a list of them"},
    {"subject_to", "texts", .doc = "Conditions that the best cases must meet"},
    {"cases", "count", .doc = "The most cases to run; raise it to go on"},
    {0}};

METHOD(optimisation) = {"optimize",
                        METHOD_BY_SECTION,
                        "an optimisation",
                        .doc = "Finds the best values of the ranges",
                        .keys = keys,
                        .read = goal_read,
                        .draw = ranges_draw,
                        .search = search,
                        .amend = best_cases_label,
                        .summarise = optimize_summarise};
