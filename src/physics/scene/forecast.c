// Predicts where a body will be touched, and the radius of each patch, so that its mesh can be
// refined there.
//
// The formulas are from Johnson, Contact Mechanics (1985), chapters 4, 6 and 11. With the relative
// curvature 1/R and the contact modulus E, a patch of radius a has
//
//   approach = a^2 / R,   force = 4 E a^3 / (3 R),   energy = 8 E a^5 / (15 R^2).
#include "physics/scene/forecast.h"

#include "physics/scene/landing.h"

enum { MOST_ADVANCES = 200, PATH_SAMPLES = 32 };
enum { DRIVE_SAMPLES = 509 }; // A prime, so that they seldom fall in step with a swing.
#define HARDNESS 2.8          // The mean pressure of a plastic dent, in yield stresses.
#define SUDDEN_LOAD 2.5 // The peak force under a load that is applied at once, over that load.
#define NEARBY 0.05     // A static body may close a gap of this share of its size by bending.
#define OPPOSED (-0.5)  // The cosine between the normals of two obstacles that squeeze a body.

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

// Nothing is known of a mesh's shape, so a ball takes it for a wall across its way.
static void face_mesh(const Figure *ball, Figure *mesh) {
  Vec3 way = ball->velocity - mesh->velocity;
  if (norm(way) == 0)
    way = ball->acceleration - mesh->acceleration;
  if (norm(way) == 0)
    return;
  mesh->kind = FIGURE_PLANE;
  mesh->normal = -way / norm(way);
  mesh->center = ball->center - ball->radius * mesh->normal;
}

// Free flight, in advances that cannot pass the first touch.
static void forecast_impact(const Figure *body, const Figure *other, double last_time,
                            ContactForecast *out) {
  const Vec3 v = body->velocity - other->velocity, a = body->acceleration - other->acceleration;
  const double R = radius_of(body, other), inverse_mass = body->inverse_mass + other->inverse_mass;
  double t = 0;
  for (int i = 0; i < MOST_ADVANCES && t <= last_time && inverse_mass > 0; i++) {
    const Vec3 offset = body->center - other->center + t * v + t * t / 2 * a;
    const Separation s = separation_of(body, other, &offset);
    const double speed = -dot(v + t * a, s.normal), pull = fmax(-dot(a, s.normal), 0);
    if (speed <= 0 && pull == 0)
      return;
    if (s.gap > 1e-9 * R || (speed < 0 && speed * speed > 1e-6 * R * pull)) {
      const double gap = fmax(s.gap, 0), root = sqrt(speed * speed + 2 * pull * gap);
      t += speed > 0 ? 2 * gap / (speed + root) : (root - speed) / pull;
      continue;
    }
    const double fastest = speed + drive_bounds(other->drive).rate;
    const double energy = fastest * fastest / (2 * inverse_mass);
    const double elastic =
        pow(15.0 / 8 * energy * R * R * (body->compliance + other->compliance), 0.2);
    const double plastic =
        pow(4 * energy * R / (M_PI * fmin(body->hardness, other->hardness)), 0.25);
    out->least = out->most =
        fmax(fmax(elastic, plastic), radius_under(body, other, SUDDEN_LOAD * pull / inverse_mass));
    out->from = out->to = nearest_point(body, other, offset);
    return;
  }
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
      face_mesh(&self, other);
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
