// Where the model stops being valid, and how long a step may be.
#pragma once

extern const char *const rigid_warnings[];

double rigid_monitor(void *self, double t, const double *y, unsigned *warnings);
