#include "models/material/specimen.h"

#include "models/material/scales.h"

#include <float.h>

#define ROUNDING 1e-12 // a stress this close to a limit, relatively, is at that limit
#define GRAZE 1e-9     // a peak that passes the strength by less than this share may go unseen

// Hardening that saturates bears a limited stress, at a strain without bound. The point collapses
// this near to that limit, relatively.
#define NEAR_LIMIT 1e-6

#define LARGE_STRAIN 1.0 // a bar would have lost or doubled its length

// Only release 0.1.0 set the second. Its name stays for the runs of that release.
enum { WARN_STRAIN = 1 };
const char *const specimen_warnings[] = {"large_strain", "imprecise_stress", NULL};

enum { GUARD_FRACTURE, GUARD_FLOW, GUARDS };
enum { MAX_HALVINGS = 60 };

static const char collapse[] = "the stress exceeds yield_stress, which the material cannot carry "
                               "without hardening or creep_viscosity";

static const char limit_load[] = "the stress reaches the most that hardening lets the material "
                                 "carry, so it flows without bound";

// Adds a tensor to the unknowns, and returns its index.
static size_t add_unknowns(Specimen *s, double scale) {
  const size_t first = s->layout->nstate;
  while (s->layout->nstate < first + s->ncomponents)
    s->scale[s->layout->nstate++] = scale;
  return first;
}

void *specimen_create(void *params, double rtol, Arena *arena, Layout *layout) {
  MaterialParams *p = params;
  const Material m = material_law(p);
  p->tensile_strength = m.tensile_strength;
  p->compressive_strength = m.compressive_strength;
  const bool is_3d = p->dimension == DIMENSION_3;
  Specimen *s = ARENA_NEW(arena, Specimen, 1);
  *s = (Specimen){.point = {m, p->loading == LOADING_STRESS ? STRESS : STRAIN, is_3d},
                  .params = p,
                  .layout = layout,
                  .rtol = fmax(rtol, ROUNDING),
                  .ncomponents = is_3d ? MATRIX : SCALAR,
                  .applied = material_applied_load(p),
                  .fracture_time = NAN};
  if (s->applied)
    s->typical = applied_scales(s->applied, is_3d ? COMPONENTS : 1, layout->last_time);
  const double least_scale = rounding_scale(s->typical, layout->last_time);
  const double flow = flow_scale(s, layout->last_time);
  *layout = (Layout){.nstate = Y_PLASTIC,
                     .scale = s->scale,
                     .form = FORM_STEPPED,
                     .nguards = GUARDS,
                     .has_free_signals = s->typical.duration > 0};
  const double strain = strain_scale(s);
  s->scale[Y_SHARE] = 1;
  // The age has no error to control. But the solver accepts a kinked step that changes no unknown,
  // and a curved load may come back to where it was.
  s->scale[Y_AGE] = s->typical.duration > 0 ? s->typical.duration : INFINITY;
  s->scale[Y_EQUIVALENT] = flow;
  add_unknowns(s, flow);
  if (s->point.quantity == STRAIN)
    s->elastic = add_unknowns(s, least_scale);
  if (m.kinematic_hardening > 0)
    s->back = add_unknowns(s, fmin(m.kinematic_hardening, m.young_modulus) * strain);
  if (s->applied) {
    s->load = add_unknowns(s, INFINITY);
    s->end = INFINITY;
  }
  return s;
}

void specimen_start(void *self, double *y) {
  const Specimen *s = self;
  memset(y, 0, s->layout->nstate * sizeof *y);
}

// There is no load until the first row of a history, and the last row holds for ever.
static HistoryRow end_of_leg(const MaterialParams *p, size_t leg) {
  const LoadHistory *history = material_history(p);
  if (!history)
    return (HistoryRow){((double)leg + 0.5) / 2 / p->frequency,
                        {(leg % 2 ? -1 : 1) * p->strain_amplitude}};
  if (leg == 0)
    return (HistoryRow){history->rows[0].time, {0}};
  if (leg <= history->nrows)
    return history->rows[leg - 1];
  HistoryRow last = history->rows[history->nrows - 1];
  last.time = INFINITY;
  return last;
}

