#include "models/affine/dynamics.h"

#define IMPACT_SHARE_OF_WEIGHT 0.01
// A body that friction holds creeps at about this share of the usual speed. The solver must resolve
// that speed, so a loose tolerance raises it.
#define CREEP_SHARE 1e-7
#define CREEP_PER_RTOL 10.0
#define FRICTION_DETAIL 4e-4 // It makes the differences of a Jacobian 1/300 of the creep speed.

static int add_power(Powers *powers, int exponent, MomentKind kind) {
  powers->power[powers->count] = (Power){exponent, kind};
  return powers->count++;
}

// A term that is switched off takes no part, so that its exponent costs nothing.
static void list_powers(TractionLaw *law, const AffineParams *p) {
  add_power(&law->powers, p->repulsion_exponent,
            p->friction_law != AFFINE_VISCOUS ? MOMENTS_SECOND : MOMENTS_FIRST);
  if (p->adhesion_pressure > 0) {
    add_power(&law->powers, p->adhesion_exponent, MOMENTS_FIRST);
    add_power(&law->powers, 2 * p->adhesion_exponent, MOMENTS_FIRST);
  }
  law->nnormal = law->powers.count;

  int damping = p->gap_damping > 0 ? p->gap_damping_exponent : 0;
  int friction = p->viscous_friction > 0 ? p->viscous_friction_exponent : damping;
  if (!friction)
    return;
  law->friction_power = law->damping_power = add_power(&law->powers, friction, MOMENTS_SECOND);
  if (damping && damping != friction)
    law->damping_power = add_power(&law->powers, damping, MOMENTS_SECOND);
}

static void prepare_series(TractionLaw *law) {
  for (int i = 0; i < law->powers.count; i++) {
    if (law->powers.power[i].exponent < SERIES_LEAST_EXPONENT)
      return;
    series_factors(law->powers.power[i].exponent, law->factors[i]);
  }
  law->has_series = true;
}

// The integral of s^nu_r with P = I and the lowest point at the rest gap, in m2. It is the force of
// a repulsion of 1 Pa, so it comes before the other coefficients and the planes are set.
INLINE double rest_area(AffineBody *body) {
  AffineConstants *k = &body->pack.constants;
  k->coefficient[0] = lanes_all(1);
  Lanes y[Y_END] = {0};
  y[Y_C + 2] = k->rest_gap + shape_reach(&body->shape, (const double[]){0, 0, 1});
  for (size_t i = 0; i < 9; i += 4)
    y[Y_P + i] = y[Y_G + i] = lanes_all(1);
  Vecs force;
  affine_force(&body->pack, 0, y, &force);
  return force.z[0];
}

INLINE void set_coefficients(AffineBody *body) {
  AffineParams *p = &body->params;
  AffineConstants *k = &body->pack.constants;
  k->rest_gap = lanes_all(p->rest_gap);
  k->tolerance = lanes_all(body->shape.tolerance);
  const double usual_weight = body->mass * STANDARD_GRAVITY, area = rest_area(body);
  const double weight = p->gravity_drive ? usual_weight : body->mass * norm(vec3_load(p->gravity));
  p->repulsion_pressure =
      given_or(p->repulsion_pressure, (weight > 0 ? weight : usual_weight) / area);
  if (isnan(p->impact_threshold))
    p->impact_threshold =
        IMPACT_SHARE_OF_WEIGHT * (weight > 0 ? weight : p->repulsion_pressure * area);

  k->coefficient[0] = lanes_all(p->repulsion_pressure);
  k->damping = k->coefficient[0] * p->gap_damping;
  k->friction = k->coefficient[0] * p->viscous_friction;
  if (p->adhesion_pressure > 0) {
    double reach = pow(p->adhesion_gap / p->rest_gap, p->adhesion_exponent);
    k->coefficient[1] = lanes_all(-p->adhesion_pressure * reach);
    k->coefficient[2] = lanes_all(p->adhesion_pressure * reach * reach);
  }
  k->usual_load = lanes_all(fmin(usual_weight, weight > 0 ? weight : p->repulsion_pressure * area));
}

INLINE void set_inertia(AffineBody *body) {
  AffineConstants *k = &body->pack.constants;
  const Vec3 a = body->shape.stretch;
  body->mass = body->params.density * body->shape.volume;
  body->J = scaled(body->params.density, body->shape.second);
  k->volume = lanes_all(body->shape.volume);
  k->per_mass = lanes_all(1 / body->mass);
  k->gravity = vecs_all(vec3_load(body->params.gravity));
  k->stretch = vecs_all(a);
  k->stretch_squared = vecs_all(a * a);
  k->stretch_volume = lanes_all(a[0] * a[1] * a[2]);
  k->J_inverse = mats_all(inverse(body->J));
  if (body->params.drive == DRIVE_RIGID) {
    const Mat3 inertia = sub(isotropic(trace(body->J)), body->J);
    k->inertia = mats_all(inertia);
    k->inertia_inverse = mats_all(inverse(inertia));
  }
}

