// Named numbers and series as a user's solver gives them, and the table in which it writes them.
#pragma once

#include "base/file.h"

typedef struct {
  const char *name;
  const double *values; // NULL if the solver did not give it. They may be NaN or infinite.
  size_t count;
  bool is_series; // Otherwise it is one number.
} GivenValues;

// All that is sought of a solver. The first item is "time".
typedef struct {
  GivenValues *items;
  size_t count;
  const char *names; // Of all that the solver gave, sought or not, for messages.
} GivenSet;

GivenValues *given_find(const GivenSet *given, const char *name); // NULL if it is not sought

// Fills in the items that the table has a column for, in any letter case. A column with a known
// unit is converted to SI. The content is overwritten, and `path` serves the messages.
int series_read(Bytes content, const char *path, GivenSet *given, Arena *arena, Error *err);
