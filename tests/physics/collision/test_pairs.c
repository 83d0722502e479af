// Properties that the contacts of every pair must have, in random poses.
#include "physics/collision/shapes.h"

enum { TRIALS = 10 };

typedef struct {
  const CollisionShape *first, *second;
  ShapePair *pair;
  BodyMotion a, b;
} Pose;

// Calls `check` for each pair of shapes, in poses that have about this gap.
static void for_all_pairs(double gap, void (*check)(Pose *)) {
  const CollisionShape *shapes = all_shapes();
  for (int i = 0; i < BODIES; i++)
    for (int j = i; j < SHAPES; j++)
      for (int trial = 0; trial < TRIALS; trial++) {
        Pose p = {&shapes[i], &shapes[j],
                  pair_create(&shapes[i], &shapes[j], &under_forces, &arena),
                  .b = standing_at(0, 0, 0)};
        if (j < BODIES)
          p.b.rotation = rotation(random_vector(3));
        if (bring_near(p.pair, &p.a, &p.b, gap))
          check(&p);
      }
}

static double distance_from(const CollisionShape *shape, const BodyMotion *motion, Vec3 point,
                            Vec3 *normal) {
  const Vec3 own = apply_t(motion->rotation, point - motion->position);
  const SurfaceDistance at = shape_distance(shape, &own);
  *normal = apply(motion->rotation, at.normal);
  return at.distance;
}

// Goes back and forth between the nearest points of the two shapes, from many starts.
static double distance_by_projections(const Pose *p) {
  double least = INFINITY;
  Vec3 best = {0}, normal;
  for (int start = 0; start <= 60; start++) {
    Vec3 point = best;
    if (start < 60)
      point = p->a.position + random_vector(1.2);
    double distance = INFINITY;
    for (int round = 0; round < (start < 60 ? 10 : 400); round++) {
      const double away = distance_from(p->first, &p->a, point, &normal);
      point -= away * normal;
      distance = distance_from(p->second, &p->b, point, &normal);
      point -= distance * normal;
    }
    if (distance < least) {
      least = distance;
      best = point;
    }
  }
  return least;
}

static void check_distance(Pose *p) {
  const double gap = pair_gap(p->pair, &p->a, &p->b), found = distance_by_projections(p);
  assert_true(gap <= found + 1e-12);
  assert_near(gap, found, 2e-3);
  assert_near(pair_overlap(p->pair, &p->a, &p->b), -gap, 0);
  assert_int_equal(pair_find(p->pair, &p->a, &p->b, 0)->count, 0);
}

TEST(gaps_are_the_least_distances) {
  for_all_pairs(0.02, check_distance);
  for_all_pairs(0.6, check_distance);
}

static Load load_at(ShapePair *pair, const BodyMotion *a, const BodyMotion *b) {
  return load_on(pair, a, b, hold_overlaps(pair, a, b, NULL));
}

static BodyMotion carried(const BodyMotion *motion, Mat3 turn, Vec3 shift) {
  return (BodyMotion){shift, apply(turn, motion->position),
                      .rotation = mul(turn, motion->rotation)};
}

static void check_symmetries(Pose *p) {
  const Load load = load_at(p->pair, &p->a, &p->b);
  const double tolerance = 1e-9 * norm(load.force);
  assert_true(load.depth > 0);
  const Mat3 turn = rotation(random_vector(3));
  const Vec3 shift = random_vector(5);
  const BodyMotion a = carried(&p->a, turn, shift), b = carried(&p->b, turn, shift);
  const Load other = load_at(pair_create(p->second, p->first, &under_forces, &arena), &b, &a);
  const Vec3 force = apply_t(turn, other.force), torque = apply_t(turn, other.torque);
  assert_near(norm(load.force + force), 0, tolerance);
  assert_near(norm(load.torque + torque + cross(p->a.position, load.force)), 0, tolerance);
}

TEST(loads_keep_under_exchange_and_rigid_motion) {
  for_all_pairs(-0.01, check_symmetries);
}

