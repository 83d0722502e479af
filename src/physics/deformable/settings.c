// The automatic settings of a stage: its contact, its tolerances and its method.
#include "physics/deformable/stage.h"

#include "physics/deformable/driven_loads.h"
#include "physics/deformable/obstacles.h"

// The gaps of contact.
#define COMPRESSION_SHARE 0.2 // of a continuum's typical compression: its distance of contact
#define LEAST_DISTANCE 1e-5   // of the smallest body
#define HELD_GAP 0.5          // of the distance of contact: where impulses stop an approach
#define FALL_SHARE 0.015      // of the height of a fall, that contact may take from it
#define LEAST_REACH 1e-7      // of the smallest body, for the sake of that
#define REOPENED_SHARE 0.1    // of a continuum's held gap; to move its stiff nodes adds energy
#define STEPS_AHEAD 3.0       // at the typical speed, that explicit steps look for contacts
#define MOST_RANGE 0.05       // of the smallest body

// The barrier.
#define BARRIER_DEPTH 0.01    // of the typical compression of a body
#define PRESSED_STRAIN 0.01   // the most that is taken as typical between two supports
#define DEAD_RESTITUTION 0.05 // of a node, where a barrier stands in for impulses
#define STEPS_PER_STOP 6.0    // in which a barrier stops a node
#define MOST_REFINED 3.0      // The most that a strict model multiplies those steps by.

// The depths from which all pairs act, as shares of the reach (features.h).
#define DEEP 0.1
#define DEEP_IF_DEAD 0.3 // where nodes do not bounce
#define LEAST_DEEP 0.005
#define DEEP_OVER_RESTING 3.0

// Friction and impacts.
#define STATIC_SHARE 0.01 // of the typical speed
#define SLIP_SHARE 0.02   // likewise
#define DYNAMIC_OVER_STATIC 3.0
#define STICK_SHARE 2e-4     // of the scale of positions
#define THRESHOLD_SHARE 1e-3 // of the typical force
#define PAID_SHARE 1e-12     // of the typical momentum

// At the default rtol, the tolerance of velocities is 1e-3 of the typical speed, and at most a
// tenth of the speed at which friction slips: beyond that, Newton's method keeps failing.
#define SPEED_SCALE (1e-3 / STAGE_RTOL)
#define FRICTION_SCALE (0.1 / STAGE_RTOL)
// That of positions, in stretches that matter and in reaches of contact.
#define STRETCH_SCALE (1e-4 / STAGE_RTOL)
#define REACH_SCALE (0.02 / STAGE_RTOL)
#define DRAG_PER_STEP 0.03 // the most that an explicit step may be, times the drag rate
#define PHASE_PER_STEP 0.4 // rad, of the slowest stretch, before a model's strictness
#define BOUNCE_SHARE 0.25  // of BDF's tolerances, where nodes bounce off a barrier

// The method.
#define RINGING 0.05         // the damping ratio below which the slowest mode rings
#define MOST_STEPS 3e5       // explicit ones, that a scene which rings may take
#define MOST_RIGID_STEPS 3e4 // the same, for one that does not but has impulses

// How a case starts.
typedef struct {
  TypicalScales typical;
  double gap;         // the least between different things, as far as it is known
  double speed;       // at which they may strike
  double compression; // of the smallest body, m
} Outset;

