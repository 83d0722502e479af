// Predicts where a body will be touched, and the radius of each patch, so that its mesh can be
// refined there.
//
// The formulas are from Johnson, Contact Mechanics (1985), chapters 4, 6 and 11. With the relative
// curvature 1/R and the contact modulus E, a patch of radius a has
//
//   approach = a^2 / R,   force = 4 E a^3 / (3 R),   energy = 8 E a^5 / (15 R^2).
#include "physics/scene/forecast.h"

#include "base/drive/interval.h"
#include "physics/scene/landing.h"

enum { MOST_ADVANCES = 200, MOST_DRIVEN_ADVANCES = 20000, PATH_SAMPLES = 32 };
enum { DRIVE_SAMPLES = 509 }; // A prime, so that they seldom fall in step with a swing.
#define HARDNESS 2.8          // The mean pressure of a plastic dent, in yield stresses.
#define SUDDEN_LOAD 2.5 // The peak force under a load that is applied at once, over that load.
#define GRAZE                                                                                      \
  0.05 // A driven ball that dips in by less than this share of its radius may be missed.
#define NEARBY 0.05    // A static body may close a gap of this share of its size by bending.
#define OPPOSED (-0.5) // The cosine between the normals of two obstacles that squeeze a body.

// A body or an obstacle, taken as rigid. The shape of a mesh is not looked at.
typedef struct {
  enum { FIGURE_PLANE, FIGURE_SPHERE, FIGURE_BOX, FIGURE_MESH } kind;
  Vec3 center, normal, half_edges;
  Mat3 turn;
  double radius, size;
  double compliance, inverse_mass; // In 1/Pa and 1/kg. Both are 0 for an obstacle.
  double bending;                  // Roughly, its deflection per force as a whole, in m/N.
  double hardness;
  bool is_held;
  Vec3 drift;                  // The velocity that is prescribed.
  const Drive *drive;          // A prescribed motion that adds to that drift.
  Vec3 velocity, acceleration; // Its free flight.
  Vec3 load;
  double pressure_load; // Its direction is not known.
} Figure;

// How far the drive has moved a figure by that time.
INLINE Vec3 driven_shift(const Figure *f, double t) {
  double now[3] = {0}, start[3] = {0};
  drive_value(f->drive, t, NULL, now);
  drive_value(f->drive, 0, NULL, start);
  return vec3(given_or(now[0] - start[0], 0), given_or(now[1] - start[1], 0),
              given_or(now[2] - start[2], 0));
}

INLINE Vec3 driven_velocity(const Figure *f, double t) {
  double value[3], rate[3] = {0};
  drive_motion(f->drive, t, value, rate, NULL);
  return vec3_load(rate);
}

static Figure obstacle_figure(const ObstacleKeys *keys) {
  const Vec3 normal = vec3_load(keys->normal), velocity = vec3_load(keys->velocity);
  return (Figure){keys->shape == OBSTACLE_PLANE    ? FIGURE_PLANE
                  : keys->shape == OBSTACLE_SPHERE ? FIGURE_SPHERE
                                                   : FIGURE_MESH,
                  vec3_load(keys->center),
                  normal / norm(normal),
                  .radius = keys->radius,
                  .hardness = INFINITY,
                  .is_held = true,
                  .drift = velocity,
                  .drive = keys->center_drive,
                  .velocity = velocity};
}

static double volume_of(const VolumeShape *s) {
  const double inner = s->shape == VOLUME_HOLLOW_SPHERE ? s->inner_radius : 0;
  return s->shape == VOLUME_BOX ? s->edges[0] * s->edges[1] * s->edges[2]
                                : 4 * M_PI / 3 * (pow(s->radius, 3) - pow(inner, 3));
}

// A beam deflects by L^3 / (E w t^3) per force, within a factor of 4 or so for common supports. A
// spherical shell does by 0.4 R / (E t^2), after Reissner.
static double bending_of(const VolumeShape *s, double modulus) {
  if (s->shape != VOLUME_BOX)
    return s->shape == VOLUME_HOLLOW_SPHERE
               ? 0.4 * s->radius / (modulus * pow(s->radius - s->inner_radius, 2))
               : 0;
  const double length = fmax(fmax(s->edges[0], s->edges[1]), s->edges[2]),
               thickness = fmin(fmin(s->edges[0], s->edges[1]), s->edges[2]);
  return pow(length, 4) / (modulus * volume_of(s) * thickness * thickness);
}

