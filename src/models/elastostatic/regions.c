// Selects the parts of each region, and gives each cell its material.
#include "models/elastostatic/regions.h"

#include "physics/scene/meshing.h"

static bool any_is_given(const double *values, size_t count) {
  return count && (!isnan(*values) || any_is_given(values + 1, count - 1));
}

static bool acts_on_surface(const ElasticRegionKeys *keys) {
  return keys->fixed || keys->measured || any_is_given(keys->displacement, 3) ||
         any_is_given(keys->displacement_gradient, 9) || !isnan(keys->pressure) ||
         any_is_given(keys->force, 3);
}

// Among the first `count` vertices.
static int select_nodes(const ElasticBody *body, const SceneItem *item, size_t count, bool *nodes,
                        Error *err) {
  Mesh mesh = body->mesh;
  mesh.nvertices = count;
  const int status = region_select(item, &mesh, nodes, err);
  memset(nodes + count, false, body->mesh.nvertices - count);
  return status;
}

static int select_region(const ElasticSetup *s, SceneItem item, ElasticRegion *region, Arena *arena,
                         Error *err) {
  const ElasticBody *body = s->body;
  *region = (ElasticRegion){item.values, ARENA_NEW(arena, bool, body->mesh.nvertices),
                            .faces = ARENA_NEW(arena, bool, body->mesh.ntriangles)};
  Selector own = region->keys->selector; // in the body's coordinates
  item.values = &own;
  double *const points[] = {own.box[0], own.box[1], own.near};
  for (int i = 0; i < 3; i++)
    vec3_store(vec3_load(points[i]) - s->shift, points[i]);

  const bool acts = acts_on_surface(region->keys), has_material = region_has_material(region->keys);
  if (has_material || !acts) {
    bool *cells = ARENA_NEW(arena, bool, body->ncells);
    if (select_nodes(body, &item, body->nvertices, region->nodes, err))
      return -1;
    if (has_material && meshing_select_material(s->scene, &s->params->volume, &item, &body->mesh,
                                                region->nodes, cells, err))
      return -1;
    if (has_material ||
        (body->ncells && !region_select_tetrahedra(&item, &body->mesh, region->nodes, cells, err)))
      region->cells = cells;
  }
  if (acts && select_nodes(body, &item, body->nnodes, region->nodes, err))
    return -1;
  if (region_select_triangles(&item, &body->mesh, region->nodes, region->faces, err) && acts)
    return -1;
  for (size_t f = 0; f < body->mesh.ntriangles; f++)
    region->area += region->faces[f] ? body->faces[f].area : 0;
  if ((given_or(region->keys->pressure, 0) != 0 || region->keys->pressure_drive) &&
      region->area == 0)
    return error_set(err, "region '%s' has a pressure, but holds no whole triangle", item.name);
  return 0;
}

typedef struct {
  double young_modulus, poisson_ratio;
} ElasticConstants;

// Of two regions that give a cell the same key, the later one applies.
static ElasticConstants fill_cell(ElasticSetup *s, size_t cell) {
  ElasticConstants own = {s->params->young_modulus, s->params->poisson_ratio};
  for (size_t r = 0; r < s->scene->regions.count; r++) {
    const ElasticRegionKeys *keys = s->regions[r].keys;
    if (!s->regions[r].cells || !s->regions[r].cells[cell])
      continue;
    own = (ElasticConstants){given_or(keys->young_modulus, own.young_modulus),
                             given_or(keys->poisson_ratio, own.poisson_ratio)};
    if (s->cell_weights && !isnan(keys->density))
      s->cell_weights[cell] = (int)(FIRST_REGION_AMOUNT + r * REGION_AMOUNTS + AMOUNT_WEIGHT);
  }
  return own;
}

static void assign_materials(ElasticSetup *s, bool is_mixed, Arena *arena) {
  ElasticConstants *list = NULL;
  s->nmaterials = 0;
  if (is_mixed) {
    s->cell_materials = ARENA_NEW(arena, int, s->body->ncells);
    s->cell_weights = ARENA_NEW(arena, int, s->body->ncells);
  }
  s->modulus = INFINITY;
  for (size_t e = 0; e < (is_mixed ? s->body->ncells : 1); e++) {
    const ElasticConstants own = fill_cell(s, e);
    size_t m = 0;
    while (m < s->nmaterials && (list[m].young_modulus != own.young_modulus ||
                                 list[m].poisson_ratio != own.poisson_ratio))
      m++;
    if (m == s->nmaterials)
      *ARENA_PUSH(arena, list, s->nmaterials) = own;
    if (is_mixed)
      s->cell_materials[e] = (int)m;
    s->modulus = fmin(s->modulus, own.young_modulus);
  }
  s->materials = ARENA_NEW(arena, Elasticity, s->nmaterials);
  for (size_t m = 0; list && m < s->nmaterials; m++)
    s->materials[m] = elasticity_of(list[m].young_modulus / s->modulus, list[m].poisson_ratio);
}

int regions_select(ElasticSetup *s, Arena *arena, const char **culprit, Error *err) {
  const SceneList *items = &s->scene->regions;
  bool is_mixed = false;
  s->regions = ARENA_NEW(arena, ElasticRegion, items->count);
  for (size_t r = 0; r < items->count; r++) {
    *culprit = items->items[r].key;
    if (select_region(s, items->items[r], &s->regions[r], arena, err))
      return -1;
    is_mixed |= region_has_material(s->regions[r].keys);
  }
  assign_materials(s, is_mixed, arena);
  return 0;
}
