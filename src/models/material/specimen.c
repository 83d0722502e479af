#include "models/material/specimen.h"

#include <float.h>

#define ROUNDING 1e-12 // a stress this close to a limit, relatively, is at that limit
#define GRAZE 1e-9     // a peak that passes the strength by less than this share may go unseen

#define LARGE_STRAIN 1.0 // a bar would have lost or doubled its length
#define LARGE_FLOW 1e6   // plastic over elastic strain; the stress loses as many digits

enum { WARN_STRAIN = 1, WARN_PRECISION = 2 };
const char *const specimen_warnings[] = {"large_strain", "imprecise_stress", NULL};

enum { GUARD_FRACTURE, GUARD_FLOW, GUARDS };
enum { MAX_HALVINGS = 60 };

static const char collapse[] = "the stress exceeds yield_stress, which the material cannot carry "
                               "without hardening or creep_viscosity";

// The strain at yield, kept within reach of the loads, whose rounding the plastic strain inherits.
static double strain_scale(const Specimen *s) {
  const Material *m = &s->point.material;
  const History *history = material_history(s->params);
  const double peak = history ? history->peak : fabs(s->params->strain_amplitude);
  const double modulus = s->point.quantity == STRESS ? m->young_modulus : 1;
  const double elastic = fmin(m->yield_stress / m->young_modulus, peak / modulus);
  const bool hardening_alone_resists =
      s->point.quantity == STRESS && m->hardening > 0 && m->creep_viscosity == 0;
  const double noisy = peak / (hardening_alone_resists ? m->hardening : modulus);
  return peak > 0 ? fmax(elastic, 1e-3 * noisy) : 1;
}

void *specimen_create(void *params, double rtol, Arena *arena, Layout *layout) {
  MaterialParams *p = params;
  if (isnan(p->tensile_strength))
    p->tensile_strength = INFINITY;
  if (isnan(p->compressive_strength))
    p->compressive_strength = INFINITY;
  const Material material = {.young_modulus = p->young_modulus,
                             .poisson_ratio = p->poisson_ratio,
                             .yield_stress = p->yield_stress,
                             .hardening = p->hardening,
                             .creep_viscosity = p->creep_viscosity,
                             .tensile_strength = p->tensile_strength,
                             .compressive_strength = p->compressive_strength};
  Specimen *s = ARENA_NEW(arena, Specimen, 1);
  *s = (Specimen){.point = {material, p->loading == LOADING_STRESS ? STRESS : STRAIN,
                            p->dimension == DIMENSION_3},
                  .params = p,
                  .layout = layout,
                  .rtol = fmax(rtol, ROUNDING),
                  .fracture_time = NAN};
  s->scale[Y_SHARE] = 1;
  s->scale[Y_AGE] = INFINITY; // it has no error to control
  for (int i = Y_EQUIVALENT; i < MAX_UNKNOWNS; i++)
    s->scale[i] = strain_scale(s);
  *layout = (Layout){.nstate = Y_PLASTIC + (s->point.is_3d ? MATRIX : SCALAR),
                     .scale = s->scale,
                     .is_stepped = true,
                     .nguards = GUARDS};
  return s;
}

void specimen_start(void *self, double *y) {
  const Specimen *s = self;
  memset(y, 0, s->layout->nstate * sizeof *y);
}

// There is no load until the first row of a history, and the last row holds for ever.
static Row end_of_leg(const MaterialParams *p, size_t leg) {
  const History *history = material_history(p);
  if (!history)
    return (Row){((double)leg + 0.5) / 2 / p->frequency,
                 {(leg % 2 ? -1 : 1) * p->strain_amplitude}};
  if (leg == 0)
    return (Row){history->rows[0].time, {0}};
  if (leg <= history->nrows)
    return history->rows[leg - 1];
  Row last = history->rows[history->nrows - 1];
  last.time = INFINITY;
  return last;
}

static void begin_leg(Specimen *s, double *y) {
  const Row row = end_of_leg(s->params, s->nlegs++);
  const double *a = row.load;
  s->from = s->to;
  s->to = mat3(vec3(a[XX], a[XY], a[XZ]), vec3(a[XY], a[YY], a[YZ]), vec3(a[XZ], a[YZ], a[ZZ]));
  s->end = row.time;
  s->stress_scale = s->point.material.yield_stress +
                    fmax(magnitude(s->from), magnitude(s->to)) *
                        (s->point.quantity == STRAIN ? point_stiffness(&s->point) : 1);
  y[Y_SHARE] = 0;
}

static double overstress(const Specimen *s, const double *y) {
  const J2 state = specimen_state(s, y);
  return point_overstress(&s->point, &state, specimen_load(s, y[Y_SHARE]));
}

// Each margin is negative once its event is due.
static double margin_to_fracture(const Specimen *s, const double *y) {
  const J2 state = specimen_state(s, y);
  return 1 - ROUNDING - point_strength_used(&s->point, &state, specimen_load(s, y[Y_SHARE]));
}

