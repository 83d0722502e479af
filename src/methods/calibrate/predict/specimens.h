// From the values of the specimens that were measured, infers those of their whole population.
#pragma once

#include "methods/calibrate/conclusion.h"

// Call this once the unknowns are drawn. It adds each set's centre and spread, and a new specimen,
// to every draw, and describes the centre and the spread.
void draw_specimens(const Inquiry *inquiry);
