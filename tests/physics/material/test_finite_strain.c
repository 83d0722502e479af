#include "physics/material/finite_j2.h"
#include "support/check.h"
#include "support/random_matrix.h"

enum { TRIALS = 200 };

INLINE Deformation deformation_of(Mat3 F) {
  return (Deformation){mats_all(transpose(F)), mats_all(inverse(F)), lanes_all(det(F))};
}

INLINE FiniteJ2 at_rest(void) {
  return finite_j2_at_rest(mats_all(isotropic(1)));
}

// For G = 1.
INLINE Distortion strain_to(const Material *m, FiniteJ2 *state, Mat3 gradient) {
  const Deformation F = deformation_of(gradient);
  const FiniteJ2 before = *state;
  Distortion b = finite_j2_distortion(&before, &F);
  finite_j2_flow(m, 1, &before, &F, &b, state);
  return b;
}

// For G = 1 and K = 3.
INLINE double energy_at(Mat3 F) {
  FiniteJ2 state = at_rest();
  const Distortion b = strain_to(&(Material){.yield_stress = INFINITY}, &state, F);
  return (finite_j2_shear_energy(&b) + 3 * finite_j2_bulk_energy(lanes_all(det(F))))[0];
}

TEST(the_inverse_cube_root_is_right_at_any_volume) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double J = exp(random_between(-1, 1) * pow(10, random_between(-3, 1)));
    assert_near(finite_j2_inverse_root(lanes_all(J))[0] * cbrt(J), 1, 2e-15);
  }
}

TEST(the_stress_is_the_derivative_of_the_energy_at_small_and_large_strains) {
  for (int trial = 0; trial < TRIALS; trial++) {
    const double size = pow(10, random_between(-6, -0.6)), h = 1e-3 * size;
    const Mat3 turn = rotation(random_matrix(2).row[0]), L = random_matrix(1);
    const Mat3 F = mul(turn, add(isotropic(1), random_matrix(size))), step = scaled(h, mul(L, F));
    FiniteJ2 point = at_rest();
    const Distortion b = strain_to(&(Material){.yield_stress = INFINITY}, &point, F);
    const Tensors stress = tensors_shifted(b.deviator, 3 * finite_j2_tension(lanes_all(det(F))));
    assert_near((energy_at(add(F, step)) - energy_at(sub(F, step))) / (2 * h),
                ddot(tensors_lane(&stress, 0), L), 1e-4 * size);
  }
}

// The elastic stretch s of a bar has the stress s^2 - 1 / s.
TEST(true_stress_follows_the_logarithmic_plastic_strain_however_large_the_elastic_one) {
  for (int trial = 0; trial < 20; trial++) {
    const double yield_stress = pow(10, random_between(-3, -0.5)), end = trial % 2 ? 2 : -2;
    const Material m = {.yield_stress = yield_stress, .hardening = random_between(0, yield_stress)};
    FiniteJ2 point = at_rest();
    Distortion b = {0};
    for (int i = 1; i <= 2000; i++) {
      const double s = exp(end * i / 2000);
      b = strain_to(&m, &point, diagonal(vec3(s, 1 / sqrt(s), 1 / sqrt(s))));
    }
    const double plastic = fabs(end - log(b.deviator.xx[0] + b.mean[0]) / 2);
    assert_near(point.plastic_strain[0], plastic, 2e-3);
    assert_near(fabs(1.5 * b.deviator.xx[0]) / material_flow_stress(&m, plastic), 1, 1e-3);
  }
}

TEST(flow_keeps_the_volume_and_loses_the_plastic_work_on_any_path) {
  for (int trial = 0; trial < 20; trial++) {
    const Material m = {.yield_stress = pow(10, random_between(-3, -1)), .hardening = 0.01};
    FiniteJ2 point = at_rest();
    Mat3 F = isotropic(1), L = {0}, before = {0};
    Distortion b = {0};
    double work = 0;
    for (int i = 0; i < 3000; i++) {
      L = i % 1000 ? L : random_matrix(m.yield_stress / 200);
      F = add(F, mul(L, F));
      b = strain_to(&m, &point, F);
      work += ddot(add(before, tensors_lane(&b.deviator, 0)), L) / 2;
      before = tensors_lane(&b.deviator, 0);
      assert_true(j2_equivalent_stress(before) <=
                  (1 + 1e-12) * material_flow_stress(&m, point.plastic_strain[0]));
    }
    const Lanes kept = finite_j2_shear_energy(&b) + hardening_work(&m, point.plastic_strain);
    assert_true(point.plastic_strain[0] > m.yield_stress);
    assert_near(tensors_det(point.metric)[0], 1, 1e-9);
    assert_near(kept[0] / work, 1, 0.01);
  }
}

RUN_TESTS(cmocka_unit_test(the_inverse_cube_root_is_right_at_any_volume),
          cmocka_unit_test(the_stress_is_the_derivative_of_the_energy_at_small_and_large_strains),
          cmocka_unit_test(
              true_stress_follows_the_logarithmic_plastic_strain_however_large_the_elastic_one),
          cmocka_unit_test(flow_keeps_the_volume_and_loses_the_plastic_work_on_any_path))