static void add_regions(const Scene *scene, size_t body, const SceneOutliner *outliner, Figure *f) {
  for (const SceneItem *item = scene->regions.items;
       item && item < scene->regions.items + scene->regions.count; item++) {
    if (region_body(scene, item) != body)
      continue;
    const RegionOutline region = outliner->region(item->values);
    f->is_held |= region.is_held;
    f->drive = region.displacement ? region.displacement : f->drive;
    f->load += region.force;
    f->pressure_load += fabs(region.pressure) * f->size * f->size / 4;
    if (norm(region.velocity) > norm(f->drift))
      f->drift = region.velocity;
  }
}

static Figure body_figure(const Scene *scene, size_t body, const SceneOutliner *outliner) {
  const BodyOutline b = outliner->body(scene, body);
  const VolumeShape *s = &b.shape;
  const bool is_box = s->shape == VOLUME_BOX, is_mesh = s->shape == VOLUME_MESH;
  const double mass = b.density * volume_of(s);
  Figure f = {is_box    ? FIGURE_BOX
              : is_mesh ? FIGURE_MESH
                        : FIGURE_SPHERE,
              outline_center(&b),
              .half_edges = vec3_load(s->edges) / 2,
              .turn = rotation(b.rotation),
              .radius = s->radius,
              .size = is_box ? norm(vec3_load(s->edges)) : 2 * s->radius,
              .compliance = (1 - b.poisson_ratio * b.poisson_ratio) / b.young_modulus,
              .bending = bending_of(s, b.young_modulus),
              .hardness = b.yield_stress > 0 ? HARDNESS * b.yield_stress : INFINITY,
              .load = mass * b.gravity + b.force};
  add_regions(scene, body, outliner, &f);
  f.velocity = b.velocity + f.drift;
  if (!f.is_held && !outliner->is_static) {
    f.inverse_mass = is_mesh ? 0 : 1 / mass;
    f.acceleration = f.load / mass;
  }
  return f;
}

typedef struct {
  double gap;
  Vec3 normal; // It points into the first figure.
} Separation;

// From a sphere to a plane, a sphere or a box.
static Separation separation_of_ball(const Figure *ball, const Figure *other, const Vec3 *offset) {
  if (other->kind == FIGURE_PLANE)
    return (Separation){dot(*offset, other->normal) - ball->radius, other->normal};
  Vec3 out = *offset;
  if (other->kind == FIGURE_BOX) {
    out = apply_t(other->turn, out);
    for (int k = 0; k < 3; k++)
      out[k] = copysign(fmax(fabs(out[k]) - other->half_edges[k], 0), out[k]);
    out = apply(other->turn, out);
  }
  const double distance = norm(out);
  const double gap = distance - ball->radius - (other->kind == FIGURE_BOX ? 0 : other->radius);
  return distance > 0 ? (Separation){gap, out / distance} : (Separation){gap, {0, 0, 1}};
}

// `offset` leads from the other's centre to that of the body.
static Separation separation_of(const Figure *body, const Figure *other, const Vec3 *offset) {
  if (body->kind == FIGURE_SPHERE)
    return separation_of_ball(body, other, offset);
  const Separation reverse = separation_of_ball(other, body, (Vec3[]){-*offset});
  return (Separation){reverse.gap, -reverse.normal};
}

// The point of the body's surface that is nearest to the other.
INLINE Vec3 nearest_point(const Figure *body, const Figure *other, Vec3 offset) {
  if (body->kind == FIGURE_SPHERE)
    return -body->radius * apply_t(body->turn, separation_of(body, other, &offset).normal);
  Vec3 point = apply_t(body->turn, -offset);
  for (int k = 0; k < 3; k++)
    point[k] = fmin(fmax(point[k], -body->half_edges[k]), body->half_edges[k]);
  return point;
}

static double radius_of(const Figure *body, const Figure *other) {
  return 1 / ((body->kind == FIGURE_SPHERE ? 1 / body->radius : 0) +
              (other->kind == FIGURE_SPHERE ? 1 / other->radius : 0));
}

static double radius_under(const Figure *body, const Figure *other, double force) {
  return cbrt(0.75 * force * radius_of(body, other) * (body->compliance + other->compliance));
}

// The steady velocity that would bring a figure to the farthest point of its drive at the same
// time.
INLINE Vec3 driven_way(const Figure *f, double last_time) {
  Vec3 farthest = {0}, way = {0};
  for (int i = 1; f->drive && i <= DRIVE_SAMPLES; i++) {
    const double t = last_time * i / DRIVE_SAMPLES;
    const Vec3 shift = driven_shift(f, t);
    if (norm(shift) > norm(farthest)) {
      farthest = shift;
      way = shift / t;
    }
  }
  return way;
}

