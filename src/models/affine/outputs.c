#include "models/affine/outputs.h"

#include "models/affine/dynamics.h"

enum { NEEDS_GAP = 2, NEEDS_RESPONSE = 4, NEEDS_REACTION = 8, NEEDS_BALANCE = 16 };
enum { FRAME_RINGS = 9 };

#define AT(member) #member, offsetof(AffineSignals, member) / sizeof(double)

const Signal affine_signals[] = {
    {AT(position), VECTOR, "m", "Position of the centre of mass", .needs = 0},
    {AT(velocity), VECTOR, "m s-1", "Velocity of the centre of mass", .needs = 0},
    {AT(gap), SCALAR, "m", "Least gap to the support", .needs = NEEDS_GAP, .has_kinks = true},
    {AT(force), VECTOR, "N", "Contact force on the body", .needs = NEEDS_RESPONSE},
    {AT(kinetic_energy), SCALAR, "J", "Kinetic energy", .needs = 0},
    {AT(deformation), MATRIX, "1", "Deformation gradient P", .needs = 0},
    {AT(deformation_rate), MATRIX, "s-1", "Rate of the deformation gradient", .needs = 0},
    {AT(relaxed_shape), MATRIX, "1", "Map G to the stress-free shape", .needs = NEEDS_RESPONSE},
    {AT(pressure), SCALAR, "Pa", "Pressure in the material", .needs = NEEDS_RESPONSE},
    {AT(couple), MATRIX, "Pa", "Remodelling couple Q", .needs = NEEDS_RESPONSE | NEEDS_REACTION},
    {AT(elastic_energy), SCALAR, "J", "Elastic energy", .needs = NEEDS_RESPONSE | NEEDS_REACTION},
    {AT(drive_work), SCALAR, "J", "Work of the drive since the start", .needs = NEEDS_INTEGRALS},
    {AT(dissipation), SCALAR, "J", "Energy dissipated since the start", .needs = NEEDS_INTEGRALS},
    {AT(energy_error), SCALAR, "J", "Misfit of the energy balance",
     .needs = NEEDS_INTEGRALS | NEEDS_BALANCE},
    {0},
};

INLINE double kinetic_energy(const Body *body, const double *y) {
  Vec3 v = vec3_load(y + Y_C_DOT);
  Mat3 P_dot = mat3_load(y + Y_P_DOT);
  return (body->mass * dot(v, v) + ddot(mul(P_dot, body->J), P_dot)) / 2;
}

INLINE double elastic_energy(const Body *body, const Material *m) {
  if (body->params.drive == DRIVE_RIGID)
    return 0;
  return body->shape.volume * det(m->G) * strain_energy(&body->params, m->F);
}

// V = G' G^-1
INLINE Mat3 remodelling_rate(const Material *m) {
  return mul(m->G_dot, inverse(m->G));
}

// The remodelling law solved for Q, which includes the reaction where G is held.
INLINE Mat3 couple(const Body *body, const Response *r) {
  const Material *m = &r->material;
  Mat3 pulled_back = mul_nt(mul_tn(m->F, m->stress), inverse(m->F));
  return add(sub(scaled(body->params.remodel_viscosity, remodelling_rate(m)), pulled_back),
             isotropic(r->pressure + elastic_energy(body, m) / body->shape.volume));
}

// The integral of k psi e e^T, with psi the potential of the normal traction and e the unit normal.
// Its trace is the energy of contact. The body must be clear of the plane.
INLINE Mat3 contact_energy(const Body *body, const double *y) {
  const TractionLaw *law = &body->law;
  const double d0 = body->params.rest_gap;
  Moments m[MAX_POWERS];
  shape_integrate(&body->shape, y[Y_C + 2], mat3_load(y + Y_P), d0, &law->energy_powers, m);
  Mat3 sum = isotropic(0);
  for (int i = 0; i < law->nnormal; i++)
    sum =
        add(sum, scaled(law->coefficient[i] * d0 / law->energy_powers.power[i].exponent, m[i].m2));
  return sum;
}

