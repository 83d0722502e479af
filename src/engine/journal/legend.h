// A legend names the values of a record, in their order. Each record bears the number of its own,
// and the manifest spells them all out. So a release that stores other values, as it does for a new
// automatic parameter, still reads the records of an earlier one.
#pragma once

#include "base/arena.h"
#include "engine/journal/field.h"

uint32_t legend_number(Fields fields);
// The number in hexadecimal, then the fields, as in "5d0c17e2 steps gap(time)\n".
char *legend_line(Fields fields, Arena *arena);

typedef struct {
  uint32_t number;
  Fields fields; // Only their names and extents are set.
} Legend;

// What it takes to read the records of a run.
typedef struct {
  uint64_t run_id;
  size_t ntimes;
  // The legend that this release writes. If it has no fields, records are passed on as stored.
  Legend own;
  Legend *listed;
  size_t nlisted;
} Decoder;

Decoder decoder_create(uint64_t run_id, Fields fields, size_t ntimes, const char *legend_lines,
                       Arena *arena);

// The record, or a copy in `scratch`, with the decoder's own fields; those that it lacks are blank.
// Values that follow the fields stay last. NULL if its kind, status or legend is unknown.
const Record *decode(const Decoder *decoder, const Record *record, Arena *scratch);