static double margin_to_yield(const Specimen *s, const double *y) {
  return ROUNDING * s->stress_scale - overstress(s, y);
}

// How far within the yield surface the solver's error may leave a point that flows.
static double surface_depth(const Specimen *s) {
  return 10 * s->rtol * s->stress_scale;
}

// Whether a step to `load` passes both through the elastic range and through flow that matters.
INLINE bool is_kinked(const Specimen *s, const J2 *state, Mat3 before, Mat3 load, double dt) {
  const Point *p = &s->point;
  const Mat3 a = point_drive(p, state, before), b = point_drive(p, state, load), d = sub(b, a);
  const double nearest = ddot(a, d) < 0 ? fmin(-ddot(a, d) / ddot(d, d), 1) : 0;
  const double flow_stress = point_flow_stress(p, state), depth = surface_depth(s);
  const bool is_inside = magnitude(add(a, scaled(nearest, d))) < flow_stress - depth;
  const bool reverses = ddot(a, b) < 0 && magnitude(a) > depth; // through a range of no width
  return (is_inside || reverses) &&
         material_flow(&p->material, fmax(magnitude(a), magnitude(b)) - flow_stress,
                       point_stiffness(p), dt) > s->rtol * s->scale[Y_PLASTIC];
}

// Goes on by `part` of the leg, in the time dt.
KERNEL static void advance(const Specimen *s, double part, double dt, double *y, bool *kinked) {
  const Mat3 before = specimen_load(s, y[Y_SHARE]), load = specimen_load(s, y[Y_SHARE] += part);
  if (!s->flows)
    return;
  J2 state = specimen_state(s, y);
  if (kinked && is_kinked(s, &state, before, load, dt))
    *kinked = true;
  point_apply(&s->point, &state, load, dt);
  y[Y_EQUIVALENT] = state.equivalent_plastic_strain;
  if (s->point.is_3d)
    mat3_store(state.plastic_strain, y + Y_PLASTIC);
  else
    y[Y_PLASTIC] = state.plastic_strain.row[0][0];
}

Objection specimen_step(void *self, UNUSED double t, double h, double *y, Stride *stride) {
  const Specimen *s = self;
  advance(s, s->speed * h, h, y, &stride->kinked);
  y[Y_AGE] += h;
  return NULL;
}

// The second difference of the stress over the next h seconds.
static double bend(const Specimen *s, const double *y, double h) {
  double ahead[MAX_UNKNOWNS];
  memcpy(ahead, y, s->layout->nstate * sizeof *y);
  Mat3 sum = {0};
  for (int i = 0; i < 3; i++) {
    const double dt = i ? h / 2 : 0;
    advance(s, s->speed * dt, dt, ahead, NULL);
    const J2 state = specimen_state(s, ahead);
    const Mat3 stress = point_stress(&s->point, &state, specimen_load(s, ahead[Y_SHARE]));
    sum = add(sum, scaled(i == 1 ? -2 : 1, stress));
  }
  return magnitude(sum);
}

// The strength used is convex in the stress, so it can peak within a leg only where the stress
// leaves a straight line: in flow under a changing strain, in three dimensions.
static double time_without_peak(const Specimen *s, const double *y, double margin) {
  const double allowed = fmax(margin, GRAZE) * point_least_strength(&s->point) / 2;
  if (!s->flows || !s->point.is_3d || s->point.quantity == STRESS || s->speed == 0 ||
      isinf(allowed))
    return INFINITY;
  double h = (1 - y[Y_SHARE]) / s->speed;
  int halvings = 0;
  for (; h > 0 && halvings < MAX_HALVINGS && bend(s, y, h) > allowed; halvings++)
    h /= 2;
  return halvings ? h : INFINITY;
}

double specimen_guards(void *self, UNUSED double t, const double *y, double *guards) {
  const Specimen *s = self;
  if (specimen_is_broken(s)) {
    guards[GUARD_FRACTURE] = guards[GUARD_FLOW] = 1;
    return INFINITY;
  }
  guards[GUARD_FRACTURE] = margin_to_fracture(s, y);
  guards[GUARD_FLOW] = s->flows ? overstress(s, y) + surface_depth(s) : margin_to_yield(s, y);
  return time_without_peak(s, y, guards[GUARD_FRACTURE]);
}

static bool collapses(const Specimen *s, const double *y) {
  return !point_resists_flow(&s->point) && margin_to_yield(s, y) < 0;
}

static bool gives_way(const Specimen *s, const double *y) {
  return margin_to_fracture(s, y) < 0 || collapses(s, y);
}

