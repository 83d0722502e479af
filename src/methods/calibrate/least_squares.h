// Works out the estimates, errors, draws and bands of a fit by least squares.
#pragma once

#include "methods/calibrate/conclusion.h"

// The fit must have a best start. Returns false if a case is pending.
bool conclude_least_squares(const Inquiry *inquiry);