INLINE Mat3 tensor_of(const double a[COMPONENTS]) {
  return mat3(vec3(a[XX], a[XY], a[XZ]), vec3(a[XY], a[YY], a[YZ]), vec3(a[XZ], a[YZ], a[ZZ]));
}

INLINE Mat3 applied_at(const Specimen *s, double t) {
  double values[COMPONENTS];
  applied_values(s->applied, s->point.is_3d ? COMPONENTS : 1, t, values);
  return tensor_of(values);
}

static double flow_stress(const Specimen *s, const double *y) {
  return material_flow_stress(&s->point.material, y[Y_EQUIVALENT]);
}

// The scale of the elastic strain grows to what a change of strain in that time can reach: the
// change itself, unless flow sets in first.
static void scale_elastic_strain(Specimen *s, const double *y, double change, double duration) {
  const double flowing = flow_stress(s, y) + material_rise(&s->point.material, y[Y_EQUIVALENT],
                                                           change, fmax(duration, 0));
  const double reach = fmax(change > 0 ? fmin(change, flowing / point_stiffness(&s->point)) : 0,
                            magnitude(specimen_tensor(s, y + s->elastic)));
  for (size_t i = s->elastic; i < s->elastic + s->ncomponents; i++)
    s->scale[i] = fmax(s->scale[i], reach);
}

// The leg leads from `to` to this load, in that time.
static void begin_leg(Specimen *s, double *y, const Mat3 *load, double duration) {
  s->from = s->to;
  s->to = *load;
  if (s->point.quantity == STRAIN)
    scale_elastic_strain(s, y, magnitude(point_deviator(&s->point, sub(s->to, s->from))), duration);
  s->speed = 0;
  const double reached = fmax(fmax(magnitude(s->from), magnitude(s->to)), s->typical.peak);
  s->stress_scale =
      s->point.material.yield_stress +
      (s->point.quantity == STRAIN ? point_stiffness(&s->point) * s->scale[s->elastic] : reached);
  y[Y_SHARE] = 0;
}

static void begin_next_leg(Specimen *s, double *y) {
  const HistoryRow row = end_of_leg(s->params, s->nlegs++);
  begin_leg(s, y, (Mat3[]){tensor_of(row.load)}, row.time - s->end);
  s->end = row.time;
}

// The law sees no plastic strain, but this load: the elastic strain, or the prescribed stress.
INLINE Mat3 net_load(const Specimen *s, const double *y) {
  return s->point.quantity == STRAIN ? specimen_tensor(s, y + s->elastic) : specimen_load(s, y);
}

// The effort of a net load, as seen from the centre of the yield surface.
INLINE Mat3 relative_effort(const Specimen *s, const double *y, Mat3 load) {
  const MaterialPoint *p = &s->point;
  return point_effort(p, s->back ? sub(load, point_load_of(p, specimen_tensor(s, y + s->back)))
                                 : load);
}

static double overstress(const Specimen *s, const double *y) {
  return magnitude(relative_effort(s, y, net_load(s, y))) - flow_stress(s, y);
}

// Each margin is negative once its event is due.
static double margin_to_fracture(const Specimen *s, const double *y) {
  return 1 - ROUNDING - point_strength_used(&s->point, specimen_stress(s, y));
}

static double margin_to_yield(const Specimen *s, const double *y) {
  return ROUNDING * s->stress_scale - overstress(s, y);
}

// How far within the yield surface the solver's error may leave a point that flows.
static double surface_depth(const Specimen *s) {
  return 10 * s->rtol * s->stress_scale;
}

