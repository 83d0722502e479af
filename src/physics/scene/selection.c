// Selects the nodes, triangles and tetrahedra of a region from the mesh of its body.
#include "physics/scene/scene.h"

#include <stdio.h>
#include <string.h>

// A box is widened by this share of the mesh's size, so that rounding excludes no node on its
// bounds.
#define SLACK 1e-9
// A region may reach this share of an edge into a cell without counting as cutting it.
#define SHALLOW 1e-3

static int select_group(const char *name, const Mesh *mesh, bool *selected, Error *err) {
  char known[512] = "";
  for (size_t g = 0; g < mesh->ngroups; g++) {
    const MeshGroup *group = &mesh->groups[g];
    if (strcmp(group->name, name) == 0) {
      for (size_t i = 0; i < group->nvertices; i++)
        selected[group->vertices[i]] = true;
      return 0;
    }
    snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", g ? ", " : "",
             group->name);
  }
  return error_set(err, "its body has no group '%s'; it has %s", name, *known ? known : "none");
}

// A bound that is not given is NaN, and excludes nothing.
static bool is_in_box(const double box[2][3], const double *point, double slack) {
  for (int k = 0; k < 3; k++) {
    const bool is_reversed = box[0][k] > box[1][k];
    if (point[k] < box[is_reversed][k] - slack || point[k] > box[!is_reversed][k] + slack)
      return false;
  }
  return true;
}

int region_select(const SceneItem *region, const Mesh *mesh, bool *selected, Error *err) {
  const Selector *s = region->values;
  double slack = 0, least = INFINITY;
  for (size_t v = 0; v < mesh->nvertices; v++) {
    selected[v] = !s->group;
    slack = fmax(slack, SLACK * norm(vec3_load(mesh->vertices[v]) - vec3_load(mesh->vertices[0])));
  }
  if (s->group && select_group(s->group, mesh, selected, err))
    return error_prefix(err, "region '%s'", region->name);
  size_t count = 0, nearest = 0;
  for (size_t v = 0; v < mesh->nvertices; v++) {
    const double distance = norm(vec3_load(mesh->vertices[v]) - vec3_load(s->near));
    selected[v] = selected[v] && is_in_box(s->box, mesh->vertices[v], slack) &&
                  !(distance > s->within + slack);
    count += selected[v];
    if (selected[v] && distance < least) {
      least = distance;
      nearest = v;
    }
  }
  for (size_t v = 0; count && !isnan(s->near[0]) && isnan(s->within) && v < mesh->nvertices; v++)
    selected[v] = v == nearest;
  return count ? 0 : error_set(err, "region '%s' holds no node", region->name);
}

// NULL if the region names none.
static const MeshGroup *group_of(const SceneItem *region, const Mesh *mesh) {
  const char *name = ((const Selector *)region->values)->group;
  for (size_t g = 0; name && g < mesh->ngroups; g++)
    if (strcmp(mesh->groups[g].name, name) == 0)
      return &mesh->groups[g];
  return NULL;
}

int region_select_triangles(const SceneItem *region, const Mesh *mesh, const bool *vertices,
                            bool *selected, Error *err) {
  const MeshGroup *group = group_of(region, mesh);
  if (group && !group->lists_triangles)
    group = NULL;
  if (group && group->ninner_faces)
    return error_set(
        err, "region '%s': group '%s' has faces inside the body, but regions lie on its surface",
        region->name, group->name);
  for (size_t i = 0; i < (group ? group->ntriangles : mesh->ntriangles); i++) {
    const size_t t = group ? (size_t)group->triangles[i] : i;
    const int *corners = mesh->triangles[t];
    selected[t] = vertices[corners[0]] && vertices[corners[1]] && vertices[corners[2]];
  }
  return 0;
}

// A cell between two parts of a physical volume may have all its corners on those.
int region_select_tetrahedra(const SceneItem *region, const Mesh *mesh, const bool *vertices,
                             bool *selected, Error *err) {
  const MeshGroup *group = group_of(region, mesh);
  size_t count = 0;
  memset(selected, 0, mesh->ntetrahedra * sizeof *selected);
  for (size_t i = 0; i < (group ? group->ntetrahedra : mesh->ntetrahedra); i++) {
    const size_t t = group ? (size_t)group->tetrahedra[i] : i;
    const int *corners = mesh->tetrahedra[t];
    count += selected[t] = vertices[corners[0]] && vertices[corners[1]] && vertices[corners[2]] &&
                           vertices[corners[3]];
  }
  return count ? 0
               : error_set(err, "region '%s' holds no whole cell; name a physical volume, or a box",
                           region->name);
}

int region_check_bounds(const SceneItem *region, const Mesh *mesh, const bool *selected,
                        Error *err) {
  const Selector *s = region->values;
  for (size_t t = 0; t < mesh->ntetrahedra; t++) {
    const double depth = SHALLOW * norm(mesh_edges(mesh, mesh->tetrahedra[t]).row[0]);
    for (int a = 0; !selected[t] && a < 4; a++) {
      const double *x = mesh->vertices[mesh->tetrahedra[t][a]];
      if (is_in_box(s->box, x, -depth) &&
          !(norm(vec3_load(x) - vec3_load(s->near)) > s->within - depth))
        return error_set(err,
                         "region '%s' has its own material, but its bounds cut through the cells "
                         "of this shape. Mesh the part in a file, or give a resolution to accept "
                         "the cells that lie wholly in the region",
                         region->name);
    }
  }
  return 0;
}
