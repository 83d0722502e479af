// Arrays in an arena that are filled again and again. They keep their room, and at least double it.
#pragma once

#include "base/arena.h"
#include "base/memory.h"

#include <string.h>

#define LIST(Type)                                                                                 \
  struct {                                                                                         \
    Type *items; /* NOLINT(bugprone-macro-parentheses) */                                          \
    size_t count, room;                                                                            \
  }

// Threads may share the arena, if all that they take from it is for lists.
static inline void *list_enlarge(Arena *arena, const void *items, size_t *room, size_t wanted,
                                 size_t size) {
  const size_t before = *room;
  void *larger;
  *room = wanted > 2 * before ? wanted : 2 * before;
  // A thread that can be rescued has its case to itself, and must not jump while it holds a lock.
  if (memory_has_rescue()) {
    larger = arena_alloc(arena, *room, size);
  } else {
#pragma omp critical(list_enlarge)
    larger = arena_alloc(arena, *room, size);
  }
  return before ? memcpy(larger, items, before * size) : larger;
}

#define LIST_RESERVE(arena, list, wanted)                                                          \
  ((list).items = (wanted) > (list).room ? list_enlarge(arena, (list).items, &(list).room, wanted, \
                                                        sizeof(__typeof__(*(list).items)))         \
                                         : (list).items)
// Appends an item, which is not cleared, and gives its address.
#define LIST_PUSH(arena, list)                                                                     \
  (LIST_RESERVE(arena, list, (list).count + 1), &(list).items[(list).count++])
