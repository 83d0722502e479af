#include "models/near_wall/monitor.h"

#include "models/near_wall/dynamics.h"

#define MOST_REYNOLDS 1.0      // on the diameter
#define MOST_OVERLAP 0.1       // radii
#define NARROWEST_CHANNEL 3.99 // radii; errors are known down to 4
#define LEAST_RADIUS 10.0      // Debye lengths; Derjaguin's force errs by about its inverse

enum { HIGH_REYNOLDS = 1, DEEP_OVERLAP = 2, ATOMIC_FILM = 4, TIGHT_CHANNEL = 8, THICK_LAYER = 16 };
const char *const near_wall_warnings[] = {"high_reynolds", "deep_overlap",       "atomic_film",
                                          "tight_channel", "thick_double_layer", NULL};

// The largest of those of slip, spin, shear and oscillation.
static double reynolds_number(const Sphere *sphere, const Motion *m) {
  const NearWallParams *p = &sphere->params;
  const double rate =
      fmax(fmax(norm(m->spin), norm(vec3_load(p->shear_rate))), sphere->angular_frequency);
  const double speed = fmax(norm(m->velocity - m->drift), p->radius * rate);
  return 2 * p->radius * p->fluid_density * speed / p->viscosity;
}

// A sphere that only presses on such a film is where it should be, to within an atom.
static bool moves_on_atomic_film(const Sphere *sphere, const Motion *m, int wall) {
  const NearWallParams *p = &sphere->params;
  return p->drag == DRAG_EXACT && fmax(m->gaps.gap[wall], p->roughness) < ATOMIC_GAP &&
         (facing(wall) * m->normal_rate > 0 || norm(cross(m->velocity, sphere->normal)) > 0);
}

static bool is_tight(const NearWallParams *p, double gap) {
  return (p->channel != CHANNEL_NONE && p->channel_width < NARROWEST_CHANNEL * p->radius) ||
         (p->channel == CHANNEL_TUBE && gap < p->channel_width / 2);
}

static bool has_thick_layer(const Surface *s, double gap) {
  return s->double_layer != 0 &&
         (s->kappa * fmax(gap, s->cut_off) < 1 || s->kappa * s->radius < LEAST_RADIUS);
}

double near_wall_monitor(void *self, double t, const double *y, unsigned *warnings) {
  const Sphere *sphere = self;
  const NearWallParams *p = &sphere->params;
  Motion m;
  sphere_move(sphere, t, y, &m);
  const int nearest = m.gaps.gap[1] < m.gaps.gap[0];
  const double gap = m.gaps.gap[nearest];
  *warnings |= (reynolds_number(sphere, &m) > MOST_REYNOLDS ? HIGH_REYNOLDS : 0) |
               (gap < -MOST_OVERLAP * p->radius ? DEEP_OVERLAP : 0) |
               (moves_on_atomic_film(sphere, &m, nearest) ? ATOMIC_FILM : 0) |
               (is_tight(p, gap) ? TIGHT_CHANNEL : 0) |
               (has_thick_layer(&sphere->surface, gap) ? THICK_LAYER : 0);
  return 1 / sphere->angular_frequency; // so that no step spans a cycle of the loads
}
