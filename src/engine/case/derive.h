// Derived outputs. They are worked out from the stored records when the file is written, so a study
// may change them without running anything again.
#pragma once

#include "engine/case/fields.h"
#include "study/cases.h"

typedef struct {
  const Study *study;
  Fields stored, all;
  size_t longest_reason;
  double *slots, *margins;
  double **sources; // For each slot, where its values lie in the record that is being made.
  Arena arena;      // It holds that record.
} Deriver;

Deriver deriver_create(const Study *study, Arena *arena);
void deriver_free(Deriver *deriver);

// Gives a copy of the record with the derived outputs after its fields, and with their errors if it
// is verified. The copy is valid until the next call. If a derived output is not finite though all
// that it uses is, the status becomes `non_finite`. If the output times miss a peak that a
// reduction needs, it becomes `unconverged`.
const Record *derive(Deriver *deriver, const double *varied, const Record *record);

// The value and margin of one of the study's criteria, in a record that `derive` has returned. Both
// are NaN unless the case has succeeded.
FormulaValue derive_criterion(Deriver *deriver, size_t index, const double *varied,
                              const Record *record);

size_t derive_longest_reason(const Study *study);