// Nothing is known of a mesh's shape, so a ball takes it for a wall across its way.
static void face_mesh(const Figure *ball, Figure *mesh, double last_time) {
  Vec3 way = ball->velocity - mesh->velocity;
  if (norm(way) == 0)
    way = ball->acceleration - mesh->acceleration;
  if (norm(way) == 0)
    way = driven_way(ball, last_time) - driven_way(mesh, last_time);
  if (norm(way) == 0)
    return;
  mesh->kind = FIGURE_PLANE;
  mesh->normal = -way / norm(way);
  mesh->center = ball->center - ball->radius * mesh->normal;
}

// How two figures stand at one time of their free flight, with their drives.
typedef struct {
  Vec3 offset, normal;
  double gap;
  double speed, driven_speed; // At which the gap closes: by the flight, and by the drives.
  double pull;                // The acceleration that closes it, or 0.
} Standing;

static Standing standing_at(const Figure *body, const Figure *other, double t) {
  const Vec3 v = body->velocity - other->velocity, a = body->acceleration - other->acceleration;
  const Vec3 offset = body->center - other->center + t * v + t * t / 2 * a +
                      (driven_shift(body, t) - driven_shift(other, t));
  const Separation s = separation_of(body, other, &offset);
  return (Standing){offset,
                    s.normal,
                    s.gap,
                    -dot(v + t * a, s.normal),
                    dot(driven_velocity(other, t) - driven_velocity(body, t), s.normal),
                    fmax(-dot(a, s.normal), 0)};
}

static bool is_touch(const Standing *e, double radius) {
  const double speed = e->speed + e->driven_speed;
  return e->gap <= 1e-9 * radius && (speed >= 0 || speed * speed <= 1e-6 * radius * e->pull);
}

// The time of the first touch without drives, or infinity. No advance can pass it.
static double touch_in_flight(const Figure *body, const Figure *other, double last_time) {
  double t = 0;
  for (int i = 0; i < MOST_ADVANCES && t <= last_time; i++) {
    const Standing e = standing_at(body, other, t);
    if (e.speed <= 0 && e.pull == 0)
      break;
    if (is_touch(&e, radius_of(body, other)))
      return t;
    const double gap = fmax(e.gap, 0), root = sqrt(e.speed * e.speed + 2 * e.pull * gap);
    t += e.speed > 0 ? 2 * gap / (e.speed + root) : (root - e.speed) / e.pull;
  }
  return INFINITY;
}

// The same with drives. An advance may pass the touch by a little, and bisection then finds it.
static double touch_when_driven(const Figure *body, const Figure *other, double last_time) {
  const double radius = radius_of(body, other);
  const double fastest = norm(body->velocity - other->velocity) +
                         last_time * norm(body->acceleration - other->acceleration) +
                         drive_bounds(body->drive).rate + drive_bounds(other->drive).rate;
  const double least = fmin(last_time / DRIVE_SAMPLES, GRAZE * radius / fastest);
  double before = 0, t = 0;
  for (int i = 0;; i++) {
    const Standing e = standing_at(body, other, t);
    if (i ? e.gap <= 0 : is_touch(&e, radius))
      break;
    if (t == last_time || i == MOST_DRIVEN_ADVANCES)
      return INFINITY;
    before = t;
    t = fmin(t + fmax(e.gap / fastest, least), last_time);
  }
  while (t - before > 1e-12 * least + 1e-15 * t) {
    const double middle = (before + t) / 2;
    *(standing_at(body, other, middle).gap > 0 ? &before : &t) = middle;
  }
  return t;
}

// A drive may strike harder later on, so its greatest speed along the normal counts.
static double greatest_driven_speed(const Figure *body, const Figure *other, const Vec3 *normal,
                                    Interval times) {
  double most = 0;
  for (int i = 0; (body->drive || other->drive) && i <= DRIVE_SAMPLES; i++) {
    const double t = times.low + interval_width(times) * i / DRIVE_SAMPLES;
    most = fmax(most, dot(driven_velocity(other, t) - driven_velocity(body, t), *normal));
  }
  return most;
}

static void forecast_impact(const Figure *body, const Figure *other, double last_time,
                            ContactForecast *out) {
  const double R = radius_of(body, other), inverse_mass = body->inverse_mass + other->inverse_mass;
  if (!(inverse_mass > 0)) // In statics too, whose drives have no velocities.
    return;
  const double t =
      (body->drive || other->drive ? touch_when_driven : touch_in_flight)(body, other, last_time);
  if (isinf(t))
    return;
  const Standing e = standing_at(body, other, t);
  const double fastest =
      e.speed + greatest_driven_speed(body, other, &e.normal, (Interval){t, last_time});
  const double energy = fastest * fastest / (2 * inverse_mass);
  const double elastic =
      pow(15.0 / 8 * energy * R * R * (body->compliance + other->compliance), 0.2);
  const double plastic = pow(4 * energy * R / (M_PI * fmin(body->hardness, other->hardness)), 0.25);
  out->least = out->most =
      fmax(fmax(elastic, plastic), radius_under(body, other, SUDDEN_LOAD * e.pull / inverse_mass));
  out->from = out->to = nearest_point(body, other, e.offset);
}

