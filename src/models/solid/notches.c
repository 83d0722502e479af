// Finds the sharp notches of a mesh, and their energy release rates.
//
// Rice's J as an integral over a domain (Shih, Moran and Nakamura, 1986). With the energy density
// W, the first Piola-Kirchhoff stress P, and a weight q that is linear in each cell,
//
//   J = INT (H^T P - W I) grad q dV + INT (W N - H^T t) q dS,      G = J . e / INT q ds
//
// The last integral runs along the notch, whose way forward is e. The surface has the normal N and
// the traction t. H is the deformation gradient less its mean over the domain, so that turning
// does not count. q is 1 at the node and its neighbours, so the cells at the tip, whose stresses
// are poor, count for little. The flanks of a V are left out within those cells, so G is that of a
// crack of about their size. It goes as that size to the power 2 lambda - 1, where the stress goes
// as r^(lambda - 1) (Williams, 1952).
#include "models/solid/notches.h"

#include "physics/material/finite_j2.h"

// An edge is a notch if the material spans more than this angle round it. Blunter edges are taken
// for the facets of a smooth surface.
#define SHARP_ANGLE (230 * M_PI / 180)
// Where a notch curves back on itself, its length counts as at least this share of the node's own
// part.
#define LEAST_LENGTH 0.5

// The integrals for the q of a single corner.
typedef struct {
  Vec3 material, force; // J, with F for H; and what multiplies the mean of F in it.
  Mat3 deformation;     // Times the volume.
  double volume;
} Flux;

typedef struct {
  Flux corners[4];
  size_t state; // For which they hold.
} CellFlux;

typedef struct {
  Vec3 advance; // The integral of q e along the notch.
  int edge[2];  // The sharpest that ends here.
  double power; // 2 lambda - 1 for that.
} NotchNode;

struct Notches {
  const Elements *elements;
  NotchNode *nodes;  // NULL if there are no notches.
  CellFlux **fluxes; // Per cell, once it is needed.
  size_t *visits;    // Per node.
  size_t state, visit;
};

// From the edge with that midside node, at right angles towards a corner, as a unit vector.
INLINE Vec3 wing_of(const Cell *cell, int place, int corner, const Vec3 *start) {
  const Vec3 from = start[cell->corners[tet10_end(place, 0)]];
  const Vec3 edge = start[cell->corners[tet10_end(place, 1)]] - from;
  const Vec3 offset = start[cell->corners[corner]] - from;
  const Vec3 wing = offset - dot(offset, edge) / dot(edge, edge) * edge;
  return wing / norm(wing);
}

// The least root of sin(lambda angle) = -lambda sin(angle).
static double williams_exponent(double angle) {
  double lambda = 0.5;
  for (int i = 0; i < 20; i++)
    lambda = (M_PI + asin(lambda * sin(angle))) / angle;
  return lambda;
}

// Adds up the angles of the cells round an edge. The two flanks of a notch point away from e.
INLINE void add_edge(Notches *n, int midside) {
  const Elements *e = n->elements;
  const Nodes *nodes = &e->stage->motion.nodes;
  const IndexRange star = e->stars[midside];
  Vec3 flanks = {0};
  double angle = 0;
  int ends[2] = {0};
  for (int i = star.first; i < star.first + star.count; i++) {
    const Cell *cell = &e->stage->cells.all.items[e->cells_of[i]];
    const int place = cell_node_of(cell, midside), a = tet10_end(place, 0), b = tet10_end(place, 1);
    if (a == b)
      return;
    const int c = a ? 0 : b > 1 ? 1 : 2, d = 6 - a - b - c;
    const Vec3 to_c = wing_of(cell, place, c, nodes->start);
    const Vec3 to_d = wing_of(cell, place, d, nodes->start);
    angle += atan2(norm(cross(to_c, to_d)), dot(to_c, to_d));
    flanks += (double)(cell->neighbours[d] < 0) * to_c + (double)(cell->neighbours[c] < 0) * to_d;
    ends[0] = cell->corners[a];
    ends[1] = cell->corners[b];
  }
  if (angle < SHARP_ANGLE || norm(flanks) == 0)
    return;
  if (!n->nodes)
    n->nodes = ARENA_NEW(nodes->arena, NotchNode, nodes->capacity);
  const double length = norm(nodes->start[ends[1]] - nodes->start[ends[0]]);
  const double power = 2 * williams_exponent(angle) - 1;
  for (int k = 0; k < 2; k++) {
    NotchNode *end = &n->nodes[ends[k]];
    if (!notches_have(n, ends[k]) || power < end->power)
      *end = (NotchNode){end->advance, {ends[0], ends[1]}, power};
    end->advance -= length / 2 / norm(flanks) * flanks;
  }
}

KERNEL Notches *notches_create(const Elements *e) {
  const Nodes *nodes = &e->stage->motion.nodes;
  Notches *n = ARENA_NEW(nodes->arena, Notches, 1);
  n->elements = e;
  for (int node = 0; node < (int)nodes->count; node++)
    add_edge(n, node);
  if (n->nodes) {
    n->fluxes = ARENA_NEW(nodes->arena, CellFlux *, e->stage->cells.all.count);
    n->visits = ARENA_NEW(nodes->arena, size_t, nodes->capacity);
  }
  return n;
}

bool notches_have(const Notches *n, int node) {
  return n->nodes && n->nodes[node].edge[0] != n->nodes[node].edge[1];
}

