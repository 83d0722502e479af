#include "models/affine/outputs.h"

#include "base/rows.h"
#include "models/affine/dynamics.h"
#include "models/affine/loads.h"

enum {
  NEEDS_GAP = 2,
  NEEDS_FORCE = 4,
  NEEDS_KINETIC = 8,
  NEEDS_RESPONSE = 16,
  NEEDS_BALANCE = 32,
  NEEDS_STATE = 64,
  NEEDS_TURNING = 128
};
enum { FRAME_RINGS = 9 };

#define ROW_STRUCT AffineSignals

const Signal affine_signals[] = {
    {SIGNAL(position), VECTOR, "m", "Position of the centre of mass", .needs = NEEDS_STATE,
     .unknown = 1 + Y_C},
    {SIGNAL(velocity), VECTOR, "m s-1", "Velocity of the centre of mass", .needs = NEEDS_STATE,
     .unknown = 1 + Y_C_DOT},
    {SIGNAL(gap), SCALAR, "m", "Least gap to a plane", .needs = NEEDS_GAP, .has_kinks = true},
    {SIGNAL(force), VECTOR, "N",
     "Contact force on the body; its peak is that of the model's law, not of a real ball",
     .needs = NEEDS_FORCE},
    {SIGNAL(kinetic_energy), SCALAR, "J", "Kinetic energy", .needs = NEEDS_KINETIC},
    {SIGNAL(rotation), MATRIX, "1", "Rotation R of the polar decomposition P = R U",
     .needs = NEEDS_TURNING},
    {SIGNAL(angular_velocity), VECTOR, "rad s-1", "Spin of the material, in the world's axes",
     .needs = NEEDS_TURNING},
    {SIGNAL(deformation), MATRIX, "1", "Deformation gradient P", .needs = NEEDS_STATE,
     .unknown = 1 + Y_P},
    {SIGNAL(deformation_rate), MATRIX, "s-1", "Rate of the deformation gradient",
     .needs = NEEDS_STATE, .unknown = 1 + Y_P_DOT},
    {SIGNAL(relaxed_shape), MATRIX, "1", "Map G to the stress-free shape", .needs = NEEDS_RESPONSE},
    {SIGNAL(pressure), SCALAR, "Pa", "Pressure in the material", .needs = NEEDS_RESPONSE},
    {SIGNAL(couple), MATRIX, "Pa", "Remodelling couple Q", .needs = NEEDS_RESPONSE},
    {SIGNAL(elastic_energy), SCALAR, "J", "Elastic energy", .needs = NEEDS_RESPONSE},
    {SIGNAL(drive_work), SCALAR, "J",
     "Work of the drive, applied loads and moving planes since the start",
     .needs = NEEDS_INTEGRALS},
    {SIGNAL(dissipation), SCALAR, "J", "Energy dissipated since the start",
     .needs = NEEDS_INTEGRALS},
    {SIGNAL(energy_error), SCALAR, "J", "Misfit of the energy balance",
     .needs = NEEDS_INTEGRALS | NEEDS_BALANCE},
    {0},
};

// The body's own outputs are the first of the model's, since there is no other body.
static const Signal body_signals[] = {
    {SIGNAL(position), VECTOR, "m", "Position of the centre of mass", .needs = NEEDS_STATE},
    {SIGNAL(velocity), VECTOR, "m s-1", "Velocity of the centre of mass", .needs = NEEDS_STATE},
    {SIGNAL(gap), SCALAR, "m", "Least gap to a plane", .needs = NEEDS_GAP, .has_kinks = true},
    {SIGNAL(force), VECTOR, "N", "Contact force on the body", .needs = NEEDS_FORCE},
    {SIGNAL(kinetic_energy), SCALAR, "J", "Kinetic energy", .needs = NEEDS_KINETIC},
    {SIGNAL(rotation), MATRIX, "1", "Rotation of the body", .needs = NEEDS_TURNING},
    {SIGNAL(angular_velocity), VECTOR, "rad s-1", "Spin of the material", .needs = NEEDS_TURNING},
    {0},
};
enum { BODY_SIGNALS = offsetof(AffineSignals, deformation) / sizeof(double) };

typedef struct {
  double force[3], gap;
} PlaneSignals;

static const Signal plane_signals[] = {
    {SIGNAL_OF(PlaneSignals, force), VECTOR, "N", "Force on the body", .needs = NEEDS_FORCE},
    {SIGNAL_OF(PlaneSignals, gap), SCALAR, "m", "Gap to the body", .needs = NEEDS_GAP,
     .has_kinks = true},
    {0},
};

const SceneForm affine_scene = {
    .offset = offsetof(AffineParams, scene),
    .obstacle_keys = affine_plane_keys,
    .region_keys = (const Param[]){{0}},
    .obstacle_size = sizeof(ObstacleKeys),
    .item_signals = {[ITEM_BODY] = {body_signals, BODY_SIGNALS},
                     [ITEM_OBSTACLE] = {plane_signals, sizeof(PlaneSignals) / sizeof(double)}}};

