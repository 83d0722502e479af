#include "base/drive/drive.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
unsigned drive_senses(const Drive *drive) {
  return 0;
}
void drive_value(const Drive *drive, double t, const DriveState *state, double *value) {}
void drive_motion(const Drive *drive, double t, double *value, double *rate, double *acceleration) {
}
void drive_value_lanes(const DriveLanes *drives, const Lanes *t, const DriveStateLanes *state,
                       Lanes *value) {}
void drive_motion_lanes(const DriveLanes *drives, const Lanes *t, Lanes *value, Lanes *rate,
                        Lanes *acceleration) {}
DriveBounds drive_bounds(const Drive *drive) {
  return (DriveBounds){0};
}
DriveBounds drive_bounds_within(const Drive *drive, double from, double to) {
  return (DriveBounds){0};
}
void drive_range(const Drive *drive, int component, double *least, double *greatest) {}
bool drive_varies(const Drive *drive, int component) {
  return false;
}
