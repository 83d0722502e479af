// Shapes of about unit size, random poses, and the bookkeeping of modes, for the tests of pairs.
#pragma once

#include "support/check.h"

#include "physics/collision/distance.h"

static Arena arena;

static const PairTolerances under_forces = {1e-15, 1e-10, 1e-9, 1e-10, .exponent = 1.5};
static const PairTolerances under_impulses = {1e-15, 1e-10, 1e-7, 1e-10, .exponent = 0};

static inline CollisionShape shape_from(const char *obj, bool is_body) {
  const void *mesh;
  Error err;
  const Bytes content = {arena_printf(&arena, "%s", obj), strlen(obj)};
  if ((is_body ? shape_load_body : shape_load_sheet)(content, "test.obj", &arena, &mesh, &err))
    fail_msg("%s", err.text);
  return is_body ? shape_mesh(mesh, 1, true, &arena) : shape_sheet(mesh, 1);
}

// A torus about z. Its tube has four sides, two of which are flat and level.
static inline CollisionShape ring(int segments) {
  Text text;
  FILE *out = text_open(&text);
  for (int i = 0; i < 4 * segments; i++) {
    const int step = i / 4;
    const double angle = 2 * M_PI * step / segments, radius = i % 4 < 2 ? 1 : 0.6;
    fprintf(out, "v %.17g %.17g %g\n", radius * cos(angle), radius * sin(angle),
            (i + 1) % 4 < 2 ? -0.2 : 0.2);
  }
  for (int i = 0; i < 4 * segments; i++) {
    const int step = i / 4, next = (step + 1) % segments;
    fprintf(out, "f %d %d %d %d\n", i + 1, 4 * next + i % 4 + 1, 4 * next + (i + 1) % 4 + 1,
            4 * step + (i + 1) % 4 + 1);
  }
  return shape_from(text_close(&text, &arena), true);
}

// A groove along y, whose faces z = slope |x| are cut into cells. With `has_seams`, each face is
// two patches whose vertices do not match.
static inline CollisionShape groove(double slope, int cells, bool has_seams) {
  Text text;
  FILE *out = text_open(&text);
  for (int patch = 0; patch < 4; patch++) {
    const int n = cells + has_seams * patch;
    for (int cell = 0; cell < n * n; cell++) {
      for (int k = 0; k < 4; k++) {
        const int i = cell % n + (k == 1 || k == 2), j = cell / n + k / 2;
        const double x = (patch % 2 ? 3.0 : -3.0) * i / n, y = (patch / 2 ? 3.0 : -3.0) * j / n;
        fprintf(out, "v %.17g %.17g %.17g\n", x, y, slope * fabs(x));
      }
      fprintf(out, "f -4 -3 -2 -1\n");
    }
  }
  return shape_from(text_close(&text, &arena), false);
}

enum {
  SPHERE,
  CAPSULE,
  CYLINDER,
  DISC,
  BOX,
  TETRAHEDRON,
  RING,
  BODIES,
  GROOVE = BODIES,
  TILE,
  PLANE,
  SHAPES
};

static inline const CollisionShape *all_shapes(void) {
  static CollisionShape shapes[SHAPES];
  if (shapes[SPHERE].size > 0)
    return shapes;
  shapes[SPHERE] = shape_sphere(0.55);
  shapes[CAPSULE] = shape_capsule(0.35, 1.3, &arena);
  shapes[CYLINDER] = shape_cylinder(0.5, 1.4);
  shapes[DISC] = shape_cylinder(0.9, 0.4);
  shapes[BOX] = shape_box((double[]){1.4, 1, 0.8}, &arena);
  shapes[TETRAHEDRON] = shape_from(
      "v 0 0 0\nv 1.6 0 0\nv 0.3 1.4 0\nv 0.5 0.4 1.5\nf 1 2 3\nf 1 2 4\nf 2 3 4\nf 1 3 4\n", true);
  shapes[RING] = ring(7);
  shapes[GROOVE] = groove(0.8, 2, true);
  shapes[TILE] =
      shape_from("v -0.7 -0.6 0\nv 0.7 -0.6 0\nv 0.7 0.6 0\nv -0.7 0.6 0\nf 1 2 3 4\n", false);
  shapes[PLANE] = shape_plane((double[]){0, 0, 1});
  return shapes;
}

static inline Vec3 random_vector(double size) {
  Vec3 v = {0};
  for (int k = 0; k < 3; k++)
    v[k] = random_between(-size, size);
  return v;
}

static inline BodyMotion standing_at(double x, double y, double z) {
  return (BodyMotion){.position = vec3(x, y, z), .rotation = isotropic(1)};
}

// Turns the body at random, and brings it down from above the origin until it has this gap to the
// second shape, which stands there. Returns false if it passes by.
static inline bool bring_near(ShapePair *pair, BodyMotion *a, const BodyMotion *b, double gap) {
  *a = (BodyMotion){.position = random_vector(0.7) + vec3(0, 0, 4),
                    .rotation = rotation(random_vector(3))};
  for (int step = 0; step < 200 && a->position[2] > -1; step++) {
    const double room = pair_gap(pair, a, b) - gap;
    if (room < 1e-3)
      return true;
    a->position[2] -= room;
  }
  return false;
}

enum { MOST_POINTS = 128 };

// Begins a mode with the points that overlap, and returns their number.
static inline size_t hold_overlaps(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                                   int *origins) {
  const PairPoints *found = pair_find(pair, a, b, 0);
  assert_true(found->count <= MOST_POINTS);
  pair_hold(pair, a, b, found->items, found->count, origins);
  return found->count;
}

// On the first shape, for a stiffness of 1 and Hertz's exponent.
typedef struct {
  Vec3 force, torque;
  double potential, depth;
} Load;

static inline Load load_on(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                           size_t count) {
  PairPoint held[MOST_POINTS];
  pair_follow(pair, a, b, held);
  const PairPoints *terms = count ? pair_terms(pair, a, b) : NULL;
  Load load = {0};
  for (size_t i = 0; i < (terms ? terms->count : count); i++) {
    const PairPoint *p = terms ? &terms->items[i] : &held[i];
    const double depth = fmax(-p->gap, 0), force = p->weight * depth * sqrt(depth);
    load.force += force * p->normal;
    load.torque += force * cross(p->arm[0], p->normal);
    load.potential += force * depth / 2.5;
    load.depth = fmax(load.depth, depth);
  }
  return load;
}

// Whether the mode is over: a new point overlaps, or a held one has parted or left its features.
static inline bool mode_has_ended(ShapePair *pair, const BodyMotion *a, const BodyMotion *b,
                                  size_t count) {
  PairPoint held[MOST_POINTS];
  pair_follow(pair, a, b, held);
  const PairClearance clearance = pair_clearance(pair, a, b, &(PairOutlook){0});
  bool has_ended = clearance.gap < -1e-14 || clearance.hold < 0;
  for (size_t i = 0; i < count; i++)
    has_ended |= held[i].gap > 1e-14;
  return has_ended;
}

static inline BodyMotion moved(const BodyMotion *from, double time) {
  BodyMotion to = *from;
  to.position += time * from->velocity;
  to.rotation = mul(rotation(time * from->spin), from->rotation);
  return to;
}
