#include "report/findings.h"

#include "report/clusters.h"
#include "report/labels.h"
#include "report/scan.h"

#include <math.h>
#include <string.h>

size_t count_failures(const size_t counts[NSTATUSES]) {
  size_t count = 0;
  for (int status = 0; status < NSTATUSES; status++)
    count += is_failure(status) ? counts[status] : 0;
  return count;
}

static int describe_failures(const Result *result, Findings *f, Error *err) {
  CaseScan scan = {result, result_find(result, "time_reached"), .err = err};
  while (scan_next(&scan) && !is_failure(scan.status))
    ;
  f->first_time = scan.value;
  if (scan.failed || case_in_row(result, scan.number, &f->first_failure, err) ||
      result_read_reason(result, scan.number, result->arena, &f->first_reason, err) ||
      labels_describe(result, scan.number, 1, &f->first_values, err))
    return -1;
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++)
    if (v->role == ROLE_LABEL && v->key && clusters_find(result, v, f, err))
      return -1;
  return 0;
}

static int count_warnings(const Result *result, Findings *f, Error *err) {
  CaseScan scan = {result, result_find(result, "warning"), .err = err};
  for (size_t bit = 0; bit < scan.variable->nwords && bit < 31; bit++)
    ARENA_PUSH(result->arena, f->warnings, f->nwarnings)->name = scan.variable->words[bit];
  while (scan_next(&scan))
    for (size_t bit = 0; scan.status == GAMBOL_STATUS_OK && scan.value > 0 && bit < f->nwarnings;
         bit++)
      f->warnings[bit].count += (size_t)scan.value >> bit & 1;
  return scan.failed ? -1 : 0;
}

static int find_worst(const Result *result, ResultVariable *v, const char *output, Findings *f,
                      Error *err) {
  WorstError worst = {output, v->units, -1, 0};
  CaseScan scan = {result, v, .err = err};
  while (scan_next(&scan))
    if (scan.value > worst.value) {
      worst.value = scan.value;
      worst.number = scan.number;
    }
  if (scan.failed || case_in_row(result, worst.number, &worst.number, err))
    return -1;
  *ARENA_PUSH(result->arena, f->worst, f->nworst) = worst;
  return 0;
}

static int review_checks(const Result *result, Findings *f, Error *err) {
  CaseScan scan = {result, result_find(result, "verify_difference"), .err = err};
  while (scan.variable && scan.variable->role == ROLE_CASE && scan_next(&scan)) {
    f->nverified += isnan(scan.value) ? 0U : 1U;
    f->nunverifiable += isinf(scan.value) ? 1U : 0U;
    if (scan.value > SENSITIVE_ABOVE && f->nsensitive++ < SENSITIVE_CASES_NAMED &&
        case_in_row(result, scan.number, &f->sensitive[f->nsensitive - 1], err))
      return -1;
  }
  for (size_t i = 0; !scan.failed && f->nverified && i < result->nvariables; i++) {
    ResultVariable *v = &result->variables[i];
    if (v->error_of && v->role == ROLE_CASE && find_worst(result, v, v->error_of, f, err))
      return -1;
  }
  return scan.failed ? -1 : 0;
}

static void weigh_rankings(Findings *f) {
  for (Ranking *r = f->rankings.items; r && r < f->rankings.items + f->rankings.count; r++)
    for (size_t w = 0; w < f->nworst; w++)
      if (strcmp(f->worst[w].output, r->output) == 0 && isfinite(f->worst[w].value))
        r->is_within_error = r->spread > 0 && r->spread < f->worst[w].value;
}

int findings_read(const char *path, Arena *arena, Findings *f, Error *err) {
  Result result;
  if (result_open(&result, path, arena, err))
    return -1;
  *f = (Findings){.path = path, .ncases = result.ncases};
  int status = result_count_statuses(&result, f->counts, err);
  f->nfailed = count_failures(f->counts);
  if (status || (f->nfailed && describe_failures(&result, f, err)) ||
      count_warnings(&result, f, err) || review_checks(&result, f, err) ||
      rankings_read(&result, &f->rankings, err) || estimates_read(&result, &f->fits, err))
    status = -1;
  weigh_rankings(f);
  result_close(&result);
  return status;
}

bool findings_need_attention(const Findings *f) {
  bool warned = false;
  for (size_t w = 0; w < f->nwarnings; w++)
    warned |= f->warnings[w].count > 0;
  for (size_t i = 0; i < f->rankings.count; i++)
    warned |= f->rankings.items[i].blocks_used < f->rankings.items[i].nblocks ||
              f->rankings.items[i].is_within_error;
  return warned || f->nfailed || f->nsensitive || estimates_have_warnings(&f->fits);
}

gambol_exit findings_verdict(const Findings *f, double allow_failed) {
  const size_t nfailed = f->fits.nfits ? f->fits.nfailed : f->nfailed;
  const size_t total = f->fits.nfits ? f->fits.nfits : f->ncases;
  const bool too_many = (double)nfailed > allow_failed * (double)total * (1 + 1e-12) ||
                        (f->fits.nfits && nfailed == total);
  return too_many && !f->counts[GAMBOL_STATUS_PENDING] ? GAMBOL_EXIT_CASES_FAILED : GAMBOL_EXIT_OK;
}
