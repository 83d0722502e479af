#include "base/number.h"
#include "support/check.h"

TEST(every_double_reads_back_exactly) {
  for (int i = 0; i < 20000; i++) {
    uint64_t bits = random_bits();
    double value, back;
    memcpy(&value, &bits, sizeof value);
    if (isfinite(value))
      assert_true(number_parse(number_text(value).text, &back) && back == value);
  }
  assert_string_equal(number_text(0.1).text, "0.1");
}

TEST(only_plain_decimals_are_numbers) {
  double value;
  for (const char **text = (const char *[]){"", "nan", "inf", "0x10", "1,5", "1 m", "1e", "1e999",
                                            "-", "1.2.3", NULL};
       *text; text++)
    assert_false(number_parse(*text, &value));
  assert_true(number_parse("+1E7", &value) && value == 1e7);
  assert_true(number_parse("-0", &value) && !signbit(value));
}

TEST(durations) {
  const struct {
    const char *text;
    double seconds;
  } good[] = {{"90", 90},      {"60s", 60},       {"1.5 h", 5400},
              {"1h30m", 5400}, {"2min", 120},     {"250ms", 0.25},
              {"1d", 86400},   {"1:30:00", 5400}, {"2-00:00:10", 172810}};
  double seconds;
  for (size_t i = 0; i < sizeof good / sizeof *good; i++) {
    assert_true(duration_parse(good[i].text, &seconds));
    assert_near(seconds, good[i].seconds, 0);
  }
  // "1:30" may mean minutes or hours.
  for (const char **text = (const char *[]){"", "h", "5x", "1:30", "1h30", "-5s", "1::", NULL};
       *text; text++)
    assert_false(duration_parse(*text, &seconds));
}

RUN_TESTS(cmocka_unit_test(every_double_reads_back_exactly),
          cmocka_unit_test(only_plain_decimals_are_numbers), cmocka_unit_test(durations))
