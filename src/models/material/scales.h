// The typical sizes of a specimen's strains, from which the solver takes its absolute tolerances.
#pragma once

#include "models/material/specimen.h"

// The strain at yield, kept within reach of the loads, whose rounding the plastic strain inherits.
double strain_scale(const Specimen *s);

// Creep by a high power of a small overstress may be far less than the strain at yield. Its scale
// is then what would flow if the peak load, or that which breaks the point, were held throughout.
// That is only an estimate for loads that turn, so the scale falls by at most three digits for each
// unit of the exponent.
double flow_scale(const Specimen *s, double last_time);

// The increments of a drive are differences of its values, so they inherit the rounding of those
// and of the time. At the default rtol, this scale keeps tolerances safely above both.
double rounding_scale(AppliedScales typical, double last_time);
