// All that speaks against taking a fit at face value. Each adds lines to the inquiry's warnings.
#pragma once

#include "methods/calibrate/conclusion.h"

// The fit must have been through multistart_appraise.
void warn_of_least_squares(const Inquiry *inquiry);

// These serve every method.
void warn_of_check(const Inquiry *inquiry);
// The weights are those of the residuals at the best point.
void warn_of_poor_fit(const Inquiry *inquiry, const double *weights);
// Names each cause, and then what follows from it.
void warn_of_noise(const Inquiry *inquiry, const NoiseFindings *noise, const char *consequence);

// -1 or 1 if the unknown has ended on that end of its range; else 0.
int side_of_bound(const Descent *descent, size_t unknown);