static void check_gradients(Pose *p) {
  const size_t count = hold_overlaps(p->pair, &p->a, &p->b, NULL);
  p->a.velocity = random_vector(1);
  p->b.velocity = random_vector(1);
  p->a.spin = random_vector(1);
  p->b.spin = random_vector(1);
  const double h = 1e-6;
  PairPoint points[3][MOST_POINTS];
  for (int k = 0; k < 3; k++) {
    const BodyMotion a = moved(&p->a, (k - 1) * h), b = moved(&p->b, (k - 1) * h);
    pair_follow(p->pair, &a, &b, points[k]);
  }
  for (size_t i = 0; i < count; i++) {
    const PairPoint *at = &points[1][i];
    assert_near((points[2][i].gap - points[0][i].gap) / (2 * h),
                dot(at->normal, point_velocity(at, &p->a, &p->b)), 1e-8);
    assert_near(norm(at->normal), 1, 1e-14);
    assert_near(norm(p->a.position + at->arm[0] - at->arm[1]), 0, 1e-14);
  }
}

TEST(the_gradient_of_a_gap_is_its_normal) {
  for_all_pairs(-0.01, check_gradients);
}

// The shapes pass each other quickly, and are looked at only as often as the horizon asks.
static void check_horizon(Pose *p) {
  p->a.velocity = random_vector(2);
  p->a.spin = random_vector(3);
  p->b.spin = random_vector(p->second->kind < SHAPE_SHEET ? 3 : 0);
  int looks = 0;
  for (double t = 0; t < 0.5; looks++) {
    const BodyMotion a = moved(&p->a, t), b = moved(&p->b, t);
    const PairClearance clearance = pair_clearance(p->pair, &a, &b, &(PairOutlook){0});
    if (clearance.gap < 0) {
      assert_true(clearance.gap > -1e-9);
      break;
    }
    const double span = fmin(clearance.horizon, 0.5);
    for (int k = 1; k <= 3; k++) {
      const BodyMotion later_a = moved(&a, span * k / 3), later_b = moved(&b, span * k / 3);
      assert_true(pair_gap(p->pair, &later_a, &later_b) > -1e-9);
    }
    t += span;
  }
  assert_true(looks < 500);
}

TEST(no_touch_comes_before_the_horizon) {
  for_all_pairs(0.05, check_horizon);
}

// Wherever random points show that the shapes share some space, that must be told.
static void check_deep_overlap(Pose *p) {
  p->a.position *= random_between(0, 1);
  double deepest = 0;
  for (int i = 0; i < 500; i++) {
    Vec3 normal;
    const Vec3 point = p->a.position + random_vector(1);
    deepest = fmax(deepest, -distance_from(p->first, &p->a, point, &normal) -
                                distance_from(p->second, &p->b, point, &normal));
  }
  assert_true(deepest < 1e-3 || pair_overlap(p->pair, &p->a, &p->b) > 0);
}

TEST(deep_overlaps_are_seen) {
  for_all_pairs(0, check_deep_overlap);
  const CollisionShape *shapes = all_shapes(), hall = shape_box((double[]){9, 9, 9}, &arena);
  const BodyMotion origin = standing_at(0, 0, 0);
  for (const CollisionShape *shape = shapes; shape < shapes + BODIES; shape++) {
    assert_true(pair_overlap(pair_create(shape, shape, &under_forces, &arena), &origin, &origin) >
                0.1);
    assert_true(pair_overlap(pair_create(shape, &hall, &under_forces, &arena), &origin, &origin) >
                0.1);
  }
}

// The hole of the ring is a heptagon, whose sides are 0.6 cos(pi/7) from its axis.
TEST(a_peg_fits_through_a_ring) {
  const CollisionShape *shapes = all_shapes();
  const BodyMotion origin = standing_at(0, 0, 0);
  for (int peg = CAPSULE; peg <= CYLINDER; peg++) {
    ShapePair *pair = pair_create(&shapes[RING], &shapes[peg], &under_forces, &arena);
    assert_near(pair_overlap(pair, &origin, &origin), shapes[peg].radius - 0.6 * cos(M_PI / 7),
                1e-14);
  }
}

RUN_TESTS(cmocka_unit_test(gaps_are_the_least_distances),
          cmocka_unit_test(loads_keep_under_exchange_and_rigid_motion),
          cmocka_unit_test(the_gradient_of_a_gap_is_its_normal),
          cmocka_unit_test(no_touch_comes_before_the_horizon),
          cmocka_unit_test(deep_overlaps_are_seen), cmocka_unit_test(a_peg_fits_through_a_ring))
