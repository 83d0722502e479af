#include "base/param.h"

#include "base/diagnostics.h"
#include "base/number.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const char *shape_suffix(Shape shape, int component) {
  static const char *const vector[] = {"_x", "_y", "_z"};
  static const char *const matrix[] = {"_xx", "_xy", "_xz", "_yx", "_yy",
                                       "_yz", "_zx", "_zy", "_zz"};
  static const char *const corners[] = {"_x0", "_y0", "_z0", "_x1", "_y1", "_z1"};
  return shape == SCALAR ? ""
                         : (shape == VECTOR   ? vector
                            : shape == MATRIX ? matrix
                                              : corners)[component];
}

const char *shape_doc(const char *doc, Shape shape, int component, Arena *arena) {
  return shape == SCALAR ? doc
                         : arena_printf(arena, "%s, %s", doc, shape_suffix(shape, component) + 1);
}

const char **param_split_words(const char *words, Arena *arena, size_t *count) {
  const char **list = NULL;
  *count = 0;
  for (size_t length;; words += length + 1) {
    length = strcspn(words, "|");
    *ARENA_PUSH(arena, list, *count) = arena_text(arena, words, length);
    if (!words[length])
      return list;
  }
}

Bounds param_bounds(const Param *param) {
  if (!param->allowed || param->type == PARAM_CHOICE)
    return (Bounds){-INFINITY, INFINITY, true, true};
  char *end;
  Bounds bounds = {.low = strtod(param->allowed + 1, &end), .open_low = param->allowed[0] == '('};
  bounds.high = strtod(end + 1, &end);
  bounds.open_high = *end == ')';
  return bounds;
}

int param_check(const Param *param, Bounds bounds, double value, Error *err) {
  if (param->type == PARAM_INTEGER && value != floor(value))
    return error_set(err, "%s is not a whole number", number_text(value).text);
  if ((bounds.open_low ? value > bounds.low : value >= bounds.low) &&
      (bounds.open_high ? value < bounds.high : value <= bounds.high))
    return 0;
  if (!isfinite(value))
    return error_set(err, "%g is not a finite number", value);
  if (isinf(bounds.high))
    return error_set(err, "%s is out of range: it must be %s %g", number_text(value).text,
                     bounds.open_low ? "greater than" : "at least", bounds.low);
  return error_set(err, "%s is out of range: it must be in %s", number_text(value).text,
                   param->allowed);
}

const char *param_switch_word(const char *text) {
  static const char *const words[] = {"false", "true", "no", "yes", "off", "on", NULL};
  for (size_t i = 0; words[i]; i++)
    if (strcasecmp(text, words[i]) == 0)
      return words[i % 2];
  return text;
}

static int parse_choice(const Param *param, const char *text, double *value, Error *err) {
  if (strstr(param->allowed, "false|true"))
    text = param_switch_word(text);
  SCOPED Arena scratch = {0};
  size_t count, index = 0;
  const char **words = param_split_words(param->allowed, &scratch, &count);
  Suggestion suggestion = {.wrong = text};
  for (; index < count && strcmp(words[index], text) != 0; index++)
    suggestion_offer(&suggestion, words[index]);
  *value = (double)index;
  if (index < count)
    return 0;
  return error_set(err, "'%s' is not one of %s%s", text, param->allowed,
                   suggestion_hint(&suggestion));
}

// A real number whose default is the word `auto` takes that word too, and is then NaN.
static bool takes_auto(const Param *param) {
  return param->type == PARAM_REAL && param->fallback && strcmp(param->fallback, "auto") == 0;
}

int param_parse(const Param *param, const char *text, double *value, Error *err) {
  if (param->type == PARAM_CHOICE)
    return parse_choice(param, text, value, err);
  if (takes_auto(param) && !number_parse(text, value)) {
    *value = NAN;
    return strcmp(text, "auto") ? error_set(err, "'%s' is neither auto nor a number", text) : 0;
  }
  if (param->type == PARAM_DURATION && !duration_parse(text, value))
    return error_set(err, "'%s' is not a duration such as 30s, 5m or 2h", text);
  if (param->type != PARAM_DURATION && !number_parse(text, value))
    return error_set(err, "'%s' is not a number%s", text,
                     strchr(text, ',')   ? "; write decimals with a point, and lists in [brackets]"
                     : strchr(text, ' ') ? "; give SI values without their units"
                                         : "");
  return param_check(param, param_bounds(param), *value, err);
}

double param_default(const Param *param, int component) {
  double value = NAN;
  Error unused;
  if (param->type == PARAM_CHOICE)
    parse_choice(param, param->fallback, &value, &unused);
  else if (param->tells_if_given && param->fallback && strcmp(param->fallback, "0") == 0)
    value = -0.0; // This is the zero that result files hold. Nothing reads its sign.
  else if (param->fallback && !takes_auto(param)) {
    char *rest = (char *)param->fallback;
    for (int c = 0; c <= component && *rest; c++)
      value = strtod(rest, &rest);
  }
  return value;
}

void param_store(const Param *param, int component, double value, void *params) {
  void *member = (char *)params + param->offset;
  if (param->type == PARAM_INTEGER || param->type == PARAM_CHOICE)
    ((int *)member)[component] = (int)value;
  else
    ((double *)member)[component] = value;
}

void param_store_file(const Param *param, const void *data, void *params) {
  memcpy((char *)params + param->offset, (const void *)&data, sizeof data);
}

double param_load_real(const Param *param, int component, const void *params) {
  const void *member = (const char *)params + param->offset;
  return ((const double *)member)[component];
}