// Whether a step to `load` passes both through the elastic range and through flow that matters.
INLINE bool is_kinked(const Specimen *s, const double *y, Mat3 before, Mat3 load, double dt) {
  const MaterialPoint *p = &s->point;
  const Mat3 a = relative_effort(s, y, before), b = relative_effort(s, y, load), d = sub(b, a);
  const double radius = flow_stress(s, y);
  const double nearest = ddot(a, d) < 0 ? fmin(-ddot(a, d) / ddot(d, d), 1) : 0;
  const double depth = surface_depth(s);
  const bool is_inside = magnitude(add(a, scaled(nearest, d))) < radius - depth;
  const bool reverses = ddot(a, b) < 0 && magnitude(a) > depth; // through a range of no width
  const TrialStress farther = {.stress = fmax(magnitude(a), magnitude(b))};
  return (is_inside || reverses) &&
         material_return(&p->material, y[Y_EQUIVALENT], farther, point_stiffness(p), dt).gain >
             s->rtol * s->scale[Y_PLASTIC];
}

INLINE void store_tensor(const Specimen *s, Mat3 tensor, double *components) {
  if (s->point.is_3d)
    mat3_store(tensor, components);
  else
    *components = tensor.row[0][0];
}

// Returns the net load after flow. The elastic strain is then that of the stress which drove the
// flow, since subtracting the flow from it would cancel digits.
INLINE Mat3 let_flow(const Specimen *s, Mat3 load, double dt, double *y) {
  const MaterialPoint *p = &s->point;
  J2 state = specimen_state(s, y);
  const Mat3 back = state.back_stress;
  const PlasticReturn flow = point_flow(p, &state, load, dt);
  if (!(flow.gain > 0))
    return load;
  store_tensor(s, add(specimen_tensor(s, y + Y_PLASTIC), state.plastic_strain), y + Y_PLASTIC);
  y[Y_EQUIVALENT] += flow.gain;
  if (!s->back)
    return scaled(flow.stress / magnitude(point_effort(p, load)), load);
  store_tensor(s, state.back_stress, y + s->back);
  const Mat3 direction = sub(load, point_load_of(p, scaled(flow.kept, back)));
  return add(point_load_of(p, state.back_stress), scaled(flow.stress / flow.trial, direction));
}

// Goes on by `part` of the leg, in the time dt. In any time at all, an applied load follows its own
// curve instead.
KERNEL static void advance(const Specimen *s, double part, double dt, double *y, bool *kinked) {
  const MaterialPoint *p = &s->point;
  const Mat3 before = net_load(s, y);
  y[Y_SHARE] += part;
  y[Y_AGE] += dt;
  Mat3 change = scaled(part, point_deviator(p, sub(s->to, s->from)));
  if (s->applied && !(specimen_is_broken(s) && p->quantity == STRESS)) {
    const Mat3 last = specimen_load(s, y);
    const Mat3 next =
        dt > 0 ? applied_at(s, s->start + y[Y_AGE]) : add(last, scaled(part, sub(s->to, s->from)));
    store_tensor(s, next, y + s->load);
    change = dt > 0 ? point_deviator(p, sub(next, last)) : change;
  }
  Mat3 load = p->quantity == STRAIN ? add(before, change) : net_load(s, y);
  if (s->flows && kinked && is_kinked(s, y, before, load, dt))
    *kinked = true;
  if (s->flows)
    load = let_flow(s, load, dt, y);
  if (p->quantity == STRAIN)
    store_tensor(s, load, y + s->elastic);
}

// Whether a function may peak above zero within a step, by its values at the start, the middle and
// the end. A parabola turns if its ends differ by less than twice its hump; this allows for four.
static bool may_peak(const double values[3], double tolerance) {
  const double hump = 2 * values[1] - values[0] - values[2];
  return hump > tolerance && fabs(values[2] - values[0]) < 4 * hump &&
         fmax(values[0], values[2]) + hump > 0;
}