KERNEL void notches_project(const Notches *n, int node, Mat3 *stress) {
  const Particle *now = n->elements->stage->motion.nodes.now;
  const Vec3 along = now[n->nodes[node].edge[1]].x - now[n->nodes[node].edge[0]].x;
  const Mat3 across = sub(isotropic(1), outer(along, along / dot(along, along)));
  *stress = mul(across, mul(*stress, across));
}

void notches_renew(Notches *n) {
  n->state++;
}

// The work of plastic flow counts, as it does in the J of a test on a metal.
INLINE double energy_density(const Elements *e, int cell, int p, Mat3 stress) {
  const SolidMaterial *material = elements_material(e, cell);
  const CellPlace at = elements_place(e, cell);
  const double mean = trace(stress) / 3;
  const double elastic =
      ddot(dev(stress), dev(stress)) / (4 * material->shear) + mean * mean / (2 * material->bulk);
  return elastic + elements_plastic_work(e, &material->law, at.batch, p)[at.lane];
}

// The gradient of a barycentric coordinate, from the duals of the edges at corner 0.
INLINE Vec3 slope_of(Mat3 duals, int corner) {
  if (corner)
    return duals.row[corner - 1];
  return -(duals.row[0] + duals.row[1] + duals.row[2]);
}

static bool is_at_notch(const Notches *n, const Cell *cell, int side) {
  for (int k = 0; k < 4; k++)
    if (k != side && notches_have(n, cell->corners[k]))
      return true;
  return false;
}

// A face is stood for by the three points nearest to it. With the volume V of each, and the
// coordinate L of the opposite corner, each has the vector area -4 V grad L.
INLINE void find_fluxes(const Notches *n, int index, Flux *fluxes) {
  const Elements *e = n->elements;
  const Nodes *nodes = &e->stage->motion.nodes;
  const Cell *cell = &e->stage->cells.all.items[index];
  const CellPlace at = elements_place(e, index);
  Vec3 rest[TET10_NODES], now[TET10_NODES], X[TET10_POINTS][3], x[TET10_POINTS][3];
  for (int a = 0; a < TET10_NODES; a++) {
    rest[a] = nodes->start[cell->nodes[a]];
    now[a] = nodes->now[cell->nodes[a]].x;
  }
  tet10_tangents(rest, X);
  tet10_tangents(now, x);
  memset(fluxes, 0, 4 * sizeof *fluxes);
  for (int p = 0; p < TET10_POINTS; p++) {
    const Mat3 before = mat3(X[p][0], X[p][1], X[p][2]), after = mat3(x[p][0], x[p][1], x[p][2]);
    // Each of these holds the volume of the point.
    const Mat3 rest_duals = scaled(TET10_WEIGHT, cofactor(before));
    const Mat3 duals = scaled(TET10_WEIGHT, cofactor(after));
    const double volume = TET10_WEIGHT * det(before);
    const Mat3 F = scaled(1 / volume, mul_tn(after, rest_duals));
    const Mat3 stress = tensors_lane(&e->stresses[at.batch].stress[p], at.lane);
    const double W = energy_density(e, index, p, stress);
    for (int k = 0; k < 4; k++) {
      Vec3 force = apply(stress, slope_of(duals, k)), areas = slope_of(rest_duals, k);
      for (int side = 0; side < 4; side++) {
        if (side == k || side == p || !cell_is_exposed(&e->stage->cells, cell, side))
          continue;
        if (!is_at_notch(n, cell, side))
          areas += 4.0 / 3 * slope_of(rest_duals, side);
        force -= 4.0 / 3 * (e->pressures ? e->pressures[index][side] : 0) * slope_of(duals, side);
      }
      fluxes[k].material += apply_t(F, force) - W * areas;
      fluxes[k].force += force;
      fluxes[k].deformation = add(fluxes[k].deformation, scaled(volume, F));
      fluxes[k].volume += volume;
    }
  }
}

INLINE void add_fluxes(Notches *n, int node, Flux *sum) {
  const Elements *e = n->elements;
  const IndexRange star = e->stars[node];
  for (const int *c = e->cells_of + star.first; c < e->cells_of + star.first + star.count; c++) {
    if (!n->fluxes[*c])
      n->fluxes[*c] = ARENA_NEW(e->stage->cells.arena, CellFlux, 1);
    CellFlux *cell = n->fluxes[*c];
    if (cell->state != n->state)
      find_fluxes(n, *c, cell->corners);
    cell->state = n->state;
    const Flux *own = &cell->corners[cell_corner_of(&e->stage->cells.all.items[*c], node)];
    *sum = (Flux){sum->material + own->material, sum->force + own->force,
                  add(sum->deformation, own->deformation), sum->volume + own->volume};
  }
}

// Held nodes stay out of the domain, since their reactions are not in the integral.
KERNEL double notches_release_rate(Notches *n, int node, double share) {
  const Elements *e = n->elements;
  const IndexRange star = e->stars[node];
  Flux sum = {0};
  Vec3 advance = {0};
  n->visit++;
  for (int i = 4 * star.first; i < 4 * (star.first + star.count); i++) {
    const int corner = e->stage->cells.all.items[e->cells_of[i / 4]].corners[i % 4];
    if (n->visits[corner] == n->visit || e->stage->motion.nodes.is_driven[corner])
      continue;
    n->visits[corner] = n->visit;
    add_fluxes(n, corner, &sum);
    advance += n->nodes[corner].advance;
  }
  const Vec3 own = n->nodes[node].advance;
  const Vec3 J = sum.material - 1 / sum.volume * apply_t(sum.deformation, sum.force);
  return pow(share, n->nodes[node].power) * fmax(dot(J, own), 0) /
         fmax(dot(advance, own), LEAST_LENGTH * dot(own, own));
}
