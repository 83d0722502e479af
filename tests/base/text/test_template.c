#include "base/text/template.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

static double random_number(void) {
  return ldexp(random_between(-1, 1), (int)random_below(2000) - 1000);
}

// A sign, a point and an exponent such as "e-100" leave the rest of a field for digits.
TEST(a_number_fills_its_field_with_digits) {
  for (int i = 0; i < 5000; i++) {
    const double value = i % 2 ? random_number() : random_between(-1e4, 1e4);
    const int width = LEAST_FIELD_WIDTH + (int)random_below(18);
    const NumberText number = number_within(value, width, true);
    assert_true(strlen(number.text) <= (size_t)width && strchr(number.text, '.'));
    assert_near(strtod(number.text, NULL), value, fabs(value) * 0.51 * pow(10, 8 - width));
  }
}

static bool value_of_k(const void *context, const char *name, double *value) {
  *value = *(const double *)context;
  return strcmp(name, "k") == 0;
}

TEST(a_free_field_has_twenty_characters_at_most_and_is_exact_if_that_fits) {
  SCOPED Arena arena = {0};
  for (int i = 0; i < 5000; i++) {
    const double value = i % 2 ? random_number() : random_between(0.01, 1e6);
    const char *text = template_fill("{k}", value_of_k, &value, &arena);
    assert_true(strlen(text) <= 20);
    assert_near(strtod(text, NULL), value, i % 2 ? 5.1e-13 * fabs(value) : 0);
  }
}

TEST(a_deck_without_its_names_is_unchanged) {
  SCOPED Arena arena = {0};
  for (int i = 0; i < 5000; i++) {
    char deck[] = "{a} ${b} {1, 2} {c:10} {d:.3f} { e } {\"f\": 1}";
    mutate(deck, strlen(deck), "{}$:.09ae ");
    if (!strstr(deck, "{{") && !strchr(deck, 'k'))
      assert_string_equal(template_fill(deck, value_of_k, &(double){1}, &arena), deck);
  }
}

RUN_TESTS(cmocka_unit_test(a_number_fills_its_field_with_digits),
          cmocka_unit_test(a_free_field_has_twenty_characters_at_most_and_is_exact_if_that_fits),
          cmocka_unit_test(a_deck_without_its_names_is_unchanged))
