// The greatest von Mises stress and the greatest principal stress among many.
#pragma once

#include "physics/linalg/sym.h"
#include "physics/material/j2.h"

typedef struct {
  double von_mises, principal;
} StressPeaks;

#define NO_STRESS_PEAKS ((StressPeaks){0, -INFINITY})

// No principal stress exceeds the mean by more than two thirds of the von Mises stress, which
// spares finding most of them. A stress that is not a number makes both peaks so.
INLINE void stress_raise_peaks(StressPeaks *peaks, const Mat3 *stresses, size_t count) {
  for (const Mat3 *stress = stresses; stress < stresses + count; stress++) {
    const double von_mises = j2_equivalent_stress(*stress);
    if (isnan(von_mises))
      *peaks = (StressPeaks){NAN, NAN};
    if (von_mises > peaks->von_mises)
      peaks->von_mises = von_mises;
    if ((trace(*stress) + 2 * von_mises) / 3 > peaks->principal) {
      const SymMat3 own = sym_of(*stress);
      peaks->principal = fmax(peaks->principal, sym_eigenvalues(&own)[0]);
    }
  }
}
