// Integrals of Kelvin's kernels over a facet, for a modulus of 1. With R = |y - x| and
// r = (y - x) / R:
//
//   U = ((3 - 4 nu) I + r r) / (16 pi G (1 - nu) R)
//   T = -(r.n ((1 - 2 nu) I + 3 r r) - (1 - 2 nu) (r n - n r)) / (8 pi (1 - nu) R^2)
#pragma once

#include "models/elastostatic/body.h"

typedef struct {
  Mat3 U[3]; // The integrals of U times the hat function of each corner.
  // The integrals of T times each shape function of the face. That for the node at x has no
  // meaning.
  Mat3 T[TRI6_NODES];
  Mat3 weight; // This facet's part in the integral of U over the volume.
} Influence;

// x must be a corner itself, or else lie off the facet.
void kelvin_integrate(const ElasticBody *body, double nu, const double x[3], size_t facet,
                      Influence *influence);
