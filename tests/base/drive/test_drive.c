// Random formulas and histories, against the plain evaluator and against differences.
#include "base/drive/making.h"
#include "base/drive/schedule.h"
#include "support/check.h"

enum { FORMULAS = 600, TIMES = 40 };

// Of `time` and the constant `a`. Every function is kept within its domain.
static const char *random_formula(int depth, bool may_jump, Arena *arena) {
  static const char *const leaves[] = {"time", "time", "3 * time", "a", "0.7"};
  static const char *const forms[] = {"(%s + %s)",
                                      "(%s - %s)",
                                      "(%s * %s)",
                                      "(%s / (2 + cos(%s)))",
                                      "sin(%s + 2 * %s)",
                                      "(tan(tanh(%s)) - atan(%s))",
                                      "exp(-(%s)^2 + sin(%s))",
                                      "(log(1 + (%s)^2) + log10(2 + sin(%s)))",
                                      "hypot(1 + abs(%s), %s)",
                                      "(asin(sin(%s) / 2) * acos(cos(%s) / 3))",
                                      "(sinh(sin(%s)) / cosh(cos(%s)))",
                                      "(1.5 + sin(%s))^cos(%s)",
                                      "(sin(%s)^3 - cos(%s)^7)",
                                      "min(%s, 0.1 + %s)",
                                      "max(%s, 0.3 - %s)",
                                      "if(%s > 0.31, %s, 2)",
                                      "atan2(%s - 0.41, %s - 0.53)",
                                      "(not %s <= 0.23 or %s >= 1.1 and time < 0.77)"};
  if (depth == 0)
    return leaves[random_below(sizeof leaves / sizeof *leaves)];
  const char *first = random_formula(depth - 1, may_jump, arena);
  const char *second = random_formula((int)random_below((size_t)depth), may_jump, arena);
  const char *form = forms[random_below(sizeof forms / sizeof *forms - (may_jump ? 0 : 3))];
  const char *gap = strstr(form, "%s"), *next = strstr(gap + 2, "%s");
  return arena_printf(arena, "%.*s(%s)%.*s(%s)%s", (int)(gap - form), form, first,
                      (int)(next - gap - 2), gap + 2, second, next + 2);
}

// Its run lasts until time 1. The formula's slots are the constant and the time.
static Drive *drive_of(const char *text, DriveKind kind, double a, Formula *formula, Arena *arena) {
  Error err;
  assert_int_equal(formula_parse(text, arena, formula, &(size_t){0}, &err), 0);
  Tape tape = tape_create(arena);
  Term names[2];
  for (size_t n = 0; n < formula->nnames; n++) {
    formula->names[n].slot = strcmp(formula->names[n].name, "time") == 0;
    names[n] = formula->names[n].slot ? tape_time(&tape) : tape_slot(&tape, 0);
  }
  const Term term = tape_formula(&tape, formula, names);
  Drive *drive = drive_create(tape, &term, SCALAR, kind, 0);
  if (drive_bind(drive, &a, 1, &(int){0}, &err))
    fail_msg("%s: %s", text, err.text);
  return drive;
}

// A switch that was missed would leave the wrong branch held.
TEST(each_piece_has_the_values_of_its_formula_within_its_bounds) {
  for (int i = 0; i < FORMULAS; i++) {
    SCOPED Arena arena = {0};
    Formula formula;
    const double a = random_between(-2, 2);
    Drive *drive = drive_of(random_formula(3, true, &arena), DRIVEN_LOAD, a, &formula, &arena);
    double from = 0;
    while (from < 1) {
      drive_enter(drive, from, &(DriveState){0});
      for (int k = 0; k < TIMES; k++) {
        const double t = random_between(from, fmin(drive_until(drive), 1));
        const double wanted = formula_evaluate(&formula, (double[]){a, t});
        double value;
        drive_value(drive, t, NULL, &value);
        if (drive_until(drive) - from > 1e-9)
          assert_near(value, wanted, 1e-11 * (1 + fabs(wanted)));
        assert_true(fabs(value) <= drive_bounds(drive).value * (1 + 1e-12) + 1e-15);
      }
      from = drive_until(drive);
    }
  }
}

TEST(derivatives_are_those_of_the_values) {
  for (int i = 0; i < FORMULAS; i++) {
    SCOPED Arena arena = {0};
    Formula formula;
    const char *text = random_formula(2, false, &arena);
    Drive *drive = drive_of(text, DRIVEN_MOTION, random_between(-2, 2), &formula, &arena);
    const double h = 1e-6, t = random_between(0.01, 0.99);
    drive_enter(drive, t - h, &(DriveState){0});
    if (drive_until(drive) < t + h)
      continue;
    double at[3][3];
    for (int k = 0; k < 3; k++)
      drive_motion(drive, t + (k - 1) * h, &at[k][0], &at[k][1], &at[k][2]);
    const DriveBounds whole = drive_bounds(drive),
                      near = drive_bounds_within(drive, t - h, t + 0.1);
    const double bounds[] = {fmin(whole.rate, near.rate),
                             fmin(whole.acceleration, near.acceleration)};
    for (int order = 1; order <= 2; order++) {
      const double size = fabs(at[1][order]);
      const double difference = (at[2][order - 1] - at[0][order - 1]) / (2 * h);
      if (!(fabs(at[1][order] - difference) <= 1e-5 * (1 + size)))
        fail_msg("derivative %d of %s is %g, not %g", order, text, at[1][order], difference);
      assert_true(size <= bounds[order - 1] * (1 + 1e-12) + 1e-12);
    }
  }
}

