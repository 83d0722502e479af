#include "models/near_wall/inertia.h"

#include <complex.h>

enum { NORMAL, ALONG, TWIST, ROLL, MOTIONS };
enum { TALBOT_POINTS = 8 };
#define LEAST_SLIP 1e-3  // Of the flow. The lift of a smaller slip moves nothing.
#define LEAST_SWING 1e-3 // Of a load. A smaller change may be the noise of the solver.
#define TIME_RATIO 1.25  // The error of a start changes little between times that are closer.

// The load per speed of one kind of motion, over its steady value in open fluid.
typedef struct {
  int motion;
  double steady;
  double height;       // Of the centre above the nearest wall, in radii.
  double viscous_time; // radius^2 / kinematic viscosity
  double relaxation_time, modelled_relaxation_time; // Inertia over drag, in s.
} Impedance;

static double viscous_time(const NearWallParams *p) {
  return p->radius * p->radius * p->fluid_density / p->viscosity;
}

static double height(const StokesSphere *sphere, const SphereMotion *m) {
  const double above = 1 + fmax(fmin(m->gaps.gap[0], m->gaps.gap[1]), 0) / sphere->params.radius;
  return sphere->params.channel == CHANNEL_TUBE ? fmin(above, 1 / sphere->numbers.channel.ratio[0])
                                                : above;
}

static Impedance impedance_of(const StokesSphere *sphere, const SphereMotion *m, int motion) {
  const NearWallParams *p = &sphere->params;
  const DragFactors *R = &m->resistance;
  const double T = viscous_time(p), spin_time = sphere->moment_of_inertia / sphere->spin_drag;
  const double modelled = motion < TWIST ? sphere->virtual_mass / sphere->drag : spin_time;
  return (Impedance){.motion = motion,
                     .steady = (double[]){R->Xt, R->Yt, R->Xr, R->Yr}[motion],
                     .height = height(sphere, m),
                     .viscous_time = T,
                     .relaxation_time =
                         motion < TWIST ? sphere->mass / sphere->drag + T / 9 : spin_time,
                     .modelled_relaxation_time = p->inertial ? modelled : 0};
}

// For a motion like exp(s t). With L^2 = s viscous_time, Stokes's history term is L for a
// translation, and L^2/(3 + 3 L) for a spin. A wall screens the first once the vorticity reaches
// it. The ratio of polynomials in v has the limits of a point force for both small and large v.
static double complex true_impedance(const Impedance *z, double complex s) {
  const double complex L = csqrt(s * z->viscous_time), v = z->height * L;
  const double complex local = z->steady + s * z->relaxation_time;
  if (z->motion >= TWIST)
    return local + L * L / (3 + 3 * L);
  const bool is_normal = z->motion == NORMAL;
  const double complex screen = is_normal ? v * (0.375 + 0.243 * v) / (1 + v * (0.649 + 0.243 * v))
                                          : v * (1.125 + 0.724 * v) / (1 + v * (1.532 + 0.724 * v));
  const double reflection = 1 + (is_normal ? 9. / 8 : 9. / 16) / z->height;
  return local + reflection * reflection * L * screen;
}

static double complex modelled_impedance(const Impedance *z, double complex s) {
  return z->steady + s * z->modelled_relaxation_time;
}

static int motion_of(const StokesSphere *sphere, bool is_torque, int component) {
  return (is_torque ? TWIST : NORMAL) + (component != sphere->kind.axis);
}

// Returns a bit for each kind of motion that these components of a force and a torque excite.
static unsigned excited_by(const StokesSphere *sphere, unsigned force, unsigned torque) {
  unsigned motions = 0;
  for (int i = 0; i < 3; i++)
    motions |= (force >> i & 1) << motion_of(sphere, false, i) | (torque >> i & 1)
                                                                     << motion_of(sphere, true, i);
  return motions;
}

