#include "text/csv.h"

#include "base/number.h"
#include "text/units.h"

#include <string.h>

enum {
  MAX_COLUMNS = 4096,
  HEADER_SEARCH_LINES = 100,
  MAX_NUMBER_LENGTH = 64,
  MAX_UNIT_LENGTH = 64
};
enum { SURE_POINT = 1, SURE_COMMA = 2, SOME_POINT = 4, SOME_COMMA = 8 };
#define DIGITS "0123456789"

static char *trim(char *text) {
  text += strspn(text, " \t");
  size_t length = strlen(text);
  while (length && strchr(" \t", text[length - 1]))
    text[--length] = 0;
  return text;
}

static bool separates(char separator, char c) {
  return c == separator || (separator == ' ' && c == '\t');
}

// Where blanks separate, those in "speed [m s-1]" do not. Gives the length of a unit that starts at
// `in`, with the blanks before it if it follows a name.
static size_t unit_length(const char *in, bool follows_name) {
  const char *open = in + (follows_name ? strspn(in, " ") : 0);
  if (*open != '[' && *open != '(')
    return 0;
  const char *close = memchr(open, *open == '[' ? ']' : ')', strnlen(open, MAX_UNIT_LENGTH));
  return close ? (size_t)(close + 1 - in) : 0;
}

// Unquotes the cell at `in`, in place, and returns what follows it. NULL if a quote stays open.
static char *cut_cell(char *in, char separator, bool *is_last) {
  char *const start = in, *out = in;
  while (*in == ' ' || (*in == '\t' && separator != '\t'))
    in++;
  if (*in == '"') {
    for (in++; *in != '"' || *++in == '"'; *out++ = *in++)
      if (!*in)
        return NULL;
  }
  while (*in) {
    size_t length = separator == ' ' ? unit_length(in, out > start && !strchr("])", out[-1])) : 0;
    if (!length && separates(separator, *in))
      break;
    for (length += !length; length--;)
      *out++ = *in++;
  }
  *is_last = !*in || (separator == ' ' && !in[strspn(in, " \t")]);
  *out = 0;
  return in + 1;
}

// Returns the number of cells, or -1.
static int split(Csv *csv, const char *line, char separator, Error *err) {
  size_t length = strcspn(line, "\n");
  char *at = memcpy(csv->buffer, line, length);
  at[length] = 0;
  int count = 0;
  for (bool is_last = false; !is_last; count++) {
    if (count == MAX_COLUMNS)
      return error_set(err, "more than %d columns", MAX_COLUMNS);
    char *next = cut_cell(at, separator, &is_last);
    if (!next)
      return error_set(err, "a quotation mark is not closed");
    csv->cells[count] = trim(at);
    at = next;
  }
  return count;
}

static const char *next_line(const char *line) {
  line += strcspn(line, "\n");
  return *line ? line + 1 : line;
}

// A row that starts with a spreadsheet's "#N/A", "#DIV/0!" or "####" is a bad row, not a comment.
static bool is_comment(const char *line) {
  line += strspn(line, " \t\"");
  if (*line != '#')
    return false;
  const size_t length = strcspn(line, ",;\t|\" \n"), hashes = strspn(line, "#");
  const bool is_cell = line[length] != ' ' && length > 2;
  if (hashes == length)
    return !is_cell || line[length] == '\n' || !line[length];
  return !is_cell || strcspn(line, "abcdefghijklmnopqrstuvwxyz-=.") < length ||
         strchr(DIGITS, line[1]);
}

CsvColumn csv_column(char *cell) {
  char *open = strpbrk(cell, "[("), *close = cell + strlen(cell) - (*cell != 0);
  const char *unit = "";
  if (open && strchr("])", *close)) {
    *open = *close = 0;
    unit = trim(open + 1);
  }
  char *name = trim(cell);
  for (char *c = name; *c; c++)
    *c = (char)(*c == ' ' || *c == '-' ? '_' : *c);
  return (CsvColumn){name, unit};
}

