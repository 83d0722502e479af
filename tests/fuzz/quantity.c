// Units, numbers and durations are refused, or are finite and can be written and read again.
#include "base/number.h"
#include "base/text/units.h"
#include "fuzz/fuzz.h"

#include <math.h>

static void try_units(const char *written, const char *other, Arena *arena) {
  Conversion conversion;
  Error err = {""};
  if (units_conversion(written, NULL, &conversion, &err))
    EXPECT(*err.text);
  else
    EXPECT(!isnan(units_convert(conversion, 1.5)));
  units_conversion(written, other, &conversion, &err);
  EXPECT(units_agree(written, written) &&
         units_agree(written, other) == units_agree(other, written));
  const char *product = units_product(written, other, -0.5, arena);
  EXPECT(!product || units_agree(product, product));
}

static void try_input(Bytes input, Arena *arena) {
  const char *text = take_piece(&input).data;
  double value, again;
  try_units(text, take_piece(&input).data, arena);
  if (number_parse(text, &value))
    EXPECT(number_parse(number_text(value).text, &again) && again == value);
  if (duration_parse(text, &value))
    EXPECT(isfinite(value));
  number_respell_fortran(arena_printf(arena, "%s ", text), 2);
}