// An error of phase counts as the error of amplitude that comes with it in open fluid.
static double harmonic_error(const StokesSphere *sphere, const SphereMotion *m, int motion,
                             double angular_frequency) {
  const double complex s = I * angular_frequency;
  const Impedance z = impedance_of(sphere, m, motion);
  const double complex ratio = true_impedance(&z, s) / modelled_impedance(&z, s);
  return fmax(fabs(cabs(ratio) - 1), cabs(ratio - 1) / M_SQRT2);
}

INLINE unsigned nonzero(Vec3 a) {
  return (unsigned)((a[0] != 0) | (a[1] != 0) << 1 | (a[2] != 0) << 2);
}

double oscillation_error(const StokesSphere *sphere, const SphereMotion *m) {
  if (!(sphere->angular_frequency > 0))
    return 0;
  const NearWallParams *p = &sphere->params;
  const unsigned motions = excited_by(sphere, nonzero(vec3_load(p->force_amplitude)),
                                      nonzero(vec3_load(p->torque_amplitude)));
  double worst = 0;
  for (int motion = 0; motion < MOTIONS; motion++)
    if (motions >> motion & 1)
      worst = fmax(worst, harmonic_error(sphere, m, motion, sphere->angular_frequency));
  return worst;
}

static void extend_swing(LoadSwing *swing, double value, double t) {
  if (t == 0)
    *swing = (LoadSwing){value, value, value, 0};
  *swing = (LoadSwing){value, fmin(swing->least, value), fmax(swing->greatest, value),
                       swing->way + fabs(value - swing->latest)};
}

// A sine covers its range twice in a period, so the way of any load gives it a frequency. The first
// crossing of the range is left out, and so a load that only rises has none.
double swing_error(StokesSphere *sphere, const SphereMotion *m, double t) {
  const Vec3 of_walls = (m->contact_force + m->surface_force) * sphere->normal;
  double loads[2][3];
  vec3_store(m->force - of_walls + sphere->drag * sphere->params.radius * m->shear_rate, loads[0]);
  vec3_store(m->torque, loads[1]);
  double worst = 0;
  for (int is_torque = 0; is_torque < 2; is_torque++) {
    LoadSwing *swings = sphere->swings[is_torque];
    double size = is_torque ? LEAST_SWING * sphere->magnetic_torque : LEAST_SWING * norm(of_walls);
    for (int i = 0; i < 3; i++) {
      extend_swing(&swings[i], loads[is_torque][i], t);
      size = fmax(size, fmax(swings[i].greatest, -swings[i].least));
    }
    for (int i = 0; i < 3; i++) {
      const double range = swings[i].greatest - swings[i].least;
      if (range > LEAST_SWING * size && swings[i].way > (1 + LEAST_SWING) * range)
        worst = fmax(worst, harmonic_error(sphere, m, motion_of(sphere, is_torque, i),
                                           M_PI * (swings[i].way / range - 1) / t));
    }
  }
  return worst;
}

// Of the speed that a sudden load has given by the time t, which is also the error of the distance
// that a thrown sphere has covered. The transforms are inverted on Talbot's contour.
static double step_error(const Impedance *z, double t) {
  double truth = 0, modelled = 0;
  for (int k = 0; k < TALBOT_POINTS; k++) {
    const double angle = k * M_PI / TALBOT_POINTS, real = k ? angle / tan(angle) : 1;
    const double complex st = 0.4 * TALBOT_POINTS * (real + I * angle);
    const double complex weight =
        cexp(st) / st * (k ? 1 + I * (angle + (real - 1) * real / angle) : 0.5);
    truth += creal(weight / true_impedance(z, st / t));
    modelled += creal(weight / modelled_impedance(z, st / t));
  }
  return fabs(modelled / truth - 1);
}

