// Moments over a triangle mesh, in closed form. Threads share the work of a large mesh.
#pragma once

#include "physics/mesh/mesh.h"
#include "physics/quadrature/moments.h"

// A mesh laid out for the kernel. Constant, so that threads can share it.
typedef struct {
  struct FacetGroup *groups; // four triangles each
  size_t ngroups, nblocks;
  Lanes (*vertices)[3]; // four each
  size_t nvertex_groups;
} Facets;

// What one case needs beside them: room for the sums of each block of triangles.
typedef struct FacetSums FacetSums;

Facets facets_create(const Mesh *mesh, Arena *arena);
FacetSums *facets_workspace(const Facets *facets, Arena *arena);
bool facets_share_threads(const Facets *facets);

// The greatest value of -direction . U over the mesh.
double facets_reach(const Facets *facets, const Vec3 *direction);

// False if the mesh touches the plane.
bool facets_integrate(const Facets *facets, FacetSums *workspace, const Placement *at,
                      const Powers *powers, Moments *out);

// Returns the mesh with its large triangles cut into cells, whose edges are at most `share` of the
// mesh's extent along each axis. `facets` are those of the mesh, and serve if nothing is cut.
Facets facets_divide(const Facets *facets, const Mesh *mesh, double share, Arena *arena);

// The velocity of the point U along the plane has the components u[i] = v[i] + W[i] . U.
typedef struct {
  Vec3 W[2];
  double v[2];
  double least_square; // It is added to every mean square of u.
} SurfaceSlip;

// Gives m0 and m1 of s^exponent u[i] / q in out[i], where q^2 is the mean of u.u over each
// triangle, weighted by s^exponent. Triangles that lie above the height `reach` may be left out.
// The mesh must be clear of the plane.
void facets_integrate_slip(const Facets *facets, const Placement *at, int exponent,
                           const SurfaceSlip *slip, double reach, Moments out[2]);
