// Random matrices, for the property tests of the laws of materials.
#pragma once

#include "base/mat3.h"
#include "support/check.h"

INLINE Mat3 random_matrix(double size) {
  Mat3 A = {0};
  for (int i = 0; i < 9; i++)
    A.row[i / 3][i % 3] = random_between(-size, size);
  return A;
}