// numpy.savetxt writes the header as a comment.
static int split_header(Csv *csv, const char *line, char separator, Error *err) {
  return split(csv, line[0] == '#' ? line + 1 : line, separator, err);
}

// Whether a line from `first` up to `end` could be a row of data.
static bool has_numbers(const char *first, const char *end) {
  for (const char *line = first; line < end; line = next_line(line))
    if (!is_comment(line) && strcspn(line, DIGITS "\n") < strcspn(line, "\n"))
      return true;
  return false;
}

static const char *find_header(Csv *csv, bool (*is_known)(const void *, const char *),
                               const void *context) {
  const char *header = NULL, *line = csv->rest;
  int best = -1, best_count = 0;
  Error unused;
  for (int number = 1; *line && number <= HEADER_SEARCH_LINES; number++, line = next_line(line))
    for (const char *separator = ",;\t| "; *separator; separator++) {
      int count = split_header(csv, line, *separator, &unused), known = 0, named = 0;
      for (int c = 0; c < count; c++) {
        named += csv->cells[c][0] != 0;
        known += is_known(context, csv_column(csv->cells[c]).name);
      }
      // Words of a title may be known names too, so unknown ones count against a line.
      int score = known ? 8 * known + 4 * (known == named) + !is_comment(line) : 0;
      const char used = (char)(count > 1 ? *separator : 0);
      // Of two equals the first is a title, unless the second merely heads a further table.
      const bool follows_title =
          known && score == best && header != line &&
          !(used == csv->separator && count == best_count && has_numbers(next_line(header), line));
      if (named && (known || !is_comment(line)) && (score > best || follows_title)) {
        best = score;
        best_count = count;
        header = line;
        csv->header_line = csv->line = number;
        csv->separator = used;
      }
    }
  return header;
}

int csv_next_row(Csv *csv, Error *err) {
  for (; *csv->rest; csv->rest = next_line(csv->rest)) {
    csv->line++;
    int count = is_comment(csv->rest) ? 0 : split(csv, csv->rest, csv->separator, err);
    if (count < 0)
      return -1;
    for (int c = count; c < (int)csv->ncolumns; c++)
      csv->cells[c] = csv->buffer + strcspn(csv->rest, "\n") + 1; // an empty string
    const int written = count;
    while (count && !csv->cells[count - 1][0])
      count--;
    if (count > (int)csv->ncolumns)
      return error_set(err, "the row has %d cells, but the header has %zu", count, csv->ncolumns);
    if (count && csv->separator == ' ' && written < (int)csv->ncolumns)
      return error_set(err,
                       "the row has %d cells, but the header has %zu; between blanks, write NaN "
                       "for a missing value",
                       written, csv->ncolumns);
    if (count) {
      csv->buffer[strcspn(csv->rest, "\n") + 1] = 0;
      csv->rest = next_line(csv->rest);
      return 1;
    }
  }
  return 0;
}

// Copies a number written with the given marks to `out` in plain form. Grouping must be by threes.
static bool read_with_marks(const char *cell, char decimal, char out[MAX_NUMBER_LENGTH]) {
  const char grouping[] = {decimal == '.' ? ',' : '.', ' ', '\'', 0};
  if (strlen(cell) >= MAX_NUMBER_LENGTH)
    return false;
  const char *digits = cell + strspn(cell, "+-");
  size_t lead = strspn(digits, DIGITS);
  char *to = out;
  while (cell < digits + lead)
    *to++ = *cell++;
  while (lead && lead <= 3 && *digits != '0' && *cell && strchr(grouping, *cell) &&
         strspn(cell + 1, DIGITS) == 3) {
    to = (char *)memcpy(to, cell + 1, 3) + 3;
    cell += 4;
  }
  if (strchr(cell, grouping[0]))
    return false;
  for (; *cell; cell++)
    *to++ = (char)(*cell == decimal ? '.' : *cell);
  *to = 0;
  double unused;
  return number_parse(out, &unused);
}

