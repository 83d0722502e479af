// The tables of outputs, and their values for the scene, its items and its nodes.
#include "models/solid/outputs.h"

#include "base/rows.h"
#include "models/solid/cohesion.h"
#include "models/solid/tangent.h"
#include "solver/peak.h"

enum {
  NEEDS_ENERGY = NEEDS_SURVEY << 1,
  NEEDS_FRAGMENTS = NEEDS_SURVEY << 2,
  NEEDS_NODES = NEEDS_SURVEY << 3,
  NEEDS_ITEM_DISPLACEMENT = NEEDS_SURVEY << 4,
  NEEDS_ITEM_MEANS = NEEDS_SURVEY << 5,
  NEEDS_ITEM_PEAKS = NEEDS_SURVEY << 6,
  NEEDS_CRACKS = NEEDS_SURVEY << 7,
  NEEDS_NODE_STRESS = NEEDS_SURVEY << 8 // Stresses at nodes cost some work in every step.
};
// A time within this share of a step from its end counts as that end.
#define NEAR_END 1e-6

#define OF_ELEMENTS(need) ((need) | NEEDS_STEP_ENDS)
#define ROW_STRUCT SolidSignals

const Signal solid_signals[] = {
    MOTION_READINGS,
    {SIGNAL_OF(Readings, kinetic_energy), SCALAR, "J", "Kinetic energy",
     .needs = OF_ELEMENTS(NEEDS_ENERGY)},
    {SIGNAL(elastic_energy), SCALAR, "J", "Elastic energy", .needs = OF_ELEMENTS(NEEDS_ENERGY)},
    {SIGNAL(plastic_work), SCALAR, "J", "Work done in plastic flow",
     .needs = OF_ELEMENTS(NEEDS_INTERIOR)},
    CONTACT_READINGS,
    {SIGNAL(volume), SCALAR, "m3", "Volume of all bodies", .needs = OF_ELEMENTS(NEEDS_INTERIOR)},
    {SIGNAL(stress), MATRIX, "Pa", "Mean true stress, by volume",
     .needs = OF_ELEMENTS(NEEDS_INTERIOR)},
    {SIGNAL(peak_von_mises_stress), SCALAR, "Pa", "Greatest von Mises stress at a node",
     .needs = OF_ELEMENTS(NEEDS_NODES | NEEDS_NODE_STRESS)},
    {SIGNAL(peak_principal_stress), SCALAR, "Pa", "Greatest principal stress at a node",
     .needs = OF_ELEMENTS(NEEDS_NODES | NEEDS_NODE_STRESS)},
    {SIGNAL(peak_plastic_strain), SCALAR, "1", "Greatest equivalent plastic strain at a node",
     .needs = OF_ELEMENTS(NEEDS_NODES)},
    {SIGNAL_OF(Readings, fracture_time), SCALAR, "s", "Time of the first break", .is_scalar = true},
    {SIGNAL_OF(Readings, broken_count), SCALAR, "1",
     "Times that a node reached its limit and split", .is_scalar = true},
    {SIGNAL(fracture_work), SCALAR, "J", "Work done in opening cracks", .needs = NEEDS_CRACKS},
    {SIGNAL(crack_area), SCALAR, "m2", "Area of the cracks, with one face of each",
     .needs = NEEDS_CRACKS},
    {SIGNAL(fragment_count), SCALAR, "1", "Pieces that nothing joins; 1 for a whole body",
     NEEDS_FRAGMENTS, .is_scalar = true},
    {SIGNAL(mesh_error), SCALAR, "1",
     "Estimated relative error of the first body's elastic energy, near its peak", NEEDS_SURVEY,
     .is_scalar = true},
    {0},
};

#define MEAN(member) #member, offsetof(SolidItemSignals, means.member) / sizeof(double)
#define PEAK(name, member) name, offsetof(SolidItemSignals, peaks.member) / sizeof(double), SCALAR

