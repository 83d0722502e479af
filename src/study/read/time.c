// The output times.
#include "base/number.h"
#include "study/read/reader.h"

#include <math.h>

enum { TIMES_TO_AN_END = 101 };

static void set_times(Reader *r, const Node *node, double *times, size_t count) {
  if (sort_distinct(r, times, count, node->place, "time"))
    return;
  if (times[0] < 0)
    diagnose_error(r->log, node->place, "time: %g is negative; a case starts at 0", times[0]);
  r->study->times = times;
  r->study->ntimes = count;
  r->study->reduce_from = times[0];
}

static void set_range(Reader *r, const Node *node, double first, double last, size_t count) {
  Distribution range = {UNIFORM, {first, last}, .limits = {-INFINITY, INFINITY}};
  const bool single = count == 1 && first == last;
  Error err;
  if (!single &&
      (count == 1 ? error_set(&err, "a range includes both ends, so count must be at least 2")
                  : distribution_prepare(&range, &err))) {
    diagnose_error(r->log, node->place, "time: %s", err.text);
    return;
  }
  double *times = ARENA_NEW(r->arena, double, count);
  for (size_t i = 0; i < count; i++)
    times[i] = single ? first : distribution_grid_point(&range, i, count);
  set_times(r, node, times, count);
  r->study->time_text = arena_printf(r->arena, "{range: [%s, %s], count: %zu}",
                                     number_text(first).text, number_text(last).text, count);
}

char *times_text(const double *times, size_t count, Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  for (size_t i = 0; i < count; i++)
    fprintf(out, "%s%s", i ? ", " : "[", number_text(times[i]).text);
  fputc(']', out);
  return text_close(&text, arena);
}

static void read_list(Reader *r, const Node *node) {
  double *times = ARENA_NEW(r->arena, double, node->count);
  if (yaml_numbers(node, "time", node->count, times, r->log))
    return;
  set_times(r, node, times, node->count);
  r->study->time_text = times_text(times, node->count, r->arena);
}

void read_time(Reader *r, const Node *node) {
  const Node *range = yaml_find(node, "range"), *count = yaml_find(node, "count");
  double ends[2] = {0, 0};
  size_t n;
  check_keys(r, node, time_keys, "time");
  if (node->kind == NODE_TEXT) {
    if (yaml_number(node, "time", &ends[1], r->log) == 0)
      set_range(r, node, fmin(0, ends[1]), ends[1], ends[1] > 0 ? TIMES_TO_AN_END : 1);
  } else if (node->kind == NODE_LIST && node->count) {
    read_list(r, node);
  } else if (!range || !count) {
    diagnose_error(r->log, node->place,
                   "time needs an end time, a list, or {range: [a, b], count: n}");
  } else if (yaml_numbers(range, "time", 2, ends, r->log) == 0 &&
             yaml_whole_number(count, "count", 1, MAX_AXIS_LENGTH, &n, r->log) == 0) {
    set_range(r, node, ends[0], ends[1], n);
  }
}
