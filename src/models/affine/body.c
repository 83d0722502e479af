#include "models/affine/body.h"

#define IMPACT_SHARE_OF_WEIGHT 0.01

static int add_power(Powers *powers, int exponent, MomentKind kind) {
  powers->power[powers->count] = (Power){exponent, kind};
  return powers->count++;
}

// A term that is switched off takes no part, so that its exponent costs nothing.
static void list_powers(TractionLaw *law, const AffineParams *p) {
  add_power(&law->powers, p->repulsion_exponent, MOMENTS_FIRST);
  if (p->adhesion_pressure > 0) {
    add_power(&law->powers, p->adhesion_exponent, MOMENTS_FIRST);
    add_power(&law->powers, 2 * p->adhesion_exponent, MOMENTS_FIRST);
  }
  law->nnormal = law->powers.count;
  for (int i = 0; i < law->nnormal; i++)
    add_power(&law->energy_powers, law->powers.power[i].exponent - 1, MOMENTS_NORMAL);

  int damping = p->gap_damping > 0 ? p->gap_damping_exponent : 0;
  int friction = p->viscous_friction > 0 ? p->viscous_friction_exponent : damping;
  if (!friction)
    return;
  law->friction_power = law->damping_power = add_power(&law->powers, friction, MOMENTS_SECOND);
  if (damping && damping != friction)
    law->damping_power = add_power(&law->powers, damping, MOMENTS_SECOND);
}

// The integral of s^nu_r with P = I and the lowest point at the rest gap, in m2.
static double rest_area(const Body *body) {
  const Powers repulsion = {1, {body->law.powers.power[0]}};
  const double d0 = body->params.rest_gap, height = shape_depth(&body->shape, isotropic(1)) + d0;
  Moments moments;
  bool clear = shape_integrate(&body->shape, height, isotropic(1), d0, &repulsion, &moments);
  return clear ? moments.m0 : NAN;
}

static void set_coefficients(Body *body) {
  AffineParams *p = &body->params;
  const double area = rest_area(body), weight = body->mass * norm(vec3_load(p->gravity));
  if (isnan(p->repulsion_pressure))
    p->repulsion_pressure = weight / area;
  if (isnan(p->impact_threshold))
    p->impact_threshold =
        IMPACT_SHARE_OF_WEIGHT * (weight > 0 ? weight : p->repulsion_pressure * area);

  TractionLaw *law = &body->law;
  law->coefficient[0] = p->repulsion_pressure;
  law->damping = p->repulsion_pressure * p->gap_damping;
  law->friction = p->repulsion_pressure * p->viscous_friction;
  if (p->adhesion_pressure > 0) {
    double reach = pow(p->adhesion_gap / p->rest_gap, p->adhesion_exponent);
    law->coefficient[1] = -p->adhesion_pressure * reach;
    law->coefficient[2] = p->adhesion_pressure * reach * reach;
  }
}

// In rad/s. A stretch that turns repeats itself twice a turn.
static double drive_pace(const Body *body) {
  const AffineParams *p = &body->params;
  const Mat3 amplitude = mat3_load(p->couple_amplitude);
  const double omega = 2 * M_PI * p->frequency;
  if (p->drive == DRIVE_CONTRACTION && omega * norm(body->log_stretch) > 0)
    return omega + 2 * norm(vec3_load(p->spin));
  return p->drive == DRIVE_COUPLE && ddot(amplitude, amplitude) > 0 ? omega : 0;
}

static void describe_state(const Body *body, double speed, Arena *arena, Layout *layout) {
  const double size = body->shape.size;
  double *scale = ARENA_NEW(arena, double, body->nstate + 2);
  for (size_t i = 0; i < body->nstate; i++)
    scale[i] = i < Y_P ? size : i < Y_C_DOT ? 1 : i < Y_P_DOT ? speed : i < Y_G ? speed / size : 1;
  scale[body->nstate] = body->params.density * speed * size; // the time integral of p
  scale[body->nstate + 1] = 1;                               // and that of l
  *layout = (Layout){
      .nstate = body->nstate,
      .npositions = Y_C_DOT,
      .nconstraints = body->holds_volume ? 2 : 0,
      .scale = scale,
      .impact_threshold = body->params.impact_threshold,
  };
}

void *affine_create(void *params, double rtol, Arena *arena, Layout *layout) {
  Body *body = ARENA_NEW(arena, Body, 1);
  AffineParams *p = &body->params;
  *p = *(AffineParams *)params;
  if (isnan(p->initial_gap))
    p->initial_gap = p->rest_gap;

  list_powers(&body->law, p);
  shape_create(&body->shape, p, &body->law.powers, rtol, arena);
  body->mass = p->density * body->shape.volume;
  body->J = scaled(p->density, body->shape.second);
  body->J_inverse = inverse(body->J);
  body->inertia = sub(isotropic(trace(body->J)), body->J);
  body->inertia_inverse = inverse(body->inertia);
  set_coefficients(body);

  double speed = sqrt(STANDARD_GRAVITY * body->shape.size);
  body->drift_damping = 10 * speed / body->shape.size;
  Vec3 a = vec3_load(p->log_stretch);
  body->log_stretch = a - (a[0] + a[1] + a[2]) / 3 * vec3(1, 1, 1);
  body->drive_step = 1 / drive_pace(body);
  body->nstate = p->drive == DRIVE_COUPLE ? Y_END : Y_G;
  body->holds_volume =
      p->drive == DRIVE_COUPLE ? p->volume == VOLUME_FIXED : p->drive != DRIVE_RIGID;
  body->drive.t = body->initial_energy = NAN;

  describe_state(body, speed, arena, layout);
  *(AffineParams *)params = *p;
  return body;
}

void affine_start(void *self, double *y) {
  const Body *body = self;
  const AffineParams *p = &body->params;
  Mat3 P = rotation(vec3_load(p->initial_rotation));
  vec3_store(vec3(0, 0, shape_depth(&body->shape, P) + p->initial_gap), y + Y_C);
  mat3_store(P, y + Y_P);
  vec3_store(vec3_load(p->initial_velocity), y + Y_C_DOT);
  mat3_store(mul(hat(vec3_load(p->initial_angular_velocity)), P), y + Y_P_DOT);
  if (body->nstate > Y_G)
    mat3_store(isotropic(1), y + Y_G);
}