TEST(lanes_have_the_bits_of_single_cases) {
  for (int i = 0; i < FORMULAS / 10; i++) {
    SCOPED Arena arena = {0};
    const char *text = random_formula(3, true, &arena);
    DriveLanes drives;
    Lanes t, values = {7, 7, 7, 7};
    for (int lane = 0; lane < LANES; lane++) {
      text = i % 2 ? text : random_formula(2, true, &arena);
      drives.of[lane] =
          i % 4 == 0 && lane == 1 ? NULL : drive_of(text, DRIVEN_LOAD, lane, &(Formula){0}, &arena);
      t[lane] = random_between(0, 1);
    }
    drive_value_lanes(&drives, &t, NULL, &values);
    for (int lane = 0; lane < LANES; lane++) {
      double alone = 7;
      drive_value(drives.of[lane], t[lane], NULL, &alone);
      assert_near(values[lane], alone, 0);
    }
  }
}

TEST(the_bounds_of_a_narrow_pulse_are_tight) {
  SCOPED Arena arena = {0};
  const DriveBounds bounds = drive_bounds(
      drive_of("exp(-((time - 0.37) / a)^2)", DRIVEN_MOTION, 1e-6, &(Formula){0}, &arena));
  assert_near(bounds.change, 1.1, 0.1 + 1e-12);
  assert_near(bounds.rate / (sqrt(2 / M_E) * 1e6), 1.1, 0.1);
  assert_near(bounds.acceleration / 2e12, 1.1, 0.1);
}

static const Curve *curve_of(double (*function)(double), size_t count, double rounding,
                             Arena *arena) {
  double *t = ARENA_NEW(arena, double, count), *y = ARENA_NEW(arena, double, count);
  for (size_t row = 0; row < count; row++) {
    t[row] = 20 * (double)row / (double)(count - 1);
    y[row] = rounding > 0 ? rounding * rint(function(t[row]) / rounding) : function(t[row]);
  }
  return curve_fit((CurveRows){t, y, count}, rounding, arena);
}

TEST(a_sampled_sine_has_no_corner_and_a_true_acceleration) {
  for (size_t count = 101; count < 200000; count = 10 * count - 9)
    for (int digits = 5; digits <= 17; digits += 4) {
      SCOPED Arena arena = {0};
      const double rounding = digits < 10 ? pow(10, -digits) : 0;
      const Curve *curve = curve_of(sin, count, rounding, &arena);
      assert_true(isinf(curve_next_corner(curve, 0)));
      for (int k = 0; k < 1000; k++) {
        const double t = random_between(0, 20);
        assert_near(curve_value(curve, 0, t), sin(t), 3 * rounding + 1e-6);
        assert_near(curve_value(curve, 2, t), -sin(t), 0.01);
      }
    }
}

static double ramp_and_hold(double t) {
  return fmin(t, 7);
}

TEST(a_corner_among_dense_rows_stays_one) {
  SCOPED Arena arena = {0};
  const Curve *curve = curve_of(ramp_and_hold, 2001, 0, &arena);
  for (int k = 0; k < 100000; k++) {
    const double t = random_between(0, 20);
    assert_near(curve_value(curve, 0, t), ramp_and_hold(t), 1e-9);
  }
  assert_near(curve_next_corner(curve, 0), 7, 0.03);
  assert_true(isinf(curve_next_corner(curve, 7.03)));
}

static double noisy_in_part(double t) {
  return sin(t) + (t > 10) * random_between(-0.1, 0.1);
}

TEST(a_range_holds_all_values_between_its_times) {
  for (size_t count = 2; count < 3000; count += 1 + count / 3) {
    SCOPED Arena arena = {0};
    const Curve *curve = curve_of(noisy_in_part, count, 0, &arena);
    for (int k = 0; k < 300; k++) {
      const Interval times = interval_between(random_between(-1, 21), random_between(-1, 21));
      const Interval range = curve_range(curve, k % 3, times);
      const double slack = 1e-12 * interval_abs(range).high;
      for (int j = 0; j < 30; j++) {
        const double value = curve_value(curve, k % 3, random_between(times.low, times.high));
        assert_true(value >= range.low - slack && value <= range.high + slack);
      }
    }
  }
}

RUN_TESTS(cmocka_unit_test(each_piece_has_the_values_of_its_formula_within_its_bounds),
          cmocka_unit_test(derivatives_are_those_of_the_values),
          cmocka_unit_test(lanes_have_the_bits_of_single_cases),
          cmocka_unit_test(the_bounds_of_a_narrow_pulse_are_tight),
          cmocka_unit_test(a_sampled_sine_has_no_corner_and_a_true_acceleration),
          cmocka_unit_test(a_corner_among_dense_rows_stays_one),
          cmocka_unit_test(a_range_holds_all_values_between_its_times))
