// Lists of words, such as names or the arguments of a program.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <string.h>

// Start it as `{.arena = arena}`. Once it has a word, its items end with NULL.
typedef struct {
  const char **items;
  size_t count;
  Arena *arena;
} Words;

void words_add(Words *words, const char *word);             // The word is not copied.
void words_add_all(Words *words, const char *const *list);  // The list ends with NULL.
void words_add_split(Words *words, const char *text);       // Blanks separate its words.
const char *words_join(Words words, const char *separator); // The text is in the list's arena.

// Whether a list that ends with NULL has the word. The list itself may be NULL.
bool is_among(const char *word, const char *const *list);
// The word's index in an array that ARENA_PUSH has grown. A copy is appended if it is not there.
size_t word_find_or_add(const char *word, const char ***items, size_t *count, Arena *arena);

// The ending of a noun that follows this number.
static inline const char *plural(size_t count) {
  return count == 1 ? "" : "s";
}

static inline bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}
