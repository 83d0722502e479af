// What the fuzz targets share. run.py builds them with libFuzzer, and gives them their seeds.
#pragma once

#include "base/encoding.h"

#include <stdlib.h>
#include <string.h>

#define EXPECT(condition)                                                                          \
  ((condition) ? (void)0 : (fprintf(stderr, "line %d: not %s\n", __LINE__, #condition), abort()))

// libfyaml 0.7 loses a buffer when a quoted text has a bad character. The program then exits.
const char *__lsan_default_suppressions(void) { // NOLINT(bugprone-reserved-identifier)
  return "leak:libfyaml";
}

// Each target defines this. The arena is freed after it.
static void try_input(Bytes input, Arena *arena);

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  Arena arena = {0};
  if (size)
    try_input((Bytes){arena_text(&arena, data, size), size}, &arena);
  arena_free(&arena);
  return 0;
}

// Takes the first byte off, to choose one of `count` readers.
static inline size_t take_choice(Bytes *input, size_t count) {
  input->size--;
  return (unsigned char)*input->data++ % count;
}

// Takes off what comes before the first zero byte.
static inline Bytes take_piece(Bytes *input) {
  const Bytes piece = {input->data, strlen(input->data)};
  const size_t taken = piece.size + (piece.size < input->size);
  *input = (Bytes){input->data + taken, input->size - taken};
  return piece;
}

// In the working folder, which run.py makes for the purpose.
static inline void save(const char *name, Bytes content) {
  FILE *file = fopen(name, "wb");
  EXPECT(file && fwrite(content.data, 1, content.size, file) == content.size && !fclose(file));
}
