// Evaluates the loads that are drives, and spreads them over the nodes.
#include "physics/deformable/driven_loads.h"

KERNEL void driven_loads_sense(const Nodes *n, int body, DriveState *state) {
  Particle moment = {0};
  double mass = 0;
  for (const NodeBlock *b = n->blocks.items; b < n->blocks.items + n->blocks.count; b++)
    for (size_t i = b->first; b->body == body && i < b->end; i++) {
      mass += n->mass[i];
      moment.x += n->mass[i] * n->now[i].x;
      moment.v += n->mass[i] * n->now[i].v;
    }
  vec3_store(moment.x / mass, state->position);
  vec3_store(moment.v / mass, state->velocity);
}

static void find_value(const Nodes *n, const DrivenLoad *load, double t, double value[3]) {
  DriveState state = {0};
  if (drive_senses(load->drive))
    driven_loads_sense(n, load->body, &state);
  drive_value(load->drive, t, &state, value);
}

KERNEL void driven_loads_add(const Nodes *n, double t, Vec3 *forces) {
  for (size_t k = 0; k < n->driven_loads.count; k++) {
    const DrivenLoad *load = &n->driven_loads.items[k];
    double value[3];
    find_value(n, load, t, value);
    const Vec3 per_weight = load->factor * vec3_load(value);
    const double *weights = load->shares ? load->shares : n->mass;
    for (const NodeBlock *b = n->blocks.items; b < n->blocks.items + n->blocks.count; b++)
      for (size_t i = b->first; b->body == load->body && i < b->end; i++)
        forces[i] += weights[i] * per_weight;
  }
}

double driven_loads_greatest(const Nodes *n) {
  double sum = 0;
  for (size_t k = 0; k < n->driven_loads.count; k++) {
    const DrivenLoad *load = &n->driven_loads.items[k];
    double start[3], weight = 0;
    find_value(n, load, 0, start);
    for (size_t i = 0; i < n->count; i++)
      weight += n->body[i] != load->body ? 0 : load->shares ? fabs(load->shares[i]) : n->mass[i];
    sum += weight * load->factor * fmax(drive_bounds(load->drive).value, norm(vec3_load(start)));
  }
  return sum;
}
