#include "base/text/marks.h"

#include "base/number.h"

#include <string.h>

#define DIGITS "0123456789"

enum {
  SURE_POINT = 1,
  SURE_COMMA = 2,
  SOME_POINT = 4, // as in "1.500", which may be 1500
  SOME_COMMA = 8,
  SEMICOLONS = 16,   // which go with decimal commas, and so with points between thousands
  LIKELY_POINT = 32, // as in "1.500E+03"
};

// With fewer decimals, a cell is more likely a range, such as "0.25-100", than a number of
// Fortran's.
enum { LEAST_FORTRAN_DECIMALS = 3 };

// Copies a number written with the given marks to `out` in plain form. Grouping must be by threes.
static bool read_with_marks(const char *cell, char decimal, char out[MAX_NUMBER_LENGTH + 1]) {
  const char grouping[] = {decimal == '.' ? ',' : '.', ' ', '\'', 0};
  if (strlen(cell) >= MAX_NUMBER_LENGTH)
    return false;
  const char *digits = cell + strspn(cell, "+-");
  size_t lead = strspn(digits, DIGITS);
  char *to = out;
  while (cell < digits + lead)
    *to++ = *cell++;
  while (lead && lead <= 3 && *digits != '0' && *cell && strchr(grouping, *cell) &&
         strspn(cell + 1, DIGITS) == 3) {
    to = (char *)memcpy(to, cell + 1, 3) + 3;
    cell += 4;
  }
  if (strchr(cell, grouping[0]))
    return false;
  for (; *cell; cell++)
    *to++ = (char)(*cell == decimal ? '.' : *cell);
  *to = 0;
  number_respell_fortran(out, LEAST_FORTRAN_DECIMALS);
  return number_parse(out, &(double){0});
}

Marks marks_of(const char *cell) {
  char plain[MAX_NUMBER_LENGTH + 1];
  if (!strpbrk(cell, ".,"))
    return 0;
  const bool point = read_with_marks(cell, '.', plain), comma = read_with_marks(cell, ',', plain);
  if (point && comma && strchr(cell, '.'))
    return SOME_POINT | (strpbrk(cell, "eEdD") ? LIKELY_POINT : 0);
  return point && comma ? SOME_COMMA : point ? SURE_POINT : comma ? SURE_COMMA : 0;
}

Marks marks_of_separator(char separator, bool trusts_points) {
  return (separator == ';' ? SEMICOLONS : 0) | (trusts_points ? LIKELY_POINT : 0);
}

bool marks_is_number(const char *cell) {
  char plain[MAX_NUMBER_LENGTH + 1];
  return number_parse(cell, &(double){0}) || read_with_marks(cell, '.', plain) ||
         read_with_marks(cell, ',', plain);
}

const char *marks_plain_number(Marks marks, const char *cell, char plain[MAX_NUMBER_LENGTH + 1],
                               Error *err) {
  const Marks sure = marks & (SURE_POINT | SURE_COMMA), some = marks & (SOME_POINT | SOME_COMMA);
  const Marks own = sure || some ? marks_of(cell) : 0;
  char decimal = own == SURE_COMMA ? ',' : '.';
  bool is_clear = true;
  if (own & SOME_POINT)
    is_clear = sure ? sure == SURE_POINT
                    : some == SOME_POINT && (!(marks & SEMICOLONS) || marks & LIKELY_POINT);
  if (own == SOME_COMMA && sure != SURE_POINT) {
    decimal = ',';
    is_clear = sure ? sure == SURE_COMMA : some == SOME_COMMA && marks & SEMICOLONS;
  }
  if (!is_clear) {
    error_write(err,
                "'%s' is ambiguous: it may have a decimal mark or a thousands separator. Write "
                "all numbers with a decimal point and no separator, and commas between the cells",
                cell);
    return NULL;
  }
  const bool is_plain =
      !strpbrk(cell, ", 'dD") && decimal == '.' && (!*cell || !strpbrk(cell + 1, "+-"));
  return !is_plain && read_with_marks(cell, decimal, plain) ? plain : cell;
}
