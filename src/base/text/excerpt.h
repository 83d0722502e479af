// The start and the end of what a program writes, however much that is. `{0}` is empty.
#pragma once

#include "base/arena.h"

enum { EXCERPT_HEAD = 300, EXCERPT_TAIL = 1200 }; // In bytes.

typedef struct {
  size_t size; // Of all that was written.
  char bytes[EXCERPT_HEAD + EXCERPT_TAIL];
} Excerpt;

void excerpt_take(Excerpt *excerpt, const char *data, size_t size);
// With "[...]" for what is left out, and without blanks at its end.
char *excerpt_text(const Excerpt *excerpt, Arena *arena);
