#include "physics/material/finite_kinematic.h"
#include "physics/material/uniaxial.h"
#include "support/check.h"
#include "support/random_matrix.h"

// A point of a material with G = 1.
typedef struct {
  FiniteJ2 state;
  BackStress back;
  Distortion b;
} MetalPoint;

INLINE MetalPoint at_rest(void) {
  const Mats unit = mats_all(isotropic(1));
  return (MetalPoint){finite_j2_at_rest(unit), .back.rest_duals = unit};
}

// Returns the deviator of the stress.
INLINE Mat3 strain_to(const Material *m, MetalPoint *point, Mat3 gradient) {
  const Deformation F = {mats_all(transpose(gradient)), mats_all(inverse(gradient)),
                         lanes_all(det(gradient))};
  const MetalPoint before = *point;
  point->b = finite_j2_distortion(&before.state, &F);
  if (m->kinematic_hardening > 0)
    finite_kinematic_flow(m, 1, &before.state, &before.back, &F, &point->b, &point->state,
                          &point->back);
  else
    finite_j2_flow(m, 1, &before.state, &F, &point->b, &point->state);
  return tensors_lane(&point->b.deviator, 0);
}

// Each term of its hardening adds about the yield stress, over about 10 times the strain at yield.
static Material random_metal(double yield_stress) {
  const bool is_kinematic = random_below(4);
  return (Material){.young_modulus = 3,
                    .poisson_ratio = 0.5,
                    .yield_stress = yield_stress,
                    .hardening = random_between(0, yield_stress),
                    .saturation_stress = random_between(0, yield_stress),
                    .saturation_rate = random_between(0, 0.1) / yield_stress,
                    .kinematic_hardening = is_kinematic * random_between(0.1, 1),
                    .kinematic_recovery = is_kinematic * random_between(0.1, 1) / yield_stress};
}

TEST(a_bar_with_saturating_hardening_is_exact_in_steps_of_any_size) {
  for (int trial = 0; trial < 200; trial++) {
    const Material m = random_metal(1e-3);
    const double p = pow(10, random_between(-5, 0));
    const double stress = material_flow_stress(&m, p) + material_back_stress(&m, p);
    const int steps = 1 + (int)random_below(9);
    Uniaxial bar = {0};
    for (int i = 1; i <= steps; i++)
      uniaxial_apply_strain(&m, &bar, (p + stress / 3) * i / steps, 0);
    assert_near(bar.plastic_strain, p, 1e-14 * (p + stress));
  }
}

TEST(a_return_obeys_the_power_law_for_any_exponent_and_step) {
  for (int trial = 0; trial < 2000; trial++) {
    Material m = random_metal(1);
    m.creep_exponent = pow(10, random_between(0, 2.3));
    m.creep_stress = pow(10, random_between(-1, 1));
    m.creep_viscosity = 1;
    const double dt = pow(10, random_between(-10, 10));
    J2 point = {0};
    for (int i = 0; i < 3; i++) {
      const double before = point.equivalent_plastic_strain;
      const Mat3 strain = dev(sym(random_matrix(10)));
      const PlasticReturn flow = j2_flow(&m, &point, j2_stress_deviator(&m, &point, strain), 3, dt);
      const double q =
          j2_equivalent_stress(sub(j2_stress_deviator(&m, &point, strain), point.back_stress));
      const double overstress =
          m.creep_stress * pow(flow.gain / dt / m.creep_stress, 1 / m.creep_exponent);
      if (flow.gain > 1e-200)
        assert_near(q, material_flow_stress(&m, before + flow.gain) + overstress, 1e-11);
      assert_true(isfinite(flow.gain));
    }
  }
}

// The elastic strain is so small that its measure does not matter.
TEST(large_cycles_follow_the_bar_in_true_stress_however_they_are_turned) {
  for (int trial = 0; trial < 20; trial++) {
    Material m = random_metal(2e-4);
    m.kinematic_recovery *= trial % 2;
    m.kinematic_hardening *= trial % 2 ? 1 : 2e-4;
    MetalPoint point = at_rest();
    Uniaxial bar = {0};
    for (int i = 1; i <= 2000; i++) {
      const double strain = 0.5 * sin(2 * M_PI * i / 1000), s = exp(strain);
      const Mat3 R = rotation(random_matrix(2).row[0]);
      const Mat3 stress =
          strain_to(&m, &point, mul(R, diagonal(vec3(s, pow(s, -0.5), pow(s, -0.5)))));
      const double expected = uniaxial_apply_strain(&m, &bar, strain, 0).stress;
      assert_near(1.5 * mul_tn(R, mul(stress, R)).row[0][0], expected, 1e-2 * m.yield_stress);
    }
  }
}

// Without recovery, and with no elastic strain to speak of, the back stress follows the elastic law
// of Green and Naghdi's rate. Dienes (1979) solved that for simple shear.
TEST(the_back_stress_does_not_swing_in_a_long_simple_shear) {
  const Material m = {.yield_stress = 1e-8, .kinematic_hardening = 1e-5};
  MetalPoint point = at_rest();
  for (int i = 1; i <= 8000; i++) {
    const double shear = 1e-3 * i, angle = atan(shear / 2);
    const Mat3 stress =
        strain_to(&m, &point, mat3(vec3(1, shear, 0), vec3(0, 1, 0), vec3(0, 0, 1)));
    const double expected =
        2.0 / 3 * cos(2 * angle) * (2 * angle - 2 * tan(2 * angle) * log(cos(angle)) - tan(angle));
    assert_near(stress.row[0][1] / m.kinematic_hardening, expected, 2e-3);
  }
}

TEST(flow_keeps_the_volume_and_loses_the_plastic_work_on_any_path) {
  for (int trial = 0; trial < 20; trial++) {
    const Material m = random_metal(pow(10, random_between(-3, -1.5)));
    MetalPoint point = at_rest();
    Mat3 F = isotropic(1), L = {0}, before = {0};
    double work = 0;
    for (int i = 0; i < 3000; i++) {
      L = i % 1000 ? L : random_matrix(m.yield_stress / 200);
      F = add(F, mul(L, F));
      const Mat3 stress = strain_to(&m, &point, F);
      work += ddot(add(before, stress), L) / 2;
      before = stress;
    }
    const Lanes p = point.state.plastic_strain;
    assert_true(p[0] > m.yield_stress);
    assert_near(tensors_det(point.state.metric)[0], 1, 1e-9);
    assert_near((finite_j2_shear_energy(&point.b) + hardening_work(&m, p) + point.back.work)[0] /
                    work,
                1, 0.01);
  }
}

RUN_TESTS(cmocka_unit_test(a_bar_with_saturating_hardening_is_exact_in_steps_of_any_size),
          cmocka_unit_test(a_return_obeys_the_power_law_for_any_exponent_and_step),
          cmocka_unit_test(large_cycles_follow_the_bar_in_true_stress_however_they_are_turned),
          cmocka_unit_test(the_back_stress_does_not_swing_in_a_long_simple_shear),
          cmocka_unit_test(flow_keeps_the_volume_and_loses_the_plastic_work_on_any_path))
