// The forces of the elements. An explicit run spends most of its time here.
#include "models/solid/batch.h"
#include "models/solid/cohesion.h"
#include "models/solid/factor.h"
#include "models/solid/ringing.h"
#include "models/solid/stability.h"
#include "models/solid/tangent.h"
#include "physics/element/tri6.h"

// The stages of the work on a batch each loop over its points. That keeps the loops short enough
// for the processor to overlap the points' chains of divisions.
typedef struct {
  Deformation F[TET10_POINTS];
  Distortion b[TET10_POINTS];
  Tensors stress[TET10_POINTS]; // Kirchhoff's, without the part that follows.
  BulkModuli bulk;
  Lanes mean_J, mean_stress; // The element's dilatation, and the true stress of bulk.mean.
} BatchPoints;

INLINE void flow_kinematically(const Elements *e, const SolidMaterial *material, size_t k,
                               BatchPoints *at) {
  for (int p = 0; p < TET10_POINTS; p++)
    finite_kinematic_flow(&material->law, material->shear, &e->committed[k].points[p],
                          &e->committed_back[k].points[p], &at->F[p], &at->b[p],
                          &e->trial[k].points[p], &e->trial_back[k].points[p]);
}

INLINE void deform(const Elements *e, const SolidMaterial *material, size_t k, BatchPoints *at) {
  const TetBatch *batch = &e->batches.items[k];
  const FiniteJ2 *before = e->committed[k].points;
  PointVectors tangents;
  batch_gather(batch, &e->stage->motion.nodes.now->x, 2, &tangents);
  for (int p = 0; p < TET10_POINTS; p++)
    at->F[p] = point_deformation(batch, &tangents, p);
  for (int p = 0; p < TET10_POINTS; p++)
    at->b[p] = finite_j2_distortion(&before[p], &at->F[p]);
  if (material->law.kinematic_hardening > 0)
    flow_kinematically(e, material, k, at);
  else if (!isinf(material->law.yield_stress))
    for (int p = 0; p < TET10_POINTS; p++)
      finite_j2_flow(&material->law, material->shear, &before[p], &at->F[p], &at->b[p],
                     &e->trial[k].points[p]);
  at->bulk = batch_bulk(material, batch, &e->committed[k]);
  at->mean_J = lanes_all(1);
  at->mean_stress = lanes_all(0);
  if (!lanes_any(at->bulk.mean > 0))
    return;
  Lanes now = {0};
  for (int p = 0; p < TET10_POINTS; p++)
    now += at->F[p].J * batch->volumes[p];
  const Lanes rest = points_sum(batch->volumes);
  at->mean_J = lanes_select(rest > 0, now / rest, at->mean_J);
  at->mean_stress = at->bulk.mean * finite_j2_tension(at->mean_J) / at->mean_J;
}

INLINE void find_stresses(const Elements *e, const SolidMaterial *material, size_t k,
                          BatchPoints *at) {
  const Lanes G = lanes_all(material->shear), K = lanes_all(material->viscous_bulk);
  for (int p = 0; p < TET10_POINTS; p++)
    at->stress[p] = tensors_shifted(tensors_scaled(G, at->b[p].deviator),
                                    at->bulk.point * finite_j2_tension(at->F[p].J));
  if (material->damping_time == 0)
    return;
  PointVectors velocities;
  batch_gather(&e->batches.items[k], &e->stage->motion.nodes.now->v, 2, &velocities);
  for (int p = 0; p < TET10_POINTS; p++)
    at->stress[p] = tensors_add(at->stress[p],
                                point_hooke(material->damping_time * G, material->damping_time * K,
                                            point_strain_of(&velocities, p, at->F[p].duals)));
}

