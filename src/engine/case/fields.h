// The values in the records of a study, in their order. Stored records are read by these names.
#pragma once

#include "engine/journal/field.h"
#include "study/study.h"

// A result starts with these; the computed settings, the outputs and the frames follow.
enum { FIELD_STEPS, FIELD_SECONDS, FIELD_TIME_REACHED, FIELD_WARNING, FIELD_METHOD, COMMON_FIELDS };

Fields common_fields(const Study *study, Arena *arena);
Fields result_fields(const Study *study, Arena *arena);
// The fields of a result, followed by the derived outputs.
Fields file_fields(const Study *study, Arena *arena);
// Sets places[slot] to where the record holds the values of each slot that it has.
void fields_locate(Fields fields, size_t ntimes, const Record *record, double **places);

// A verified result ends with these values: the difference between its last two solves, the
// tolerance of the stored one, and the number of solves. The error of each output follows, and in
// the file that of each derived output.
enum { CHECK_DIFFERENCE, CHECK_RTOL, CHECK_SOLVES, CHECK_ERRORS };
#define VERIFY_AGREEMENT 1e-3 // Two solves agree if their difference is at most this.
#define RTOL_USED_DOC "Tolerance of the solve that is stored"

// The variables that a check adds to the file. The first is the difference.
Fields check_fields(const Study *study, Arena *arena);
// The values of the check in a verified record as it is stored.
static inline const double *check_values(const Study *study, const Record *record) {
  return record_values(record) + record->nvalues - CHECK_ERRORS - study->outputs.count;
}
// Whether the case was checked, and its first two solves did not agree.
static inline bool check_has_missed(const Study *study, const Record *record) {
  return record->kind == RECORD_VERIFIED &&
         (record->status != GAMBOL_STATUS_OK || check_values(study, record)[CHECK_SOLVES] > 2);
}

Field setting_field(const Setting *setting, Arena *arena);