INLINE double kinetic_energy(const AffineBody *body, const double *y) {
  Vec3 v = vec3_load(y + Y_C_DOT);
  Mat3 P_dot = mat3_load(y + Y_P_DOT);
  return (body->mass * dot(v, v) + ddot(mul(P_dot, body->J), P_dot)) / 2;
}

INLINE Lanes elastic_energy(const AffinePack *pack, const AffineMaterial *m) {
  if (pack->kind.drive == DRIVE_RIGID)
    return lanes_all(0);
  return pack->constants.volume * mats_det(m->G) * strain_energy(&pack->constants, m->B);
}

// The remodelling law solved for Q, which includes the reaction where G is held.
INLINE Mats couple(const AffinePack *pack, const Lanes *y, const AffineResponse *r) {
  const AffineMaterial *m = &r->material;
  const Mats F = mats_mul(mats_load(y + Y_P), mats_inverse(m->G));
  const Mats pulled_back = mats_mul_nt(mats_mul_tn(F, m->stress), mats_inverse(F));
  return mats_shifted(mats_sub(mats_scaled(pack->constants.remodel_viscosity, m->V), pulled_back),
                      r->pressure + elastic_energy(pack, m) / pack->constants.volume);
}

// The integral of k psi e e^T, with psi the potential of the normal traction and e the unit normal,
// summed over the planes. Its trace is the energy of contact. The body must be clear of them.
INLINE Mat3 contact_energy(const AffineBody *body, double t, const double *y) {
  const TractionLaw *law = &body->pack.kind.law;
  const double d0 = body->params.rest_gap;
  Powers powers = {.count = law->nnormal};
  for (int i = 0; i < powers.count; i++)
    powers.power[i] = (Power){law->powers.power[i].exponent - 1, MOMENTS_NORMAL};
  Mat3 sum = isotropic(0);
  for (const AffinePlane *p = body->planes; p < body->planes + body->pack.kind.nplanes; p++) {
    Moments m[MAX_POWERS];
    shape_integrate(&body->shape, plane_view(p, t, y).height, mul(p->axes, mat3_load(y + Y_P)), d0,
                    &powers, m);
    for (int i = 0; i < powers.count; i++) {
      const double coefficient = body->pack.constants.coefficient[i][0];
      sum = add(sum, scaled(coefficient * d0 / powers.power[i].exponent,
                            mul(mul_tn(p->axes, m[i].m2), p->axes)));
    }
  }
  return sum;
}

KERNEL static double total_energy(const AffineBody *body, double t, const double *y) {
  Lanes state[Y_END];
  AffineResponse r;
  if (affine_respond(body, t, y, state, &r))
    return NAN;
  return kinetic_energy(body, y) + elastic_energy(&body->pack, &r.material)[0] -
         body->mass * dot(vec3_load(body->params.gravity), vec3_load(y + Y_C)) +
         trace(contact_energy(body, t, y));
}

static double initial_energy(AffineBody *body) {
  if (isnan(body->initial_energy)) {
    double y[Y_END];
    affine_start(body, y);
    body->initial_energy = total_energy(body, 0, y);
  }
  return body->initial_energy;
}

KERNEL Objection affine_integrands(void *self, double t, const double *y, double *rates) {
  AffineBody *body = self;
  const AffineParams *p = &body->params;
  Lanes state[Y_END];
  AffineResponse r;
  Objection objection = affine_respond(body, t, y, state, &r);
  if (objection)
    return objection;
  Mat3 D = mats_lane(r.material.D, 0), V = mats_lane(r.material.V, 0);
  Mat3 L = mul(mat3_load(y + Y_P_DOT), inverse(mat3_load(y + Y_P))),
       psi = contact_energy(body, t, y);
  rates[INTEGRAL_DRIVE] =
      body->shape.volume * ddot(mats_lane(couple(&body->pack, state, &r), 0), V) +
      r.contact.power[0];
  rates[INTEGRAL_LOSS] =
      r.contact.loss[0] +
      body->shape.volume * (p->viscosity * ddot(D, D) + p->remodel_viscosity * ddot(V, V));
  rates[INTEGRAL_AREA] = trace(L) * trace(psi) - ddot(L, psi); // k' = k (tr L - e.L e)
  return NULL;
}

