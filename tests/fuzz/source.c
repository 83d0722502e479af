// The source of a routine or a plug-in is refused, or is adapted without a change to its lines.
#include "base/usercode/source.h"
#include "fuzz/fuzz.h"

static size_t count_lines(const char *text) {
  size_t count = 0;
  for (; *text; text++)
    count += *text == '\n';
  return count;
}

// After a zero byte comes a header that it may include.
static void try_input(Bytes input, Arena *arena) {
  static const char *const names[] = {"law.c", "law.cpp", "law.f", "law.f90"};
  const char *name = names[take_choice(&input, sizeof names / sizeof *names)];
  // Without slashes, nothing outside the working folder is included.
  for (char *slash; (slash = memchr(input.data, '/', input.size));)
    *slash = '|';
  const Bytes text = take_piece(&input);
  save("law.h", input);
  char *tidy = arena_printf(arena, "%s", text.data);
  text_tidy(tidy);
  SourceFile source;
  Error err = {""};
  if (source_read(text, name, arena, &source, &err))
    EXPECT(*err.text);
  else
    EXPECT(count_lines(source.text) == count_lines(tidy) && source.nincluded <= 1);
}
