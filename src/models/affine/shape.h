// The reference shape, as a unit sphere, unit cube or mesh stretched along the axes: X = stretch U.
#pragma once

#include "models/affine/params.h"
#include "physics/quadrature/facets.h"
#include "physics/quadrature/rings.h"

#define STANDARD_GRAVITY 9.81 // m/s2; sets scales, whatever the case's gravity
#define NEGLIGIBLE_LOAD 1e-12 // Of the usual load. The friction of a lesser one is left out.

// A closed mesh about its centroid.
typedef struct {
  Mesh mesh;
  MeshMoments moments;
  Facets facets;
} AffineSolid;

typedef struct {
  Vec3 stretch;
  double volume;
  double size;              // radius of the sphere of equal volume
  double working_gap;       // about that at which repulsion would carry the weight
  double tolerance;         // the relative error that the integrals over the surface may have
  Mat3 second;              // integral of X X^T over the volume
  const AffineSolid *solid; // NULL for an ellipsoid
  FacetSums *workspace;
  RingRule rule;
  Facets cells;          // Of a box or mesh under Coulomb's friction.
  double friction_reach; // m: cells beyond this gap bear too little to count
} AffineShape;

int affine_load_mesh(Bytes content, const char *path, Arena *arena, const void **data, Error *err);
bool affine_is_large(const void *params);

// Finds the shape's size and moments alone, and fills in the parameters that follow its size.
void shape_measure(AffineShape *shape, AffineParams *params, Arena *arena);
// Also prepares the quadrature, to suit `rtol` and the `powers` that the motion needs.
void shape_create(AffineShape *shape, AffineParams *params, const Powers *powers, double rtol,
                  Arena *arena);
// Prepares a box or mesh for Coulomb's friction. The repulsion must be known, and `load` is in N.
void shape_divide(AffineShape *shape, const AffineParams *params, double load, Arena *arena);

double shape_reach_of_solid(const AffineShape *shape, const double *direction);

// The greatest value of -direction . X over the surface. For the last row of P, that is how far the
// lowest point lies below the centre.
INLINE double shape_reach(const AffineShape *shape, const double *direction) {
  if (shape->solid)
    return shape_reach_of_solid(shape, direction);
  const double x = direction[0] * shape->stretch[0], y = direction[1] * shape->stretch[1],
               z = direction[2] * shape->stretch[2];
  return sqrt(x * x + y * y + z * z);
}

// Moments in U, not X. False if the body touches the plane.
INLINE bool shape_integrate(const AffineShape *shape, double height, Mat3 P, double unit_gap,
                            const Powers *powers, Moments *out) {
  Placement at = {scaled_columns(P, shape->stretch), height, unit_gap};
  return shape->solid ? facets_integrate(&shape->solid->facets, shape->workspace, &at, powers, out)
                      : rings_integrate(&shape->rule, &at, powers, out);
}