const Signal solid_item_signals[] = {
    ITEM_READINGS,
    {SIGNAL_OF(SolidItemSignals, displacement), VECTOR, "m",
     "Mean displacement: by volume, or else by area, length or node",
     .needs = NEEDS_ITEM_DISPLACEMENT},
    {MEAN(stress), MATRIX, "Pa", "Mean true stress",
     .needs = OF_ELEMENTS(NEEDS_ITEM_MEANS | NEEDS_NODE_STRESS)},
    {MEAN(von_mises_stress), SCALAR, "Pa", "Von Mises stress of that mean",
     .needs = OF_ELEMENTS(NEEDS_ITEM_MEANS | NEEDS_NODE_STRESS)},
    {MEAN(principal_stress), SCALAR, "Pa", "Greatest principal stress of that mean",
     .needs = OF_ELEMENTS(NEEDS_ITEM_MEANS | NEEDS_NODE_STRESS)},
    {MEAN(plastic_strain), SCALAR, "1", "Mean equivalent plastic strain",
     .needs = OF_ELEMENTS(NEEDS_ITEM_MEANS)},
    {MEAN(volume), SCALAR, "m3", "Volume of its cells", .needs = OF_ELEMENTS(NEEDS_ITEM_MEANS)},
    {MEAN(elastic_energy), SCALAR, "J", "Elastic energy of its cells",
     .needs = OF_ELEMENTS(NEEDS_ITEM_MEANS)},
    {MEAN(plastic_work), SCALAR, "J", "Work done in their plastic flow",
     .needs = OF_ELEMENTS(NEEDS_ITEM_MEANS)},
    {PEAK("peak_von_mises_stress", von_mises), "Pa", "Greatest von Mises stress at its nodes",
     .needs = OF_ELEMENTS(NEEDS_ITEM_PEAKS | NEEDS_NODE_STRESS)},
    {PEAK("peak_principal_stress", principal), "Pa", "Greatest principal stress at its nodes",
     .needs = OF_ELEMENTS(NEEDS_ITEM_PEAKS | NEEDS_NODE_STRESS)},
    {PEAK("peak_plastic_strain", plastic_strain), "1",
     "Greatest equivalent plastic strain at its nodes", .needs = OF_ELEMENTS(NEEDS_ITEM_PEAKS)},
    {0},
};

KERNEL static void observe_elements(const Elements *e, SolidSignals *out) {
  Tensors sum = {0};
  Lanes work = {0}, volume = {0};
  for (const Patch *patch = e->patches.items; patch < e->patches.items + e->patches.count; patch++)
    for (size_t k = patch->first_batch; k < patch->end_batch; k++)
      for (int p = 0; p < TET10_POINTS; p++) {
        const BatchStresses *own = &e->stresses[k];
        sum = tensors_add(sum, tensors_scaled(own->volumes[p], own->stress[p]));
        volume += own->volumes[p];
        work +=
            e->batches.items[k].volumes[p] * elements_plastic_work(e, &patch->material->law, k, p);
      }
  Mat3 stress = {0};
  for (int i = 0; i < LANES; i++)
    stress = add(stress, tensors_lane(&sum, i));
  out->volume = lanes_sum(volume);
  out->plastic_work = lanes_sum(work);
  mat3_store(scaled(1 / out->volume, stress), out->stress);
}

static void observe_peaks(Elements *e, double t, SolidSignals *out) {
  SolidPeaks peaks = NO_SOLID_PEAKS;
  stresses_read(e, t);
  for (int node = 0; node < (int)e->stage->motion.nodes.count; node++)
    stresses_raise_peaks(e, node, NULL, &peaks);
  out->peak_von_mises_stress = peaks.von_mises;
  out->peak_principal_stress = peaks.principal;
  out->peak_plastic_strain = peaks.plastic_strain;
}

// Adds `weight` times the energies that leapfrog keeps, at one end of its step.
static Objection add_energies(SolidSystem *s, double t, const Particle *state, double step,
                              double weight, SolidSignals *out) {
  Motion *m = &s->stage.motion;
  nodes_place(&m->nodes, t, state);
  Objection objection = elements_observe(&s->elements);
  if (objection || (objection = motion_find_forces(m, t)))
    return objection;
  out->common.kinetic_energy += weight * readings_kinetic_energy(m, step);
  for (size_t k = 0; k < s->elements.batches.count; k++)
    out->elastic_energy += weight * lanes_sum(s->elements.stresses[k].energy);
  if (s->elements.cohesion)
    out->elastic_energy += weight * cohesion_totals(s->elements.cohesion).energy;
  return NULL;
}

// The straight way through an explicit step cuts across fast swings, and would hide their energy.
// So the energies themselves are interpolated.
static Objection observe_energies(SolidSystem *s, double t, const Particle *y, SolidSignals *out) {
  const Motion *m = &s->stage.motion;
  const Particle *start = m->collider.accepted;
  const double from = m->collider.accepted_time, share = m->step > 0 ? (t - from) / m->step : 0;
  out->common.kinetic_energy = 0;
  if (share < NEAR_END || share > 1 - NEAR_END)
    return add_energies(s, t, y, share < NEAR_END ? m->earlier_step : m->step, 1, out);
  for (size_t i = 0; i < m->nodes.count; i++)
    s->spare_state[i] = (Particle){start[i].x + (y[i].x - start[i].x) / share,
                                   start[i].v + (y[i].v - start[i].v) / share};
  const Objection objection = add_energies(s, from, start, m->earlier_step, 1 - share, out);
  return objection ? objection
                   : add_energies(s, from + m->step, s->spare_state, m->step, share, out);
}

