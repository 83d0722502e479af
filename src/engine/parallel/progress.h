// One updating line on a terminal; a line every 30 s in a log; or lines of JSON for a program.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  bool quiet;
  bool is_json;               // Then it is shown even if quiet.
  const char *stage;          // What a search is doing, if its total is not known.
  size_t total, done, failed; // These count the cases of earlier runs too.

  bool on_terminal, line_is_open;
  size_t done_at_start;
  double started, shown, ended;
} Progress;

void progress_start(Progress *progress);
void progress_show(Progress *progress); // It does nothing until the next line is due.
void progress_end(Progress *progress);
// Puts the counts into the answer of `--json`.
void progress_answer(const Progress *progress);
