#include "base/text/series.h"
#include "support/check.h"

#include <string.h>

TEST(every_double_comes_back_in_any_layout) {
  static const char *const gaps[] = {",", ", ", "\t", "    ", " | "};
  static const char *const tops[] = {"", "#", "A title\n\n"};
  for (int i = 0; i < 300; i++) {
    SCOPED Arena arena = {0};
    const char *gap = gaps[random_below(5)], *end = random_below(2) ? "\n" : "\r\n";
    double values[20];
    const size_t count = 1 + random_below(20);
    char *text =
        arena_printf(&arena, "%sstep%sTIME%sE%se%s", tops[random_below(3)], gap, gap, gap, end);
    for (size_t k = 0; k < count; k++) {
      values[k] = ldexp(random_between(-1, 1), (int)random_below(2000) - 1000);
      text = arena_printf(&arena, "%s1%s%zu%s0%s%.17g%s", text, gap, k, gap, gap, values[k], end);
    }
    GivenValues items[] = {{.name = "time"}, {.name = "absent"}, {.name = "e"}};
    GivenSet given = {items, .count = 3};
    assert_int_equal(series_read((Bytes){text, strlen(text)}, "t", &given, &arena, &(Error){""}),
                     0);
    assert_true(items[0].count == count && items[0].values[count - 1] == (double)count - 1);
    assert_null(items[1].values);
    assert_memory_equal(items[2].values, values, count * sizeof *values);
  }
}

RUN_TESTS(cmocka_unit_test(every_double_comes_back_in_any_layout))
