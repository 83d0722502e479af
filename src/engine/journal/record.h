// What a journal holds of one case. docs/architecture.md describes the format.
#pragma once

#include "gambol.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RECORD_MAGIC 0x31524247U // "GBR1": the last character is the format's version

typedef enum {
  RECORD_RESULT,
  RECORD_FORMER_CHECK, // Of release 0.1.0; see engine/resume/former_checks.h.
  RECORD_VERIFIED,     // A result whose fields are followed by the values of its check.
  NRECORD_KINDS
} RecordKind;

enum { NSTATUSES = GAMBOL_STATUS_UNCONVERGED + 1 };

// Whether a case with this status ran to its end, and has all its values.
static inline bool is_success(double status) {
  return status == GAMBOL_STATUS_OK || status == GAMBOL_STATUS_UNCONVERGED;
}
static inline bool is_failure(double status) {
  return status > GAMBOL_STATUS_PENDING && !is_success(status);
}

// The header of a record. It is followed by the keys, the values, the reason, and zeros up to a
// multiple of 8 bytes.
typedef struct {
  uint32_t magic;
  uint32_t checksum; // It covers all that follows, and the run's id.
  uint32_t size;     // In bytes, this header included.
  uint8_t kind, status, attempts, nkeys;
  uint32_t nvalues; // It is 0 if the case gave no values.
  uint32_t reason_length;
  uint32_t nimpacts, nnodes, ntriangles;
  uint32_t legend; // The number of the legend that names its values.
} Record;

_Static_assert(sizeof(Record) == 40, "the header has no padding");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "journals are little-endian");

static inline uint64_t *record_keys(const Record *record) {
  return (uint64_t *)(record + 1);
}
static inline uint64_t record_tag(const Record *record) {
  return record->nkeys ? record_keys(record)[record->nkeys - 1] : 0;
}
static inline double *record_values(const Record *record) {
  return (double *)(record_keys(record) + record->nkeys);
}
static inline char *record_reason(const Record *record) {
  return (char *)(record_values(record) + record->nvalues);
}

// The size that the counts in a header call for.
static inline size_t record_size(const Record *record) {
  return sizeof *record +
         8 * (record->nkeys + (size_t)record->nvalues + (record->reason_length + (size_t)7) / 8);
}

// Sets the magic number, size and checksum. Safe in a signal handler.
void record_seal(Record *record, uint64_t run_id);
// The header must be followed by `size` readable bytes.
bool record_is_intact(const Record *record, uint64_t run_id);
