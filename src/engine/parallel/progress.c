#include "engine/parallel/progress.h"

#include "base/answer.h"
#include "base/clock.h"
#include "base/number.h"
#include "base/text/json.h"

#include <stdio.h>
#include <unistd.h>

#define TERMINAL_PERIOD 0.25 // s
#define LOG_PERIOD 30.0

void progress_start(Progress *p) {
  p->on_terminal = isatty(STDERR_FILENO);
  p->done_at_start = p->done;
  p->started = p->shown = clock_now();
}

static json_t *progress_json(const Progress *p) {
  return json_pack("{s:o, s:o?, s:o, s:o}", "done", json_of_count(p->done), "total",
                   p->stage || !p->total ? NULL : json_of_count(p->total), "failed",
                   json_of_count(p->failed), "stage", json_of_text(p->stage));
}

void progress_answer(const Progress *p) {
  Progress counts = *p;
  counts.stage = NULL; // Its text may be gone by now.
  answer_put("progress", progress_json(&counts));
}

void progress_show(Progress *p) {
  const double now = clock_now();
  if ((p->quiet && !p->is_json) ||
      now - p->shown < (p->on_terminal || p->is_json ? TERMINAL_PERIOD : LOG_PERIOD))
    return;
  p->shown = now;
  if (p->is_json) {
    json_print(stderr, json_pack("{s:o}", "progress", progress_json(p)));
    return;
  }
  p->line_is_open = p->on_terminal;
  const long elapsed = (long)(now - p->started);
  const double rate = (double)(p->done - p->done_at_start) / (now - p->started);
  const int decimals = rate < 1 ? 3 : rate < 100;
  fprintf(stderr, "%s[%02ld:%02ld:%02ld] ", p->on_terminal ? "\r" : "", elapsed / 3600,
          elapsed / 60 % 60, elapsed % 60);
  if (p->stage)
    fprintf(stderr, "%s  %zu cases  %zu failed  %.*f cases/s", p->stage, p->done, p->failed,
            decimals, rate);
  else
    fprintf(stderr, "%zu/%zu (%zu%%)  %zu failed  %.*f cases/s  %s left", p->done, p->total,
            p->total ? 100 * p->done / p->total : 100, p->failed, decimals, rate,
            rate > 0 ? duration_text((double)(p->total - p->done) / rate).text : "?");
  fputs(p->on_terminal ? "\033[K" : "\n", stderr);
  fflush(stderr);
}

void progress_end(Progress *p) {
  p->ended = clock_now();
  if (p->line_is_open)
    fputs("\r\033[K", stderr);
  p->line_is_open = false;
}
