// The tables of outputs, and their values for the body, its regions and its obstacles.
#include "models/elastostatic/outputs.h"

#include "base/rows.h"
#include "models/elastostatic/fields.h"
#include "models/elastostatic/pressure.h"
#include "physics/scene/samples.h"

#define ROW_STRUCT ElasticSignals
#define CONTACT(member) MEMBER_IN(ElasticSignals, contact, member) / sizeof(double)

const Signal elastic_signals[] = {
    {SIGNAL(displacement), VECTOR, "m",
     "Mean displacement of the measured regions, or of the surface", .needs = 0},
    {SIGNAL(reaction_force), VECTOR, "N", "Force of the measured supports, or of all, on the body",
     .needs = 0},
    {CONTACT(force), VECTOR, "N", "Force of the measured obstacles, or of all, on the body",
     .needs = 0},
    {CONTACT(contact_area), SCALAR, "m2", "Area that touches those obstacles", .needs = 0},
    {CONTACT(peak_contact_pressure), SCALAR, "Pa", "Greatest pressure of those obstacles",
     .needs = 0},
    {SIGNAL(elastic_energy), SCALAR, "J", "Elastic energy", .needs = NEEDS_WORK},
    {SIGNAL(peak_von_mises_stress), SCALAR, "Pa",
     "Greatest von Mises stress (in bem, of the surface and beneath contacts)",
     .needs = NEEDS_STRESS},
    {SIGNAL(peak_principal_stress), SCALAR, "Pa",
     "Greatest principal stress (in bem, of the surface)", .needs = NEEDS_STRESS},
    {SIGNAL(peak_displacement), SCALAR, "m",
     "Greatest displacement of the surface, at the last time", .is_scalar = true},
    {SIGNAL(mesh_error), SCALAR, "1",
     "Relative error of the energy by the stresses' roughness, at the last time", NEEDS_ERROR,
     .is_scalar = true},
    {0},
};

#undef ROW_STRUCT
#define ROW_STRUCT ElasticRegionSignals
const Signal elastic_region_signals[] = {
    {SIGNAL(displacement), VECTOR, "m", "Mean displacement", .needs = 0},
    {SIGNAL(reaction_force), VECTOR, "N", "Force on the body in the components that it holds",
     .needs = 0},
    {SIGNAL(stress), MATRIX, "Pa", "Mean stress", .needs = NEEDS_STRESS},
    {SIGNAL(von_mises_stress), SCALAR, "Pa", "Von Mises stress of that mean",
     .needs = NEEDS_STRESS},
    {SIGNAL(principal_stress), SCALAR, "Pa", "Greatest principal stress of that mean",
     .needs = NEEDS_STRESS},
    {SIGNAL(peak_von_mises_stress), SCALAR, "Pa", "Greatest von Mises stress of its nodes",
     .needs = NEEDS_STRESS},
    {SIGNAL(peak_principal_stress), SCALAR, "Pa", "Greatest principal stress of its nodes",
     .needs = NEEDS_STRESS},
    {SIGNAL(peak_displacement), SCALAR, "m", "Greatest displacement of its nodes, at the last time",
     .is_scalar = true},
    {0},
};

#undef ROW_STRUCT
#define ROW_STRUCT ContactSignals
const Signal elastic_obstacle_signals[] = {
    {SIGNAL(force), VECTOR, "N", "Its force on the body", .needs = 0},
    {SIGNAL(contact_area), SCALAR, "m2", "Area that touches it", .needs = 0},
    {SIGNAL(peak_contact_pressure), SCALAR, "Pa", "Its greatest pressure", .needs = 0},
    {0},
};

enum { FIELD_DISPLACEMENT, FIELD_STRESS, FIELD_PRESSURE };

const NodeField elastic_node_fields[] = {
    [FIELD_DISPLACEMENT] = {"node_displacement", VECTOR, "m", "Displacement"},
    [FIELD_STRESS] = {"node_von_mises_stress", SCALAR, "Pa",
                      "Von Mises stress; where materials meet, the greatest"},
    [FIELD_PRESSURE] = {"node_contact_pressure", SCALAR, "Pa", "Pressure of the obstacles"},
    {0},
};

static void mean_displacement(const Statics *c, const Equilibrium *e, const double *u,
                              const RegionSamples *samples, double mean[3]) {
  Vec3 sum = {0};
  for (const RegionSample *at = samples->items; at < samples->items + samples->count; at++)
    sum += at->weight * displacement_of(c, e, u, (size_t)at->vertex);
  vec3_store(sum / samples->total, mean);
}

// Of the vertices that are flagged, or of the surface for NULL.
static double peak_displacement(const Statics *c, const Equilibrium *e, const double *u,
                                const bool *vertices) {
  const ElasticBody *body = c->structure.setup.body;
  double peak = 0;
  for (size_t v = 0; v < (vertices ? body->nvertices : body->nnodes); v++)
    if (!vertices || vertices[v])
      peak = greater(peak, norm(displacement_of(c, e, u, v)));
  return peak;
}

