#include "base/text/header.h"

#include "base/text/marks.h"

#include <ctype.h>

enum { HEADER_SEARCH_LINES = 1000 };

static const char separators[] = {',', ';', '\t', '|', BLANKS, ONE_COLUMN};

// A line that names a known column, when it is split at one of the separators.
typedef struct {
  TableLayout layout;
  const char *end;
  size_t ncells, nknown;
  bool *is_known;   // per cell
  bool has_unknown; // among the cells that are not empty
  bool is_comment;
} Candidate;

typedef struct {
  KnownNames known;
  Arena arena;
  RowCells row;
  LIST(Candidate) candidates;
} Search;

static char *trim(char *text) {
  text += strspn(text, " \t\n");
  for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
    text[--length] = 0;
  return text;
}

Heading heading_parse(char *cell) {
  char *open = strpbrk(cell, "[("), *close = cell + strlen(cell) - (*cell != 0);
  const char *unit = "";
  if (open && strchr("])", *close)) {
    *open = *close = 0;
    unit = trim(open + 1);
  }
  char *name = trim(cell);
  for (char *c = name; *c; c++)
    *c = (char)(strchr(" -\n", *c) ? '_' : *c);
  return (Heading){name, unit};
}

int header_split(RowCells *row, const char *line, char separator, Error *err) {
  if (*line == '#' ? cells_split_line(row, line + 1, separator, err)
                   : cells_split(row, line, separator, err))
    return -1;
  if (separator == BLANKS)
    cells_join_units(row);
  return 0;
}

// Returns the number of its cells if the line becomes a candidate, and else 0.
static size_t add_candidate(Search *s, const char *line, TableLayout layout) {
  if (header_split(&s->row, line, layout.separator, &(Error){""}) ||
      (s->row.cells.count > 1) != (layout.separator != ONE_COLUMN))
    return 0;
  Candidate c = {layout, s->row.end, s->row.cells.count, .is_comment = line_is_comment(line)};
  c.is_known = ARENA_NEW(&s->arena, bool, c.ncells);
  for (size_t i = 0; i < c.ncells; i++) {
    const char *name = heading_parse(s->row.cells.items[i]).name;
    c.is_known[i] = s->known.has(s->known.context, name);
    c.nknown += c.is_known[i];
    c.has_unknown |= *name && !c.is_known[i];
  }
  if (!c.nknown)
    return 0;
  *LIST_PUSH(&s->arena, s->candidates) = c;
  return c.ncells;
}

// A comment is the header only for lack of another. So is what may be a sentence, such as a title.
static bool is_plain(const Candidate *c) {
  return !c->is_comment && !(c->layout.separator == BLANKS && c->has_unknown);
}

// If two candidates are otherwise equal, the later line is the header, since titles come first.
static bool is_better(const Candidate *a, const Candidate *b) {
  if (is_plain(a) != is_plain(b))
    return is_plain(a);
  if (a->nknown != b->nknown)
    return a->nknown > b->nknown;
  return a->is_comment != b->is_comment ? b->is_comment : a->layout.line > b->layout.line;
}

// A row has a number under a known name. Under a line of known names alone, words make a row too,
// unless they could be a wider header; `width` is the most cells that they have as one.
static bool is_row_of(const Candidate *c, const RowCells *row, size_t width) {
  const size_t count = row->cells.count;
  if (c->layout.separator == BLANKS && count != c->ncells && count != c->ncells + 1)
    return false;
  for (size_t i = 0; i < count && i < c->ncells; i++)
    if (c->is_known[i] && marks_is_number(row->cells.items[i]))
      return true;
  return !c->has_unknown && !c->is_comment && count == c->ncells && cells_count_filled(row) &&
         width <= count;
}

// The best of the candidates of which the line is a row. NULL if there is none.
static const Candidate *find_header_of(Search *s, const char *line, size_t width) {
  const Candidate *best = NULL;
  for (size_t i = 0; i < sizeof separators; i++) {
    if (cells_split(&s->row, line, separators[i], &(Error){""}))
      continue;
    for (size_t k = 0; k < s->candidates.count; k++) {
      const Candidate *c = &s->candidates.items[k];
      if (c->layout.separator == separators[i] && c->end <= line && (!best || is_better(c, best)) &&
          is_row_of(c, &s->row, width))
        best = c;
    }
  }
  return best;
}

// NULL if no line names a known column.
static const Candidate *search(Search *s, const char *line) {
  for (int number = 1; *line && number <= HEADER_SEARCH_LINES; number++, line = line_after(line)) {
    size_t width = 0;
    for (size_t i = 0; i < sizeof separators; i++) {
      const size_t ncells = add_candidate(s, line, (TableLayout){number, separators[i]});
      width = ncells > width ? ncells : width;
    }
    const Candidate *header = line_is_comment(line) ? NULL : find_header_of(s, line, width);
    if (header)
      return header;
  }
  // The table has no numbers, so any later line may be a row.
  const Candidate *first = NULL;
  for (size_t k = 0; k < s->candidates.count; k++) {
    const Candidate *c = &s->candidates.items[k];
    if (!first ||
        (is_better(c, first) && (!is_plain(first) || c->layout.line == first->layout.line)))
      first = c;
  }
  return first;
}

// With no known name to go by, the header is the first line that holds anything.
static int take_first_line(Search *s, const char *line, TableLayout *layout, Error *err) {
  for (layout->line = 1; *line; layout->line++, line = line_after(line)) {
    if (line_is_comment(line))
      continue;
    const char separator = line[strcspn(line, ",;\t|\n")];
    layout->separator = (char)(separator == '\n' ? ONE_COLUMN : separator);
    if (header_split(&s->row, line, layout->separator, err))
      return -1;
    if (cells_count_filled(&s->row))
      return 0;
  }
  layout->line = 1;
  return error_set(err, "the file has no header line");
}

// Unlike a title, or an instrument's "Rate,1000", a row is mostly numbers, or has them under all of
// several known names.
static bool looks_like_data(const Candidate *header, const RowCells *row) {
  size_t filled = 0, numbers = 0, known_numbers = 0;
  for (size_t i = 0; i < row->cells.count; i++) {
    const bool is_number = marks_is_number(row->cells.items[i]);
    filled += *row->cells.items[i] != 0;
    numbers += is_number;
    known_numbers += is_number && i < header->ncells && header->is_known[i];
  }
  return row->cells.count == header->ncells && known_numbers &&
         (2 * numbers > filled || (known_numbers == header->nknown && known_numbers > 1));
}

static int check_above(Search *s, const char *line, const Candidate *header, int *number,
                       Error *err) {
  for (*number = 1; *number < header->layout.line; ++*number, line = line_after(line))
    if (!line_is_comment(line) && !cells_split_line(&s->row, line, header->layout.separator, err) &&
        looks_like_data(header, &s->row))
      return error_set(err,
                       "this looks like a row of data, but the header is on line %d; move the "
                       "header above all rows, or start this line with # to skip it",
                       header->layout.line);
  return 0;
}

int header_find(const char *text, KnownNames known, TableLayout *layout, Error *err) {
  Search s = {.known = known};
  s.row.arena = &s.arena;
  const Candidate *header = search(&s, text);
  if (header)
    *layout = header->layout;
  const int status = header ? check_above(&s, text, header, &layout->line, err)
                            : take_first_line(&s, text, layout, err);
  arena_free(&s.arena);
  return status;
}
