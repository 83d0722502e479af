// Mass properties, Hertz's radius, distances and the broad phase, against sums and closed forms.
#include "physics/collision/shapes.h"

#include "physics/collision/hertz.h"
#include "physics/collision/neighbours.h"

// The lattice is turned, so that none of its planes lies along a face.
TEST(mass_properties_match_a_sum_over_cells) {
  enum { CELLS = 64 };
  for (const CollisionShape *shape = all_shapes(); shape < all_shapes() + BODIES; shape++) {
    const double side = 2.1 * shape->size / CELLS;
    const Mat3 turn = rotation(vec3(0.4, 0.7, 0.2));
    double volume = 0;
    Vec3 first = {0};
    Mat3 inertia = {0};
    for (int i = 0; i < CELLS * CELLS * CELLS; i++) {
      const int x = i % CELLS, y = i / CELLS % CELLS, z = i / CELLS / CELLS;
      const Vec3 point = side * apply(turn, vec3(x, y, z) - (CELLS - 1) / 2.0);
      const double part = pow(side, 3) * (shape_distance(shape, &point).distance < 0);
      volume += part;
      first += part * point;
      inertia = add(inertia, scaled(part, sub(isotropic(dot(point, point)), outer(point, point))));
    }
    const Mat3 error = sub(scaled(1 / volume, inertia), shape->gyration);
    assert_near(volume / shape->volume, 1, 0.01);
    assert_near(norm(first) / volume, 0, 0.002);
    assert_near(sqrt(ddot(error, error)) / trace(shape->gyration), 0, 0.01);
  }
}

TEST(drawn_surfaces_lie_on_the_shapes_and_face_outwards) {
  for (const CollisionShape *shape = all_shapes(); shape < all_shapes() + BODIES; shape++) {
    const Mesh surface = shape_surface(shape, &arena);
    for (size_t v = 0; v < surface.nvertices; v++) {
      const Vec3 point = vec3_load(surface.vertices[v]);
      assert_near(shape_distance(shape, &point).distance, 0, 1e-14);
    }
    assert_near(mesh_size(&surface).volume / shape->volume, 0.975, 0.0251);
  }
}

// For an ellipse with axes of 2 to 1, the parameter m is 0.75, and the complete elliptic integrals
// are K = 2.1565156475 and E = 1.2110560276 (Abramowitz and Stegun, table 17.1).
TEST(hertz_radius_matches_the_elliptic_integrals) {
  assert_near(hertz_radius(4, 4), 0.25, 1e-14);
  const double K = 2.1565156475, E = 1.2110560276, ratio = (4 * E - K) / (K - E);
  assert_near(hertz_radius(1, ratio), pow(M_PI / K, 2) * 2 * E / (K * (1 + ratio)), 1e-9);
}

// Two equal cylinders that cross at right angles touch as a sphere of their radius and a plane do.
TEST(weights_give_hertz_stiffness_on_the_sides_of_cylinders) {
  PairTolerances tolerances = under_forces;
  tolerances.is_hertzian = true;
  const CollisionShape *rod = &all_shapes()[CYLINDER], *ball = &all_shapes()[SPHERE];
  BodyMotion a = standing_at(0, 0.99, 0), b = standing_at(0, 0, 0);
  a.rotation = rotation(vec3(0, M_PI_2, 0));
  const PairPoints *found = pair_find(pair_create(rod, rod, &tolerances, &arena), &a, &b, 0);
  assert_int_equal(found->count, 1);
  assert_near(found->items->weight * sqrt(shapes_hertz_radius(rod, rod)), sqrt(0.5), 1e-12);

  found = pair_find(pair_create(ball, rod, &tolerances, &arena), &a, &b, 0);
  assert_near(found->items->weight * sqrt(shapes_hertz_radius(ball, rod)),
              sqrt(hertz_radius(1 / 0.55, 1 / 0.55 + 2)), 1e-12);
}

TEST(the_broad_phase_lists_every_near_pair_in_order) {
  enum { COUNT = 90, OBSTACLES = SHAPES - BODIES };
  const double margin = 0.2;
  CollisionShape shapes[COUNT];
  BodyMotion motions[COUNT];
  for (int i = 0; i < COUNT; i++) {
    const bool is_body = i < COUNT - OBSTACLES;
    shapes[i] = all_shapes()[is_body ? i % BODIES : SHAPES - COUNT + i];
    motions[i] =
        (BodyMotion){random_vector(3), random_vector(3), .rotation = rotation(random_vector(3))};
  }
  BroadPhase phase = {0};
  neighbours_find(&phase, shapes, motions, COUNT - OBSTACLES, COUNT, margin, &arena);
  const Neighbours *next = phase.pairs.items, *end = next + phase.pairs.count;
  for (int i = 0; i < COUNT - OBSTACLES; i++)
    for (int j = i + 1; j < COUNT; j++)
      if (next < end && next->first == i && next->second == j)
        next++;
      else
        assert_true(pair_gap(pair_create(&shapes[i], &shapes[j], &under_forces, &arena),
                             &motions[i], &motions[j]) >= margin);
  assert_true(next == end && phase.pairs.count < COUNT * COUNT / 20);
}

RUN_TESTS(cmocka_unit_test(mass_properties_match_a_sum_over_cells),
          cmocka_unit_test(drawn_surfaces_lie_on_the_shapes_and_face_outwards),
          cmocka_unit_test(hertz_radius_matches_the_elliptic_integrals),
          cmocka_unit_test(weights_give_hertz_stiffness_on_the_sides_of_cylinders),
          cmocka_unit_test(the_broad_phase_lists_every_near_pair_in_order))
