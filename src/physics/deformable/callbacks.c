// What the engine calls on a stage, whatever its model.
#include "physics/deformable/stage.h"

#include "physics/deformable/driven_loads.h"
#include "physics/deformable/obstacles.h"

// BDF follows a motion of so many tolerances to within a few percent.
#define RESOLVED_MOTION 200.0
// The tolerances shrink to this share at most, since rounding outweighs smaller ones.
#define LEAST_SHARE 1e-6

void stage_start(void *self, double *y) {
  const Nodes *n = &((MeshStage *)self)->motion.nodes;
  nodes_copy(n, n->now, (Particle *)y);
}

void stage_sense(void *self, double t, const double *y, size_t body, UNUSED unsigned senses,
                 DriveState *state) {
  Motion *m = &((MeshStage *)self)->motion;
  nodes_place(&m->nodes, t, (const Particle *)y);
  motion_catch_up(m, t);
  driven_loads_sense(&m->nodes, (int)body, state);
  nodes_place(&m->nodes, t, (const Particle *)y);
}

void stage_begin_mode(MeshStage *s, double t, const double *y) {
  double until = INFINITY;
  for (size_t d = 0; d < s->ncourses; d++)
    until = fmin(until, course_next_kink(&s->courses[d], t));
  s->layout->until = isinf(until) ? 0 : until;
  motion_commit(s, t, y);
}

void stage_count_breaks(MeshStage *s, size_t count, double t) {
  s->nbroken += count;
  s->fracture_time = given_or(s->fracture_time, t);
  s->layout->nstate = s->motion.nodes.count * PARTICLE_VALUES;
  nodes_arrange(&s->motion.nodes);
  motion_restart(&s->motion);
}

// BDF damps away a motion that stays within its tolerances, which are set before the motion is
// known. So they start as tight as the least motion needs, and widen as it grows.
static void follow_motion(MeshStage *s) {
  const Nodes *n = &s->motion.nodes;
  const Particle *scale = (const Particle *)s->layout->scale;
  const double per_tolerance = s->tolerance_share / STAGE_RTOL;
  for (size_t i = 0; i < n->count && s->most_motion < RESOLVED_MOTION; i++)
    if (!nodes_is_held(n, (int)i))
      s->most_motion =
          fmax(s->most_motion, per_tolerance * fmax(norm(n->now[i].v) / scale->v[0],
                                                    norm(n->now[i].x - n->start[i]) / scale->x[0]));
  const double share = fmin(fmax(s->most_motion / RESOLVED_MOTION, LEAST_SHARE), 1);
  if (share < s->tolerance_share || share >= fmin(2 * s->tolerance_share, 1)) {
    if (share != s->tolerance_share)
      stage_tighten(s, share / s->tolerance_share);
    s->tolerance_share = share;
  }
}

double stage_monitor(MeshStage *s, double t, const double *y, unsigned *warnings) {
  Motion *m = &s->motion;
  if (m->collider.has_held_collision)
    s->layout->impasse = obstacles_explain_held_collision(&s->params->scene, &m->collider);
  if (!m->is_marched) {
    motion_conclude(m, t, y);
    follow_motion(s);
  }
  double longest = INFINITY;
  for (size_t d = 0; d < s->ncourses; d++)
    longest = fmin(longest, course_longest_step(&s->courses[d]));
  *warnings |= s->warnings;
  return longest;
}

size_t stage_count_nodes(void *self) {
  return ((MeshStage *)self)->motion.nodes.count;
}

void stage_place_nodes(void *self, double t, const double *y, double *positions) {
  Nodes *n = &((MeshStage *)self)->motion.nodes;
  nodes_place(n, t, (const Particle *)y);
  for (size_t i = 0; i < n->count; i++)
    vec3_store(n->now[i].x, positions + 3 * i);
}

Frame stage_frame(void *self, UNUSED Arena *arena) {
  const Cells *cells = &((const MeshStage *)self)->cells;
  return (Frame){stage_count_nodes(self), cells->history.count,
                 (const int(*)[3])(const void *)cells->history.items};
}

void stage_date_triangles(void *self, double *starts, double *ends) {
  const Cells *cells = &((const MeshStage *)self)->cells;
  memcpy(starts, cells->starts.items, cells->history.count * sizeof *starts);
  memcpy(ends, cells->ends.items, cells->history.count * sizeof *ends);
}