// A step sees a curved load at its end alone, so it would miss what a peak within it does. Such a
// step counts as kinked, and the solver closes in on the peak.
static bool hides_peak(const Specimen *s, const double *y, double h) {
  const bool can_break = isfinite(point_least_strength(&s->point));
  Specimen elastic = *s;
  elastic.flows = false;
  double overstresses[3], excesses[3], ahead[MAX_UNKNOWNS];
  const size_t bytes = s->layout->nstate * sizeof *y;
  for (int i = 0; i < 3; i++) {
    advance(&elastic, 0, i * h / 2, memcpy(ahead, y, bytes), NULL);
    overstresses[i] = overstress(s, ahead);
    if (can_break && s->flows)
      advance(s, 0, i * h / 2, memcpy(ahead, y, bytes), NULL);
    excesses[i] = -margin_to_fracture(s, ahead);
  }
  const bool always_flows =
      s->flows && flow_stress(s, y) == 0 && s->point.material.creep_viscosity > 0;
  return (!always_flows && may_peak(overstresses, s->rtol * s->stress_scale)) ||
         may_peak(excesses, GRAZE);
}

Objection specimen_step(void *self, UNUSED double t, double h, double *y, Stride *stride) {
  const Specimen *s = self;
  if (s->typical.duration > 0 && !specimen_is_broken(s) && 2 * h >= stride->length)
    stride->kinked |= hides_peak(s, y, h);
  advance(s, s->speed * h, h, y, &stride->kinked);
  return s->point.quantity == STRESS && isinf(y[Y_EQUIVALENT]) ? limit_load : NULL;
}

