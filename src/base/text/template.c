#include "base/text/template.h"

#include "base/text/formula.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"

// CalculiX and Abaqus read the first 20 characters of a free field and drop the rest without a
// word, which would turn 7.851234567890123e-09 into 7.85. So many still hold 13 digits.
enum { FREE_FIELD_WIDTH = 20 };

// The length of ":10" or of a format of printf's such as ":10.3f" at the start of the text, or 0.
static size_t read_width(const char *text, int *width) {
  if (*text != ':')
    return 0;
  const char *end = text + 1 + strspn(text + 1, DIGITS ".");
  const bool has_letter = *end && strchr("eEfFgG", *end);
  if (end == text + 1)
    return 0;
  char *number_end;
  const long number = strtol(text + 1, &number_end, 10);
  *width = !has_letter && number_end == end && number >= LEAST_FIELD_WIDTH &&
                   number <= GREATEST_FIELD_WIDTH
               ? (int)number
               : -1;
  return (size_t)(end + has_letter - text);
}

static bool starts_with_placeholder(const char *text, bool is_deck, Placeholder *p) {
  *p = (Placeholder){text, .name = text + 1};
  if (*text != '{' || !(p->name_length = formula_name_length(p->name)))
    return false;
  const char *close = p->name + p->name_length;
  close += is_deck ? read_width(close, &p->width) : 0;
  p->end = close + 1;
  return *close == '}';
}

bool placeholder_find(const char *text, bool is_deck, Placeholder *found) {
  for (const char *at = text; (at = strchr(at, '{')); at++) {
    if (starts_with_placeholder(at + 1, is_deck, found) && *found->end == '}') {
      *found = (Placeholder){at, found->end + 1, .is_escaped = true};
      return true;
    }
    if (starts_with_placeholder(at, is_deck, found) && !(is_deck && at > text && at[-1] == '$'))
      return true;
  }
  return false;
}

// Shortens "1e-05" to "1e-5" and "1e+10" to "1e10", and adds the decimal point if it is needed.
static NumberText respell(const char *text, bool needs_point) {
  const int mantissa = (int)strcspn(text, "e");
  NumberText out;
  const int length = snprintf(out.text, sizeof out.text, "%.*s%s", mantissa, text,
                              needs_point && !strchr(text, '.') ? "." : "");
  if (text[mantissa])
    snprintf(out.text + length, sizeof out.text - (size_t)length, "e%ld",
             strtol(text + mantissa + 1, NULL, 10));
  return out;
}

NumberText number_within(double value, int width, bool needs_point) {
  NumberText rounded = number_text(value);
  if (!needs_point && strlen(rounded.text) <= (size_t)width)
    return rounded;
  for (int digits = 16;; digits--) {
    const NumberText out = respell(rounded.text, needs_point);
    if (strlen(out.text) <= (size_t)width || !digits)
      return out;
    snprintf(rounded.text, sizeof rounded.text, "%.*g", digits, value);
  }
}

char *template_fill(const char *deck, PlaceholderValue *value_of, const void *context,
                    Arena *arena) {
  Text text;
  FILE *out = text_open(&text);
  for (Placeholder p; placeholder_find(deck, true, &p); deck = p.end) {
    double value;
    fwrite(deck, 1, (size_t)(p.start - deck), out);
    if (p.is_escaped)
      fwrite(p.start + 1, 1, (size_t)(p.end - p.start - 2), out);
    else if (p.width < 0 || !value_of(context, arena_text(arena, p.name, p.name_length), &value))
      fwrite(p.start, 1, (size_t)(p.end - p.start), out);
    else
      fprintf(out, "%*s", p.width,
              number_within(value, p.width ? p.width : FREE_FIELD_WIDTH, p.width).text);
  }
  fputs(deck, out);
  return text_close(&text, arena);
}
