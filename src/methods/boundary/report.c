#include "methods/boundary/report.h"

#include "engine/report/labels.h"

#include <math.h>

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

int boundary_summarise(const Result *result, Summary *summary, Error *err) {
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
