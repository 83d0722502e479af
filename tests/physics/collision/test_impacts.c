// Elastic impacts of every pair, followed through their modes as an integrator would follow them.
#include "physics/collision/shapes.h"

#define STIFFNESS 2000.0 // With a unit mass and a unit speed, the depth is about 0.05.
#define INERTIA 0.2
#define STEP 1e-3
enum { MOST_EVENTS = 60 };

typedef struct {
  ShapePair *pair;
  BodyMotion a, b;
  size_t count; // Of the held points.
  int events;
  double leak;  // The greatest change of the potential at an event.
  double depth; // The greatest.
} Flight;

static Load load_of(const Flight *f, const BodyMotion *a) {
  Load load = load_on(f->pair, a, &f->b, f->count);
  load.force *= STIFFNESS;
  load.torque *= STIFFNESS;
  load.potential *= STIFFNESS;
  return load;
}

static double energy(const Flight *f) {
  return (dot(f->a.velocity, f->a.velocity) + INERTIA * dot(f->a.spin, f->a.spin)) / 2 +
         load_of(f, &f->a).potential;
}

// Yoshida's composition of three leapfrog steps, which is of fourth order.
static BodyMotion stepped(const Flight *f, double h) {
  BodyMotion a = f->a;
  const double outer = 1 / (2 - cbrt(2));
  for (int k = 0; k < 3; k++) {
    const double part = h * (k == 1 ? 1 - 2 * outer : outer);
    a = moved(&a, part / 2);
    const Load load = load_of(f, &a);
    a.velocity += part * load.force;
    a.spin += part / INERTIA * load.torque;
    a = moved(&a, part / 2);
  }
  return a;
}

static void advance(Flight *f) {
  BodyMotion after = stepped(f, STEP);
  if (!mode_has_ended(f->pair, &after, &f->b, f->count)) {
    f->a = after;
    f->depth = fmax(f->depth, load_of(f, &f->a).depth);
    return;
  }
  double early = 0, late = STEP;
  for (int round = 0; round < 24; round++) {
    after = stepped(f, (early + late) / 2);
    *(mode_has_ended(f->pair, &after, &f->b, f->count) ? &late : &early) = (early + late) / 2;
  }
  f->a = stepped(f, late);
  const Load before = load_of(f, &f->a);
  f->count = hold_overlaps(f->pair, &f->a, &f->b, NULL);
  const Load now = load_of(f, &f->a);
  f->leak = fmax(f->leak, fabs(now.potential - before.potential));
  f->events++;
}

// Returns the change of the energy.
static double fly(Flight *f) {
  const double before = energy(f);
  for (int step = 0; f->events <= MOST_EVENTS && (step < 250 || (f->count && step < 2000)); step++)
    advance(f);
  return energy(f) - before;
}

TEST(tumbling_impacts_conserve_energy) {
  const CollisionShape *shapes = all_shapes();
  int impacts = 0;
  for (int i = 0; i < BODIES; i++)
    for (int j = i; j < SHAPES; j++)
      for (int trial = 0; trial < 8; trial++) {
        Flight f = {pair_create(&shapes[i], &shapes[j], &under_forces, &arena),
                    .b = standing_at(0, 0, 0)};
        if (j < BODIES)
          f.b.rotation = rotation(random_vector(3));
        if (!bring_near(f.pair, &f.a, &f.b, 0.01))
          continue;
        f.a.velocity = vec3(0, 0, -1) + random_vector(0.5);
        f.a.spin = random_vector(1);
        assert_near(fly(&f), 0, 2e-4); // That is the error of the steps.
        assert_near(f.leak, 0, 1e-7);
        assert_true(f.events <= MOST_EVENTS && f.depth < 0.2);
        impacts += f.events > 0;
      }
  assert_true(impacts > 300);
}

RUN_TESTS(cmocka_unit_test(tumbling_impacts_conserve_energy))
