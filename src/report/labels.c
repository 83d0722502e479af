#include "report/labels.h"

#include "base/number.h"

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
    if (v->role != ROLE_LABEL || !v->key || v->stride < stride)
      continue;
    if (label_read(result, v, number, &value, err))
      return -1;
    if (stride == 1 && !v->is_text)
      value = arena_printf(result->arena, "%g", strtod(value, NULL));
    *text = arena_printf(result->arena, "%s%s%s = %s", *text, **text ? ", " : "", v->name, value);
  }
  return 0;
}
