// Chooses the distance at which contact acts, and the stiffness and damping of the barrier, where
// the study does not give them.
#include "physics/deformable/settings.h"

// The contact distance of a continuum is this share of its expected compression.
#define COMPRESSION_SHARE 0.2
// That distance is at least this share of the smallest body's size.
#define LEAST_DISTANCE 1e-5
// Impulses stop an approach at this share of the contact distance.
#define HELD_GAP 0.5
// Contact may shorten a fall by at most this share of its height.
#define FALL_SHARE 0.015
// That rule never takes the reach below this share of the smallest body's size.
#define LEAST_REACH 1e-7
// Under the typical force, a node enters the barrier by this share of the body's compression.
#define BARRIER_DEPTH 0.01
// The damping is that of at least this restitution, since a restitution of 0 would need infinite
// damping.
#define DEAD_RESTITUTION 0.05
// An impulse below this share of the typical momentum is dropped from the output (see blows.h).
#define PAID_SHARE 1e-12

// Stiff solids deform so little that a share of their size is too coarse a distance.
static void choose_distance(MeshStage *s, const StartEstimate *start) {
  Collider *c = &s->motion.collider;
  const double inner_gap = settings_least_gap(c, true);
  if (!isnan(s->params->contact.distance)) {
    s->warnings |= isfinite(inner_gap) ? WARN_TOUCHES_ITSELF : 0;
    return;
  }
  const double fall = sqrt(stage_acceleration(s) * c->size) / start->typical.wave_speed * c->size;
  const double wanted =
      fmax(COMPRESSION_SHARE * fmax(start->compression, fall), LEAST_DISTANCE * c->size);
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
static void choose_reach(MeshStage *s, const StartEstimate *start) {
  Collider *c = &s->motion.collider;
  const bool is_automatic = isnan(s->params->contact.distance);
  const double g = stage_acceleration(s), given = stage_given_speed(s);
  c->reach = c->inner_reach = (s->params->law == LAW_IMPULSES ? HELD_GAP : 1) * c->law.distance;
  if (!settings_is_placed(s->params)) {
    // If nothing brings it to the plane, it has the whole distance in which to swell or ring.
    const bool floats = g == 0 && s->params->initial_velocity[2] >= 0;
    set_down(s, floats ? c->law.distance : c->reach);
    return;
  }
  if (is_automatic && g > 0) {
    const double transit = c->size / start->typical.wave_speed;
    const double fall = fmin(start->gap, fmax(gap_between_bodies(c->nodes), c->law.distance));
    const double height = fall + given * given / (2 * g) + g * transit * transit;
    c->reach = fmin(c->reach, fmax(FALL_SHARE * height, LEAST_REACH * c->size));
  }
  s->motion.landing_time =
      g > 0 && isfinite(start->gap) ? fmax(sqrt(2 * start->gap / g), given / g) : 0;
  if (is_automatic || s->params->law == LAW_IMPULSES)
    c->reach = fmin(c->reach, start->gap);
  s->starts_pressed = start->gap < c->reach;
}

// The stiffness at which a barrier with the outer reach bears the node's share of the typical force
// at a small depth, and can stop the node within half the reach. Its force is about
// 3 stiffness depth^2 / reach. Point masses keep their energy in it, so it must be no harder than
// their springs, or they would rattle.
static double barrier_for(const Collider *c, const StartEstimate *start, int node) {
  const Nodes *n = c->nodes;
  const double wave_speed = start->typical.wave_speed, mass = n->mass[node];
  double impedance = n->impedance[node], depth = BARRIER_DEPTH * start->compression;
  if (n->is_continuum) {
    const double area = surface_area_at(&c->surface, n, node)[3];
    impedance *= area > 0 ? area : pow(mass * wave_speed / impedance, 2.0 / 3);
  } else if (impedance > 0) {
    depth = fmax(depth, start->speed * mass / impedance);
  }
  depth = fmin(depth, c->reach / 2);
  const double force = impedance * wave_speed * start->compression / c->size;
  return fmax(force * c->reach / (3 * depth * depth),
              2 * mass * start->speed * start->speed / (c->reach * c->reach));
}

static void choose_stiffness(Collider *c, const StartEstimate *start) {
  const Nodes *n = c->nodes;
  double mean = 0;
  for (size_t i = 0; i < n->count; i++)
    mean += (n->portion[i] = barrier_for(c, start, (int)i)) / (double)n->count;
  for (size_t i = 0; i < n->count; i++)
    n->portion[i] /= mean;
  c->law.stiffness = mean * c->reach / c->law.distance;
}

// The lumped masses of a continuum must not bounce off an automatic barrier, nor any off one that
// stands in for impulses. The damping for a restitution e is that of Flores and others (2011).
static void choose_barrier(MeshStage *s, const StartEstimate *start) {
  Motion *m = &s->motion;
  TouchLaw *law = &m->collider.law;
  const bool has_impulses = s->params->law == LAW_IMPULSES;
  const bool is_automatic = has_impulses || isnan(law->stiffness);
  const bool is_dead = is_automatic && m->nodes.is_continuum && isnan(law->damping);
  const double e = has_impulses ? law->restitution : is_dead ? 0 : 1;
  if (is_automatic)
    choose_stiffness(&m->collider, start);
  if (has_impulses || isnan(law->damping))
    law->damping = 8 * (1 - e) / (5 * fmax(e, DEAD_RESTITUTION) * start->speed);
  m->blows = (Blows){&m->collider, .spread = is_automatic ? 1 + 2 * e : 0,
                     .paid = PAID_SHARE * settings_total_mass(&m->nodes) * start->speed};
}

void settings_choose_contact(MeshStage *s, const StartEstimate *start) {
  choose_distance(s, start);
  choose_reach(s, start);
  choose_barrier(s, start);
}