// Where the points may trade volume, only the element's dilatation is that of the material.
INLINE void record(const Elements *e, const SolidMaterial *material, size_t k,
                   const BatchPoints *at) {
  const Lanes *volumes = e->batches.items[k].volumes;
  BatchStresses *own = &e->stresses[k];
  Lanes energy = at->bulk.mean * points_sum(volumes) * finite_j2_bulk_energy(at->mean_J);
  for (int p = 0; p < TET10_POINTS; p++) {
    const Lanes J = lanes_select(at->bulk.mean > 0, at->mean_J, at->F[p].J);
    own->stress[p] = tensors_shifted(tensors_scaled(1 / J, at->stress[p]), at->mean_stress);
    own->volumes[p] = J * volumes[p];
    energy += volumes[p] * (material->shear * finite_j2_shear_energy(&at->b[p]) +
                            at->bulk.point * finite_j2_bulk_energy(at->F[p].J));
  }
  own->energy = energy;
}

INLINE void push_nodes(const Elements *e, const TetBatch *batch, const BatchPoints *at) {
  PointVectors on_tangents;
  NodeVectors forces;
  for (int p = 0; p < TET10_POINTS; p++) {
    const Tensors stress = tensors_shifted(at->stress[p], at->F[p].J * at->mean_stress);
    point_set_forces(&on_tangents, p, at->F[p].duals, tensors_scaled(-batch->volumes[p], stress));
  }
  batch_integrate(&on_tangents, &forces);
  batch_scatter(batch, &forces, e->forces.items);
}

KERNEL static void add_pressure(const Elements *e, int cell, int side) {
  const CellPlace at = elements_place(e, cell);
  const TetBatch *batch = &e->batches.items[at.batch];
  Vec3 x[TRI6_NODES], areas[TRI6_NODES];
  for (int k = 0; k < TRI6_NODES; k++)
    x[k] = e->stage->motion.nodes.now[batch->nodes[tet10_face_node(side, k)][at.lane]].x;
  tri6_vector_areas(x, areas);
  for (int k = 0; k < TRI6_NODES; k++)
    e->forces.items[batch->slots[tet10_face_node(side, k)][at.lane]] -=
        e->pressures[cell][side] * areas[k];
}

// If `is_linear` is a constant, the compiler drops the other laws of hardening from the loop.
INLINE void evaluate_batches(Elements *e, Patch *patch, bool is_linear, bool is_observed) {
  SolidMaterial material = *patch->material;
  if (is_linear)
    material.law.kinematic_hardening = material.law.saturation_stress = 0;
  Lanes rate = {0}, growth = {0};
  Mask is_sound = lanes_all(1) > 0;
  patch_clear(patch, e->forces.items);
  for (size_t k = patch->first_batch; k < patch->end_batch; k++) {
    TetBatch *batch = &e->batches.items[k];
    BatchPoints at;
    deform(e, &material, k, &at);
    find_stresses(e, &material, k, &at);
    push_nodes(e, batch, &at);
    if (is_observed)
      record(e, &material, k, &at);
    Lanes stiffness = {0};
    for (int p = 0; p < TET10_POINTS; p++) {
      is_sound &= at.F[p].J > 0;
      stiffness =
          lanes_max(stiffness, stability_point_stiffness(&material, batch, &at.F[p], &at.b[p]));
    }
    batch->rate = 1 / material.density * stiffness;
    rate = lanes_max(rate, batch->rate);
    growth = lanes_max(growth, batch->rate * batch->per_gauged_rate);
  }
  patch->rate = lanes_greatest(rate);
  patch->growth = lanes_greatest(growth);
  patch->is_inverted = lanes_any(~is_sound);
}

KERNEL static void evaluate_linear(Elements *e, Patch *patch, bool is_observed) {
  evaluate_batches(e, patch, true, is_observed);
}

KERNEL static void evaluate_nonlinear(Elements *e, Patch *patch, bool is_observed) {
  evaluate_batches(e, patch, false, is_observed);
}

static void evaluate_patch(Elements *e, Patch *patch, const void *observes) {
  if (material_is_linear(&patch->material->law))
    evaluate_linear(e, patch, *(const bool *)observes);
  else
    evaluate_nonlinear(e, patch, *(const bool *)observes);
  for (size_t c = patch->first_cell; e->pressures && c < patch->first_cell + patch->ncells; c++)
    for (int side = 0; side < 4; side++)
      if (e->pressures[c][side] != 0)
        add_pressure(e, (int)c, side);
}

