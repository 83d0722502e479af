// A solver's table is refused by file and line, or gives columns that are as long as its times.
#include "base/text/series.h"
#include "fuzz/fuzz.h"

static void try_input(Bytes input, Arena *arena) {
  GivenValues items[] = {{.name = "time"}, {.name = "force"}, {.name = "gap"}, {.name = "Gap"}};
  GivenSet given = {items, .count = sizeof items / sizeof *items};
  Error err = {""};
  if (series_read(input, "t.csv", &given, arena, &err)) {
    EXPECT(strncmp(err.text, "t.csv", 5) == 0);
    return;
  }
  EXPECT(items->values && items->count && given.names);
  for (size_t i = 0; i < given.count; i++)
    EXPECT(items[i].count == (items[i].values ? items->count : 0));
}