static double total_mass(const Nodes *n) {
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
  return load / total_mass(n);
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

// Among the touches at the start, within bodies or between different things.
static double least_gap(const Collider *c, bool is_inner) {
  double least = is_inner ? INFINITY : obstacles_gap(c, 0);
  const Touch *touch;
  FOR_TOUCHES(touch, c)
  if (is_inner ==
      (touch->count > 1 && c->nodes->body[touch->nodes[0]] == c->nodes->body[touch->nodes[3]]))
    least = fmin(least, touch->gap);
  return least;
}

// Else a lone body starts just where the plane begins to act.
static bool is_placed(const StageParams *p) {
  return p->scene.is_given || !isnan(p->initial_gap) || !isnan(p->initial_position[2]);
}

double stage_striking_speed(const MeshStage *s) {
  const Collider *c = &s->motion.collider;
  const double gap = is_placed(s->params) ? least_gap(c, false) : 0;
  const double drop = c->nodes->nbodies > 1 ? fmin(gap, c->size) : isinf(gap) ? 0 : gap;
  return fmax(stage_given_speed(s), sqrt(2 * stage_acceleration(s) * drop));
}

// A blow strains a body by its speed over that of waves. Between two supports, a drive may build up
// far more, however slow it is.
static Outset outset_of(const MeshStage *s, TypicalScales typical, double last_time) {
  const Collider *c = &s->motion.collider;
  const double speed = fmax(typical.speed, stage_striking_speed(s));
  double travel = obstacles_bounds(s, last_time).change;
  for (size_t d = 0; d < s->ncourses; d++)
    travel = fmax(travel, course_travel(&s->courses[d], last_time));
  const double pressed = s->ncourses + c->nobstacles > 1 || s->has_abutment ? travel : 0;
  return (Outset){
      typical, least_gap(c, false), speed,
      fmax(speed / typical.wave_speed * c->size, fmin(pressed, PRESSED_STRAIN * c->size))};
}

// Stiff solids deform so little that a share of their size is too coarse a distance.
static void choose_distance(MeshStage *s, const Outset *o) {
  Collider *c = &s->motion.collider;
  const double inner_gap = least_gap(c, true);
  if (!isnan(s->params->contact.distance)) {
    s->warnings |= isfinite(inner_gap) ? WARN_TOUCHES_ITSELF : 0;
    return;
  }
  const double fall = sqrt(stage_acceleration(s) * c->size) / o->typical.wave_speed * c->size;
  const double wanted =
      fmax(COMPRESSION_SHARE * fmax(o->compression, fall), LEAST_DISTANCE * c->size);
  c->law.distance =
      fmin(c->law.distance, fmin(inner_gap / 2, c->nodes->is_continuum ? wanted : INFINITY));
}

static void set_down(MeshStage *s, double gap) {
  Nodes *n = &s->motion.nodes;
  const double shift = gap - s->bodies[0]->initial_gap;
  for (size_t i = 0; i < n->count; i++)
    n->now[i].x[2] = n->start[i][2] += shift;
  s->bodies[0]->initial_position[2] += shift;
  s->bodies[0]->initial_gap = gap;
}

// The least distance between the boxes round two bodies, where those are apart.
static double gap_between_bodies(const Nodes *n) {
  SCOPED Arena scratch = {0};
  BoundingBox *boxes = ARENA_NEW(&scratch, BoundingBox, n->nbodies);
  for (size_t b = 0; b < n->nbodies; b++)
    boxes[b] = box_empty();
  for (size_t i = 0; i < n->count; i++)
    boxes[n->body[i]] = box_with(boxes[n->body[i]], n->start[i]);
  double least = INFINITY;
  for (const BoundingBox *a = boxes; a < boxes + n->nbodies; a++)
    for (const BoundingBox *b = boxes; b < a; b++) {
      const double gap =
          norm(lanes_max(lanes_max(a->low - b->high, b->low - a->high), lanes_all(0)));
      least = gap > 0 ? fmin(least, gap) : least;
    }
  return least;
}

// Contact must not press at the start, nor cut a fall short. A body that starts fast, or sags by
// more than it falls, counts as falling from that much higher.
static void choose_reach(MeshStage *s, const Outset *o) {
  Collider *c = &s->motion.collider;
  const bool is_automatic = isnan(s->params->contact.distance);
  const double g = stage_acceleration(s), given = stage_given_speed(s);
  c->reach = c->inner_reach = (s->params->law == LAW_IMPULSES ? HELD_GAP : 1) * c->law.distance;
  if (!is_placed(s->params)) {
    // If nothing brings it to the plane, it has the whole distance in which to swell or ring.
    const bool floats = g == 0 && s->params->initial_velocity[2] >= 0;
    set_down(s, floats ? c->law.distance : c->reach);
    return;
  }
  if (is_automatic && g > 0) {
    const double transit = c->size / o->typical.wave_speed;
    const double fall = fmin(o->gap, fmax(gap_between_bodies(c->nodes), c->law.distance));
    const double height = fall + given * given / (2 * g) + g * transit * transit;
    c->reach = fmin(c->reach, fmax(FALL_SHARE * height, LEAST_REACH * c->size));
  }
  s->motion.landing_time = g > 0 && isfinite(o->gap) ? fmax(sqrt(2 * o->gap / g), given / g) : 0;
  if (is_automatic || s->params->law == LAW_IMPULSES)
    c->reach = fmin(c->reach, o->gap);
  s->starts_pressed = o->gap < c->reach;
}

// The stiffness at which a barrier with the outer reach bears the node's share of the typical force
// at a small depth, and can stop the node within half the reach. Its force is about
// 3 stiffness depth^2 / reach. Point masses keep their energy in it, so it must be no harder than
// their springs, or they would rattle.
static double barrier_for(const Collider *c, const Outset *o, int node) {
  const Nodes *n = c->nodes;
  const double wave_speed = o->typical.wave_speed, mass = n->mass[node];
  double impedance = n->impedance[node], depth = BARRIER_DEPTH * o->compression;
  if (n->is_continuum) {
    const double area = surface_area_at(&c->surface, n, node)[3];
    impedance *= area > 0 ? area : pow(mass * wave_speed / impedance, 2.0 / 3);
  } else if (impedance > 0) {
    depth = fmax(depth, o->speed * mass / impedance);
  }
  depth = fmin(depth, c->reach / 2);
  const double force = impedance * wave_speed * o->compression / c->size;
  return fmax(force * c->reach / (3 * depth * depth),
              2 * mass * o->speed * o->speed / (c->reach * c->reach));
}

static void choose_stiffness(Collider *c, const Outset *o) {
  const Nodes *n = c->nodes;
  double mean = 0;
  for (size_t i = 0; i < n->count; i++)
    mean += (n->portion[i] = barrier_for(c, o, (int)i)) / (double)n->count;
  for (size_t i = 0; i < n->count; i++)
    n->portion[i] /= mean;
  c->law.stiffness = mean * c->reach / c->law.distance;
}

// The lumped masses of a continuum must not bounce off an automatic barrier, nor any off one that
// stands in for impulses. The damping for a restitution e is that of Flores and others (2011).
static void choose_barrier(MeshStage *s, const Outset *o) {
  Motion *m = &s->motion;
  TouchLaw *law = &m->collider.law;
  const bool has_impulses = s->params->law == LAW_IMPULSES;
  const bool is_automatic = has_impulses || isnan(law->stiffness);
  const bool is_dead = is_automatic && m->nodes.is_continuum && isnan(law->damping);
  const double e = has_impulses ? law->restitution : is_dead ? 0 : 1;
  if (is_automatic)
    choose_stiffness(&m->collider, o);
  if (has_impulses || isnan(law->damping))
    law->damping = 8 * (1 - e) / (5 * fmax(e, DEAD_RESTITUTION) * o->speed);
  m->blows = (Blows){&m->collider, .spread = is_automatic ? 1 + 2 * e : 0,
                     .paid = PAID_SHARE * total_mass(&m->nodes) * o->speed};
}

// Flat meshes must slide as planes under their steady loads. Where nothing damps the nodes, any
// energy that contact brings them stays, so that is all that flatness is granted.
static double deep_share(const MeshStage *s) {
  const Collider *c = &s->motion.collider;
  const Nodes *n = c->nodes;
  if (s->motion.blows.spread == 1 || s->params->law == LAW_IMPULSES)
    return DEEP_IF_DEAD;
  if (!s->motion.is_marched || c->law.damping > 0)
    return DEEP;
  const double load = stage_acceleration(s) * total_mass(n) / pow((double)n->count, 2.0 / 3);
  const double resting = sqrt(load / (3 * c->law.stiffness * c->law.distance));
  return fmin(fmax(DEEP_OVER_RESTING * resting, LEAST_DEEP), DEEP);
}

// The spring of friction holds at any speed. So unless the two coefficients differ, the damper need
// not be as stiff as a small static_speed would make it.
static void choose_friction(TouchLaw *law, double speed, double length) {
  law->static_speed = given_or(
      law->static_speed, fmin(STATIC_SHARE * speed, law->dynamic_speed / DYNAMIC_OVER_STATIC));
  law->dynamic_speed = given_or(law->dynamic_speed, DYNAMIC_OVER_STATIC * law->static_speed);
  law->stick_speed = law->static_friction == law->dynamic_friction
                         ? fmax(law->static_speed, SLIP_SHARE * speed)
                         : law->static_speed;
  law->stick_distance = STICK_SHARE * length;
}

// What limits an explicit step at the default rtol, beside stability: the accuracy of a fall, and
// of drag.
static double longest_step(const MeshStage *s) {
  const Collider *c = &s->motion.collider;
  const Nodes *n = c->nodes;
  double longest = sqrt(2 * STAGE_RTOL * c->size / stage_acceleration(s));
  for (size_t b = 0; b < n->nbodies; b++)
    longest = fmin(longest, DRAG_PER_STEP / s->bodies[b]->drag_rate);
  return longest;
}

// The steps must follow a barrier that gives energy back, or whose own force is wanted. At 1 m/s it
// stops a node within the depth at which stiffness depth^3 / reach is the node's energy.
static double barrier_step(const Motion *m) {
  const Collider *c = &m->collider;
  if (c->law.is_rigid || m->blows.spread == 1)
    return INFINITY;
  const double energy = total_mass(&m->nodes) / (double)m->nodes.count / 2;
  return cbrt(energy * c->reach * c->reach / (c->law.stiffness * c->law.distance)) / STEPS_PER_STOP;
}

static bool is_overdamped(FastestMode mode) {
  return mode.damping > 2 * sqrt(mode.stiffness);
}

// Of the slowest stretch, roughly, in rad/s.
static double slowest_frequency(const MeshStage *s, const Outset *o) {
  double size = 0;
  for (size_t b = 0; b < s->motion.nodes.nbodies; b++)
    size = fmax(size, s->sizes[b]);
  return M_PI / 2 * o->typical.wave_speed / size;
}

// BDF damps what rings, and explicit steps are as short as the fastest mode however little that
// moves. A scene is stiff if that mode is overdamped, and its slowest stretch is damped too. The
// choice must not depend on rtol, or a check would compare two methods.
static bool marches(const MeshStage *s, const Outset *o, FastestMode fastest, double step,
                    const Layout *asked) {
  if (asked->must_march || asked->must_not_march)
    return asked->must_march;
  double drag_rate = INFINITY;
  for (size_t b = 0; b < s->motion.nodes.nbodies; b++)
    drag_rate = fmin(drag_rate, s->bodies[b]->drag_rate);
  const double slowest = slowest_frequency(s, o);
  const double damping_time = fastest.stiffness > 0 ? fastest.damping / fastest.stiffness : 0;
  const bool rings =
      !is_overdamped(fastest) || (damping_time * slowest + drag_rate / slowest) / 2 < RINGING;
  const double steps = asked->last_time / step * sqrt(o->typical.strictness);
  return steps <= (rings ? MOST_STEPS : s->params->law == LAW_IMPULSES ? MOST_RIGID_STEPS : 0);
}

static void choose_method(MeshStage *s, const Outset *o, const Layout *asked) {
  Motion *m = &s->motion;
  Collider *c = &m->collider;
  m->is_marched = true; // The forces are wanted without those of contact.
  collider_accept(c, 0);
  motion_find_forces(m, 0);
  const FastestMode fastest = motion_fastest_mode(m);
  m->longest_step = longest_step(s);
  const double step = fmin(mode_stable_step(fastest), m->longest_step);
  m->is_marched = c->looks_ahead = marches(s, o, fastest, step, asked);
  // Among a few masses the fastest mode is the motion itself, which a stable step does not resolve.
  m->longest_step = fmin(m->longest_step, PHASE_PER_STEP / slowest_frequency(s, o));
  m->blows.bounces = m->blows.spread > 1 && (m->is_marched || !is_overdamped(fastest));
  c->deep = deep_share(s);
  c->law.is_rigid = m->is_marched && s->params->law == LAW_IMPULSES;
  const double ahead =
      m->is_marched ? fmin(STEPS_AHEAD * o->speed * step, MOST_RANGE * c->size) : 0;
  c->range = fmax(c->law.distance, c->inner_reach + ahead);
  c->has_searched = false;
  m->barrier_step = barrier_step(m) * fmax(sqrt(o->typical.strictness) / MOST_REFINED, 1);
  m->reopened_gap = m->nodes.is_continuum ? REOPENED_SHARE * c->reach : INFINITY;
}

// A slow drive starts with a jolt whose waves are faint beside the stress that it builds up. BDF
// must measure them by that stress, or it would follow them for millions of steps.
static void set_tolerances(MeshStage *s, const Outset *o, double rtol) {
  const TypicalScales typical = o->typical;
  const double size = s->motion.collider.size;
  const double built_up =
      s->motion.is_marched ? 0 : fmin(o->compression, typical.elastic_limit * size);
  const double wave = fmax(typical.speed, typical.wave_speed * built_up / size);
  Motion *m = &s->motion;
  TouchLaw *law = &m->collider.law;
  const double length = fmin(size, STRETCH_SCALE * fmax(typical.stretch, built_up));
  choose_friction(law, typical.speed, length);
  const double rubbing = touch_has_friction(law) ? FRICTION_SCALE * law->stick_speed : INFINITY;
  const Particle scale = {lanes_all(fmin(length, REACH_SCALE * m->collider.reach)),
                          lanes_all(fmin(SPEED_SCALE * wave, rubbing))};
  Particle *scales = ARENA_NEW(m->nodes.arena, Particle, m->nodes.capacity);
  for (size_t i = 0; i < m->nodes.capacity; i++)
    scales[i] = scale;
  s->layout->scale = (const double *)scales;
  m->position_tolerance = rtol * scale.x[0];
  m->velocity_tolerance = rtol * scale.v[0];
  const double least =
      fmax(stage_given_speed(s), stage_acceleration(s) * m->collider.size / typical.wave_speed);
  s->most_motion = (least > 0 && built_up == 0 ? least : wave) / (STAGE_RTOL * scale.v[0]);
  s->tolerance_share = 1;
  m->step_share = fmin(1, sqrt(rtol / STAGE_RTOL));
  m->longest_step *= sqrt(rtol / STAGE_RTOL);
}

// BDF's errors are root mean squares over all nodes, which would hide those of a small body.
static double dilution(const Nodes *n) {
  SCOPED Arena scratch = {0};
  double *counts = ARENA_NEW(&scratch, double, n->nbodies), fewest = (double)n->count;
  for (size_t i = 0; i < n->count; i++)
    counts[n->body[i]] += n->inverse_mass[i] > 0;
  for (size_t b = 0; n->nbodies > 1 && b < n->nbodies; b++)
    fewest = counts[b] > 0 ? fmin(fewest, counts[b]) : fewest;
  return sqrt((double)n->count / fewest);
}

// Each bounce of a node costs BDF a little momentum, always of one sign.
static double bdf_share(const Motion *m) {
  const bool can_touch = m->collider.nobstacles || m->nodes.nbodies > 1;
  return (m->blows.bounces && can_touch ? BOUNCE_SHARE : 1) / dilution(&m->nodes);
}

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
  const Outset outset = outset_of(s, typical, layout->last_time);
  choose_distance(s, &outset);
  choose_reach(s, &outset);
  choose_barrier(s, &outset);
  choose_method(s, &outset, layout);
  const double threshold =
      given_or(s->params->impact_threshold,
               THRESHOLD_SHARE * total_mass(n) * typical.speed * typical.speed / m->collider.size);
  *layout = (Layout){.form = FORM_MESH,
                     .nstate = n->count * PARTICLE_VALUES,
                     .max_state = n->capacity * PARTICLE_VALUES,
                     .impact_threshold = has_readable_impacts(s) ? threshold : NAN,
                     .is_marched = m->is_marched};
  s->layout = layout;
  set_tolerances(s, &outset, rtol);
  stage_tighten(s, (m->is_marched ? 1 : bdf_share(m)) / typical.strictness);

  StageParams *stored = memcpy(params, s->bodies[0], params_size);
  stored->contact = m->collider.law;
  stored->impact_threshold = threshold;
}

void stage_tighten(MeshStage *s, double share) {
  Motion *m = &s->motion;
  double *scales = (double *)s->layout->scale; // they are this file's own
  for (size_t i = 0; i < s->layout->max_state; i++)
    scales[i] *= share;
  m->position_tolerance *= share;
  m->velocity_tolerance *= share;
  m->step_share *= sqrt(share);
  m->longest_step *= sqrt(share);
}
