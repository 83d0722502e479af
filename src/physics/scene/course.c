// Evaluates and bounds prescribed motions, and reads the file of a path.
#include "physics/scene/course.h"

#include "base/drive/history_file.h"

enum { STEPS_PER_SWING = 32 };

// A row more at each end, at which nothing moves, puts the path at rest beyond its own.
static const Curve *pad_with_rest(const TimedTable *table, const double *values, Arena *arena) {
  SCOPED Arena scratch = {0};
  const size_t n = table->nrows;
  double *t = ARENA_NEW(&scratch, double, n + 2), *x = ARENA_NEW(&scratch, double, n + 2);
  memcpy(t + 1, table->times, n * sizeof *t);
  memcpy(x + 1, values, n * sizeof *x);
  t[0] = -t[n];
  t[n + 1] = 2 * t[n];
  x[n + 1] = x[n];
  return curve_join((CurveRows){t, x, n + 2}, arena);
}

int path_load(Bytes content, const char *name, Arena *arena, const void **data, Error *err) {
  SCOPED Arena scratch = {0};
  TimedColumn columns[] = {{"x", .units = "m"}, {"y", .units = "m"}, {"z", .units = "m"}};
  TimedTable table = {columns, .ncolumns = 3};
  if (timed_table_read(&table, content, name, &scratch, err))
    return -1;
  Path *path = ARENA_NEW(arena, Path, 1);
  for (int k = 0; k < 3; k++) {
    const double *values = columns[k].values;
    if (values && (table.times[0] < 0 || values[0] != 0))
      return error_set(err,
                       "%s:%d: a path holds displacements, so its first row must have none, and a "
                       "time of 0 or later",
                       name, table.first_line);
    for (size_t row = 0; values && !path->axes[k] && row < table.nrows; row++)
      path->axes[k] = values[row] != 0 ? pad_with_rest(&table, values, arena) : NULL;
  }
  *data = path;
  return 0;
}

static const Curve *path_along(const Course *course, int axis) {
  return course->path ? course->path->axes[axis] : NULL;
}

// At a row of the path, the velocity is that of the step which ends there.
void course_at(const Course *course, double t, Particle *moved) {
  double x[3] = {course->start[0], course->start[1], course->start[2]}, v[3] = {0};
  drive_motion(course->drive, t, x, v, NULL);
  for (int k = 0; k < 3; k++) {
    x[k] = given_or(x[k] - course->start[k], 0);
    if (path_along(course, k)) {
      x[k] += curve_value(path_along(course, k), 0, t);
      v[k] += curve_value(path_along(course, k), 1, nextafter(t, -INFINITY));
    }
  }
  const double omega = 2 * M_PI * course->frequency;
  const Vec3 velocity = vec3_load(course->velocity), amplitude = vec3_load(course->amplitude);
  moved->x = vec3_load(x) + (t * velocity + sin(omega * t) * amplitude);
  moved->v = vec3_load(v) + (velocity + omega * cos(omega * t) * amplitude);
}

// A bound on the path's displacement, or on its derivative of that order.
static double path_bound(const Course *course, int order) {
  double most[3] = {0};
  for (int k = 0; k < 3; k++)
    if (path_along(course, k))
      most[k] = interval_abs(curve_range(path_along(course, k), order, INTERVAL_ALL)).high;
  return norm(vec3_load(most));
}

double course_speed(const Course *course) {
  return drive_bounds(course->drive).rate + path_bound(course, 1) +
         norm(vec3_load(course->velocity)) +
         2 * M_PI * course->frequency * norm(vec3_load(course->amplitude));
}

double course_travel(const Course *course, double t) {
  return fmin(course_speed(course) * t,
              norm(vec3_load(course->velocity)) * t + norm(vec3_load(course->amplitude)) +
                  path_bound(course, 0) + drive_bounds(course->drive).change);
}

double course_longest_step(const Course *course) {
  return course->frequency > 0 ? 1 / (STEPS_PER_SWING * course->frequency) : INFINITY;
}

double course_next_kink(const Course *course, double t) {
  double next = INFINITY;
  for (int k = 0; k < 3; k++)
    if (path_along(course, k))
      next = fmin(next, curve_next_corner(path_along(course, k), t));
  return next;
}