// Two half steps, extrapolated with a whole one, which gains far more than the factor of 10 that
// their difference is allowed. False if they cannot be trusted.
static bool try_part(const Specimen *s, double part, const double *y, double *next) {
  const size_t n = s->layout->nstate;
  double whole[MAX_UNKNOWNS];
  bool kinked = false, agree = true;
  advance(s, part, 0, memcpy(whole, y, n * sizeof *y), &kinked);
  advance(s, part / 2, 0, memcpy(next, y, n * sizeof *y), NULL);
  advance(s, part / 2, 0, next, NULL);
  next[Y_SHARE] = whole[Y_SHARE];
  for (size_t i = Y_EQUIVALENT; i < n; i++) {
    agree &= !(fabs(next[i] - whole[i]) > 10 * s->rtol * (fabs(next[i]) + s->scale[i]));
    next[i] += next[i] - whole[i];
  }
  return agree && !kinked;
}

// Takes what is left of the leg in no time, up to where the point gives way. The solver cannot, as
// it steps in time; and one update would be wrong on a path that turns.
static void finish_leg(Specimen *s, double *y) {
  s->flows = point_resists_flow(&s->point);
  for (double part = 1; y[Y_SHARE] < 1 && !gives_way(s, y);) {
    double next[MAX_UNKNOWNS];
    part = fmin(part, 1 - y[Y_SHARE]);
    if ((try_part(s, part, y, next) && !gives_way(s, next)) || part <= DBL_EPSILON) {
      memcpy(y, next, s->layout->nstate * sizeof *y);
      part *= 2;
    } else {
      part /= 2;
    }
  }
}

// What the whole leg would add to the drive if nothing flowed.
INLINE Mat3 elastic_change(const Specimen *s) {
  return point_drive(&s->point, &(J2){0}, sub(s->to, s->from));
}

static bool will_flow(const Specimen *s, const double *y) {
  const J2 state = specimen_state(s, y);
  const Mat3 drive = point_drive(&s->point, &state, specimen_load(s, y[Y_SHARE]));
  const bool presses_on =
      overstress(s, y) > -surface_depth(s) && ddot(drive, elastic_change(s)) > 0;
  return point_resists_flow(&s->point) && (margin_to_yield(s, y) < 0 || presses_on);
}

// A broken point still follows a strain, but stays as it broke under a stress.
static void follow_broken(Specimen *s, double t, double *y) {
  s->flows = false;
  if (s->point.quantity == STRESS)
    s->end = INFINITY;
  while (s->end <= t)
    begin_leg(s, y);
}

static Objection follow_whole(Specimen *s, double t, double *y) {
  advance(s, 0, 0, y, NULL); // back to the yield surface, from within the solver's error of it
  while (s->end <= t) {
    finish_leg(s, y);
    if (gives_way(s, y))
      break;
    begin_leg(s, y);
    if (!isfinite(magnitude(elastic_change(s))))
      return "the stress is too large to compute with";
  }
  if (margin_to_fracture(s, y) < 0)
    s->fracture_time = t;
  else if (collapses(s, y))
    return collapse;
  s->flows = will_flow(s, y);
  return NULL;
}

Jump specimen_jump(void *self, double t, UNUSED double elapsed, double *y) {
  Specimen *s = self;
  const Objection objection = specimen_is_broken(s) ? NULL : follow_whole(s, t, y);
  if (objection)
    return (Jump){.objection = objection};
  if (specimen_is_broken(s))
    follow_broken(s, t, y);
  s->speed = fmax(1 - y[Y_SHARE], 0) / (s->end - t);
  s->layout->until = s->end;
  y[Y_AGE] = 0;
  return (Jump){0};
}

// The shortest time in which flow settles after a corner: the overstress relaxes, and under a
// strain in three dimensions the stress swings round the yield surface.
static double settling_time(const Specimen *s, const J2 *state) {
  const Point *p = &s->point;
  const double viscosity = p->material.creep_viscosity, radius = point_flow_stress(p, state);
  double time = viscosity > 0 ? viscosity / (point_stiffness(p) + p->material.hardening) : INFINITY;
  if (p->is_3d && p->quantity == STRAIN && radius > 0)
    time = fmin(time, radius / (s->speed * magnitude(elastic_change(s))));
  return time;
}

// A step far longer than the settling would end well, but be wrong near its start.
double specimen_monitor(void *self, UNUSED double t, const double *y, unsigned *warnings) {
  Specimen *s = self;
  if (specimen_is_broken(s))
    return INFINITY;
  const Point *p = &s->point;
  const J2 state = specimen_state(s, y);
  const Mat3 load = specimen_load(s, y[Y_SHARE]);
  s->greatest_drive = fmax(s->greatest_drive, magnitude(point_drive(p, &state, load)));
  if (magnitude(point_strain(p, &state, load)) > LARGE_STRAIN)
    *warnings |= WARN_STRAIN;
  if (point_stiffness(p) * magnitude(state.plastic_strain) > LARGE_FLOW * s->greatest_drive)
    *warnings |= WARN_PRECISION;
  return s->flows ? 4 * fmax(settling_time(s, &state), y[Y_AGE]) : INFINITY;
}