INLINE void set_material(AffineConstants *k, const AffineParams *p) {
  k->c1 = lanes_all(p->c1);
  k->c2 = lanes_all(p->c2);
  k->viscosity = lanes_all(p->viscosity);
  k->remodel_viscosity = lanes_all(p->remodel_viscosity);
}

// Returns its pace, in rad/s. A stretch that turns repeats itself twice a turn.
INLINE double set_drive(AffineConstants *k, const AffineParams *p) {
  const double omega = 2 * M_PI * p->frequency;
  k->frequency = lanes_all(p->frequency);
  if (p->drive == DRIVE_COUPLE) {
    const Mat3 amplitude = mat3_load(p->couple_amplitude);
    k->couple_offset = mats_all(mat3_load(p->couple_offset));
    k->couple_amplitude = mats_all(amplitude);
    k->couple_offset_drive = drive_in_all_lanes(p->couple_offset_drive);
    k->couple_amplitude_drive = drive_in_all_lanes(p->couple_amplitude_drive);
    return ddot(amplitude, amplitude) > 0 || p->couple_amplitude_drive ? omega : 0;
  }
  if (p->drive != DRIVE_CONTRACTION)
    return 0;
  const Vec3 given = vec3_load(p->log_stretch), spin = vec3_load(p->spin);
  const Vec3 a = given - (given[0] + given[1] + given[2]) / 3 * vec3(1, 1, 1);
  k->log_stretch = vecs_all(a);
  k->spin = vecs_all(spin);
  k->spin_axis = vecs_all(spin / (norm(spin) > 0 ? norm(spin) : 1));
  k->spin_frequency = lanes_all(norm(spin) / (2 * M_PI));
  k->log_stretch_drive = drive_in_all_lanes(p->log_stretch_drive);
  if (p->log_stretch_drive)
    return 2 * norm(spin);
  return omega * norm(a) > 0 ? omega + 2 * norm(spin) : 0;
}

INLINE void set_loads(AffinePack *pack, const AffineParams *p) {
  const Vec3 force = vec3_load(p->applied_force), torque = vec3_load(p->applied_torque);
  pack->loads = (AffineLoads){
      vecs_all(force), vecs_all(torque), drive_in_all_lanes(p->applied_force_drive),
      drive_in_all_lanes(p->applied_torque_drive), drive_in_all_lanes(p->gravity_drive)};
  pack->kind.has_loads = norm(force) > 0 || norm(torque) > 0 || p->applied_force_drive ||
                         p->applied_torque_drive || p->gravity_drive;
  pack->kind.senses = drive_senses(p->applied_force_drive) | drive_senses(p->applied_torque_drive);
}

INLINE void set_coulomb_friction(AffineBody *body, double rtol, Arena *arena) {
  AffineConstants *k = &body->pack.constants;
  k->coulomb = lanes_all(body->params.dynamic_friction);
  k->creep_share = lanes_all(fmax(CREEP_SHARE, CREEP_PER_RTOL * rtol));
  // At that speed the body would rise by its gap. The damping is half of the critical one.
  const double calm_speed = sqrt(k->usual_load[0] / body->mass * body->shape.working_gap);
  k->calm_speed = lanes_all(calm_speed);
  if (body->params.gap_damping > 0)
    k->calm_damping = k->coefficient[0] * (sqrt(body->params.repulsion_exponent) / calm_speed);
  body->pack.kind.has_coulomb = body->params.friction_law != AFFINE_VISCOUS;
  if (body->params.dynamic_friction > 0 && body->shape.solid)
    shape_divide(&body->shape, &body->params, k->usual_load[0], arena);
}

// The bits of c_y, and of the xy, yx, yz and zy of P.
enum { OUT_OF_PLANE = 1 << 1 | (1 << 1 | 1 << 3 | 1 << 5 | 1 << 7) << Y_P };

// Only the two drives that have planar equations count, and only on the plain floor.
static bool is_planar(const AffineKind *kind, const AffineParams *p) {
  if (kind->has_planes || kind->has_loads || p->initial_position[1] != 0)
    return false;
  const double *turn = p->initial_rotation, *w = p->initial_angular_velocity;
  const bool contracts_in_plane =
      p->drive == DRIVE_CONTRACTION && p->spin[0] == 0 && p->spin[2] == 0;
  return p->shape == AFFINE_ELLIPSOID && (p->drive == DRIVE_FROZEN || contracts_in_plane) &&
         p->gravity[1] == 0 && p->initial_velocity[1] == 0 && turn[0] == 0 && turn[2] == 0 &&
         w[0] == 0 && w[2] == 0;
}

