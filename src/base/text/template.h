// Placeholders such as "{stiffness}", in the arguments of a command and in its input decks.
#pragma once

#include "base/arena.h"
#include "base/number.h"

#include <stdbool.h>

// The widths that a deck may ask for. Any number has a spelling in the least.
enum { LEAST_FIELD_WIDTH = 8, GREATEST_FIELD_WIDTH = 99 };

typedef struct {
  const char *start, *end; // Of all of it, with its braces.
  const char *name;
  size_t name_length;
  bool is_escaped; // "{{name}}" stands for "{name}" itself.
  int width;       // Of the field, from "{name:10}". It is 0 if none is given, and -1 if it is bad.
} Placeholder;

// Finds the first in the text. A deck has two rules that an argument has not: a width may follow
// the name, and "${name}" is left to the solver.
bool placeholder_find(const char *text, bool is_deck, Placeholder *found);

// Gives false if the name has no value, and the placeholder then stays as it is.
typedef bool PlaceholderValue(const void *context, const char *name, double *value);

char *template_fill(const char *deck, PlaceholderValue *value_of, const void *context,
                    Arena *arena);

// The value with as many digits as fit in so many characters. With `needs_point` it always has a
// decimal point, without which Fortran's format F10.3 would read 1000 as 1.
NumberText number_within(double value, int width, bool needs_point);