// The measured regions as one; or if there are none, the whole surface.
static RegionParts measured_surface(const ElasticSetup *s, Arena *arena) {
  const ElasticBody *body = s->body;
  const RegionParts all = {.nodes = ARENA_NEW(arena, bool, body->mesh.nvertices),
                           .faces = ARENA_NEW(arena, bool, body->mesh.ntriangles)};
  bool is_any = false;
  for (const ElasticRegion *region = s->regions; region < s->regions + s->scene->regions.count;
       region++) {
    is_any |= region->keys->measured;
    for (size_t v = 0; region->keys->measured && v < body->nnodes; v++)
      all.nodes[v] |= region->nodes[v];
    for (size_t f = 0; region->keys->measured && f < body->mesh.ntriangles; f++)
      all.faces[f] |= region->faces[f];
  }
  if (!is_any)
    memset(all.faces, true, body->mesh.ntriangles);
  return all;
}

static bool holds_dof(const ElasticRegion *region, size_t dof) {
  return region->nodes[dof / 3] && region->holds[dof % 3];
}

// On held dof h.
INLINE Vec3 reaction_of(const Statics *c, const Equilibrium *e, size_t h) {
  const ElasticSetup *s = &c->structure.setup;
  return s->modulus * dof_direction(s->held[h]) *
         (e->response[c->structure.restraints->ndisplacements + h] +
          e->share * e->loading->load.reactions[h]);
}

static void measure_reaction(const Statics *c, const Equilibrium *e, double force[3]) {
  const ElasticSetup *s = &c->structure.setup;
  Vec3 all = {0}, measured = {0};
  bool is_any = false;
  for (size_t h = 0; h < s->nheld - s->nfree; h++) {
    bool counts = false;
    for (size_t r = 0; r < s->scene->regions.count; r++)
      counts |= s->regions[r].keys->measured && holds_dof(&s->regions[r], s->held[h]);
    is_any |= counts;
    all += reaction_of(c, e, h);
    measured += (double)counts * reaction_of(c, e, h);
  }
  vec3_store(is_any ? measured : all, force);
}

// NULL if none is measured.
static const bool *measured_obstacles(const ElasticSetup *s, Arena *arena) {
  const SceneList *obstacles = &s->scene->obstacles;
  bool *chosen = ARENA_NEW(arena, bool, obstacles->count), is_any = false;
  for (size_t i = 0; i < obstacles->count; i++)
    is_any |= chosen[i] = ((const ElasticObstacle *)obstacles->items[i].values)->measured;
  return is_any ? chosen : NULL;
}

static void measure_contact(const ElasticSetup *s, const Equilibrium *e, const bool *obstacles,
                            ContactSignals *out, Arena *arena) {
  ContactPatch patch;
  pressure_recover(s->body, &e->contact, obstacles, &patch, arena);
  vec3_store(s->modulus * patch.force, out->force);
  out->contact_area = patch.area;
  out->peak_contact_pressure = s->modulus * patch.peak;
}

void elastic_measure(const Statics *c, Equilibrium *e, unsigned needs) {
  const ElasticSetup *s = &c->structure.setup;
  const unsigned wanted = (needs | NEEDS_SURFACE) & ~e->known;
  ElasticSignals *out = &e->signals;
  SCOPED Arena scratch = {0};
  if (wanted & NEEDS_SURFACE) {
    const RegionSamples samples =
        region_samples(&s->body->mesh, measured_surface(s, &scratch), &scratch);
    mean_displacement(c, e, e->response, &samples, out->displacement);
    out->peak_displacement = peak_displacement(c, e, e->response, NULL);
    measure_reaction(c, e, out->reaction_force);
    measure_contact(s, e, measured_obstacles(s, &scratch), &out->contact, &scratch);
  }
  if (wanted & NEEDS_WORK)
    out->elastic_energy = s->modulus * field_energy(c, e);
  if (wanted & NEEDS_STRESS) {
    const StressPeaks peaks = field_peaks(c, e);
    out->peak_von_mises_stress = s->modulus * peaks.von_mises;
    out->peak_principal_stress = s->modulus * peaks.principal;
  }
  if (wanted & NEEDS_ERROR)
    out->mesh_error = field_roughness(c, e);
  e->known |= wanted;
}

Objection elastic_observe(void *self, double t, UNUSED const double *y,
                          UNUSED const double *integrals, unsigned needs, double *signals) {
  double factor;
  Equilibrium *e = statics_solve(self, t, &factor);
  if (e->objection)
    return e->objection;
  elastic_measure(self, e, needs);
  const double *values = (const double *)&e->signals;
  for (size_t i = 0; i < sizeof e->signals / sizeof *values; i++)
    signals[i] = factor * values[i];
  ((ElasticSignals *)signals)->elastic_energy *= factor;
  ((ElasticSignals *)signals)->mesh_error = e->signals.mesh_error;
  return NULL;
}

