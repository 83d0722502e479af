// Completes a stage: it has the automatic settings chosen, and tells the solver the layout of the
// state.
#include "physics/deformable/settings.h"

// By default, an impact starts at this share of the typical force.
#define THRESHOLD_SHARE 1e-3

// Impacts are read from force_z and velocity_z of the whole scene. Those are the normal ones only
// for a single free body over a level floor, which may slide. It may have planes of symmetry.
static bool has_readable_impacts(const MeshStage *s) {
  const Collider *c = &s->motion.collider;
  if (c->nodes->nbodies > 1 || c->nobstacles > 1 || c->planes.count < c->nobstacles)
    return false;
  for (size_t h = 0; h < c->nodes->driven.count; h++)
    if (c->nodes->driven.items[h].axes[2] > 0)
      return false;
  const Plane *floor = c->planes.items;
  return !c->nobstacles || (floor->normal[2] == 1 && floor->velocity[2] == 0 &&
                            !(floor->driven && drive_varies(floor->driven->center_drive, 2)));
}

void stage_complete(MeshStage *s, TypicalScales typical, double rtol, Layout *layout, void *params,
                    size_t params_size) {
  const Motion *m = &s->motion;
  const Nodes *n = &m->nodes;
  const StartEstimate start = settings_estimate(s, typical, layout->last_time);
  settings_choose_contact(s, &start);
  settings_choose_method(s, &start, layout);
  const double threshold =
      given_or(s->params->impact_threshold, THRESHOLD_SHARE * settings_total_mass(n) *
                                                typical.speed * typical.speed / m->collider.size);
  *layout = (Layout){.form = FORM_MESH,
                     .nstate = n->count * PARTICLE_VALUES,
                     .max_state = n->capacity * PARTICLE_VALUES,
                     .impact_threshold = has_readable_impacts(s) ? threshold : NAN,
                     .is_marched = m->is_marched};
  s->layout = layout;
  settings_choose_tolerances(s, &start, rtol);

  StageParams *stored = memcpy(params, s->bodies[0], params_size);
  stored->contact = m->collider.law;
  stored->impact_threshold = threshold;
}
