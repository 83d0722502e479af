// Shapes that lie on each other are led along paths. Their points come and go, but their load must
// not jump.
#include "physics/collision/shapes.h"

#define DEPTH 1e-4
enum { STEPS = 200 };

typedef struct {
  ShapePair *pair;
  BodyMotion a, b;
  size_t count;
  int events;
  double jolt; // The greatest change of the force or the torque at an event, over the force.
} Path;

static Path lay(const CollisionShape *first, const CollisionShape *second, BodyMotion a) {
  Path p = {pair_create(first, second, &under_forces, &arena), a, .b = standing_at(0, 0, 0)};
  p.count = hold_overlaps(p.pair, &p.a, &p.b, NULL);
  return p;
}

// Moves on to the next event, or for the whole time, and returns the time that is left.
static double move_on(Path *p, double time) {
  double early = 0, late = time;
  BodyMotion a = moved(&p->a, time);
  const bool has_event = mode_has_ended(p->pair, &a, &p->b, p->count);
  for (int round = 0; has_event && round < 25; round++) {
    a = moved(&p->a, (early + late) / 2);
    *(mode_has_ended(p->pair, &a, &p->b, p->count) ? &late : &early) = (early + late) / 2;
  }
  p->a = moved(&p->a, late);
  if (has_event) {
    const Load before = load_on(p->pair, &p->a, &p->b, p->count);
    p->count = hold_overlaps(p->pair, &p->a, &p->b, NULL);
    const Load now = load_on(p->pair, &p->a, &p->b, p->count);
    assert_near(now.potential, before.potential, 1e-9 * before.potential);
    p->jolt = fmax(p->jolt, fmax(norm(now.force - before.force), norm(now.torque - before.torque)) /
                                norm(before.force));
    assert_true(p->events++ < 400);
  }
  return time - late;
}

static void follow_for(Path *p, double time) {
  while (time > 0)
    time = move_on(p, time);
}

static Path led(Path p, Vec3 velocity, Vec3 spin) {
  p.a.velocity = velocity;
  p.a.spin = spin;
  for (int step = 0; step < STEPS; step++)
    follow_for(&p, 1.0 / STEPS);
  return p;
}

static BodyMotion lying_at(double x, double y, double z) {
  BodyMotion motion = standing_at(x, y, z);
  motion.rotation = rotation(vec3(M_PI_2, 0, 0));
  return motion;
}

// Each slides over the cells and seams of a mesh, and has the load that planes would give it.
static void compare_with_planes(const CollisionShape *shape, BodyMotion a, double slope,
                                Vec3 velocity, Vec3 spin) {
  const CollisionShape mesh = groove(slope, 3, true);
  const CollisionShape planes[] = {shape_plane((double[]){slope, 0, 1}),
                                   shape_plane((double[]){-slope, 0, 1})};
  a.velocity = velocity;
  a.spin = spin;
  Path p = lay(shape, &mesh, a);
  for (int step = 0; step < STEPS; step++) {
    follow_for(&p, 1.0 / STEPS);
    Load rest = load_on(p.pair, &p.a, &p.b, p.count);
    const double force = norm(rest.force);
    assert_true(force > 0);
    for (int k = 0; k <= (slope > 0); k++) {
      const Path on_plane = lay(shape, &planes[k], p.a);
      const Load load = load_on(on_plane.pair, &p.a, &p.b, on_plane.count);
      rest.force -= load.force;
      rest.torque -= load.torque;
    }
    assert_near(norm(rest.force) + norm(rest.torque), 0, 1e-9 * force);
  }
}

TEST(a_flat_mesh_is_a_plane) {
  const CollisionShape *shapes = all_shapes();
  const Vec3 velocity = vec3(2, 2.5, 0), spin = vec3(0, 0, 2);
  compare_with_planes(&shapes[BOX], standing_at(-1, -1, 0.4 - DEPTH), 0, velocity, spin);
  compare_with_planes(&shapes[RING], standing_at(-1, -1, 0.2 - DEPTH), 0, velocity, spin);
  compare_with_planes(&shapes[CYLINDER], standing_at(-1, -1, 0.7 - DEPTH), 0, velocity, spin);
  compare_with_planes(&shapes[CYLINDER], lying_at(-1, -1, 0.5 - DEPTH), 0, velocity, spin);
  compare_with_planes(&shapes[CAPSULE], lying_at(-1, -1, 0.35 - DEPTH), 0, velocity, spin);
}

