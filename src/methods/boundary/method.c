// The design `boundary`: cases that crowd along the edge of an event.
#include "study/method.h"
#include "methods/boundary/edge.h"
#include "methods/boundary/report.h"
#include "methods/search_study.h"

static void read_boundary(Reader *r, const Node *root) {
  const Node *design = yaml_find(root, "design");
  read_event(r, design);
  search_read_cases(r, root, yaml_find(design, "boundary"), 1);
  write_event(r);
  if (r->log->errors)
    return;
  search_reserve_event(r);
  search_reserve_name(r, "is_uniform");
  search_reserve_name(r, "event_resolution");
}

static void search(const Study *study, UNUSED Evaluator *evaluator, Outcome *outcome) {
  const size_t count = study_count_lists(study);
  const char *condition = study->criteria->source.formula.text;
  Trail *trails = trails_create(outcome);
  trails_extend(trails, edge_propose, NULL, 0);

  outcome->attribute = (Attribute){EVENT_ATTRIBUTE, condition};
  if (!search_has_own_event(study)) {
    const size_t event = outcome_declare(outcome, (Field){"event", "1", .doc = condition});
    for (size_t row = 0; row < outcome->ncases; row++)
      if (is_success(outcome_status(outcome, row)))
        outcome_set(outcome, event, row, outcome_criterion(outcome, row, 0).value);
  }
  const size_t uniform = outcome_declare(
      outcome, (Field){"is_uniform", "1", "Whether the case is of a plain Sobol' sample",
                       .type = VALUE_FLAG});
  double *resolutions = ARENA_NEW(outcome->arena, double, count);
  for (size_t s = 0; s < count; s++) {
    for (size_t i = 0; i < trails[s].count; i++)
      outcome_set(outcome, uniform, trails[s].rows[i], trails[s].is_uniform[i]);
    resolutions[s] = edge_resolution(&trails[s]);
  }
  const Field resolution = {"event_resolution", "1",
                            .doc = "Diameter of the widest gap between cases, over the ranges"};
  outcome_amend(outcome, (Amendment){resolution, .values = resolutions});
}

static const StudyKey keys[] = {
    {"boundary", "count", "So many cases, crowded along the edge of an event", .is_required = true},
    EVENT_KEY,
    {0}};

METHOD(boundary) = {"boundary",
                    METHOD_BY_DESIGN,
                    "a search for a boundary",
                    .keys = keys,
                    .read = read_boundary,
                    .draw = ranges_draw,
                    .search = search,
                    .summarise = boundary_summarise};
