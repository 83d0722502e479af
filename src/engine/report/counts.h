// The counts of the cases' statuses, for people and for scripts.
#pragma once

#include "base/text/json.h"
#include "engine/netcdf/schema.h"

size_t count_failures(const size_t counts[NSTATUSES]);
static inline size_t count_successes(const size_t counts[NSTATUSES]) {
  return counts[GAMBOL_STATUS_OK] + counts[GAMBOL_STATUS_UNCONVERGED];
}

// The first prints "10219 ok, 21 failed (step_limit)". The second gives the counts as a JSON
// object.
void counts_print(FILE *out, const size_t counts[NSTATUSES]);
json_t *counts_json(const size_t counts[NSTATUSES]);