// The second difference of the stress over the next h seconds.
static double bend(const Specimen *s, const double *y, double h) {
  double ahead[MAX_UNKNOWNS];
  memcpy(ahead, y, s->layout->nstate * sizeof *y);
  Mat3 sum = {0};
  for (int i = 0; i < 3; i++) {
    const double dt = i ? h / 2 : 0;
    advance(s, s->speed * dt, dt, ahead, NULL);
    sum = add(sum, scaled(i == 1 ? -2 : 1, specimen_stress(s, ahead)));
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

// Whether hardening is so nearly spent that it could not bear a little more stress.
static bool is_at_limit(const Specimen *s, const double *y) {
  const MaterialPoint *p = &s->point;
  if (p->quantity == STRAIN || p->material.creep_viscosity > 0 || !point_resists_flow(p) ||
      material_is_linear(&p->material))
    return false;
  J2 state = specimen_state(s, y);
  return isinf(point_flow(p, &state, scaled(1 + NEAR_LIMIT, specimen_load(s, y)), 0).gain);
}

double specimen_guards(void *self, UNUSED double t, const double *y, double *guards) {
  const Specimen *s = self;
  if (specimen_is_broken(s)) {
    guards[GUARD_FRACTURE] = guards[GUARD_FLOW] = 1;
    return INFINITY;
  }
  guards[GUARD_FRACTURE] = margin_to_fracture(s, y);
  guards[GUARD_FLOW] = s->flows ? overstress(s, y) + surface_depth(s) : margin_to_yield(s, y);
  if (is_at_limit(s, y))
    guards[GUARD_FLOW] = -1;
  return time_without_peak(s, y, guards[GUARD_FRACTURE]);
}

// NULL, or why the point cannot bear its stress.
static Objection collapses(const Specimen *s, const double *y) {
  if (!point_resists_flow(&s->point) && margin_to_yield(s, y) < 0)
    return collapse;
  return is_at_limit(s, y) ? limit_load : NULL;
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
  return agree && !kinked && isfinite(next[Y_EQUIVALENT]);
}

// Takes what is left of the leg in no time, up to where the point gives way. The solver cannot, as
// it steps in time; and one update would be wrong on a path that turns.
static void finish_leg(Specimen *s, double *y) {
  s->flows = point_resists_flow(&s->point);
  if (s->speed > 0 && 1 - y[Y_SHARE] < ROUNDING) // As a step, that rest would jolt a slow flow.
    y[Y_SHARE] = 1;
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

// What the whole leg would add to the effort if nothing flowed.
INLINE Mat3 elastic_change(const Specimen *s) {
  return point_effort(&s->point, sub(s->to, s->from));
}

// Which way an applied load goes on is not known. If it turns inwards, a guard soon ends the flow.
static bool will_flow(const Specimen *s, const double *y) {
  const Mat3 effort = relative_effort(s, y, net_load(s, y));
  const bool presses_on =
      s->applied ? overstress(s, y) > -surface_depth(s) / 2
                 : overstress(s, y) > -surface_depth(s) && ddot(effort, elastic_change(s)) > 0;
  return point_resists_flow(&s->point) &&
         (margin_to_yield(s, y) < 0 || presses_on || flow_stress(s, y) == 0);
}

// A broken point still follows a strain, but stays as it broke under a stress.
static void follow_broken(Specimen *s, double t, double *y) {
  s->flows = false;
  if (s->point.quantity == STRESS)
    s->end = INFINITY;
  else if (s->applied)
    store_tensor(s, applied_at(s, t), y + s->load);
  while (s->end <= t)
    begin_next_leg(s, y);
}

// Takes any jump of an applied load, such as that from nothing at the start. A difference that is
// only rounding must not count as one, since it would jolt a slow flow.
static void follow_applied(Specimen *s, double t, double *y) {
  const Mat3 load = applied_at(s, t);
  s->to = specimen_load(s, y);
  if (magnitude(sub(load, s->to)) < ROUNDING * s->typical.peak)
    s->to = load;
  if (s->point.quantity == STRAIN && s->typical.duration > 0)
    scale_elastic_strain(s, y, s->typical.peak, s->typical.duration);
  begin_leg(s, y, &load, 0);
  if (isfinite(magnitude(elastic_change(s))))
    finish_leg(s, y);
}

static Objection follow_whole(Specimen *s, double t, double *y) {
  // The point goes back to the yield surface, from within the solver's error of it. At fracture
  // that might undo the event, again and again.
  if (margin_to_fracture(s, y) >= 0)
    advance(s, 0, 0, y, NULL);
  if (s->applied)
    follow_applied(s, t, y);
  while (s->end <= t && isfinite(magnitude(elastic_change(s)))) {
    finish_leg(s, y);
    if (gives_way(s, y))
      break;
    begin_next_leg(s, y);
  }
  if (!isfinite(magnitude(elastic_change(s))))
    return "the stress is too large to compute with";
  if (margin_to_fracture(s, y) < 0)
    s->fracture_time = t;
  else if (collapses(s, y))
    return collapses(s, y);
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
  s->start = t;
  y[Y_AGE] = 0;
  return (Jump){0};
}

// How fast the load raises the equivalent stress while nothing flows.
static double loading_rate(const Specimen *s) {
  if (!s->applied)
    return s->speed * magnitude(elastic_change(s));
  const double effort = magnitude(point_effort(&s->point, only_xx(s->typical.peak)));
  return s->typical.duration > 0 ? effort / s->typical.duration : 0;
}

// The shortest time in which flow settles after a corner. The overstress relaxes. In three
// dimensions the stress also swings round the yield surface, if a strain drags it or if that moves.
static double settling_time(const Specimen *s, const double *y) {
  const MaterialPoint *p = &s->point;
  const Material *m = &p->material;
  const double slope = point_stiffness(p) + material_first_slope(m), radius = flow_stress(s, y);
  const double rate = loading_rate(s);
  double time = INFINITY;
  if (m->creep_viscosity > 0 && slope > 0)
    time = material_viscosity(m, rate / slope, fmax(overstress(s, y), 0)) / slope;
  if (p->is_3d && (p->quantity == STRAIN || s->back) && radius > 0)
    time = fmin(time, radius / rate);
  return time;
}

// A step far longer than the settling would end well, but be wrong near its start.
double specimen_monitor(void *self, UNUSED double t, const double *y, unsigned *warnings) {
  const Specimen *s = self;
  if (specimen_is_broken(s))
    return INFINITY;
  const MaterialPoint *p = &s->point;
  const J2 state = specimen_state(s, y);
  const Mat3 load = specimen_load(s, y);
  if (magnitude(point_strain(p, &state, load)) > LARGE_STRAIN)
    *warnings |= WARN_STRAIN;
  return s->flows ? 4 * fmax(settling_time(s, y), y[Y_AGE]) : INFINITY;
}