static void describe_state(const AffineBody *body, double speed, Arena *arena, Layout *layout) {
  const double size = body->shape.size;
  double *scale = ARENA_NEW(arena, double, body->nstate + 2);
  for (size_t i = 0; i < body->nstate; i++)
    scale[i] = i < Y_P ? size : i < Y_C_DOT ? 1 : i < Y_P_DOT ? speed : i < Y_G ? speed / size : 1;
  scale[body->nstate] = body->params.density * speed * size; // the time integral of p
  scale[body->nstate + 1] = 1;                               // and that of l
  *layout = (Layout){
      .nstate = body->nstate,
      .zeros = body->pack.kind.is_planar ? OUT_OF_PLANE << Y_C | OUT_OF_PLANE << Y_C_DOT : 0,
      .npositions = Y_C_DOT,
      .nconstraints = body->pack.kind.holds_volume ? 2 : 0,
      .scale = scale,
      .impact_threshold = planes_are_level(body) ? body->params.impact_threshold : NAN,
      .finest_detail = body->pack.kind.has_coulomb ? FRICTION_DETAIL : 0,
  };
}

KERNEL void *affine_create(void *params, double rtol, Arena *arena, Layout *layout) {
  AffineBody *body = ARENA_NEW(arena, AffineBody, 1);
  AffineParams *p = &body->params;
  const Scene scene = ((const AffineParams *)params)->scene;
  *p = *affine_body_params(params);
  p->scene = scene;
  p->adhesion_pressure = given_or(p->adhesion_pressure, 0);
  p->viscous_friction = p->friction_law == AFFINE_COULOMB ? 0 : p->viscous_friction;
  p->dynamic_friction = p->friction_law == AFFINE_VISCOUS ? 0 : p->dynamic_friction;
  AffineKind *kind = &body->pack.kind;
  kind->shape = p->shape;
  kind->drive = p->drive;
  kind->holds_volume =
      p->drive == DRIVE_COUPLE ? p->volume == VOLUME_FIXED : p->drive != DRIVE_RIGID;
  kind->is_driven = p->drive == DRIVE_COUPLE
                        ? p->couple_offset_drive || p->couple_amplitude_drive
                        : p->drive == DRIVE_CONTRACTION && p->log_stretch_drive;
  list_powers(&kind->law, p);
  if (p->shape == AFFINE_ELLIPSOID)
    prepare_series(&kind->law);

  shape_create(&body->shape, p, &kind->law.powers, rtol, arena);
  for (int lane = 0; lane < LANES; lane++)
    body->pack.shape[lane] = &body->shape;
  set_inertia(body);
  set_coefficients(body);
  set_coulomb_friction(body, rtol, arena);
  set_loads(&body->pack, p);
  planes_create(body, &scene, arena);
  p->initial_gap = given_or(p->initial_gap, p->rest_gap);
  kind->has_planes = kind->has_coulomb || !planes_are_floor(body);
  kind->is_planar = is_planar(kind, p);

  AffineConstants *k = &body->pack.constants;
  const double speed = sqrt(STANDARD_GRAVITY * body->shape.size);
  k->usual_speed = lanes_all(speed);
  k->drift_damping = lanes_all(10 * speed / body->shape.size);
  set_material(k, p);
  body->drive_step = 1 / set_drive(k, p);
  body->nstate = p->drive == DRIVE_COUPLE ? Y_END : Y_G;
  body->initial_energy = NAN;

  describe_state(body, speed, arena, layout);
  *(AffineParams *)params = *p;
  return body;
}

void affine_start(void *self, double *y) {
  const AffineBody *body = self;
  const AffineParams *p = &body->params;
  Mat3 P = rotation(vec3_load(p->initial_rotation));
  mat3_store(P, y + Y_P);
  vec3_store(vec3_load(p->initial_position), y + Y_C);
  vec3_store(vec3_load(p->initial_velocity), y + Y_C_DOT);
  mat3_store(mul(hat(vec3_load(p->initial_angular_velocity)), P), y + Y_P_DOT);
  if (body->nstate > Y_G)
    mat3_store(isotropic(1), y + Y_G);
}

// The tolerance and the rule of the rings are not part of it, so second solves share the pack.
uint64_t affine_kind(const void *self) {
  const AffineKind *kind = &((const AffineBody *)self)->pack.kind;
  const TractionLaw *law = &kind->law;
  uint64_t key = (kind->nplanes + 1) << 8 | kind->senses << 4 |
                 (uint64_t)(kind->has_planes << 3 | kind->has_coulomb << 2 | kind->has_loads << 1 |
                            kind->is_driven);
  for (int i = 0; i < MAX_POWERS; i++)
    key = key << 6 | (uint64_t)law->powers.power[i].exponent;
  return key << 8 | (uint64_t)(kind->is_planar << 7 | kind->shape << 5 | kind->drive << 3 |
                               law->nnormal << 1 | kind->holds_volume);
}

void affine_load(void *pack, int lane, const void *self) {
  AffinePack *to = pack;
  const AffinePack *from = &((const AffineBody *)self)->pack;
  lanes_copy_in(&to->constants, lane, &from->constants, sizeof from->constants);
  if (from->kind.has_loads)
    lanes_copy_in(&to->loads, lane, &from->loads, sizeof from->loads);
  to->kind = from->kind;
  to->shape[lane] = from->shape[0];
  to->planes[lane] = from->planes[0];
}
