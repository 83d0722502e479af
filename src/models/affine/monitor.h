// What the model checks after each step.
#pragma once

extern const char *const affine_warnings[];

double affine_monitor(void *self, double t, const double *y, unsigned *warnings);
