// Tests what a posterior assumes: that the solver is exact, and that the noise is as stated.
#pragma once

#include "methods/calibrate/conclusion.h"
#include "methods/calibrate/posterior/mixture.h"

// Tests both at the highest mode, in one round, and tightens the inquiry's tolerance or warns.
// Returns the number of points that this took, or 0 if a case is pending.
size_t test_assumptions(Inquiry *inquiry, const Ellipsoid *mode);
