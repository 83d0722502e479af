#include "physics/quadrature/facets.h"

#include "physics/mesh/boxes.h"
#include "physics/quadrature/gauss.h"

#include <omp.h>

// Blocks are fixed by the mesh and added in order, so the thread count cannot change a bit.
enum { BLOCK_GROUPS = 64, MIN_SHARED_BLOCKS = 8 };

typedef struct FacetGroup {
  Lanes corner[3][3]; // [corner][axis]
  Lanes normal[3];    // of length twice the area; 0 in the lanes that pad the last group
} FacetGroup;

struct FacetSums {
  Moments moments[MAX_POWERS];
  bool clear; // of the plane
};

// Integrals of s^nu times 1, one or two barycentric coordinates, over a triangle of area 1/2.
typedef struct {
  Lanes whole, one[3], two[3][3];
} Barycentric;

Facets facets_create(const Mesh *mesh, Arena *arena) {
  Facets facets = {.ngroups = lanes_needed(mesh->ntriangles)};
  facets.nblocks = (facets.ngroups + BLOCK_GROUPS - 1) / BLOCK_GROUPS;
  facets.groups = ARENA_NEW(arena, FacetGroup, facets.ngroups);
  for (size_t slot = 0; slot < LANES * facets.ngroups; slot++) {
    size_t t = slot < mesh->ntriangles ? slot : 0;
    Vec3 X[3] = {mesh_corner(mesh, t, 0), mesh_corner(mesh, t, 1), mesh_corner(mesh, t, 2)};
    Vec3 normal = cross(X[1] - X[0], X[2] - X[0]);
    FacetGroup *group = &facets.groups[slot / LANES];
    for (int axis = 0; axis < 3; axis++) {
      group->normal[axis][slot % LANES] = slot == t ? normal[axis] : 0;
      for (int c = 0; c < 3; c++)
        group->corner[c][axis][slot % LANES] = X[c][axis];
    }
  }
  facets.nvertex_groups = lanes_needed(mesh->nvertices);
  facets.vertices = arena_alloc(arena, facets.nvertex_groups, sizeof *facets.vertices);
  for (size_t slot = 0; slot < LANES * facets.nvertex_groups; slot++)
    for (int axis = 0; axis < 3; axis++)
      facets.vertices[slot / LANES][axis][slot % LANES] =
          mesh->vertices[slot < mesh->nvertices ? slot : 0][axis];
  return facets;
}

FacetSums *facets_workspace(const Facets *facets, Arena *arena) {
  return ARENA_NEW(arena, FacetSums, facets->nblocks);
}

bool facets_share_threads(const Facets *facets) {
  return facets->nblocks >= MIN_SHARED_BLOCKS;
}