KERNEL static Objection observe_motion(AffineBody *body, double t, const double *y,
                                       const double *integrals, unsigned needs,
                                       AffineSignals *out) {
  if (needs & NEEDS_KINETIC)
    out->kinetic_energy = kinetic_energy(body, y);
  if (needs & NEEDS_TURNING) {
    DriveState sensed;
    affine_sense(body, t, y, 0, SENSES_ROTATION, &sensed);
    memcpy(out->rotation, sensed.rotation, sizeof out->rotation);
    memcpy(out->angular_velocity, sensed.angular_velocity, sizeof out->angular_velocity);
  }
  Lanes state[Y_END];
  if (needs & NEEDS_FORCE) {
    Vecs force;
    affine_spread(body, y, state);
    affine_force(&body->pack, t, state, &force);
    if (isnan(force.z[0]))
      return affine_objection(body, t, y);
    vec3_store(vecs_lane(force, 0), out->force);
  }
  if (needs & NEEDS_RESPONSE) {
    AffineResponse r;
    Objection objection = affine_respond(body, t, y, state, &r);
    if (objection)
      return objection;
    mat3_store(mats_lane(r.material.G, 0), out->relaxed_shape);
    out->pressure = r.pressure[0];
    mat3_store(mats_lane(couple(&body->pack, state, &r), 0), out->couple);
    out->elastic_energy = elastic_energy(&body->pack, &r.material)[0];
  }
  if (needs & NEEDS_INTEGRALS) {
    out->drive_work = integrals[INTEGRAL_DRIVE];
    out->dissipation = integrals[INTEGRAL_LOSS];
  }
  if (needs & NEEDS_BALANCE)
    out->energy_error = total_energy(body, t, y) - initial_energy(body) - out->drive_work +
                        out->dissipation - integrals[INTEGRAL_AREA];
  return NULL;
}

// The solver calls this at every step, mostly for the gap or the state, so those come cheaply.
Objection affine_observe(void *self, double t, const double *y, const double *integrals,
                         unsigned needs, double *signals) {
  AffineSignals *out = (AffineSignals *)signals;
  if (needs & NEEDS_STATE) {
    memcpy(out->position, y + Y_C, sizeof out->position);
    memcpy(out->velocity, y + Y_C_DOT, sizeof out->velocity);
    memcpy(out->deformation, y + Y_P, sizeof out->deformation);
    memcpy(out->deformation_rate, y + Y_P_DOT, sizeof out->deformation_rate);
  }
  if (needs & NEEDS_GAP) {
    out->gap = affine_gap(self, t, y);
    if (out->gap <= 0)
      return THROUGH_THE_SUPPORT;
    if (isinf(out->gap))
      return "the scene has no plane, and so no gap; list one under 'obstacles', or store other "
             "outputs";
  }
  if (needs & ~(unsigned)(NEEDS_STATE | NEEDS_GAP))
    return observe_motion(self, t, y, integrals, needs, out);
  return NULL;
}

KERNEL Objection affine_observe_item(void *self, double t, const double *y, ItemKind kind,
                                     size_t index, unsigned needs, double *signals) {
  const AffineBody *body = self;
  if (kind == ITEM_BODY) {
    AffineSignals all = {0};
    needs &= ~(unsigned)(NEEDS_INTEGRALS | NEEDS_BALANCE | NEEDS_RESPONSE);
    const double no_integrals[AFFINE_INTEGRALS] = {0};
    const Objection objection = affine_observe(self, t, y, no_integrals, needs, (double *)&all);
    memcpy(signals, &all, BODY_SIGNALS * sizeof *signals);
    return objection;
  }
  PlaneSignals *out = (PlaneSignals *)signals;
  out->gap = affine_gap_to(body, &body->planes[index], t, y);
  if (needs & NEEDS_FORCE) {
    Lanes time = lanes_all(t), state[Y_END];
    AffineContact contact;
    affine_spread(body, y, state);
    planes_touch(&body->pack, false, index, index + 1, &time, state, &contact);
    vec3_store(vecs_lane(contact.force, 0), out->force);
  }
  return NULL;
}

Frame affine_frame(void *self, Arena *arena) {
  AffineBody *body = self;
  body->drawn = body->shape.solid ? body->shape.solid->mesh : mesh_unit_sphere(FRAME_RINGS, arena);
  return (Frame){body->drawn.nvertices, body->drawn.ntriangles,
                 (const int(*)[3])body->drawn.triangles};
}

INLINE void place(const AffineBody *body, const double *centre, Mat3 map, double *positions) {
  Mat3 H = scaled_columns(map, body->shape.stretch);
  for (size_t v = 0; v < body->drawn.nvertices; v++)
    vec3_store(vec3_load(centre) + apply(H, vec3_load(body->drawn.vertices[v])), positions + 3 * v);
}

void affine_place_nodes(void *self, UNUSED double t, const double *y, double *positions) {
  place(self, y + Y_C, mat3_load(y + Y_P), positions);
}

// c + G X: about the same centre, but not turned with the body.
void affine_place_relaxed_nodes(void *self, double t, const double *y, double *positions) {
  const AffineBody *body = self;
  Mat3 G = body->nstate > Y_G ? mat3_load(y + Y_G) : isotropic(1);
  if (body->params.drive == DRIVE_CONTRACTION)
    G = mats_lane(contraction_at(&body->pack, lanes_all(t)).G, 0);
  place(body, y + Y_C, G, positions);
}
