#include "models/affine/monitor.h"

#include "models/affine/body.h"

#define FLIGHT_GAP 3.0 // working gaps; closer in, the error control feels the repulsion

enum { EXTREME_STRETCH = 1, VOLUME_DRIFT = 2 };
const char *const affine_warnings[] = {"extreme_stretch", "volume_drift", NULL};

INLINE unsigned find_warnings(const Body *body, const double *y, Mat3 P) {
  // |P| |P^-1| is 3 for a rotation; at 15, the stretches differ by a factor of 10 to 14.
  const double volume = det(P), condition_squared = ddot(P, P) * ddot(cofactor(P), cofactor(P));
  const double relaxed_volume = body->nstate > Y_G ? det(mat3_load(y + Y_G)) : 1;
  return (condition_squared > 15 * 15 * volume * volume ? EXTREME_STRETCH : 0) |
         (fabs(volume - relaxed_volume) > 1e-3 * relaxed_volume ? VOLUME_DRIFT : 0);
}

// In flight the error control sees nothing of the plane, so one long step could dip through it and
// come back, as when a body is thrown at a ceiling. No point may cover over a third of the gap.
INLINE double longest_step(const Body *body, const double *y, Mat3 P) {
  const double gap = y[Y_C + 2] - shape_depth(&body->shape, P);
  const double speed = shape_reach(&body->shape, vec3_load(y + Y_P_DOT + 6)) - y[Y_C_DOT + 2];
  return gap > FLIGHT_GAP * body->shape.working_gap && speed > 0 ? gap / (3 * speed) : INFINITY;
}

KERNEL double affine_monitor(void *self, double t, const double *y, unsigned *warnings) {
  (void)t;
  Mat3 P = mat3_load(y + Y_P);
  *warnings |= find_warnings(self, y, P);
  const double step = longest_step(self, y, P), drive_step = ((const Body *)self)->drive_step;
  return step < drive_step ? step : drive_step;
}
