// Turns pressures, forces, weights and prescribed displacements into nodal forces and tractions.
#include "models/elastostatic/load.h"

#include "physics/scene/samples.h"

// The traction stress n + even, where n is the outward normal.
typedef struct {
  Mat3 stress;
  Vec3 even;
} SurfaceLoad;

// The normals at the corners are shifted, so that the facet gets the exact force.
INLINE void add_tractions(const ElasticBody *body, size_t t, const SurfaceLoad *load, Mat3 *sums) {
  const ElasticFacet *facet = &body->facets[t];
  Vec3 x[TRI6_NODES];
  Mat3 normals = facet_corners(body, t);
  face_values(facet_face(body, t), *body->mesh.vertices, x);
  for (int k = 0; k < 3; k++) {
    const Vec3 normal = tri6_normal(x, normals.row[k]);
    normals.row[k] = normal / norm(normal);
  }
  const Vec3 shift = (facet->vector_area - apply_t(normals, facet->hat_areas)) /
                     dot(facet->hat_areas, vec3(1, 1, 1));
  for (int k = 0; k < 3; k++)
    sums->row[k] += apply(load->stress, normals.row[k] + shift) + load->even;
}

static void load_faces(const ElasticBody *body, const bool *faces, const SurfaceLoad *load,
                       double *forces, Mat3 *tractions) {
  for (size_t f = 0; f < body->mesh.ntriangles; f++) {
    const ElasticFace *face = &body->faces[f];
    for (int a = 0; faces[f] && a < TRI6_NODES; a++)
      vec_add_at(forces, face->nodes[a],
                 apply(load->stress, face->vector_areas[a]) + face->areas[a] * load->even);
    for (size_t k = 0; faces[f] && tractions && k < FACETS_PER_FACE; k++)
      add_tractions(body, FACETS_PER_FACE * f + k, load, &tractions[FACETS_PER_FACE * f + k]);
  }
}

static void load_nodes(const ElasticBody *body, const ElasticRegion *region, const double force[3],
                       ElasticLoad *load) {
  SCOPED Arena scratch = {0};
  const RegionSamples samples =
      region_samples(&body->mesh, (RegionParts){region->nodes, .faces = region->faces}, &scratch);
  double *shares = ARENA_NEW(&scratch, double, body->nnodes);
  for (const RegionSample *at = samples.items; at < samples.items + samples.count; at++) {
    shares[at->vertex] = at->weight / samples.total;
    vec_add_at(load->forces, at->vertex, shares[at->vertex] * vec3_load(force));
  }
  for (size_t t = 0; load->tractions && t < body->surface.ntriangles; t++)
    for (int k = 0; k < 3; k++) {
      const int v = body->surface.triangles[t][k];
      load->tractions[t].row[k] += shares[v] / body->node_areas[v] * vec3_load(force);
    }
}

// Boundary elements have one unknown traction per node, which cannot jump at an edge. So a region
// with a prescribed gradient is given the traction of that strain, and the unknowns add the rest.
static void anticipate_reactions(const ElasticSetup *s, const ElasticRegion *region,
                                 const double gradient[9], ElasticLoad *load) {
  SCOPED Arena scratch = {0};
  double *forces = ARENA_NEW(&scratch, double, s->body->ndofs);
  const Mat3 held = diagonal(vec3(region->holds[0], region->holds[1], region->holds[2]));
  load_faces(s->body, region->faces,
             &(SurfaceLoad){.stress = mul(held, hooke(*s->materials, mat3_load(gradient)))}, forces,
             load->tractions);
  for (size_t dof = 0; dof < s->body->ndofs; dof++)
    load->forces[dof] += forces[dof];
  for (size_t h = 0; h < s->nheld - s->nfree; h++)
    load->reactions[h] += forces[s->held[h]];
}

static void load_cells(const ElasticSetup *s, const double *amounts, double *forces) {
  for (size_t e = 0; e < s->body->ncells; e++) {
    const Vec3 weight = vec3_load(amounts + (s->cell_weights ? s->cell_weights[e] : 0));
    for (int a = 0; a < TET10_NODES; a++)
      vec_add_at(forces, s->body->cells[e][a], s->body->shape_volumes[e][a] * weight);
  }
}