// The closest that the prescribed motions alone bring the two, and the track of their overlap.
static Separation follow_drift(const Figure *body, const Figure *other, double last_time,
                               ContactForecast *out) {
  Separation closest = {.gap = INFINITY};
  const int count = body->drive || other->drive ? DRIVE_SAMPLES : PATH_SAMPLES;
  for (int i = 0; i <= count; i++) {
    const double t = last_time * i / count;
    const Vec3 offset = body->center - other->center + t * (body->drift - other->drift) +
                        (driven_shift(body, t) - driven_shift(other, t));
    const Separation s = separation_of(body, other, &offset);
    if (closest.gap >= 0 && s.gap < closest.gap)
      out->from = out->to = nearest_point(body, other, offset);
    if (s.gap < 0)
      out->to = nearest_point(body, other, offset);
    if (s.gap < closest.gap)
      closest = s;
  }
  return closest;
}

// A sphere may share the overlap with a second patch, and the whole body may bend away from it.
static void widen_by_overlap(const Figure *body, const Figure *other, double overlap,
                             ContactForecast *out) {
  const double most = sqrt(radius_of(body, other) * overlap);
  const double shared = body->kind == FIGURE_SPHERE ? M_SQRT1_2 * most : most;
  out->least = fmax(out->least, fmin(shared, radius_under(body, other, overlap / body->bending)));
  out->most = fmax(out->most, most);
}

static void widen_by_load(const Figure *body, const Figure *other, double last_time,
                          ContactForecast *out) {
  const double force = last_time * norm(body->load), more = last_time * body->pressure_load;
  out->least = fmax(out->least, radius_under(body, other, force + more / 10));
  out->most = fmax(out->most, radius_under(body, other, force + more));
}

static double overlap_of(const Figure *body, const Separation *closest, size_t count, size_t i) {
  double overlap = body->is_held ? -closest[i].gap : 0;
  for (size_t j = 0; j < count; j++)
    if (dot(closest[i].normal, closest[j].normal) < OPPOSED)
      overlap = fmax(overlap, -closest[i].gap - closest[j].gap);
  return overlap;
}

ContactForecast *forecast_contacts(const Scene *scene, size_t body, const SceneOutliner *outliner,
                                   double last_time, Arena *arena) {
  const size_t nobstacles = scene->obstacles.count, count = nobstacles + scene->bodies.count;
  ContactForecast *forecasts = ARENA_NEW(arena, ContactForecast, count);
  Figure *others = ARENA_NEW(arena, Figure, count);
  Separation *closest = ARENA_NEW(arena, Separation, count);
  const Figure self = body_figure(scene, body, outliner);
  for (size_t i = 0; i < count; i++) {
    Figure *other = &others[i];
    *other = i < nobstacles ? obstacle_figure(scene->obstacles.items[i].values)
                            : body_figure(scene, i - nobstacles, outliner);
    closest[i].gap = INFINITY;
    if (self.kind == FIGURE_BOX && i < nobstacles)
      forecasts[i] = landing_of_box((Landing[]){landing_on(scene, body, i, outliner, last_time)},
                                    outliner->body(scene, body).shape.edges);
    const bool is_mesh = other->kind == FIGURE_MESH;
    if (is_mesh && self.kind == FIGURE_SPHERE)
      face_mesh(&self, other, last_time);
    if (i == nobstacles + body || other->kind == FIGURE_MESH || isinf(radius_of(&self, other)))
      continue;
    if (other->is_held && !is_mesh)
      closest[i] = follow_drift(&self, other, last_time, &forecasts[i]);
    forecast_impact(&self, other, last_time, &forecasts[i]);
  }
  for (size_t i = 0; i < count; i++) {
    const double overlap = overlap_of(&self, closest, count, i);
    if (overlap > 0)
      widen_by_overlap(&self, &others[i], overlap, &forecasts[i]);
    if (outliner->is_static && (closest[i].gap < NEARBY * self.size ||
                                (!self.is_held && dot(self.load, closest[i].normal) < 0)))
      widen_by_load(&self, &others[i], last_time, &forecasts[i]);
  }
  return forecasts;
}
