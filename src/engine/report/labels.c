#include "engine/report/labels.h"

#include "base/number.h"
#include "engine/report/scan.h"

#include <limits.h>
#include <stdlib.h>

int label_read(const Result *result, ResultVariable *label, size_t number, const char **text,
               Error *err) {
  double value;
  if (result_read(result, label, number, 1, &value, err))
    return -1;
  *text = arena_printf(result->arena, "%s",
                       label->is_text ? label->words[(size_t)value] : number_text(value).text);
  return 0;
}

int labels_describe(const Result *result, size_t number, size_t stride, const char **text,
                    Error *err) {
  *text = "";
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++) {
    const char *value;
    if (!result_is_varied(v) || (stride > 1 && v->stride < stride))
      continue;
    if (label_read(result, v, number, &value, err))
      return -1;
    *text = arena_printf(result->arena, "%s%s%s = %s", *text, **text ? ", " : "", v->name, value);
  }
  return 0;
}

// The cell of a number keeps its exact text too.
int labels_place(const Result *result, size_t number, SummaryCell *row, const char **text,
                 Error *err) {
  SummaryCell *where = summary_row(row, "where");
  *text = "";
  for (ResultVariable *v = result->variables; v < result->variables + result->nvariables; v++) {
    const char *value;
    if (v->role != ROLE_LABEL || !v->key || v->dimension + 1 >= result->ndimensions)
      continue;
    if (label_read(result, v, number, &value, err))
      return -1;
    summary_add(where, v->name, v->is_text ? SUMMARY_TEXT : SUMMARY_NUMBER, strtod(value, NULL))
        ->text = value;
    *text =
        arena_printf(result->arena, "%s%s%s = %s", *text, **text ? ", " : " with ", v->name, value);
  }
  return 0;
}

int case_in_row(const Result *result, size_t row, size_t *number, Error *err) {
  double value;
  if (result_read(result, result_find(result, "case"), row, 1, &value, err))
    return -1;
  if (!(value >= 0 && value <= INT_MAX))
    return error_set(err, "'%s' has been altered: %g is not a case", result->path, value);
  *number = (size_t)value;
  return 0;
}

int row_of_case(const Result *result, size_t number, size_t *row, Error *err) {
  CaseScan scan = {result, result_find(result, "case"), .err = err};
  while (scan_next(&scan))
    if (scan.value == (double)number) {
      *row = scan.number;
      return 0;
    }
  return scan.failed ? -1
                     : error_set(err, "there is no case %zu; the last is %.0f", number, scan.value);
}
