// Estimates the speeds, gaps and compression of a case before it is solved. The automatic settings
// are scaled by them.
#include "physics/deformable/settings.h"

#include "physics/deformable/driven_loads.h"
#include "physics/deformable/obstacles.h"

// The greatest strain that is taken as typical of a body that is pressed between two supports.
#define PRESSED_STRAIN 0.01

double settings_total_mass(const Nodes *n) {
  double mass = 0;
  for (size_t i = 0; i < n->count; i++)
    mass += n->mass[i];
  return mass;
}

double stage_acceleration(const MeshStage *s) {
  const Nodes *n = &s->motion.nodes;
  double load = driven_loads_greatest(n);
  for (size_t i = 0; i < n->count; i++)
    load += norm(n->load[i]);
  return load / settings_total_mass(n);
}

// The greatest speed of an obstacle, and its greatest travel until that time.
static DriveBounds obstacles_bounds(const MeshStage *s, double last_time) {
  const SceneList obstacles = s->params->scene.obstacles;
  DriveBounds most = {0};
  for (size_t o = 0; o < obstacles.count; o++) {
    const ObstacleKeys *keys = obstacles.items[o].values;
    const DriveBounds driven = drive_bounds(keys->center_drive);
    const double speed = norm(vec3_load(keys->velocity));
    most.rate = fmax(most.rate, speed + driven.rate);
    most.change = fmax(most.change, speed * last_time + driven.change);
  }
  return most;
}

double stage_given_speed(const MeshStage *s) {
  const Nodes *n = &s->motion.nodes;
  double speed = obstacles_bounds(s, 0).rate;
  for (size_t d = 0; d < s->ncourses; d++)
    speed = fmax(speed, course_speed(&s->courses[d]));
  for (size_t i = 0; i < n->count; i++)
    speed = fmax(speed, norm(n->now[i].v));
  return speed;
}

double stage_typical_speed(const MeshStage *s) {
  const double speed =
      fmax(sqrt(stage_acceleration(s) * s->motion.collider.size), stage_given_speed(s));
  return speed > 0 ? speed : 1;
}

double settings_least_gap(const Collider *c, bool is_inner) {
  double least = is_inner ? INFINITY : obstacles_gap(c, 0);
  const Touch *touch;
  FOR_TOUCHES(touch, c)
  if (is_inner ==
      (touch->count > 1 && c->nodes->body[touch->nodes[0]] == c->nodes->body[touch->nodes[3]]))
    least = fmin(least, touch->gap);
  return least;
}

bool settings_is_placed(const StageParams *p) {
  return p->scene.is_given || !isnan(p->initial_gap) || !isnan(p->initial_position[2]);
}

double stage_striking_speed(const MeshStage *s) {
  const Collider *c = &s->motion.collider;
  const double gap = settings_is_placed(s->params) ? settings_least_gap(c, false) : 0;
  const double drop = c->nodes->nbodies > 1 ? fmin(gap, c->size) : isinf(gap) ? 0 : gap;
  return fmax(stage_given_speed(s), sqrt(2 * stage_acceleration(s) * drop));
}

// A blow strains a body by its speed over that of waves. Between two supports, a drive may build up
// far more, however slow it is.
StartEstimate settings_estimate(const MeshStage *s, TypicalScales typical, double last_time) {
  const Collider *c = &s->motion.collider;
  const double speed = fmax(typical.speed, stage_striking_speed(s));
  double travel = obstacles_bounds(s, last_time).change;
  for (size_t d = 0; d < s->ncourses; d++)
    travel = fmax(travel, course_travel(&s->courses[d], last_time));
  const double pressed = s->ncourses + c->nobstacles > 1 || s->has_abutment ? travel : 0;
  return (StartEstimate){
      typical, settings_least_gap(c, false), speed,
      fmax(speed / typical.wave_speed * c->size, fmin(pressed, PRESSED_STRAIN * c->size))};
}
