// The six-node triangle that is a face of the ten-node tetrahedron. Its nodes are the corners 0, 1
// and 2, anticlockwise from outside, then the middles of the edges 01, 12 and 20.
#pragma once

#include "base/mat3.h"

enum { TRI6_NODES = 6, TRI6_POINTS = 6 };

// The barycentric coordinates of a node.
INLINE Vec3 tri6_node(int node) {
  Vec3 L = {0};
  L[node % 3] += 0.5;
  L[node < 3 ? node : (node + 1) % 3] += 0.5;
  return L;
}

// At the barycentric coordinates L.
INLINE double tri6_shape(int node, Vec3 L) {
  return node < 3 ? L[node] * (2 * L[node] - 1) : 4 * L[node - 3] * L[(node + 1) % 3];
}

INLINE Vec3 tri6_interpolate(const Vec3 v[TRI6_NODES], Vec3 L) {
  Vec3 sum = {0};
#pragma GCC unroll 6
  for (int a = 0; a < TRI6_NODES; a++)
    sum += tri6_shape(a, L) * v[a];
  return sum;
}

// The derivative of a field along the edge from corner 0 to corner i, which is 1 or 2.
INLINE Vec3 tri6_tangent(const Vec3 v[TRI6_NODES], Vec3 L, int i) {
  const Vec3 middle = v[2 * i + 1], other = v[7 - 2 * i];
  return 4 * (L[0] * (middle - v[0]) + L[i] * (v[i] - middle) + L[3 - i] * (v[4] - other)) -
         (v[i] - v[0]);
}

// The outward normal. On a flat face its length is the area.
INLINE Vec3 tri6_normal(const Vec3 x[TRI6_NODES], Vec3 L) {
  return 0.5 * cross(tri6_tangent(x, L, 1), tri6_tangent(x, L, 2));
}

// A rule of degree 4 (Dunavant, 1985). Its weights add up to 1.
INLINE Vec3 tri6_point(int p) {
  const double a = p < 3 ? 0.44594849091596489 : 0.091576213509770743;
  Vec3 L = vec3(a, a, a);
  L[p % 3] = 1 - 2 * a;
  return L;
}
INLINE double tri6_weight(int p) {
  return p < 3 ? 0.22338158967801147 : 0.10995174365532187;
}

// The integral of each shape function times the outward normal, which is exact. A pressure p puts
// the forces -p times these on the nodes. On a flat face the corners get none.
INLINE void tri6_vector_areas(const Vec3 x[TRI6_NODES], Vec3 areas[TRI6_NODES]) {
  memset(areas, 0, TRI6_NODES * sizeof *areas);
#pragma GCC unroll 6
  for (int p = 0; p < TRI6_POINTS; p++) {
    const Vec3 normal = tri6_weight(p) * tri6_normal(x, tri6_point(p));
#pragma GCC unroll 6
    for (int a = 0; a < TRI6_NODES; a++)
      areas[a] += tri6_shape(a, tri6_point(p)) * normal;
  }
}

// The integral of each shape function, by which an even traction loads the nodes. Returns the area.
INLINE double tri6_areas(const Vec3 x[TRI6_NODES], double areas[TRI6_NODES]) {
  double whole = 0;
  memset(areas, 0, TRI6_NODES * sizeof *areas);
#pragma GCC unroll 6
  for (int p = 0; p < TRI6_POINTS; p++) {
    const double area = tri6_weight(p) * norm(tri6_normal(x, tri6_point(p)));
    whole += area;
#pragma GCC unroll 6
    for (int a = 0; a < TRI6_NODES; a++)
      areas[a] += tri6_shape(a, tri6_point(p)) * area;
  }
  return whole;
}

// A corner of one of the four flat triangles into which the face is cut. The first three start at
// the face's corners, and the last lies between them.
INLINE int tri6_facet_node(int facet, int corner) {
  static const int nodes[4][3] = {{0, 3, 5}, {1, 4, 3}, {2, 5, 4}, {3, 4, 5}};
  return nodes[facet][corner];
}

// The share of the face that lies nearest to a node, when it is cut into four flat triangles.
// Unlike the integral of a shape function, it is never 0.
INLINE double tri6_area_share(int node) {
  return node < 3 ? 1.0 / 12 : 1.0 / 4;
}
