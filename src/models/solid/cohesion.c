// The cohesive bonds across new cracks: their law, their forces and the work that they take.
#include "models/solid/cohesion.h"

#include "physics/mesh/topology.h"

// A cohesive zone is about E G / strength^2 long, and one that is shorter than a cell would never
// open. So on cells of size h the strength is at most this times sqrt(E G / h). The energy stays
// the same, and with it the load that drives a long crack (Turon and others, 2007). The zone must
// span about five cells, or a front that forks along their faces is trapped until the load is 10%
// too high.
#define RESOLVED_STRENGTH 0.45
// The stiffness of a bond over the mass of its node, as a share of the K / M of its cells. A cell
// has two bonds at each midside node, and each may add twice this.
#define STIFFNESS_SHARE (1.0 / 16)
#define OPEN_DAMAGE 0.05 // The share of its work from which a bond counts as open.
// A face counts with at least this share of its area, however it is inclined to the crack.
#define LEAST_FACING 0.01

typedef struct {
  int cells[2], places[2]; // Each end is a node of a cell, whatever number that has.
  int nodes[2];
  // The crack area and the work that it stands for once it is broken.
  double area, work;
  double stiffness;  // The initial stiffness, in N/m.
  double peak, last; // The openings at which the force is greatest, and at which it is gone.
  double widest;     // The widest opening that has been committed. It is at least `peak`.
} Bond;

struct Cohesion {
  Elements *elements;
  const Nodes *nodes;
  LIST(Bond) bonds;
  CrackTotals broken; // The totals of the bonds that have broken.
  double rate;
};

Cohesion *cohesion_create(Elements *e) {
  Cohesion *c = ARENA_NEW(e->stage->cells.arena, Cohesion, 1);
  *c = (Cohesion){e, .nodes = &e->stage->motion.nodes};
  return c;
}

double cohesion_strength(const SolidMaterial *material, double volume) {
  const Material *m = &material->law;
  return fmin(m->tensile_strength,
              RESOLVED_STRENGTH *
                  sqrt(m->young_modulus * material->fracture_energy / cbrt(6 * volume)));
}

// A crack along the faces of cells is a staircase. Only what it shows along its normal counts.
KERNEL void cohesion_add(Cohesion *c, int index, int side, const Vec3 *normal) {
  const Elements *e = c->elements;
  const Cell *cells = e->stage->cells.all.items, *cell = &cells[index];
  const int pair[] = {index, cell->neighbours[side]};
  const Vec3 across = cell_face_area(cell, side, c->nodes->now);
  const double area = fmax(fabs(dot(across, *normal)), LEAST_FACING * norm(across)) / 3;
  const double volume = (elements_volume(e, pair[0]) + elements_volume(e, pair[1])) / 2;
  double work = INFINITY, force = INFINITY, mass = INFINITY, rate = INFINITY;
  for (int k = 0; k < 2; k++) {
    const SolidMaterial *material = elements_material(e, pair[k]);
    const CellPlace at = elements_place(e, pair[k]);
    work = fmin(work, area * material->fracture_energy);
    force = fmin(force, area * cohesion_strength(material, volume));
    mass = fmin(mass, tet10_mass_share(4) * material->density * elements_volume(e, pair[k]));
    rate = fmin(rate, STIFFNESS_SHARE * e->batches.items[at.batch].rate[at.lane]);
  }
  if (work == 0) {
    c->broken.area += 3 * area;
    return;
  }
  const double stiffness = mass * rate;
  force = fmin(force, sqrt(stiffness * work)); // The rise may take half of the opening at most.
  c->rate = fmax(c->rate, 4 * rate);
  for (int k = 3; k < 6; k++) {
    const int place = tet10_face_node(side, k);
    *LIST_PUSH(c->nodes->arena, c->bonds) =
        (Bond){{pair[0], pair[1]},
               {place, cell_node_of(&cells[pair[1]], cell->nodes[place])},
               .area = area,
               .work = work,
               .stiffness = stiffness,
               .peak = force / stiffness,
               .last = 2 * work / force,
               .widest = force / stiffness};
  }
}

#define FOR_BONDS(bond, c)                                                                         \
  for (Bond * (bond) = (c)->bonds.items; (bond) != (c)->bonds.items + (c)->bonds.count; (bond)++)

INLINE double opening_of(const Bond *bond, const Particle *now) {
  return norm(now[bond->nodes[0]].x - now[bond->nodes[1]].x);
}

INLINE double widest_of(const Bond *bond, const Particle *now) {
  const double opening = opening_of(bond, now);
  return opening < bond->widest ? bond->widest : opening < bond->last ? opening : bond->last;
}

// The share of its work that a bond has taken.
INLINE double damage_at(const Bond *bond, double widest) {
  return (widest - bond->peak) / (bond->last - bond->peak);
}

