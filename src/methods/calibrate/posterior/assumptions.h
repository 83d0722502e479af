// What a posterior takes for granted: that the solver is exact, and the noise as it is stated.
#pragma once

#include "methods/calibrate/conclusion.h"
#include "methods/calibrate/posterior/mixture.h"

// Tests both about the highest mode, in one round. It tightens the inquiry's tolerance, or warns.
// Returns the number of points that this took, or 0 if a case is pending.
size_t test_assumptions(Inquiry *inquiry, const Ellipsoid *mode);
