// A result file as CSV: a row per case, or per case and time if it has series.
#pragma once

#include "base/words.h"
#include "engine/report/summary.h"

typedef struct {
  Summarise *summarise; // Optional. If it gives a table for export, that is printed instead.
  Words columns;        // The columns to print, in their order. If there are none, all are printed.
  bool is_at_fault;     // Set if a name is wrong. Then nothing has been printed.
} CsvRequest;

int export_csv(const Result *result, CsvRequest *request, FILE *out, Error *err);