void cohesion_arrange(Cohesion *c) {
  const Cell *cells = c->elements->stage->cells.all.items;
  FOR_BONDS(bond, c)
  for (int k = 0; k < 2; k++)
    bond->nodes[k] = cells[bond->cells[k]].nodes[bond->places[k]];
}

// Whether the bond's face could open, but has not. The bonds of a face stand together.
static bool is_face_shut(const Cohesion *c, size_t index) {
  const Bond *own = &c->bonds.items[index];
  bool has_parted = false;
  for (size_t i = index < 2 ? 0 : index - 2; i <= index + 2 && i < c->bonds.count; i++) {
    const Bond *bond = &c->bonds.items[i];
    if (bond->cells[0] != own->cells[0] || bond->cells[1] != own->cells[1] ||
        bond->nodes[0] == bond->nodes[1])
      continue;
    if (damage_at(bond, bond->widest) > OPEN_DAMAGE)
      return false;
    has_parted = true;
  }
  return has_parted;
}

// An edge of an opening face lies on a front for as long as its own node has not split. Were shut
// faces to count, they would spread side cracks round the tip, and shield it.
void cohesion_find_fronts(const Cohesion *c, bool *is_on_front) {
  const Cell *cells = c->elements->stage->cells.all.items;
  memset(is_on_front, 0, c->nodes->count * sizeof *is_on_front);
  for (size_t i = 0; i < c->bonds.count; i++) {
    const Bond *bond = &c->bonds.items[i];
    if (bond->nodes[0] != bond->nodes[1] || is_face_shut(c, i))
      continue;
    for (int end = 0; end < 2; end++)
      is_on_front[cells[bond->cells[0]].corners[tet10_end(bond->places[0], end)]] = true;
  }
}

INLINE double secant_of(const Bond *bond, const Particle *now) {
  const double widest = widest_of(bond, now);
  return bond->stiffness * bond->peak / widest * (1 - damage_at(bond, widest));
}

KERNEL void cohesion_commit(Cohesion *c) {
  size_t count = 0;
  FOR_BONDS(bond, c) {
    bond->widest = widest_of(bond, c->nodes->now);
    if (bond->widest < bond->last) {
      c->bonds.items[count++] = *bond;
    } else {
      c->broken.area += bond->area;
      c->broken.work += bond->work;
    }
  }
  c->bonds.count = count;
}

KERNEL void cohesion_multiply(const Cohesion *c, const Share *share, double factor, const Vec3 *x,
                              size_t stride, Vec3 *sum) {
  FOR_BONDS(bond, c) {
    const int a = bond->nodes[0], b = bond->nodes[1];
    if (a == b || !(share_owns(share, a) || share_owns(share, b)))
      continue;
    const Vec3 force =
        factor * secant_of(bond, c->nodes->now) * (x[stride * (size_t)a] - x[stride * (size_t)b]);
    sum[share_slot(share, a)] += force;
    sum[share_slot(share, b)] -= force;
  }
}

// The secant stands in for the tangent, which is negative while a bond softens.
KERNEL void cohesion_linearise(const Cohesion *c, const Share *share, const Linearisation *chosen) {
  FOR_BONDS(bond, c)
  for (int k = 0; bond->nodes[0] != bond->nodes[1] && k < 2; k++)
    if (share_owns(share, bond->nodes[k]))
      chosen->blocks[bond->nodes[k]].diagonal +=
          chosen->of_stiffness * secant_of(bond, c->nodes->now);
  if (chosen->shift)
    cohesion_multiply(c, share, -chosen->of_damping, &chosen->shift->x, 2, chosen->forces);
}

double cohesion_rate(const Cohesion *c) {
  return c->rate;
}

KERNEL CrackTotals cohesion_totals(const Cohesion *c) {
  const Particle *now = c->nodes->now;
  CrackTotals totals = c->broken;
  FOR_BONDS(bond, c) {
    const double damage = damage_at(bond, widest_of(bond, now)), opening = opening_of(bond, now);
    totals.area += damage * bond->area;
    totals.work += damage * bond->work;
    totals.energy += secant_of(bond, now) * opening * opening / 2;
  }
  return totals;
}

size_t cohesion_count_pieces(const Elements *e) {
  const Cells *cells = &e->stage->cells;
  const Cohesion *c = e->cohesion ? e->cohesion : &(Cohesion){0};
  SCOPED Arena scratch = {0};
  int *pieces = sets_create(cells->all.count, &scratch);
  for (int i = 0; i < (int)cells->all.count; i++)
    for (int side = 0; side < 4; side++) {
      const Cell *cell = &cells->all.items[i];
      if (cell->neighbours[side] > i && !cell_is_exposed(cells, cell, side))
        sets_join(pieces, i, cell->neighbours[side]);
    }
  FOR_BONDS(bond, c)
  if (widest_of(bond, c->nodes->now) < bond->last)
    sets_join(pieces, bond->cells[0], bond->cells[1]);
  size_t count = 0;
  for (int i = 0; i < (int)cells->all.count; i++)
    count += pieces[i] == i;
  return count;
}
