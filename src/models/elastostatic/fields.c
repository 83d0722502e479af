// Derives the interior displacements, the stresses and the energy from an equilibrium, by finite or
// boundary elements.
#include "models/elastostatic/fields.h"

#include "models/elastostatic/bem.h"
#include "models/elastostatic/pressure.h"
#include "models/elastostatic/rounding.h"
#include "models/elastostatic/surface_stress.h"

const double *field_displacement(const Statics *c, Equilibrium *e) {
  const Structure *st = &c->structure;
  const ElasticSetup *s = &st->setup;
  const size_t n = 3 * s->body->nvertices;
  if (st->restraints->ndisplacements == n)
    return e->response;
  if (e->has_interior)
    return e->interior;
  e->has_interior = true;
  double *u = e->interior = e->interior ? e->interior : ARENA_NEW(st->arena, double, n);
  SCOPED Arena scratch = {0};
  const ElasticLoad load = {.forces = ARENA_NEW(&scratch, double, n)};
  dense_add(n, e->share, e->loading->load.forces, load.forces);
  for (const NodalContact *touch = e->contact.touches;
       touch < e->contact.touches + e->contact.ntouches; touch++)
    vec_add_at(load.forces, (int)touch->node, touch->force * touch->normal);
  memcpy(u, load.forces, n * sizeof *u);
  for (size_t h = 0; h < s->nheld; h++)
    u[s->held[h]] = e->response[s->held[h]];
  if (st->op->interior)
    memcpy(u, e->response, s->body->ndofs * sizeof *u);
  sparse_solve(&st->op->stiffness, st->op->interior ? st->op->interior : st->restraints->factor, 1,
               &u);
  if (!st->op->interior) { // This succeeded for each part of the load, so it does for their sum.
    double *reactions = ARENA_NEW(&scratch, double, s->nheld);
    memcpy(reactions, e->response + st->restraints->ndisplacements, s->nheld * sizeof *reactions);
    rounding_repair(s, st->op, st->restraints->factor, &load, u, reactions);
  }
  return u;
}

// Tractions balance only roughly, so they must do no work in a large rigid motion.
static BemState bem_state(const Statics *c, const Equilibrium *e, Arena *arena) {
  const ElasticSetup *s = &c->structure.setup;
  const ElasticBody *body = s->body;
  const Restraints *restraints = c->structure.restraints;
  double *on_hats = ARENA_NEW(arena, double, body->ndofs),
         *on_held = ARENA_NEW(arena, double, body->ndofs);
  Vec3 *pressed = ARENA_NEW(arena, Vec3, body->first_sectors[body->nnodes]);
  for (const NodalContact *touch = e->contact.touches;
       touch < e->contact.touches + e->contact.ntouches; touch++)
    pressed[touch->sector] += touch->force / body->sectors[touch->sector].area * touch->normal;
  for (size_t h = 0; h < s->nheld; h++) {
    const size_t dof = s->held[h];
    const double reaction = e->response[restraints->ndisplacements + h];
    if (restraints->held_areas[dof] > 0)
      on_held[dof] = reaction / restraints->held_areas[dof];
    else
      on_hats[dof] = reaction / body->node_areas[dof / 3];
  }
  Mat3 *tractions = ARENA_NEW(arena, Mat3, body->surface.ntriangles);
  for (size_t t = 0; t < body->surface.ntriangles; t++) {
    const int *corners = body->surface.triangles[t];
    const Vec3 held =
        vec3(is_wholly_held(restraints, corners, 0), is_wholly_held(restraints, corners, 1),
             is_wholly_held(restraints, corners, 2));
    for (int k = 0; k < 3; k++)
      tractions[t].row[k] = e->share * e->loading->load.tractions[t].row[k] +
                            pressed[facet_sector(body, t, k)] + held * vec_at(on_held, corners[k]) +
                            vec_at(on_hats, corners[k]);
  }
  return (BemState){body, s->params->poisson_ratio, without_rigid_motion(body, e->response, arena),
                    tractions, e->share * e->loading->load.weight};
}

const NodalStress *field_stress(const Statics *c, Equilibrium *e) {
  const ElasticSetup *s = &c->structure.setup;
  if (e->has_stress)
    return &e->stress;
  SCOPED Arena scratch = {0};
  e->has_stress = true;
  if (!e->stress.values)
    e->stress = stress_create(s, c->structure.arena);
  if (s->params->discretization == BEM) {
    const BemState state = bem_state(c, e, &scratch);
    bem_stresses(&state, e->stress.values);
  } else {
    stress_average(s, fem_stresses(s, field_displacement(c, e), &scratch), &e->stress);
    surface_stress_impose(s, e->loading->amounts, e->share, &e->contact, &e->stress);
  }
  return &e->stress;
}

// Beneath the greatest pressure of an obstacle.
static double stress_beneath(const Statics *c, const Equilibrium *e, size_t obstacle) {
  const ElasticSetup *s = &c->structure.setup;
  SCOPED Arena scratch = {0};
  bool *chosen = ARENA_NEW(&scratch, bool, s->scene->obstacles.count);
  chosen[obstacle] = true;
  ContactPatch patch;
  pressure_recover(s->body, &e->contact, chosen, &patch, &scratch);
  if (!(patch.peak > 0))
    return 0;
  size_t sector = 0;
  while (patch.pressures[sector] != patch.peak)
    sector++;
  const BemState state = bem_state(c, e, &scratch);
  return bem_stress_beneath(&state, &s->body->sectors[sector], sqrt(patch.area / M_PI));
}

KERNEL StressPeaks field_peaks(const Statics *c, Equilibrium *e) {
  const ElasticSetup *s = &c->structure.setup;
  const NodalStress *stress = field_stress(c, e);
  StressPeaks peaks = NO_STRESS_PEAKS;
  stress_raise_peaks(&peaks, stress->values, stress->starts[s->body->nvertices]);
  for (size_t i = 0; s->params->discretization == BEM && i < s->scene->obstacles.count; i++)
    peaks.von_mises = greater(peaks.von_mises, stress_beneath(c, e, i));
  return peaks;
}

// Half the work of all forces (Clapeyron), so that only a weight calls for the interior.
double field_energy(const Statics *c, Equilibrium *e) {
  const ElasticSetup *s = &c->structure.setup;
  if (s->params->discretization == BEM) {
    SCOPED Arena scratch = {0};
    const BemState state = bem_state(c, e, &scratch);
    return bem_energy(&state);
  }
  const double *u = e->loading->load.has_weight ? field_displacement(c, e) : e->response;
  double work = 0;
  for (size_t i = 0; i < (e->loading->load.has_weight ? 3 * s->body->nvertices : s->body->ndofs);
       i++)
    work += e->share * e->loading->load.forces[i] * u[i];
  for (const NodalContact *touch = e->contact.touches;
       touch < e->contact.touches + e->contact.ntouches; touch++)
    work += touch->force * dot(touch->normal, vec3_load(u + 3 * touch->node));
  for (size_t h = 0; h < s->nheld; h++)
    work += e->response[c->structure.restraints->ndisplacements + h] * u[s->held[h]];
  return work / 2;
}

double field_roughness(const Statics *c, Equilibrium *e) {
  const ElasticSetup *s = &c->structure.setup;
  const NodalStress *means = field_stress(c, e);
  SCOPED Arena scratch = {0};
  if (s->params->discretization == BEM) {
    const BemState state = bem_state(c, e, &scratch);
    return bem_roughness(&state, means->values);
  }
  return stress_roughness(s, fem_stresses(s, field_displacement(c, e), &scratch), means);
}