// Roughly when the sphere reaches a wall, which shows in all that follows.
static double arrival_time(const StokesSphere *sphere, const SphereMotion *m) {
  double first = INFINITY;
  for (int wall = 0; wall < sphere->kind.nwalls; wall++) {
    const double gap = m->gaps.gap[wall], load = -facing(wall) * dot(m->force, sphere->normal);
    const double thrown = fmax(-facing(wall) * dot(m->velocity, sphere->normal), 0);
    if (gap > 0 && load > 0)
      first =
          fmin(first, fmax(gap * sphere->drag / load, sqrt(2 * gap * sphere->virtual_mass / load)));
    if (gap > 0 && thrown * sphere->virtual_mass > gap * sphere->drag)
      first = fmin(first, gap / thrown);
  }
  return first;
}

// A drive may switch a load on at any time, so it counts as if it did so at the start.
static unsigned started_motions(const StokesSphere *sphere, const SphereMotion *m) {
  unsigned force = nonzero(m->force) | nonzero(m->velocity - m->drift);
  unsigned torque = nonzero(m->torque) | nonzero(m->spin - m->drift_spin);
  for (SphereLoadName name = 0; name <= SPHERE_SHEAR; name++)
    if (sphere->kind.driven >> name & 1)
      *(near_wall_load_turns(name) ? &torque : &force) |=
          near_wall_components(&sphere->params, name);
  return excited_by(sphere, force, sphere->kind.is_magnetic ? ~0U : torque);
}

double start_up_error(const StokesSphere *sphere, const SphereMotion *m) {
  const double *times = sphere->layout->stored_times, arrival = arrival_time(sphere, m);
  const size_t count = sphere->layout->nstored_times;
  const unsigned motions = started_motions(sphere, m);
  double worst = 0;
  for (int motion = 0; motion < MOTIONS; motion++) {
    if (!(motions >> motion & 1))
      continue;
    const Impedance z = impedance_of(sphere, m, motion);
    double checked = 0;
    for (size_t i = 0; i < count; i++)
      if (times[i] > TIME_RATIO * checked)
        worst = fmax(worst, step_error(&z, checked = times[i]));
    if (motion == NORMAL && arrival < times[count - 1])
      worst = fmax(worst, step_error(&z, arrival));
  }
  return worst;
}

// What inertia adds to the force on a slipping sphere, over 6 pi mu a times its slip. The Reynolds
// numbers are on the radius. A wall screens the wake and the lift of shear, which arise far away.
static double slip_excess(const StokesSphere *sphere, double h, double slip, double spin,
                          double shear) {
  const double ratio =
      sphere->params.channel == CHANNEL_TUBE ? sphere->numbers.channel.ratio[0] : 0;
  const double blockage = ratio * ratio / (1 - ratio * ratio),
               jet = blockage * blockage * slip / 12;
  // Clift, Grace and Weber's (1978) drag curve, whose power changes slowly.
  const double wake = 0.1315 * pow(2 * slip, 0.84) * h * slip / (2 + h * slip);
  const double magnus = spin / 6, saffman = 0.343 * h * shear / (3 + h * sqrt(shear));
  return fmax(wake + jet, fmax(magnus, saffman));
}

// A spin raises its own torque by Re^2/1200, and shear lifts a free sphere at Re/10 of its rate.
double convection_error(const StokesSphere *sphere, const SphereMotion *m) {
  const NearWallParams *p = &sphere->params;
  const DragFactors *R = &m->resistance;
  const Vec3 U = m->velocity - m->drift;
  const double T = viscous_time(p), speed = norm(U);
  const double spin = T * norm(m->spin), shear = T * norm(m->shear_rate);
  const double own = fmax(spin * spin / 1200, shear / 10);
  if (speed <= LEAST_SLIP * norm(m->drift))
    return own;
  const double across = U[sphere->kind.axis] / speed;
  const double steady = R->Yt + (R->Xt - R->Yt) * across * across;
  const double excess = slip_excess(sphere, height(sphere, m), T * speed / p->radius,
                                    T * norm(cross(m->spin, U)) / speed, shear);
  return fmax(own, excess / steady);
}
