// Where the model stops being valid.
#pragma once

extern const char *const near_wall_warnings[];

double near_wall_monitor(void *self, double t, const double *y, unsigned *warnings);
