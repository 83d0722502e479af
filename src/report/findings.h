// What a result file says of its failures, warnings, accuracy, indices and fits.
#pragma once

#include "gambol.h"
#include "report/estimates.h"
#include "report/ranking.h"

enum { SENSITIVE_CASES_NAMED = 10 };
#define SENSITIVE_ABOVE 1e-3 // of the state's scale

typedef struct {
  const char *name;
  size_t count;
} WarningCount;

typedef struct {
  const char *output, *units;
  double value;
  size_t number; // of the case
} WorstError;

typedef struct {
  const char *path;
  size_t ncases, counts[NSTATUSES], nfailed;

  // If any case failed.
  const char **conditions; // that all failures meet, such as "c1 >= 8e8"
  size_t nconditions;
  size_t first_failure;
  double first_time;
  const char *first_reason, *first_values;

  WarningCount *warnings;
  size_t nwarnings;

  size_t nverified, nunverifiable, nsensitive, sensitive[SENSITIVE_CASES_NAMED];
  WorstError *worst;
  size_t nworst;

  Rankings rankings;
  FitReport fits;
} Findings;

int findings_read(const char *path, Arena *arena, Findings *findings, Error *err);
bool findings_need_attention(const Findings *findings);
// A run with pending cases is not judged yet. A calibration is judged by its fits, not its starts.
gambol_exit findings_verdict(const Findings *findings, double allow_failed);

static inline bool is_failure(double status) {
  return status > GAMBOL_STATUS_PENDING;
}
size_t count_failures(const size_t counts[NSTATUSES]);