// Adds to arrays that are zero.
static void apply_amounts(const ElasticSetup *s, const double *amounts, ElasticLoad *load) {
  const ElasticBody *body = s->body;
  load->has_weight = norm(vec3_load(amounts)) > 0;
  if (load->tractions)
    load->weight = vec3_load(amounts);
  for (size_t r = 0; r < s->scene->regions.count; r++) {
    const ElasticRegion *region = &s->regions[r];
    const double *own = region_amounts(amounts, r);
    const Vec3 force = vec3_load(own + AMOUNT_FORCE);
    const Mat3 gradient = mat3_load(own + AMOUNT_GRADIENT);
    if (region->area > 0 && (own[AMOUNT_PRESSURE] != 0 || norm(force) > 0))
      load_faces(body, region->faces,
                 &(SurfaceLoad){isotropic(-own[AMOUNT_PRESSURE]), force / region->area},
                 load->forces, load->tractions);
    else if (norm(force) > 0)
      load_nodes(body, region, own + AMOUNT_FORCE, load);
    if (load->tractions && ddot(gradient, gradient) > 0)
      anticipate_reactions(s, region, own + AMOUNT_GRADIENT, load);
    load->has_weight |= norm(vec3_load(own + AMOUNT_WEIGHT)) > 0;
  }
  if (load->has_weight)
    load_cells(s, amounts, load->forces);
  for (size_t h = 0; h < s->nheld - s->nfree; h++)
    load->displacements[h] = prescribed(s, amounts, s->owners[h], s->held[h]);
}

ElasticLoad load_create(const ElasticSetup *s, const double *amounts, Arena *arena) {
  ElasticLoad load = {ARENA_NEW(arena, double, 3 * s->body->nvertices),
                      ARENA_NEW(arena, double, s->nheld),
                      .reactions = ARENA_NEW(arena, double, s->nheld)};
  if (s->params->discretization == BEM)
    load.tractions = ARENA_NEW(arena, Mat3, s->body->surface.ntriangles);
  apply_amounts(s, amounts, &load);
  return load;
}

void load_renew(const ElasticSetup *s, const double *amounts, ElasticLoad *load) {
  memset(load->forces, 0, 3 * s->body->nvertices * sizeof *load->forces);
  memset(load->reactions, 0, s->nheld * sizeof *load->reactions);
  if (load->tractions)
    memset(load->tractions, 0, s->body->surface.ntriangles * sizeof *load->tractions);
  apply_amounts(s, amounts, load);
}

ElasticLoad load_unit(const ElasticSetup *s, size_t number, Arena *arena) {
  const ElasticBody *body = s->body;
  const NodeSector *sector = &body->sectors[number / 3];
  ElasticLoad load = {.forces = ARENA_NEW(arena, double, 3 * body->nvertices)};
  load.forces[3 * sector->node + number % 3] = 1;
  if (s->params->discretization != BEM || sector->area == body->node_areas[sector->node])
    return load;
  load.tractions = ARENA_NEW(arena, Mat3, body->surface.ntriangles);
  for (size_t t = 0; t < body->surface.ntriangles; t++)
    for (int k = 0; k < 3; k++)
      if (facet_sector(body, t, k) == number / 3)
        load.tractions[t].row[k] = dof_direction(number) / sector->area;
  return load;
}

// Boundary elements spread a force over a hat, whose centre may be off its node. It still counts as
// acting on the node, so that it does the work that the node's motion calls for.
KERNEL Resultant load_resultant(const ElasticSetup *s, const ElasticLoad *load) {
  const ElasticBody *body = s->body;
  const Vec3 weight = body->moments.volume * load->weight;
  Resultant total = {wrench_of(body, body->moments.centroid, weight), norm(weight)};
  for (size_t v = 0; v < (load->has_weight ? body->nvertices : body->nnodes); v++) {
    const Vec3 force = vec3_load(load->forces + 3 * v);
    total.wrench = rigid_add(total.wrench, 1, wrench_of(body, body_vertex(body, v), force));
    total.scale += norm(force);
  }
  return total;
}
