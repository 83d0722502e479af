#include "models/near_wall/monitor.h"

#include "models/near_wall/inertia.h"

#define MOST_ERROR 0.05        // of steady drag
#define NARROWEST_CHANNEL 3.99 // radii, under first-order drag
#define LEAST_RADIUS 10.0      // Debye lengths, under first-order drag, which has a plane's layer

// Only version 0.1.0 set the third bit. Its name stays for the runs that it stored.
enum { HIGH_REYNOLDS = 1, DEEP_OVERLAP = 2, TIGHT_CHANNEL = 8, THICK_LAYER = 16 };
const char *const near_wall_warnings[] = {"high_reynolds", "deep_overlap",       "atomic_film",
                                          "tight_channel", "thick_double_layer", NULL};

static bool fluid_inertia_matters(StokesSphere *sphere, const SphereMotion *m, double t) {
  const bool loads_vary = sphere->kind.driven || sphere->kind.is_magnetic;
  return convection_error(sphere, m) > MOST_ERROR || oscillation_error(sphere, m) > MOST_ERROR ||
         (loads_vary && swing_error(sphere, m, t) > MOST_ERROR) ||
         (t == 0 && sphere->params.inertial && start_up_error(sphere, m) > MOST_ERROR);
}

static bool is_tight(const NearWallParams *p, double gap) {
  return p->drag == DRAG_FIRST_ORDER && p->channel != CHANNEL_NONE &&
         (p->channel_width < NARROWEST_CHANNEL * p->radius ||
          (p->channel == CHANNEL_TUBE && gap < p->channel_width / 2));
}

static bool has_thick_layer(const StokesSphere *sphere, double gap) {
  const SurfaceForce *s = &sphere->numbers.surface;
  return s->double_layer[0] != 0 &&
         (s->kappa[0] * fmax(gap, sphere->film) < 1 ||
          (sphere->params.drag == DRAG_FIRST_ORDER && s->kappa[0] * s->radius[0] < LEAST_RADIUS));
}

double near_wall_monitor(void *self, double t, const double *y, unsigned *warnings) {
  StokesSphere *sphere = self;
  const NearWallParams *p = &sphere->params;
  const SphereMotion *m = sphere_look(sphere, t, y);
  const double gap = fmin(m->gaps.gap[0], m->gaps.gap[1]);
  if (!(*warnings & HIGH_REYNOLDS) && fluid_inertia_matters(sphere, m, t))
    *warnings |= HIGH_REYNOLDS;
  *warnings |= (gap < sphere->noise_gap - DEEPEST_OVERLAP * p->radius ? DEEP_OVERLAP : 0) |
               (is_tight(p, gap) ? TIGHT_CHANNEL : 0) |
               (has_thick_layer(sphere, gap) ? THICK_LAYER : 0);
  return sphere->longest_step;
}
