// Findings for people and for scripts.
#pragma once

#include "report/findings.h"

void report_print(FILE *out, const Findings *findings);
void report_print_json(FILE *out, const Findings *findings);

// "10219 ok, 21 failed (step_limit)"; and the same as members of a JSON object.
void report_counts(FILE *out, const size_t counts[NSTATUSES]);
void report_counts_json(FILE *out, const size_t counts[NSTATUSES]);
