// Infers from the digits of a mesh's coordinates how much its file has rounded them.
#include "physics/mesh/rounding.h"

#include <float.h>

// Exporters write at least six digits, or else six decimals.
enum { FEWEST_DIGITS = 6, FIXED_DECIMALS = 6, FEWEST_FIXED_DIGITS = 4 };
#define COARSEST 2e-3 // of the longest side; a greater error would hide the shape itself

static bool has_decimals(double x, int decimals) {
  const double shifted = x * pow(10, decimals);
  return fabs(shifted - round(shifted)) <= 4 * DBL_EPSILON * shifted;
}

double mesh_rounding(const Mesh *mesh) {
  int digits = 1; // the most significant digits that any number has
  double largest = 0;
  bool are_floats = true, are_fixed = true, are_shorter = true;
  for (size_t i = 0; i < 3 * mesh->nvertices; i++) {
    const double x = fabs(mesh->vertices[i / 3][i % 3]);
    if (x < FLT_MIN)
      continue;
    largest = fmax(largest, x);
    are_floats &= (double)(float)x == x;
    are_fixed = are_fixed && has_decimals(x, FIXED_DECIMALS);
    are_shorter = are_shorter && has_decimals(x, FIXED_DECIMALS - 1);
    while (digits < DBL_DIG && !has_decimals(x, digits - 1 - (int)floor(log10(x))))
      digits++;
  }
  if (largest == 0)
    return 0;
  const int decimals = digits - 1 - (int)floor(log10(largest));
  if (digits < (are_fixed && !are_shorter ? FEWEST_FIXED_DIGITS : FEWEST_DIGITS))
    return 0;
  // Short text has often been printed from floats.
  const double binary = are_floats || digits <= FLT_DECIMAL_DIG ? FLT_EPSILON : DBL_EPSILON;
  return fmin((pow(10, -decimals) + binary * largest) / 2, COARSEST * mesh_longest_side(mesh));
}
