// The text that passes to and from a user's program: templates, printed lines, and Python's
// answers.
#include "base/text/printout.h"
#include "base/text/template.h"
#include "base/usercode/python.h"
#include "fuzz/fuzz.h"

#include <math.h>

static bool value_of_k(const void *context, const char *name, double *value) {
  *value = *(const double *)context;
  return *name == 'k';
}

// The deck follows the value of all names that start with k.
static void try_template(Bytes input, Arena *arena) {
  double value = NAN;
  if (input.size >= sizeof value)
    memcpy(&value, input.data, sizeof value);
  if (!isfinite(value))
    return;
  const char *deck = input.data + sizeof value;
  const char *filled = template_fill(deck, value_of_k, &value, arena);
  Placeholder p;
  EXPECT(placeholder_find(deck, true, &p) || strcmp(filled, deck) == 0);
  for (const char *rest = deck; placeholder_find(rest, false, &p); rest = p.end)
    EXPECT(p.start >= rest && *p.start == '{' && p.end[-1] == '}' && !p.width);
  for (const char *rest = deck; placeholder_find(rest, true, &p); rest = p.end)
    EXPECT(p.width <= 0 || strlen(number_within(value, p.width, true).text) <= (size_t)p.width);
}

// The outcome must not depend on the pieces in which a pipe delivers the text.
static void try_printout(Bytes input, Arena *arena) {
  const char *faults[2], *excerpts[2];
  Reading items[2][2] = {{{.name = "y"}, {.name = "force"}}, {{.name = "y"}, {.name = "force"}}};
  for (size_t way = 0; way < 2; way++) {
    Printout printout = {items[way], 2, .arena = arena};
    Excerpt excerpt = {0};
    for (size_t at = 0, size = way ? 1 : input.size; at < input.size; at += size) {
      printout_take(&printout, input.data + at, size);
      excerpt_take(&excerpt, input.data + at, size);
    }
    faults[way] = printout_finish(&printout);
    excerpts[way] = excerpt_text(&excerpt, arena);
  }
  EXPECT(!faults[0] == !faults[1] && strcmp(excerpts[0], excerpts[1]) == 0);
  for (size_t i = 0; !faults[0] && i < 2; i++)
    EXPECT(items[0][i].is_found &&
           (items[0][i].value == items[1][i].value || isnan(items[0][i].value)));
}

static void try_answer(Bytes input, Arena *arena) {
  Interpreter interpreter = {.answer = {arena_text(arena, input.data, input.size), input.size}};
  GivenValues items[] = {{.name = "time"}, {.name = "y"}};
  GivenSet given = {items, .count = 2};
  if (!python_has_answer(&interpreter) || python_failure(&interpreter) ||
      !python_read_values(&interpreter, &given))
    return;
  EXPECT(8 * (items[0].count + items[1].count) + strlen(given.names) < input.size);
}

static void try_input(Bytes input, Arena *arena) {
  static void (*const readers[])(Bytes, Arena *) = {try_template, try_printout, try_answer};
  const size_t choice = take_choice(&input, sizeof readers / sizeof *readers);
  readers[choice](input, arena);
}
