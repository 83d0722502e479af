// Integrates Kelvin's fundamental solution over a facet, with rules that suit the distance of the
// source point.
#include "models/elastostatic/kelvin.h"

#include "base/lane_algebra.h"
#include "physics/quadrature/gauss.h"

// The quadrature depends on the distance of the source from a piece's centroid, in units of the
// piece's own radius.
#define FAR 10.0 // Beyond this, 4 points serve.
// Within this, the piece is halved. Between the two, it takes 16 points.
#define NEAR 2.2
enum { MAX_HALVINGS = 60, SINGULAR_POINTS = 24 };

// With d = y - x, and the normal n. The six are xx, yy, zz, xy, yz, zx.
typedef struct {
  Vec3 nodes[TRI6_NODES];    // of the face, from x
  Mat3 corners;              // of the facet, in the face's coordinates
  Lanes dd3[3][6];           // hat d d / R^3
  Lanes dd5[TRI6_NODES][6];  // shape d.n d d / R^5
  Lanes turn[TRI6_NODES][3]; // shape d x n / R^3
  Lanes direction[3][3];     // n d / R
} Sums;

// y += factor a
INLINE void add_scaled(Vecs *y, Lanes factor, Vec3 a) {
  *y = vecs_add(*y, vecs_scaled(factor, vecs_all(a)));
}

// Four points of the facet, by their barycentric coordinates and their shares of it.
INLINE void add_points(Sums *s, const Lanes hats[3], Lanes weight) {
  Vecs coordinates = {0}, d = {0}, slopes[3] = {0};
  for (int k = 0; k < 3; k++)
    add_scaled(&coordinates, hats[k], s->corners.row[k]);
  const Lanes L[3] = {coordinates.x, coordinates.y, coordinates.z};
  Lanes shapes[TRI6_NODES];
#pragma GCC unroll 3
  for (int k = 0; k < 3; k++) {
    const int next = (k + 1) % 3;
    add_scaled(&d, shapes[k] = L[k] * (2 * L[k] - 1), s->nodes[k]);
    add_scaled(&d, shapes[3 + k] = 4 * L[k] * L[next], s->nodes[3 + k]);
    add_scaled(&slopes[k], 4 * L[k] - 1, s->nodes[k]);
    add_scaled(&slopes[k], 4 * L[next], s->nodes[3 + k]);
    add_scaled(&slopes[next], 4 * L[k], s->nodes[3 + k]);
  }
  const Vecs area =
      vecs_scaled(weight / (2 * FACETS_PER_FACE),
                  vecs_cross(vecs_sub(slopes[1], slopes[0]), vecs_sub(slopes[2], slopes[0])));
  const Lanes inverse = 1 / vecs_norm(d), cube = inverse * inverse * inverse;
  const Lanes third = lanes_select(weight < 0, -cube, cube) * vecs_norm(area),
              fifth = vecs_dot(d, area) * cube * inverse * inverse;
  const Lanes dd[6] = {d.x * d.x, d.y * d.y, d.z * d.z, d.x * d.y, d.y * d.z, d.z * d.x};
  const Vecs turn = vecs_scaled(cube, vecs_cross(d, area));
#pragma GCC unroll 6
  for (int a = 0; a < TRI6_NODES; a++) {
    vecs_store(vecs_add(vecs_load(s->turn[a]), vecs_scaled(shapes[a], turn)), s->turn[a]);
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) {
      s->dd5[a][k] += shapes[a] * fifth * dd[k];
      if (a < 3)
        s->dd3[a][k] += hats[a] * third * dd[k];
    }
  }
  Lanes *direction = (Lanes *)s->direction;
  mats_store(mats_add(mats_load(direction), mats_outer(area, vecs_scaled(inverse, d))), direction);
}

// A part of the facet.
typedef struct {
  Mat3 corners;   // Its rows are barycentric coordinates.
  Mat3 positions; // of those corners, from x
  double share;
  int halvings;
} Subtriangle;

INLINE void add_in_piece(Sums *s, const Subtriangle *piece, Lanes u, Lanes v, Lanes weight) {
  const Vec3 *c = piece->corners.row;
  Lanes hats[3];
  for (int a = 0; a < 3; a++)
    hats[a] = (1 - u - v) * c[0][a] + u * c[1][a] + v * c[2][a];
  add_points(s, hats, piece->share * weight);
}

// The half in which a corner has moved to the middle of the edge towards another.
INLINE Subtriangle half_of(const Sums *s, Subtriangle piece, int moved, int towards) {
  const Vec3 middle = (piece.corners.row[moved] + piece.corners.row[towards]) / 2;
  piece.corners.row[moved] = middle;
  piece.positions.row[moved] = tri6_interpolate(s->nodes, apply_t(s->corners, middle));
  piece.share /= 2;
  piece.halvings++;
  return piece;
}