static unsigned marks_of(const char *cell) {
  char plain[MAX_NUMBER_LENGTH];
  if (!strpbrk(cell, ".,"))
    return 0;
  bool point = read_with_marks(cell, '.', plain), comma = read_with_marks(cell, ',', plain);
  if (point && comma)
    return strchr(cell, '.') ? SOME_POINT : SOME_COMMA;
  return point ? SURE_POINT : comma ? SURE_COMMA : 0;
}

static void survey_marks(Csv *csv) {
  if (!strchr(csv->rest, csv->separator == ',' ? '"' : ','))
    return; // no cell holds a comma
  Csv ahead = *csv;
  Error unused;
  while (csv_next_row(&ahead, &unused) > 0)
    for (size_t c = 0; c < csv->ncolumns; c++)
      csv->marks |= marks_of(ahead.cells[c]);
}

int csv_normalise_number(const Csv *csv, char *cell, Error *err) {
  if (!csv->marks && !strpbrk(cell, " '"))
    return 0;
  const unsigned own = marks_of(cell), sure = csv->marks & (SURE_POINT | SURE_COMMA);
  char decimal = own == SURE_COMMA ? ',' : '.', plain[MAX_NUMBER_LENGTH];
  bool clear = true;
  if (own == SOME_POINT)
    clear = sure ? sure == SURE_POINT : !(csv->marks & SOME_COMMA);
  if (own == SOME_COMMA && sure != SURE_POINT) {
    decimal = ',';
    clear = sure ? sure == SURE_COMMA : csv->separator == ';' && csv->marks == SOME_COMMA;
  }
  if (!clear)
    return error_set(err,
                     "'%s' may have a decimal mark or a thousands separator; "
                     "write all numbers with a decimal point and no separator",
                     cell);
  if (read_with_marks(cell, decimal, plain))
    memcpy(cell, plain, strlen(plain) + 1);
  return 0;
}

// NULL unless the cell is in brackets, or is a known unit.
static const char *unit_in(const char *cell, Arena *arena) {
  const CsvColumn column = csv_column(arena_printf(arena, "%s", cell));
  if (!*column.name)
    return column.unit;
  const bool is_unit = !number_parse(cell, &(double){0}) &&
                       !units_conversion(cell, NULL, &(Conversion){0}, &(Error){""});
  return is_unit ? arena_printf(arena, "%s", cell) : NULL;
}

// Instruments write "(s),(mm)" or "s,mm" under the names.
static void read_row_of_units(Csv *csv, Arena *arena) {
  Csv ahead = *csv;
  if (csv_next_row(&ahead, &(Error){""}) <= 0)
    return;
  for (size_t c = 0; c < csv->ncolumns; c++)
    if (*ahead.cells[c] && (*csv->columns[c].unit || !unit_in(ahead.cells[c], arena)))
      return;
  for (size_t c = 0; c < csv->ncolumns; c++)
    if (*ahead.cells[c])
      csv->columns[c].unit = unit_in(ahead.cells[c], arena);
  *csv = ahead;
}

int csv_open(Csv *csv, const char *text, bool (*is_known)(const void *context, const char *name),
             const void *context, Arena *arena, Error *err) {
  size_t longest = 0;
  for (const char *line = text; *line; line = next_line(line))
    if (strcspn(line, "\n") > longest)
      longest = strcspn(line, "\n");
  *csv = (Csv){.rest = text,
               .buffer = ARENA_NEW(arena, char, longest + 2),
               .cells = ARENA_NEW(arena, char *, MAX_COLUMNS)};
  const char *header = find_header(csv, is_known, context);
  if (!header)
    return error_set(err, "the file has no header line");
  csv->ncolumns = (size_t)split_header(csv, header, csv->separator, err);
  csv->columns = ARENA_NEW(arena, CsvColumn, csv->ncolumns);
  for (size_t c = 0; c < csv->ncolumns; c++)
    csv->columns[c] = csv_column(arena_printf(arena, "%s", csv->cells[c]));
  csv->rest = next_line(header);
  read_row_of_units(csv, arena);
  survey_marks(csv);
  return 0;
}