TEST(a_meshed_groove_is_two_planes) {
  const CollisionShape *shapes = all_shapes();
  const Vec3 along = vec3(0, 3, 0), none = {0};
  BodyMotion box = standing_at(0, -1.5, 0);
  box.rotation = rotation(vec3(0, M_PI_4, 0));
  box.position += apply(box.rotation, vec3(DEPTH - 0.7, 0, 0.4 - 2 * DEPTH));
  compare_with_planes(&shapes[BOX], box, 1, along, none);
  compare_with_planes(&shapes[CYLINDER], lying_at(0, -1.5, (0.5 - DEPTH) * sqrt(2)), 1, along,
                      none);
  compare_with_planes(&shapes[CAPSULE], lying_at(0, -1.5, (0.35 - DEPTH) * sqrt(2)), 1, along,
                      none);
}

TEST(equal_shapes_stack_as_on_a_plane) {
  const CollisionShape *shapes = all_shapes();
  const Path boxes = lay(&shapes[BOX], &shapes[BOX], standing_at(0, 0, 0.8 - DEPTH));
  const Path rods = lay(&shapes[CYLINDER], &shapes[CYLINDER], standing_at(1 - DEPTH, 0, 0));
  const Path pills = lay(&shapes[CAPSULE], &shapes[CAPSULE], standing_at(0.7 - DEPTH, 0, 0));
  const Path *paths[] = {&boxes, &rods, &pills};
  for (int k = 0; k < 3; k++) {
    const Load load = load_on(paths[k]->pair, &paths[k]->a, &paths[k]->b, paths[k]->count);
    assert_int_equal(paths[k]->count, k ? 2 : 4);
    assert_near(load.force[k ? 0 : 2] / pow(DEPTH, 1.5), k ? 2 : 4, 1e-9);
    assert_near(norm(load.torque), 0, 1e-9 * norm(load.force));
  }
}

TEST(faces_slide_and_turn_on_faces_without_a_jolt) {
  const CollisionShape *shapes = all_shapes();
  const int kinds[] = {BOX, CYLINDER, DISC};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) {
      const CollisionShape *upper = &shapes[kinds[i]], *lower = &shapes[kinds[j]];
      const BodyMotion a = standing_at(0, 0, upper->half_sides[2] + lower->half_sides[2] - DEPTH);
      assert_near(led(lay(upper, lower, a), vec3(0.3, 0.1, 0), vec3(0, 0, 3.5)).jolt, 0, 0.01);
    }
}

TEST(parallel_rods_slide_and_cross_without_a_jolt) {
  const CollisionShape *shapes = all_shapes();
  for (int i = CAPSULE; i <= CYLINDER; i++)
    for (int j = CAPSULE; j <= CYLINDER; j++) {
      const BodyMotion a = standing_at(shapes[i].radius + shapes[j].radius - DEPTH, 0, -0.3);
      assert_near(led(lay(&shapes[i], &shapes[j], a), vec3(0, 0, 0.6), vec3(0, 0, 0)).jolt, 0,
                  0.01);
      assert_near(led(lay(&shapes[i], &shapes[j], a), vec3(0, 0, 0), vec3(0.1, 0, 0)).jolt, 0,
                  0.01);
    }
}

TEST(rods_slide_over_an_edge_without_a_jolt) {
  const CollisionShape *shapes = all_shapes();
  for (int i = CAPSULE; i <= CYLINDER; i++) {
    const BodyMotion a = lying_at(0, -0.4, 0.4 + shapes[i].radius - DEPTH);
    assert_near(led(lay(&shapes[i], &shapes[BOX], a), vec3(0, 0.8, 0), vec3(0, 0, 1.5)).jolt, 0,
                0.01);
  }
}

TEST(a_cylinder_rocks_on_its_end_without_a_jolt) {
  const CollisionShape *shapes = all_shapes();
  const Vec3 tilt = vec3(1.8, 2.4, 0) * (DEPTH / 0.5);
  BodyMotion a = standing_at(0, 0, 0.7 - DEPTH);
  a.rotation = rotation(-tilt);
  assert_near(led(lay(&shapes[CYLINDER], &shapes[PLANE], a), vec3(0, 0, 0), 2 * tilt).jolt, 0,
              0.01);
}

RUN_TESTS(cmocka_unit_test(a_flat_mesh_is_a_plane), cmocka_unit_test(a_meshed_groove_is_two_planes),
          cmocka_unit_test(equal_shapes_stack_as_on_a_plane),
          cmocka_unit_test(faces_slide_and_turn_on_faces_without_a_jolt),
          cmocka_unit_test(parallel_rods_slide_and_cross_without_a_jolt),
          cmocka_unit_test(rods_slide_over_an_edge_without_a_jolt),
          cmocka_unit_test(a_cylinder_rocks_on_its_end_without_a_jolt))
