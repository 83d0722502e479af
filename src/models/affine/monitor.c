#include "models/affine/monitor.h"

#include "models/affine/planes.h"

#define FLIGHT_GAP 3.0 // working gaps; closer in, the error control feels the repulsion

// Only version 0.1.0 set the second bit. Its name stays for the runs that it stored.
enum { EXTREME_STRETCH = 1 };
const char *const affine_warnings[] = {"extreme_stretch", "volume_drift", NULL};

// |P| |P^-1| is 3 for a rotation; at 15, the stretches differ by a factor of 10 to 14.
// If det P = 1, that takes |P|^2 > 8.7.
INLINE bool is_extreme(const AffineBody *body, const double *y) {
  double squares = 0;
  for (int i = Y_P; i < Y_C_DOT; i += 3)
    squares += y[i] * y[i] + y[i + 1] * y[i + 1] + y[i + 2] * y[i + 2];
  if (squares < 8 && body->pack.kind.holds_volume)
    return false;
  const Mat3 P = mat3_load(y + Y_P);
  return squares * ddot(cofactor(P), cofactor(P)) > 15 * 15 * det(P) * det(P);
}

// In flight the error control sees nothing of the plane, so one long step could dip through it and
// come back, as when a body is thrown at a ceiling. No step may close over a third of the gap.
INLINE double longest_step(const AffineBody *body, double height, double rise, const double *row,
                           const double *rate) {
  const double gap = height - shape_reach(&body->shape, row);
  if (!(gap > FLIGHT_GAP * body->shape.working_gap))
    return INFINITY;
  const double *a = (const double *)&body->shape.stretch, reach = shape_reach(&body->shape, rate);
  if (!(reach > rise))
    return INFINITY;
  if (body->shape.solid)
    return gap / (3 * (reach - rise));
  // A smooth body may turn fast and come no closer. In a time t, its depth h grows by at most
  // h' t + (reach t)^2 / (2 h).
  double growth = 0; // h h'
  for (int i = 0; i < 3; i++)
    growth += a[i] * a[i] * row[i] * rate[i];
  const double per_depth = 1 / (height - gap), way = gap / 3, speed = growth * per_depth - rise;
  return 2 * way / (speed + sqrt(speed * speed + 2 * way * reach * reach * per_depth));
}

// A driven plane may turn towards the body at any time, so it counts with its greatest speed.
static double longest_step_among_planes(const AffineBody *body, double t, const double *y) {
  double longest = INFINITY;
  for (const AffinePlane *p = body->planes; p < body->planes + body->pack.kind.nplanes; p++) {
    const PlaneView view = plane_view(p, t, y);
    const double rise = view.rise - 2 * drive_bounds(p->keys.center_drive).rate;
    longest = fmin(longest, longest_step(body, view.height, rise, view.row, view.rate));
  }
  return longest;
}

double affine_monitor(void *self, double t, const double *y, unsigned *warnings) {
  const AffineBody *body = self;
  *warnings |= is_extreme(body, y) ? EXTREME_STRETCH : 0;
  const double step = body->pack.kind.has_planes ? longest_step_among_planes(body, t, y)
                                                 : longest_step(body, y[Y_C + 2], y[Y_C_DOT + 2],
                                                                y + Y_P + 6, y + Y_P_DOT + 6);
  return step < body->drive_step ? step : body->drive_step;
}
