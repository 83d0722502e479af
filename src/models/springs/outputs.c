// The tables of outputs, and their values for the scene, its items and its nodes.
#include "models/springs/outputs.h"

#include "base/rows.h"

#define ROW_STRUCT SpringsSignals

const Signal springs_signals[] = {
    MOTION_READINGS,
    {SIGNAL_OF(Readings, kinetic_energy), SCALAR, "J", "Kinetic energy", .needs = NEEDS_KINETIC},
    {SIGNAL(elastic_energy), SCALAR, "J", "Energy in the springs", .needs = NEEDS_INTERIOR},
    CONTACT_READINGS,
    {SIGNAL(peak_strain), SCALAR, "1", "Largest strain of a spring, either way",
     .needs = NEEDS_INTERIOR},
    {SIGNAL(peak_plastic_strain), SCALAR, "1", "Largest plastic strain of a spring, either way",
     .needs = NEEDS_INTERIOR},
    {SIGNAL_OF(Readings, fracture_time), SCALAR, "s", "Time of the first break", .is_scalar = true},
    {SIGNAL_OF(Readings, broken_count), SCALAR, "1", "Springs that broke or split a node",
     .is_scalar = true},
    {0},
};

const Signal springs_item_signals[] = {ITEM_READINGS, {0}};

static void observe_springs(const Network *net, double t, SpringsSignals *out) {
  for (size_t i = 0; i < net->springs.count; i++) {
    const Spring *spring = &net->springs.items[i];
    if (!spring_is_active(spring))
      continue;
    Uniaxial plastic;
    const double strain = spring_strain(spring, net->nodes->now);
    const double stretch = spring->rest * spring_respond(net, spring, strain, t, &plastic).stress;
    out->elastic_energy += 0.5 * spring->stiffness * stretch * stretch;
    out->peak_strain = fmax(out->peak_strain, fabs(strain));
    out->peak_plastic_strain = fmax(out->peak_plastic_strain, fabs(plastic.plastic_strain));
  }
}

Objection springs_observe(void *self, double t, const double *y, UNUSED const double *integrals,
                          unsigned needs, double *signals) {
  SpringSystem *s = self;
  SpringsSignals out = {0};
  const Objection objection = readings_take(&s->stage, t, y, needs, &out.common);
  if (needs & NEEDS_INTERIOR)
    observe_springs(&s->network, t, &out);
  memcpy(signals, &out, sizeof out);
  return objection;
}

Objection springs_observe_item(void *self, double t, const double *y, ItemKind kind, size_t index,
                               unsigned needs, double *signals) {
  readings_of_item(self, t, y, kind, index, needs, (ItemReadings *)signals);
  return NULL;
}

const NodeField springs_node_fields[] = {
    {"node_strain", SCALAR, "1", "Largest stretch of a spring at the node"},
    NODE_READINGS,
    {0},
};

Objection springs_observe_nodes(void *self, double t, const double *y, double *const *values) {
  SpringSystem *s = self;
  const Nodes *n = s->network.nodes;
  readings_of_nodes(&s->stage, t, y, values + 1);
  memset(values[0], 0, n->count * sizeof **values);
  for (size_t i = 0; i < s->network.springs.count; i++) {
    const Spring *spring = &s->network.springs.items[i];
    const double strain = spring_is_active(spring) ? spring_strain(spring, n->now) : 0;
    values[0][spring->a] = fmax(values[0][spring->a], strain);
    values[0][spring->b] = fmax(values[0][spring->b], strain);
  }
  return NULL;
}

// At the start no spring is stretched, so each gives its coefficient times n n^T.
void springs_list_matrix(void *self, MatrixKind kind, EntryVisitor *visit, void *context) {
  const SpringSystem *s = self;
  const Nodes *n = s->network.nodes;
  readings_list_diagonal(&s->stage, kind, visit, context);
  for (size_t i = 0; kind != MATRIX_MASS && i < s->network.springs.count; i++) {
    const Spring *spring = &s->network.springs.items[i];
    const Vec3 direction = spring_span(spring, n->now) / spring->rest;
    const double coefficient =
        spring->stiffness *
        (kind == MATRIX_DAMPING ? s->network.materials[spring->body].damping_time : 1);
    const size_t ends[] = {3 * (size_t)spring->a, 3 * (size_t)spring->b};
    for (size_t row = 0; row < 6; row++)
      for (size_t column = 0; column < 6; column++)
        visit(context, ends[row / 3] + row % 3, ends[column / 3] + column % 3,
              (row / 3 == column / 3 ? 1 : -1) * coefficient *
                  (direction[row % 3] * direction[column % 3]));
  }
}
