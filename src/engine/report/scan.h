// Walks through one variable of a result file, beside the status, without loading either whole.
#pragma once

#include "engine/netcdf/result.h"

typedef struct {
  const Result *result;
  ResultVariable *variable; // It must have one value per case.
  Error *err;
  bool failed;

  // These describe the present case.
  size_t number;
  double value, status;

  size_t next;
  double values[1 << 14], statuses[1 << 14];
} CaseScan;

static inline bool scan_next(CaseScan *s) {
  const size_t block = sizeof s->values / sizeof *s->values, left = s->result->ncases - s->next;
  if (!left)
    return false;
  if (s->next % block == 0) {
    size_t count = left < block ? left : block;
    s->failed = result_read(s->result, s->variable, s->next, count, s->values, s->err) ||
                result_read(s->result, result_find(s->result, "status"), s->next, count,
                            s->statuses, s->err);
  }
  s->number = s->next++;
  s->value = s->values[s->number % block];
  s->status = s->statuses[s->number % block];
  return !s->failed;
}
