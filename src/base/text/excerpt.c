#include "base/text/excerpt.h"

#include <string.h>

// The tail is a ring.
static size_t place_of(size_t offset) {
  return offset < EXCERPT_HEAD ? offset : EXCERPT_HEAD + (offset - EXCERPT_HEAD) % EXCERPT_TAIL;
}

void excerpt_take(Excerpt *e, const char *data, size_t size) {
  for (size_t i = 0; i < size; i++)
    e->bytes[place_of(e->size++)] = (char)(data[i] ? data[i] : '?');
}

char *excerpt_text(const Excerpt *e, Arena *arena) {
  const size_t size = e->size < sizeof e->bytes ? e->size : sizeof e->bytes;
  char *text = arena_text(arena, e->bytes, size);
  if (e->size > size) {
    const size_t oldest = place_of(e->size);
    text = arena_printf(arena, "%.*s\n[...]\n%s%.*s", EXCERPT_HEAD, text, text + oldest,
                        (int)(oldest - EXCERPT_HEAD), text + EXCERPT_HEAD);
  }
  for (char *end = strchr(text, 0); end > text && strchr(" \r\n", end[-1]);)
    *--end = 0;
  return text;
}