INLINE Lanes dot_lanes(Vec3 a, const Lanes b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

INLINE double least_lane(Lanes a) {
  Lanes pairs = lanes_min(a, (Lanes){a[2], a[3], a[0], a[1]});
  return pairs[0] < pairs[1] ? pairs[0] : pairs[1];
}

KERNEL double facets_reach(const Facets *facets, const Vec3 *direction) {
  Lanes lowest = lanes_all(INFINITY);
  for (size_t g = 0; g < facets->nvertex_groups; g++)
    lowest = lanes_min(lowest, dot_lanes(*direction, facets->vertices[g]));
  return -least_lane(lowest);
}

// Let y list s at the three corners, and once more at the corner of each of the j - 2 barycentric
// factors. For nu > j the integral is
//
//   C (nu - j - 1)! / (nu - 1)!  prod(y)  h_(nu-j-1)(y),
//
// where h_k sums all products of k entries, and C = 2 for two equal factors, else 1. Nothing is
// subtracted, so it is exact to rounding on level faces too, where divided differences fail.
INLINE void closed_form(const Lanes s[3], Power power, Barycentric *out) {
  const int nu = power.exponent;
  const Lanes unity = lanes_all(1);
  // h_k of one, two and three corners; one and two degrees behind, with the extra entries.
  Lanes h1 = unity, h2 = unity, h3 = unity, one[3] = {0}, two[3][3] = {0};
  for (int k = 0; k < nu - 3; k++) {
    if (power.kind == MOMENTS_SECOND)
      for (int i = 0; i < 3; i++)
        for (int j = i; j < 3; j++)
          two[i][j] = one[i] + s[j] * two[i][j];
    for (int i = 0; i < 3; i++)
      one[i] = h3 + s[i] * one[i];
    h1 *= s[0];
    h2 = h1 + s[1] * h2;
    h3 = h2 + s[2] * h3;
  }
  Lanes factor = s[0] * s[1] * s[2] * (1.0 / ((nu - 1) * (nu - 2)));
  out->whole = factor * h3;
  if (power.kind == MOMENTS_NORMAL)
    return;
  factor *= 1.0 / (nu - 3);
  for (int i = 0; i < 3; i++)
    out->one[i] = factor * s[i] * one[i];
  if (power.kind == MOMENTS_FIRST)
    return;
  factor *= 1.0 / (nu - 4);
  for (int i = 0; i < 3; i++)
    for (int j = i; j < 3; j++)
      out->two[i][j] = out->two[j][i] = (i == j ? 2.0 : 1.0) * factor * s[i] * s[j] * two[i][j];
}

static bool has_closed_form(Power power) {
  return power.exponent > (power.kind == MOMENTS_SECOND ? 4 : power.kind == MOMENTS_FIRST ? 3 : 2);
}

// Adds a part of one triangle whose base is level: it has the barycentric corners `apex`, `left`
// and `right`, and `share` of the area. Lines parallel to the base are integrated exactly, and
// placed at Gauss points in ln d, enough of them for 13 digits.
INLINE void add_level_part(Vec3 apex, Vec3 left, Vec3 right, double share, double s_apex,
                           double s_base, int nu, Mat3 *two) {
  double span = log(s_apex / s_base);
  span = span == 0 ? 1e-100 : span;
  const GaussRule *rule = gauss_rule(fabs(span) < 0.02 ? 4 : (int)fmin(8 + 2.5 * fabs(span), 48));
  double per_growth = 1 / expm1(span);
  Lanes apex_apex = {0}, apex_base = {0}, base_base = {0};
  for (size_t i = 0; i < rule->nlanes; i++) {
    Lanes u = span * rule->point[i], growth = {expm1(u[0]), expm1(u[1]), expm1(u[2]), expm1(u[3])};
    Lanes x = growth * per_growth; // from the apex to the base
    Lanes weight = rule->weight[i] * (share * span * per_growth) * x * (1 + growth) *
                   lanes_power(s_apex / (1 + growth), nu);
    apex_apex += weight * (1 - x) * (1 - x);
    apex_base += weight * (1 - x) * x;
    base_base += weight * x * x;
  }
  Vec3 middle = 0.5 * (left + right), across = left - right;
  Mat3 base = add(outer(middle, middle), scaled(1.0 / 12, outer(across, across)));
  *two = add(*two, add(add(scaled(lanes_sum(apex_apex), outer(apex, apex)),
                           scaled(2 * lanes_sum(apex_base), sym(outer(apex, middle)))),
                       scaled(lanes_sum(base_base), base)));
}

// For low exponents: cuts each triangle along the level line through its middle corner.
KERNEL static void level_lines(const Lanes s[3], int nu, Barycentric *out) {
  const Mat3 unit = isotropic(1);
  for (int lane = 0; lane < LANES; lane++) {
    Vec3 at = vec3(s[0][lane], s[1][lane], s[2][lane]), d = 1 / (Vec3){at[0], at[1], at[2], 1};
    int low = d[0] <= d[1] && d[0] <= d[2] ? 0 : d[1] <= d[2] ? 1 : 2;
    int high = d[(low + 1) % 3] > d[(low + 2) % 3] ? (low + 1) % 3 : (low + 2) % 3;
    int middle = 3 - low - high;
    double share = d[high] > d[low] ? (d[middle] - d[low]) / (d[high] - d[low]) : 0;
    Vec3 cut = (1 - share) * unit.row[low] + share * unit.row[high];
    Mat3 two = isotropic(0);
    add_level_part(unit.row[low], unit.row[middle], cut, share, at[low], at[middle], nu, &two);
    add_level_part(unit.row[high], unit.row[middle], cut, 1 - share, at[high], at[middle], nu,
                   &two);
    Vec3 one = two.row[0] + two.row[1] + two.row[2]; // as the coordinates add up to 1
    out->whole[lane] = one[0] + one[1] + one[2];
    for (int i = 0; i < 3; i++) {
      out->one[i][lane] = one[i];
      for (int j = 0; j < 3; j++)
        out->two[i][j][lane] = two.row[i][j];
    }
  }
}

INLINE void integrate_triangles(const Lanes s[3], Power power, Barycentric *out) {
  if (has_closed_form(power))
    closed_form(s, power, out);
  else
    level_lines(s, power.exponent, out);
}

// `normal` and `area` are twice those of the triangles after the map.
INLINE void add_group(const FacetGroup *group, const Lanes normal[3], Lanes area,
                      const Barycentric *b, MomentKind kind, MomentLanes *sums) {
  static const int first[6] = {0, 1, 2, 0, 0, 1}, second[6] = {0, 1, 2, 1, 2, 2};
  const Lanes(*U)[3] = group->corner;
  sums->m0 += area * b->whole;
  if (kind == MOMENTS_NORMAL) {
    Lanes weight = b->whole / (area + 1e-200); // padding has no area
    for (int e = 0; e < 6; e++)
      sums->m2[e] += weight * normal[first[e]] * normal[second[e]];
    return;
  }
  for (int axis = 0; axis < 3; axis++)
    sums->m1[axis] +=
        area * (b->one[0] * U[0][axis] + b->one[1] * U[1][axis] + b->one[2] * U[2][axis]);
  if (kind == MOMENTS_FIRST)
    return;
  Lanes bU[3][3];
  for (int c = 0; c < 3; c++)
    for (int axis = 0; axis < 3; axis++)
      bU[c][axis] =
          b->two[c][0] * U[0][axis] + b->two[c][1] * U[1][axis] + b->two[c][2] * U[2][axis];
  for (int e = 0; e < 6; e++) {
    int i = first[e], j = second[e];
    sums->m2[e] += area * (U[0][i] * bU[0][j] + U[1][i] * bU[1][j] + U[2][i] * bU[2][j]);
  }
}

KERNEL static void integrate_block(const Facets *facets, size_t block, const Placement *at,
                                   const Powers *powers, FacetSums *out) {
  const Mat3 cof = cofactor(at->H);
  MomentLanes sums[MAX_POWERS];
  memset(sums, 0, (size_t)powers->count * sizeof *sums);
  Barycentric b = {0};
  out->clear = false;
  for (size_t g = block * BLOCK_GROUPS; g < facets->ngroups && g < (block + 1) * BLOCK_GROUPS;
       g++) {
    const FacetGroup *group = &facets->groups[g];
    Lanes d[3], s[3], normal[3];
    for (int i = 0; i < 3; i++) {
      d[i] = at->height + dot_lanes(at->H.row[2], group->corner[i]);
      s[i] = at->unit_gap / d[i];
      normal[i] = dot_lanes(cof.row[i], group->normal);
    }
    if (!(least_lane(lanes_min(d[0], lanes_min(d[1], d[2]))) > 0))
      return;
    Lanes area = lanes_sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    for (int p = 0; p < powers->count; p++) {
      Power power = powers->power[p];
      integrate_triangles(s, power, &b);
      add_group(group, normal, area, &b, power.kind, &sums[p]);
    }
  }
  for (int p = 0; p < powers->count; p++)
    out->moments[p] = moments_from_lanes(&sums[p]);
  out->clear = true;
}

bool facets_integrate(const Facets *facets, FacetSums *workspace, const Placement *at,
                      const Powers *powers, Moments *out) {
  // Not an `if` clause: even a team of one costs more than a small mesh does.
  if (facets_share_threads(facets) && !omp_in_parallel()) {
#pragma omp parallel for schedule(static)
    for (size_t block = 0; block < facets->nblocks; block++)
      integrate_block(facets, block, at, powers, &workspace[block]);
  } else {
    for (size_t block = 0; block < facets->nblocks; block++)
      integrate_block(facets, block, at, powers, &workspace[block]);
  }
  memset(out, 0, (size_t)powers->count * sizeof *out);
  for (size_t block = 0; block < facets->nblocks; block++) {
    if (!workspace[block].clear)
      return false;
    for (int p = 0; p < powers->count; p++) {
      const Moments *part = &workspace[block].moments[p];
      out[p] = (Moments){out[p].m0 + part->m0, out[p].m1 + part->m1, add(out[p].m2, part->m2)};
    }
  }
  return true;
}

// Halves the triangle at its longest edge until that is short enough. `unit` has the length along
// each axis that counts as 1.
static void divide(const Vec3 corner[3], const Vec3 *unit, Arena *arena, Mesh *cells) {
  int longest = 0;
  double length = 0;
  for (int i = 0; i < 3; i++) {
    const double own = norm((corner[(i + 1) % 3] - corner[i]) / *unit);
    longest = own > length ? i : longest;
    length = fmax(own, length);
  }
  if (length > 1) {
    const Vec3 a = corner[longest], b = corner[(longest + 1) % 3], c = corner[(longest + 2) % 3];
    divide((const Vec3[]){a, 0.5 * (a + b), c}, unit, arena, cells);
    divide((const Vec3[]){0.5 * (a + b), b, c}, unit, arena, cells);
    return;
  }
  int *triangle = *ARENA_PUSH(arena, cells->triangles, cells->ntriangles);
  for (int i = 0; i < 3; i++) {
    triangle[i] = (int)cells->nvertices;
    vec3_store(corner[i], *ARENA_PUSH(arena, cells->vertices, cells->nvertices));
  }
}

Facets facets_divide(const Facets *facets, const Mesh *mesh, double share, Arena *arena) {
  Vec3 unit = lanes_all(1);
  for (int axis = 0; axis < 3; axis++) {
    const Vec3 down = isotropic(1).row[axis], up = -down;
    unit[axis] = share * (facets_reach(facets, &down) + facets_reach(facets, &up));
  }
  SCOPED Arena scratch = {0};
  Mesh cells = {0};
  for (size_t t = 0; t < mesh->ntriangles; t++)
    divide(
        (const Vec3[]){mesh_corner(mesh, t, 0), mesh_corner(mesh, t, 1), mesh_corner(mesh, t, 2)},
        &unit, &scratch, &cells);
  return cells.ntriangles > mesh->ntriangles ? facets_create(&cells, arena) : *facets;
}

// `area` is twice that of the triangles after the map.
INLINE void add_slip(const FacetGroup *group, Lanes area, const Barycentric *b,
                     const SurfaceSlip *slip, MomentLanes sums[2]) {
  Lanes share[2][3], squares = {0}; // The integrals of s^nu u times each barycentric coordinate.
  for (int i = 0; i < 2; i++) {
    Lanes u[3];
    for (int c = 0; c < 3; c++)
      u[c] = slip->v[i] + dot_lanes(slip->W[i], group->corner[c]);
    for (int c = 0; c < 3; c++) {
      share[i][c] = b->two[c][0] * u[0] + b->two[c][1] * u[1] + b->two[c][2] * u[2];
      squares += share[i][c] * u[c];
    }
  }
  const Lanes weight = lanes_select(
      b->whole > 0, area / lanes_sqrt(lanes_abs(squares) / b->whole + slip->least_square),
      lanes_all(0));
  for (int i = 0; i < 2; i++)
    for (int c = 0; c < 3; c++) {
      sums[i].m0 += weight * share[i][c];
      for (int axis = 0; axis < 3; axis++)
        sums[i].m1[axis] += weight * share[i][c] * group->corner[c][axis];
    }
}

KERNEL void facets_integrate_slip(const Facets *facets, const Placement *at, int exponent,
                                  const SurfaceSlip *slip, double reach, Moments out[2]) {
  const Mat3 cof = cofactor(at->H);
  MomentLanes sums[2] = {0};
  Barycentric b = {0};
  for (const FacetGroup *group = facets->groups; group < facets->groups + facets->ngroups;
       group++) {
    Lanes d[3], s[3], squares = {0};
    for (int i = 0; i < 3; i++)
      d[i] = at->height + dot_lanes(at->H.row[2], group->corner[i]);
    if (!lanes_any((d[0] < reach) | (d[1] < reach) | (d[2] < reach)))
      continue;
    for (int i = 0; i < 3; i++) {
      const Lanes normal = dot_lanes(cof.row[i], group->normal);
      squares += normal * normal;
      s[i] = at->unit_gap / d[i];
    }
    integrate_triangles(s, (Power){exponent, MOMENTS_SECOND}, &b);
    add_slip(group, lanes_sqrt(squares), &b, slip, sums);
  }
  out[0] = moments_from_lanes(&sums[0]);
  out[1] = moments_from_lanes(&sums[1]);
}
