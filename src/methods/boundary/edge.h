// The search for the edge of an event, which is the study's only criterion. Each round fills the
// widest gaps along the edge as the nearest cases show it, and adds to a Sobol' sample, which may
// find another region.
#pragma once

#include "methods/rounds.h"

Propose edge_propose; // Its `state` is not used.

// The diameter of the largest ball, about a point of the unit cube, that holds no case with a known
// event. A region that is wider cannot have been missed.
double edge_resolution(const Trail *trail);
