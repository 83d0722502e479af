// The fits of a result file, for people, scripts and spreadsheets.
#pragma once

#include "gather/result.h"

enum { ESTIMATE_COLUMNS = 6, FIT_FIGURES = 5 };

typedef struct {
  size_t nfits;   // 0 unless the file is of a calibration
  size_t nfailed; // of them: no start converged, or not the best
  size_t nstarts, p;
  const char **names, **units; // of the unknowns
  ResultVariable **lists;
  size_t nlists;

  // Per fit.
  const char **list_values; // [nfits][nlists]
  double *columns[ESTIMATE_COLUMNS], *correlation, *figures[FIT_FIGURES];
  double *lowest; // chi-square of its starts
  bool *is_pending;
  const char **warnings;
} FitReport;

int estimates_read(const Result *result, FitReport *report, Error *err);
bool estimates_have_warnings(const FitReport *report);

void estimates_print(FILE *out, const FitReport *report);
void estimates_print_json(FILE *out, const FitReport *report);
void estimates_print_csv(FILE *out, const FitReport *report);
