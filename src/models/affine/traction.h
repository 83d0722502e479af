// What loads on the surface add up to, in lanes.
#pragma once

#include "models/affine/body.h"
#include "models/affine/products.h"

typedef struct {
  Vecs force;  // f. Its z is NaN where the body touches the plane or is inside out
  Mats moment; // M P^T, the integral of q (P X)^T
  Lanes loss;  // W, by damping and friction
  Lanes power; // W, by moving planes and applied loads
} AffineContact;

// One component of a traction: its integral, and that of its product with the place r.
typedef struct {
  Lanes force;
  Vecs moment;
} Traction;

// Of -eta s^nu u, where u = v + W.r is a component of the surface's velocity.
INLINE Traction drag(bool planar, LaneMoments m, Lanes eta, Lanes v, Vecs W) {
  v *= -eta;
  W = vecs_scaled(-eta, W);
  return (Traction){m.m0 * v + inner(planar, m.m1, W),
                    vecs_add(vecs_scaled(v, m.m1), image(planar, m.m2, W))};
}