// Pieces that are near x are halved across their longest edge.
INLINE void add_regular(Sums *s, Mat3 positions) {
  Subtriangle stack[MAX_HALVINGS + 1];
  stack[0] = (Subtriangle){isotropic(1), positions, 1, 0};
  for (int count = 1; count;) {
    const Subtriangle piece = stack[--count];
    const Vec3 *c = piece.positions.row, centroid = row_sum(piece.positions) / 3;
    int apex = 0; // nearest to the centroid, so opposite the longest edge
    double reach[3], farthest = 0;
    for (int k = 0; k < 3; k++) {
      reach[k] = dot(c[k] - centroid, c[k] - centroid);
      farthest = reach[k] > farthest ? reach[k] : farthest;
      apex = reach[k] < reach[apex] ? k : apex;
    }
    if (dot(centroid, centroid) > FAR * FAR * farthest) { // exact to degree 3
      add_in_piece(s, &piece, (Lanes){1. / 3, .6, .2, .2}, (Lanes){1. / 3, .2, .6, .2},
                   (Lanes){-27, 25, 25, 25} / 48);
    } else if (dot(centroid, centroid) > NEAR * NEAR * farthest || piece.halvings == MAX_HALVINGS) {
      const GaussRule *rule = gauss_rule(LANES);
      for (int i = 0; i < LANES; i++) { // a square with one side collapsed: exact to degree 6
        const double u = rule->point[0][i];
        add_in_piece(s, &piece, lanes_all(u), (1 - u) * rule->point[0],
                     2 * (1 - u) * rule->weight[0][i] * rule->weight[0]);
      }
    } else {
      stack[count++] = half_of(s, piece, (apex + 1) % 3, (apex + 2) % 3);
      stack[count++] = half_of(s, piece, (apex + 2) % 3, (apex + 1) % 3);
    }
  }
}

// In polar coordinates about the corner x, each integrand is smooth along a ray. Along the far
// edge, at a height H, the substitution H sinh(w) spreads the peak.
INLINE void add_singular(Sums *s, Mat3 positions, int corner) {
  const int from = (corner + 1) % 3, to = (corner + 2) % 3;
  const Vec3 edge = positions.row[to] - positions.row[from];
  const double length = norm(edge), height = norm(triangle_normal(positions)) / length,
               start = dot(positions.row[from], edge) / length;
  const double first = asinh(start / height), span = asinh((start + length) / height) - first;
  const GaussRule *across = gauss_rule(SINGULAR_POINTS), *ray = gauss_rule(LANES);
  for (size_t i = 0; i < SINGULAR_POINTS; i++) {
    const double w = first + span * across->point[i / LANES][i % LANES];
    Lanes hats[3];
    hats[corner] = 1 - ray->point[0];
    hats[to] = (height * sinh(w) - start) / length * ray->point[0];
    hats[from] = ray->point[0] - hats[to];
    add_points(s, hats,
               2 * span * height * cosh(w) / length * across->weight[i / LANES][i % LANES] *
                   ray->point[0] * ray->weight[0]);
  }
}

INLINE Vec3 vector_sum(const Lanes *parts) {
  return vec3(lanes_sum(parts[0]), lanes_sum(parts[1]), lanes_sum(parts[2]));
}

INLINE Mat3 symmetric_sum(const Lanes parts[6]) {
  const Vec3 on = vector_sum(parts), off = vector_sum(parts + 3);
  return mat3(vec3(on[0], off[0], off[2]), vec3(off[0], on[1], off[1]),
              vec3(off[2], off[1], on[2]));
}

KERNEL void kelvin_integrate(const ElasticBody *body, double nu, const double x[3], size_t facet,
                             Influence *out) {
  Sums s = {.corners = facet_corners(body, facet)};
  for (int a = 0; a < TRI6_NODES; a++)
    s.nodes[a] = vec_at(*body->mesh.vertices, facet_face(body, facet)->nodes[a]) - vec3_load(x);
  const int *places = body->facets[facet].places;
  const Mat3 positions = mat3(s.nodes[places[0]], s.nodes[places[1]], s.nodes[places[2]]);
  int corner = -1;
  for (int k = 0; k < 3; k++)
    corner = dot(positions.row[k], positions.row[k]) == 0 ? k : corner;
  if (corner < 0)
    add_regular(&s, positions);
  else
    add_singular(&s, positions, corner);

  const double for_T = -1 / (8 * M_PI * (1 - nu)), for_U = -for_T * (1 + nu);
  for (int a = 0; a < 3; a++) {
    const Mat3 rr = symmetric_sum(s.dd3[a]);
    out->U[a] = scaled(for_U, add(isotropic((3 - 4 * nu) * trace(rr)), rr));
  }
  for (int a = 0; a < TRI6_NODES; a++) {
    const Mat3 rr_rn = symmetric_sum(s.dd5[a]);
    const Mat3 rest = add(isotropic(trace(rr_rn)), hat(vector_sum(s.turn[a])));
    out->T[a] = scaled(for_T, add(scaled(1 - 2 * nu, rest), scaled(3, rr_rn)));
  }
  // U is made of second derivatives of R, so Gauss's theorem takes its integral to the surface.
  const Mat3 nr =
      mat3(vector_sum(s.direction[0]), vector_sum(s.direction[1]), vector_sum(s.direction[2]));
  out->weight = scaled(for_U, sub(isotropic(2 * (1 - nu) * trace(nr)), nr));
}
