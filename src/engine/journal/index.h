// Where the record that counts for each case lies. Nine bytes per case, on one process only.
#pragma once

#include "engine/journal/journal.h"
#include "engine/journal/legend.h"
#include "engine/journal/parts.h"

typedef struct {
  uint64_t journal : 22; // It counts from 1, and is 0 if the slot is empty.
  uint64_t offset : 37;  // In units of 8 bytes.
  uint64_t status : 4;
  uint64_t is_verified : 1;
} Location;

_Static_assert(NSTATUSES <= 1 << 4, "a Location holds any status");

typedef struct {
  Listing journals;
  JournalReader *readers; // There is one for each journal. A visit leaves them open for the next.
  Decoder decoder;
  Location *slots;
  uint8_t *attempts; // The attempts of each slot, summed over its records.
  size_t nrecords;   // All the intact records, whether they are wanted or not.
  size_t nformer_checks;
  size_t nsuperseded; // Successes that a verified one has replaced.
  size_t damaged_bytes;
  uint64_t stamp; // A hash of the journals' names and sizes, which changes with every record.
} Index;

// Gives the slot of a record; false if it is not wanted.
typedef bool Locate(void *context, const Record *record, size_t *slot);
typedef void Visit(void *context, size_t slot, const Record *record);

// Reads the journals, skipping what is damaged or unknown. A slot takes its first verified success,
// else its first success, else its latest failure. `on_success`, if given, sees each success that
// is taken.
int index_build(Index *index, Listing journals, Decoder decoder, size_t nslots, Locate *locate,
                Visit *on_success, void *context, Arena *arena, Error *err);

// Closes the journals that visits have left open. Call it before the arena is freed.
void index_close(const Index *index);

static inline gambol_status index_status(const Index *index, size_t slot) {
  return index->slots[slot].journal ? (gambol_status)index->slots[slot].status
                                    : GAMBOL_STATUS_PENDING;
}

// Visits the records of some slots, in the order that reads fastest.
int index_visit_some(const Index *index, const size_t *slots, size_t count, Visit *visit,
                     void *context, Error *err);
// The same for a range of slots.
int index_visit(const Index *index, size_t first, size_t count, bool failures_only, Visit *visit,
                void *context, Error *err);