bool solid_reads_nodes(unsigned needs) {
  return needs & NEEDS_NODE_STRESS;
}

Objection solid_observe(void *self, double t, const double *y, UNUSED const double *integrals,
                        unsigned needs, double *signals) {
  SolidSystem *s = self;
  SolidSignals out = {.mesh_error = s->surveys ? s->surveys[0]->energy_error : NAN};
  Objection objection = readings_take(&s->stage, t, y, needs, &out.common);
  if (!objection && needs & NEEDS_ENERGY) {
    objection = observe_energies(s, t, (const Particle *)y, &out);
    nodes_place(&s->stage.motion.nodes, t, (const Particle *)y);
  }
  if (!objection && needs & (NEEDS_INTERIOR | NEEDS_NODES | NEEDS_ITEM_MEANS | NEEDS_ITEM_PEAKS))
    objection = elements_observe(&s->elements);
  if (!objection && needs & NEEDS_INTERIOR)
    observe_elements(&s->elements, &out);
  if (!objection && needs & NEEDS_NODES)
    observe_peaks(&s->elements, t, &out);
  s->is_extrapolated = needs & NEEDS_NODES;
  if (needs & NEEDS_CRACKS && s->elements.cohesion) {
    const CrackTotals cracks = cohesion_totals(s->elements.cohesion);
    out.fracture_work = cracks.work;
    out.crack_area = cracks.area;
  }
  if (needs & NEEDS_FRAGMENTS)
    out.fragment_count = (double)cohesion_count_pieces(&s->elements);
  memcpy(signals, &out, sizeof out);
  return objection;
}

Objection solid_observe_item(void *self, double t, const double *y, ItemKind kind, size_t index,
                             unsigned needs, double *signals) {
  SolidSystem *s = self;
  SolidItemSignals out = {0};
  readings_of_item(&s->stage, t, y, kind, index, needs, &out.common);
  if (kind != ITEM_OBSTACLE) {
    const SolidItem *item = kind == ITEM_BODY ? &s->bodies[index] : &s->regions[index];
    const unsigned at_nodes = NEEDS_ITEM_PEAKS | (item->samples.count ? NEEDS_ITEM_MEANS : 0);
    if (needs & at_nodes && !s->is_extrapolated) {
      stresses_read(&s->elements, t);
      s->is_extrapolated = true;
    }
    if (needs & NEEDS_ITEM_DISPLACEMENT)
      item_find_displacement(&s->elements, item, out.displacement);
    if (needs & NEEDS_ITEM_MEANS)
      item_find_means(&s->elements, item, &out.means);
    if (needs & NEEDS_ITEM_PEAKS)
      out.peaks = item_find_peaks(&s->elements, item);
  }
  memcpy(signals, &out, kind == ITEM_OBSTACLE ? sizeof out.common : sizeof out);
  return NULL;
}

const NodeField solid_node_fields[] = {
    {"node_von_mises_stress", SCALAR, "Pa", "Von Mises stress at the node"},
    {"node_plastic_strain", SCALAR, "1", "Equivalent plastic strain at the node"},
    NODE_READINGS,
    {0},
};

Objection solid_observe_nodes(void *self, double t, const double *y, double *const *values) {
  SolidSystem *s = self;
  Elements *e = &s->elements;
  readings_of_nodes(&s->stage, t, y, values + 2);
  const Objection objection = elements_observe(e);
  if (objection)
    return objection;
  stresses_read(e, t);
  for (int node = 0; node < (int)s->stage.motion.nodes.count; node++) {
    SolidPeaks own = NO_SOLID_PEAKS;
    stresses_raise_peaks(e, node, NULL, &own);
    values[0][node] = own.von_mises;
    values[1][node] = own.plastic_strain;
  }
  return NULL;
}

void solid_list_matrix(void *self, MatrixKind kind, EntryVisitor *visit, void *context) {
  SolidSystem *s = self;
  readings_list_diagonal(&s->stage, kind, visit, context);
  if (kind != MATRIX_MASS)
    tangent_list_matrix(&s->elements, kind, visit, context);
}