KERNEL static double total_energy(Body *body, double t, const double *y) {
  Response r;
  if (affine_respond(body, t, y, &r))
    return NAN;
  return kinetic_energy(body, y) + elastic_energy(body, &r.material) -
         body->mass * dot(vec3_load(body->params.gravity), vec3_load(y + Y_C)) +
         trace(contact_energy(body, y));
}

static double initial_energy(Body *body) {
  if (isnan(body->initial_energy)) {
    double y[Y_END];
    affine_start(body, y);
    body->initial_energy = total_energy(body, 0, y);
  }
  return body->initial_energy;
}

KERNEL Objection affine_integrands(void *self, double t, const double *y, double *rates) {
  Body *body = self;
  const AffineParams *p = &body->params;
  Response r;
  Objection objection = affine_respond(body, t, y, &r);
  if (objection)
    return objection;
  Mat3 D = r.material.D, V = remodelling_rate(&r.material);
  Mat3 L = mul(mat3_load(y + Y_P_DOT), inverse(mat3_load(y + Y_P))), psi = contact_energy(body, y);
  rates[INTEGRAL_DRIVE] = body->shape.volume * ddot(couple(body, &r), V);
  rates[INTEGRAL_LOSS] = r.contact_loss + body->shape.volume * (p->viscosity * ddot(D, D) +
                                                                p->remodel_viscosity * ddot(V, V));
  rates[INTEGRAL_AREA] = trace(L) * trace(psi) - ddot(L, psi); // k' = k (tr L - e.L e)
  return NULL;
}

KERNEL Objection affine_observe(void *self, double t, const double *y, const double *integrals,
                                unsigned needs, double *signals) {
  Body *body = self;
  AffineSignals *out = (AffineSignals *)signals;
  memcpy(out->position, y + Y_C, sizeof out->position);
  memcpy(out->velocity, y + Y_C_DOT, sizeof out->velocity);
  memcpy(out->deformation, y + Y_P, sizeof out->deformation);
  memcpy(out->deformation_rate, y + Y_P_DOT, sizeof out->deformation_rate);
  out->kinetic_energy = kinetic_energy(body, y);
  if (needs & NEEDS_GAP) {
    out->gap = y[Y_C + 2] - shape_depth(&body->shape, mat3_load(y + Y_P));
    if (out->gap <= 0)
      return THROUGH_THE_SUPPORT;
  }
  if (needs & NEEDS_RESPONSE) {
    Response r;
    Objection objection = affine_respond(body, t, y, &r);
    if (objection)
      return objection;
    vec3_store(r.force, out->force);
    mat3_store(r.material.G, out->relaxed_shape);
    out->pressure = r.pressure;
    if (needs & NEEDS_REACTION) {
      mat3_store(couple(body, &r), out->couple);
      out->elastic_energy = elastic_energy(body, &r.material);
    }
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

Frame affine_frame(void *self, Arena *arena) {
  Body *body = self;
  body->drawn = body->shape.solid ? body->shape.solid->mesh : mesh_unit_sphere(FRAME_RINGS, arena);
  return (Frame){body->drawn.nvertices, body->drawn.ntriangles,
                 (const int(*)[3])body->drawn.triangles};
}

INLINE void place(const Body *body, const double *centre, Mat3 map, double *positions) {
  Mat3 H = scaled_columns(map, body->shape.stretch);
  for (size_t v = 0; v < body->drawn.nvertices; v++)
    vec3_store(vec3_load(centre) + apply(H, vec3_load(body->drawn.vertices[v])), positions + 3 * v);
}

void affine_place_nodes(void *self, double t, const double *y, double *positions) {
  (void)t;
  place(self, y + Y_C, mat3_load(y + Y_P), positions);
}

// c + G X: about the same centre, but not turned with the body.
void affine_place_relaxed_nodes(void *self, double t, const double *y, double *positions) {
  Body *body = self;
  const int drive = body->params.drive;
  place(body, y + Y_C,
        drive == DRIVE_COUPLE        ? mat3_load(y + Y_G)
        : drive == DRIVE_CONTRACTION ? drive_at(body, t)->G
                                     : isotropic(1),
        positions);
}
