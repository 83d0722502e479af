// How fast the fastest mode of the elements is, which sets the explicit step.
//
// No mode of a mesh is faster than its fastest element alone, but most meshes are far slower than
// that. So the whole mesh is gauged now and then by Lanczos's method. In between, its rates grow no
// faster than those of any element.
#pragma once

#include "models/solid/elements.h"

// With the gradients g of the four barycentric coordinates, and SUM g^2 = 1, these are the greatest
// eigenvalues of the element's matrix for (du/dx)^2 over its lumped masses: with the derivative
// taken at the points, and with its mean.
#define POINT_EIGENVALUE 25.4
#define MEAN_EIGENVALUE 13.5

// Over the density, the greatest of these at an element's points bounds its K / M.
INLINE Lanes stability_point_stiffness(const SolidMaterial *material, const TetBatch *batch,
                                       const Deformation *F, const Distortion *b) {
  // Lame's modulus counts only if it is positive. The bound must also serve for the viscosity.
  const Lanes least =
      lanes_max(lanes_all(2.0 / 3 * material->shear), lanes_all(material->viscous_bulk));
  const Lanes point = lanes_max(batch->point_bulk, least);
  const Lanes bulk =
      POINT_EIGENVALUE * point + MEAN_EIGENVALUE * lanes_max(material->bulk - point, lanes_all(0));
  const Vecs fourth = vecs_add(vecs_add(F->duals.x, F->duals.y), F->duals.z);
  return (mats_ddot(F->duals, F->duals) + vecs_dot(fourth, fourth)) *
         (bulk * finite_j2_stiffening(F->J) + POINT_EIGENVALUE * 4 / 3 * material->shear * b->mean);
}

void stability_start(Elements *elements);  // With the elements evaluated at the start.
void stability_follow(Elements *elements); // After each commit of an explicit method.

// For an Interior.
void stability_bound(void *elements, double *stiffness, double *damping);
