// The reference shape, as a unit sphere, unit cube or mesh stretched along the axes: X = stretch U.
#pragma once

#include "models/affine/params.h"
#include "quadrature/facets.h"
#include "quadrature/rings.h"

#define STANDARD_GRAVITY 9.81 // m/s2; sets scales, whatever the case's gravity

// A closed mesh about its centroid.
typedef struct {
  Mesh mesh;
  MeshMoments moments;
  Facets facets;
} Solid;

typedef struct {
  Vec3 stretch;
  double volume;
  double size;        // radius of the sphere of equal volume
  double working_gap; // about that at which repulsion would carry the weight
  Mat3 second;        // integral of X X^T over the volume
  const Solid *solid; // NULL for an ellipsoid
  FacetSums *workspace;
  RingRule rule;
} AffineShape;

int affine_load_mesh(Bytes content, const char *path, Arena *arena, const void **data, Error *err);
bool affine_is_large(const void *params);

// `powers` are those that the motion needs; the quadrature is chosen to suit them and `rtol`.
void shape_create(AffineShape *shape, const AffineParams *params, const Powers *powers, double rtol,
                  Arena *arena);

// The greatest value of -direction . X over the surface.
INLINE double shape_reach(const AffineShape *shape, Vec3 direction) {
  direction *= shape->stretch;
  return shape->solid ? facets_reach(&shape->solid->facets, &direction) : norm(direction);
}

// How far the lowest point lies below the centre, under the deformation P.
INLINE double shape_depth(const AffineShape *shape, Mat3 P) {
  return shape_reach(shape, P.row[2]);
}

// Moments in U, not X. False if the body touches the plane.
INLINE bool shape_integrate(const AffineShape *shape, double height, Mat3 P, double unit_gap,
                            const Powers *powers, Moments *out) {
  Placement at = {scaled_columns(P, shape->stretch), height, unit_gap};
  return shape->solid ? facets_integrate(&shape->solid->facets, shape->workspace, &at, powers, out)
                      : rings_integrate(&shape->rule, &at, powers, out);
}
