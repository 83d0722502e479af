#include "physics/scene/course.h"

#include "base/text/table.h"

#include <strings.h>

enum { TIME = 3, NROLES, STEPS_PER_SWING = 32 };

static int role_of(const char *name) {
  static const char *const names[NROLES] = {"x", "y", "z", "time"};
  int role = 0;
  while (role < NROLES && strcasecmp(name, names[role]) != 0)
    role++;
  return role;
}

static bool is_known(__attribute__((unused)) const void *context, const char *name) {
  return role_of(name) < NROLES;
}

static int check_header(const Table *table, Error *err) {
  int counts[NROLES] = {0};
  for (size_t c = 0; c < table->ncolumns; c++) {
    const char *name = table->columns[c].name;
    if (role_of(name) < NROLES && counts[role_of(name)]++)
      return error_set(err, "the column '%s' is repeated", name);
    if (role_of(name) == NROLES && *name && !table_holds_remarks(&table->columns[c]))
      return error_set(err, "the column '%s' is not one of time, x, y and z", name);
  }
  if (!counts[TIME] || !(counts[0] + counts[1] + counts[2]))
    return error_set(err, "the header needs the columns 'time', and 'x', 'y' or 'z'");
  return 0;
}

static int read_cell(const Table *table, size_t column, double *row, Error *err) {
  const int role = role_of(table->columns[column].name);
  Conversion conversion;
  if (role == NROLES)
    return 0;
  if (units_conversion(table->columns[column].unit, role == TIME ? "s" : "m", &conversion, err))
    return -1;
  return table_number(table, column, conversion, &row[role], err);
}

static int read_rows(Table *table, Arena *arena, Path *path, Error *err) {
  for (int more; (more = table_next_row(table, err));) {
    if (more < 0)
      return -1;
    double *row = *ARENA_PUSH(arena, path->rows, path->count);
    for (size_t c = 0; c < table->ncolumns; c++)
      if (read_cell(table, c, row, err))
        return error_prefix(err, "column '%s'", table->columns[c].name);
    if (path->count == 1 && (row[TIME] < 0 || norm(vec3_load(row)) > 0))
      return error_set(err, "a path holds displacements, so its first row must have none, and a "
                            "time of 0 or later");
    if (path->count > 1 && !(row[TIME] > path->rows[path->count - 2][TIME]))
      return error_set(err, "the time must rise from row to row");
  }
  return path->count > 1 ? 0 : error_set(err, "a path needs two rows or more");
}

int path_load(Bytes content, const char *name, Arena *arena, const void **data, Error *err) {
  Path *path = ARENA_NEW(arena, Path, 1);
  SCOPED Arena scratch = {0};
  Table table;
  if (table_open(&table, content, (KnownNames){is_known, NULL}, &scratch, err) ||
      check_header(&table, err) || read_rows(&table, arena, path, err))
    return error_locate(err, name, table.line);
  *data = path;
  return 0;
}

static size_t count_rows_before(const Path *path, double t) {
  size_t low = 0, high = path->count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (path->rows[middle][TIME] < t)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static Particle path_at(const Path *path, double t) {
  const size_t next = count_rows_before(path, t);
  if (next == 0 || next == path->count)
    return (Particle){vec3_load(path->rows[next ? next - 1 : 0]), {0}};
  const double *a = path->rows[next - 1], *b = path->rows[next];
  const Vec3 v = (vec3_load(b) - vec3_load(a)) / (b[TIME] - a[TIME]);
  return (Particle){vec3_load(a) + (t - a[TIME]) * v, v};
}

void course_at(const Course *drive, double t, Particle *moved) {
  const double omega = 2 * M_PI * drive->frequency;
  const Vec3 v = vec3_load(drive->velocity), amplitude = vec3_load(drive->amplitude);
  *moved = drive->path ? path_at(drive->path, t) : (Particle){0};
  moved->x += t * v + sin(omega * t) * amplitude;
  moved->v += v + omega * cos(omega * t) * amplitude;
}

double course_speed(const Course *drive) {
  const Path *path = drive->path;
  double most = 0;
  for (size_t r = 1; path && r < path->count; r++)
    most = fmax(most, norm(path_at(path, path->rows[r][TIME]).v));
  return most + norm(vec3_load(drive->velocity)) +
         2 * M_PI * drive->frequency * norm(vec3_load(drive->amplitude));
}

double course_travel(const Course *drive, double t) {
  const Path *path = drive->path;
  double farthest = 0;
  for (size_t row = 0; path && row < path->count; row++)
    farthest = fmax(farthest, norm(vec3_load(path->rows[row])));
  return fmin(course_speed(drive) * t,
              norm(vec3_load(drive->velocity)) * t + norm(vec3_load(drive->amplitude)) + farthest);
}

double course_longest_step(const Course *drive) {
  return drive->frequency > 0 ? 1 / (STEPS_PER_SWING * drive->frequency) : INFINITY;
}

double course_next_kink(const Course *drive, double t) {
  const Path *path = drive->path;
  if (!path)
    return INFINITY;
  const size_t next = count_rows_before(path, nextafter(t, INFINITY));
  return next < path->count ? path->rows[next][TIME] : INFINITY;
}
