// Plans the lattice of a built-in shape from its own resolution and focus. physics/scene/fitting.c
// adapts such a plan to a scene, and lattice.c builds the mesh.
#include "physics/mesh/lattice.h"

#include <math.h>
#include <string.h>

// The fields of a hollow sphere change faster across its wall than along it, so its layers are so
// many times thinner than its cells are wide.
#define LAYERS_PER_CELL 3.0

void lattice_set_radii(LatticePlan *plan, const double *radii, size_t count) {
  const double per_cell = plan->shape == VOLUME_HOLLOW_SPHERE ? LAYERS_PER_CELL : 1;
  plan->layers = 0;
  for (size_t k = 0; k < count; k++) {
    if (k)
      plan->layers += (int)fmax(
          2, round(per_cell * fmin(log(radii[k] / radii[k - 1]), 100) * plan->half * 4 / M_PI));
    plan->cut.knots[0][k] = (LatticeKnot){plan->layers, radii[k]};
  }
  plan->cut.nknots[0] = count;
  plan->placed = plan->cut;
}

LatticePlan lattice_plan(const VolumeShape *s, int resolution) {
  const double half = ceil(resolution / 2.0),
               longest = fmax(fmax(s->edges[0], s->edges[1]), s->edges[2]);
  LatticePlan plan = {s->shape, (int)half, .nfoci = s->focus_radius > 0};
  for (int k = 0; k < 3 && s->shape == VOLUME_BOX; k++) {
    const double count = fmax(1, round(half * s->edges[k] / longest));
    plan.cut.knots[k][0] = (LatticeKnot){-count, -s->edges[k] / 2};
    plan.cut.knots[k][1] = (LatticeKnot){count, s->edges[k] / 2};
    plan.cut.nknots[k] = 2;
  }
  if (s->shape == VOLUME_SPHERE)
    lattice_set_radii(&plan, &s->radius, 1);
  if (s->shape == VOLUME_HOLLOW_SPHERE)
    lattice_set_radii(&plan, (const double[]){s->inner_radius, s->radius}, 2);
  if (plan.nfoci) {
    plan.foci[0] =
        (LatticeFocus){.least = s->focus_radius, .most = INFINITY, .slope = 2.0 / resolution};
    memcpy(plan.foci[0].from, s->focus, sizeof s->focus);
    memcpy(plan.foci[0].to, s->focus, sizeof s->focus);
  }
  plan.placed = plan.cut;
  return plan;
}
