#include "engine/case/scenery.h"

#include "physics/scene/scene.h"

#include <string.h>
#include <sys/param.h>

// The names yield to a study's own.
static bool has_scenery(const Study *study) {
  bool has = study->has_scene;
  for (size_t i = 0; has && i < study->nsettings + study->nderived; i++) {
    const char *name = i < study->nsettings ? study->settings[i].name
                                            : study->derived[i - study->nsettings].source.owner;
    has = strncmp(name, SCENERY_PREFIX, strlen(SCENERY_PREFIX)) != 0;
  }
  return has;
}

// A NetCDF dimension cannot be empty, so a scene without obstacles gets a blank one.
static size_t count_places(const Study *study) {
  size_t count = 0;
  for (size_t i = 0; i < study->nitems; i++)
    count += study->items[i].kind == ITEM_OBSTACLE;
  return MAX(count, 1);
}

size_t scenery_count_vertices(const Study *study) {
  size_t count = 0;
  for (const StudyItem *item = study->items; item < study->items + study->nitems; item++)
    for (size_t i = item->first; item->kind == ITEM_OBSTACLE && i < item->first + item->count;
         i++) {
      const Setting *s = &study->settings[i];
      if (s->files && s->param->offset == offsetof(ObstacleKeys, mesh))
        count += 3 * ((const Mesh *)s->files[0].data)->ntriangles;
    }
  return count ? count : study->stored_scenery_vertices;
}

void scenery_declare(const Study *study, Fields *fields, Arena *arena) {
  if (!has_scenery(study))
    return;
  const size_t count = count_places(study), nvertices = scenery_count_vertices(study);
  const Field all[] = {
      {SCENERY_PREFIX "_center", "m", "Where the center of each obstacle is",
       .extent = PER_OBSTACLE_TRACK, .nitems = count},
      {SCENERY_PREFIX "_normal", "1", "Unit normal of each obstacle that is a plane",
       .extent = PER_OBSTACLE_VECTOR, .nitems = count},
      {SCENERY_PREFIX "_radius", "m", "Radius of each obstacle that is a sphere",
       .extent = PER_OBSTACLE, .nitems = count},
      {SCENERY_PREFIX "_triangles", "1", "Number of triangles of each obstacle that is a mesh",
       VALUE_INTEGER, .extent = PER_OBSTACLE, .nitems = count},
      {SCENERY_PREFIX "_offset", "m",
       "From their obstacle's center to the corners of those triangles, three at a time",
       .extent = PER_OBSTACLE_VERTEX, .nitems = nvertices},
  };
  for (size_t f = 0; f < sizeof all / sizeof *all && all[f].nitems; f++)
    *ARENA_PUSH(arena, fields->items, fields->count) = all[f];
}

// Returns the end of what it wrote.
static double *write_offsets(const Mesh *mesh, double scale, double *out) {
  for (size_t t = 0; t < mesh->ntriangles; t++)
    for (int corner = 0; corner < 3; corner++, out += 3)
      vec3_store(scale * mesh_corner(mesh, t, corner), out);
  return out;
}

void scenery_write(const Study *study, const void *params, double *out) {
  if (!has_scenery(study))
    return;
  const Scene *scene = (const void *)((const char *)params + study->model->scene->offset);
  const size_t count = count_places(study);
  double *normals = out + 3 * count * study->ntimes, *radii = normals + 3 * count,
         *ntriangles = radii + count, *offsets = ntriangles + count;
  for (double *value = out; value < offsets; value++)
    *value = value < ntriangles ? NAN : 0;
  for (size_t i = 0; i < scene->obstacles.count; i++) {
    const ObstacleKeys *keys = scene->obstacles.items[i].values;
    for (size_t k = 0; k < study->ntimes; k++)
      memcpy(out + 3 * (k * count + i), obstacle_motion(keys, study->times[k]).center,
             3 * sizeof *out);
    if (keys->shape == OBSTACLE_PLANE)
      vec3_store(vec3_load(keys->normal) / norm(vec3_load(keys->normal)), normals + 3 * i);
    if (keys->shape == OBSTACLE_SPHERE)
      radii[i] = keys->radius;
    if (keys->mesh) {
      ntriangles[i] = (double)((const Mesh *)keys->mesh)->ntriangles;
      offsets = write_offsets(keys->mesh, keys->mesh_scale, offsets);
    }
  }
}
