// The design `boundary`: cases that crowd along the edge of an event.
#include "study/method.h"
#include "engine/report/labels.h"
#include "methods/boundary/edge.h"
#include "methods/search_study.h"

#define EVENT_ATTRIBUTE "event"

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

// Only the uniform cases tell how common the event is. None of n such cases falls into a share 3/n
// of the ranges once in 20 times.
static void add_boundary(const double *event, const double *is_uniform, size_t count,
                         double resolution, SummaryCell *row, FILE *out) {
  double sides[2] = {0}, uniform[2] = {0};
  for (size_t i = 0; i < count; i++)
    if (!isnan(event[i])) {
      sides[event[i] != 0]++;
      uniform[event[i] != 0] += is_uniform[i];
    }
  const double nuniform = uniform[0] + uniform[1];
  const double share = uniform[1] / nuniform, missed = fmin(1, 3 / nuniform);
  summary_number(row, "true", sides[1]);
  summary_number(row, "false", sides[0]);
  summary_number(row, "share", share);
  summary_number(row, "resolution", resolution);
  summary_number(row, "missed_share", missed);
  if (nuniform == 0) {
    fputs("is known in no case\n", out);
    return;
  }
  if (sides[0] > 0 && sides[1] > 0)
    fprintf(out, "holds in %.0f of %.0f cases, and in about %.2g%% of the ranges\n", sides[1],
            sides[0] + sides[1], fmin(100 * share, 99));
  else
    fprintf(out, "holds in %s of the %.0f cases, so no edge was found\n",
            sides[1] > 0 ? "all" : "none", sides[0] + sides[1]);
  if (sides[0] + sides[1] < (double)count)
    fprintf(out, "    it is unknown in %.0f more; these shares are of the part where it is known\n",
            (double)count - sides[0] - sides[1]);
  fprintf(out,
          "    the search could have missed a region that fills less than %.2g%% of the ranges",
          fmin(100 * missed, 99));
  if (resolution < 1)
    fprintf(out, ", but none that holds a ball as wide as %.2g of each range", resolution);
  fputc('\n', out);
}

static int summarise(const Result *result, Summary *summary, Error *err) {
  if (summary->use == FOR_EXPORT || !result->ndimensions || !result->ncases)
    return 0;
  const size_t nsamples = result_count_samples(result);
  double *event, *is_uniform, *resolutions;
  if (result_read_named(result, "event", result->ncases, &event, err) ||
      result_read_named(result, "is_uniform", result->ncases, &is_uniform, err) ||
      result_read_named(result, "event_resolution", result->ncases / nsamples, &resolutions, err))
    return -1;
  SummaryCell *table = summary_table(&summary->figures, "boundaries");
  for (size_t first = 0; first < result->ncases; first += nsamples) {
    const char *place;
    if (labels_place(result, first, summary_row(table, NULL), &place, err))
      return -1;
    fprintf(summary->notes, "  boundary%s: %s ", place, result_attribute(result, EVENT_ATTRIBUTE));
    add_boundary(event + first, is_uniform + first, nsamples, resolutions[first / nsamples],
                 table->last, summary->notes);
  }
  return 0;
}

static const StudyKey keys[] = {
    {"boundary", "count", "So many cases, crowded along the edge of an event", .is_required = true},
    EVENT_KEY,
    {0}};

METHOD(boundary) = {"boundary",       METHOD_BY_DESIGN,      "a search for a boundary",
                    .keys = keys,     .read = read_boundary, .draw = ranges_draw,
                    .search = search, .summarise = summarise};