static int material_of(const ElasticSetup *s, const RegionSample *sample) {
  return sample->triangle >= 0      ? cell_material(s, s->body->faces[sample->triangle].cell)
         : sample->tetrahedron >= 0 ? cell_material(s, (size_t)sample->tetrahedron)
                                    : ANY_MATERIAL;
}

// Where materials meet, only those of the region's own cells or faces count.
static void measure_region_stress(const ElasticSetup *s, const ElasticRegion *region,
                                  const RegionSamples *samples, const NodalStress *stress,
                                  ElasticRegionSignals *out, Arena *arena) {
  Mat3 sum = isotropic(0);
  StressPeaks peaks = NO_STRESS_PEAKS, of_mean = NO_STRESS_PEAKS;
  bool *is_sampled = ARENA_NEW(arena, bool, s->body->nvertices);
  for (const RegionSample *at = samples->items; at < samples->items + samples->count; at++) {
    const Mat3 *own = stress_at(stress, at->vertex, material_of(s, at));
    sum = add(sum, scaled(at->weight, *own));
    stress_raise_peaks(&peaks, own, 1);
    is_sampled[at->vertex] = material_of(s, at) != ANY_MATERIAL;
  }
  for (size_t v = 0; v < s->body->nvertices; v++)
    if (region->nodes[v] && !is_sampled[v] && !region_has_material(region->keys))
      stress_raise_peaks(&peaks, stress->values + stress->starts[v],
                         stress->starts[v + 1] - stress->starts[v]);
  const Mat3 mean = scaled(s->modulus / samples->total, sum);
  stress_raise_peaks(&of_mean, &mean, 1);
  mat3_store(mean, out->stress);
  out->von_mises_stress = of_mean.von_mises;
  out->principal_stress = of_mean.principal;
  out->peak_von_mises_stress = s->modulus * peaks.von_mises;
  out->peak_principal_stress = s->modulus * peaks.principal;
}

static void measure_region(const Statics *c, Equilibrium *e, const ElasticRegion *region,
                           unsigned needs, ElasticRegionSignals *out, Arena *arena) {
  const ElasticSetup *s = &c->structure.setup;
  const RegionSamples samples = region_samples(
      &s->body->mesh, (RegionParts){region->nodes, region->faces, region->cells}, arena);
  const bool is_inner = region->cells || memchr(region->nodes + s->body->nnodes, true,
                                                s->body->nvertices - s->body->nnodes);
  const double *u = is_inner ? field_displacement(c, e) : e->response;
  mean_displacement(c, e, u, &samples, out->displacement);
  out->peak_displacement = peak_displacement(c, e, u, region->nodes);
  for (size_t h = 0; h < s->nheld - s->nfree; h++)
    if (holds_dof(region, s->held[h]))
      vec_add_at(out->reaction_force, 0, reaction_of(c, e, h));
  if (needs & NEEDS_STRESS)
    measure_region_stress(s, region, &samples, field_stress(c, e), out, arena);
}

Objection elastic_observe_item(void *self, double t, const double *y, ItemKind kind, size_t index,
                               unsigned needs, double *signals) {
  if (kind == ITEM_BODY)
    return elastic_observe(self, t, y, NULL, needs, signals);
  const ElasticSetup *s = &((Statics *)self)->structure.setup;
  double factor;
  Equilibrium *e = statics_solve(self, t, &factor);
  SCOPED Arena scratch = {0};
  if (kind == ITEM_OBSTACLE) {
    bool *chosen = ARENA_NEW(&scratch, bool, s->scene->obstacles.count);
    chosen[index] = true;
    measure_contact(s, e, chosen, (ContactSignals *)signals, &scratch);
    return NULL;
  }
  measure_region(self, e, &s->regions[index], needs, (ElasticRegionSignals *)signals, &scratch);
  for (size_t i = 0; i < sizeof(ElasticRegionSignals) / sizeof *signals; i++)
    signals[i] *= factor;
  return NULL;
}

Objection elastic_observe_nodes(void *self, double t, UNUSED const double *y,
                                double *const *values) {
  const ElasticSetup *s = &((Statics *)self)->structure.setup;
  double factor;
  Equilibrium *e = statics_solve(self, t, &factor);
  if (e->objection)
    return e->objection;
  SCOPED Arena scratch = {0};
  const NodalStress *stress = field_stress(self, e);
  ContactPatch patch;
  pressure_recover(s->body, &e->contact, NULL, &patch, &scratch);
  for (size_t v = 0; v < s->body->nnodes; v++) {
    vec3_store(factor * displacement_of(self, e, e->response, v),
               values[FIELD_DISPLACEMENT] + 3 * v);
    values[FIELD_STRESS][v] =
        factor * s->modulus * j2_equivalent_stress(*stress_at(stress, (int)v, ANY_MATERIAL));
  }
  for (size_t sector = 0; patch.pressures && sector < s->body->first_sectors[s->body->nnodes];
       sector++) {
    double *pressure = &values[FIELD_PRESSURE][s->body->sectors[sector].node];
    *pressure = greater(*pressure, s->modulus * patch.pressures[sector]);
  }
  return NULL;
}