static Objection verdict(const Elements *e) {
  for (size_t p = 0; p < e->patches.count; p++)
    if (e->patches.items[p].is_inverted)
      return "an element has turned inside out";
  return NULL;
}

static Objection evaluate(Elements *e, bool is_observed) {
  elements_each(e, evaluate_patch, &is_observed);
  e->observed.count = 0;
  e->committed_time = NAN;
  return verdict(e);
}

// Outputs, cracks and the next step often look at the same state.
static bool was_observed(const Elements *e) {
  const Nodes *n = &e->stage->motion.nodes;
  return e->observed.count == n->count &&
         memcmp((const char *)e->observed.items, (const char *)n->now, n->count * sizeof *n->now) ==
             0;
}

Objection elements_observe(Elements *e) {
  if (was_observed(e))
    return verdict(e);
  const Nodes *n = &e->stage->motion.nodes;
  const Objection objection = evaluate(e, true);
  LIST_RESERVE(n->arena, e->observed, n->count);
  e->observed.count = n->count;
  nodes_copy(n, n->now, e->observed.items);
  return objection;
}

// Returns whether any has changed.
static bool renew_pressures(Elements *e, double t) {
  FacePressure *const first = e->presses.items, *const end = first + e->presses.count;
  bool has_changed = false;
  double value = 0;
  for (FacePressure *p = first; p < end; p++) {
    if (p == first || p->drive != p[-1].drive)
      drive_value(p->drive, t, NULL, &value);
    has_changed |= p->drive && p->value != value;
    p->value = p->drive ? value : p->value;
    e->pressures[p->cell][p->side] = 0;
  }
  for (const FacePressure *p = first; p < end; p++)
    e->pressures[p->cell][p->side] += p->value;
  return has_changed;
}

// An explicit step starts from the forces of its commit. An implicit one tries many states at a
// time.
static Objection find_forces(void *elements, double t) {
  Elements *e = elements;
  if (e->has_driven_pressures && renew_pressures(e, t))
    return evaluate(e, false);
  const bool is_committed = e->stage->motion.is_marched && t == e->committed_time;
  return is_committed || was_observed(e) ? verdict(e) : evaluate(e, false);
}

static void commit(void *elements, double t) {
  Elements *e = elements;
  if (e->cohesion)
    cohesion_commit(e->cohesion);
  if (t == e->committed_time || (e->ringing ? elements_observe(e) : find_forces(e, t)))
    return;
  if (e->ringing)
    ringing_commit(e, t);
  BatchHistory *const spare = e->committed;
  e->committed = e->trial;
  e->trial = spare;
  BatchBackStresses *const spare_back = e->committed_back;
  e->committed_back = e->trial_back;
  e->trial_back = spare_back;
  e->observed.count = 0;
  if (e->stage->motion.is_marched) {
    e->committed_time = t;
    stability_follow(e);
  }
}

KERNEL static void add_forces(void *elements, const Share *share, UNUSED double t, Vec3 *forces) {
  const Elements *e = elements;
  for (size_t i = share->first; i < share->end; i++)
    forces[i] += elements_sum(e, e->forces.items, i);
  if (e->cohesion)
    cohesion_multiply(e->cohesion, share, -1, &e->stage->motion.nodes.now->x, 2, forces);
}

Interior elements_interior(Elements *e) {
  stability_start(e);
  return (Interior){e,
                    TET10_NODES,
                    add_forces,
                    tangent_linearise,
                    tangent_multiply,
                    .respond = find_forces,
                    .prepare_blocks = tangent_prepare_blocks,
                    .prepare_product = tangent_prepare_product,
                    .commit = commit,
                    .bound = stability_bound,
                    .factor = factor_prepare,
                    .solve = factor_solve};
}
