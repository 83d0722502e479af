#include "models/material/applied.h"

#include "base/drive/drive.h"

enum { MAX_HALVINGS = 40 };

void applied_values(const AppliedLoad *loads, int count, double t, double values[COMPONENTS]) {
  for (int c = 0; c < COMPONENTS; c++) {
    values[c] = c < count ? given_or(loads[c].value, 0) : 0;
    if (c < count && loads[c].value_drive)
      drive_value(loads[c].value_drive, t, NULL, &values[c]);
  }
}

static double change_until(const AppliedLoad *loads, int count, double t) {
  double change = 0;
  for (int c = 0; c < count; c++)
    change = fmax(change, drive_bounds_within(loads[c].value_drive, 0, t).change);
  return change;
}

AppliedScales applied_scales(const AppliedLoad *loads, int count, double last_time) {
  AppliedScales scales = {0};
  for (int c = 0; c < count; c++)
    scales.peak =
        fmax(scales.peak, fmax(fabs(loads[c].value), drive_bounds(loads[c].value_drive).value));
  const double change = change_until(loads, count, last_time);
  if (!(change > 0))
    return scales;
  scales.duration = last_time;
  for (int i = 0; i < MAX_HALVINGS && change_until(loads, count, scales.duration / 2) > change / 2;
       i++)
    scales.duration /= 2;
  return scales;
}
