// The motion of obstacles, and the checks of a scene that need no mesh.
#include "physics/scene/scene.h"

#include "base/diagnostics.h"

int scene_load_mesh(Bytes content, const char *path, Arena *arena, const void **data, Error *err) {
  Mesh *mesh = ARENA_NEW(arena, Mesh, 1);
  *data = mesh;
  return mesh_parse(content, path, arena, mesh, err);
}

ObstacleMotion obstacle_motion(const ObstacleKeys *keys, double t) {
  ObstacleMotion motion = {.center = {keys->center[0], keys->center[1], keys->center[2]}};
  drive_motion(keys->center_drive, t, motion.center, motion.velocity, motion.acceleration);
  for (int k = 0; k < 3; k++) {
    motion.center[k] += t * keys->velocity[k];
    motion.velocity[k] += keys->velocity[k];
  }
  return motion;
}

DriveBounds obstacle_bounds(const ObstacleKeys *keys, double from, double to) {
  DriveBounds bounds = drive_bounds_within(keys->center_drive, from, to);
  const double speed = norm(vec3_load(keys->velocity));
  bounds.rate += speed;
  bounds.change += speed > 0 ? speed * (to - from) : 0;
  return bounds;
}

bool obstacle_moves(const ObstacleKeys *keys) {
  return keys->center_drive || norm(vec3_load(keys->velocity)) > 0;
}

size_t region_body(const Scene *scene, const SceneItem *region) {
  const char *name = ((const Selector *)region->values)->body;
  size_t body = 0;
  while (name && body < scene->bodies.count && strcmp(scene->bodies.items[body].name, name) != 0)
    body++;
  return body;
}

static int check_region(const Scene *scene, const SceneItem *region, Error *err) {
  const Selector *s = region->values;
  if (!s->body && scene->bodies.count > 1)
    return error_set(err, "there are several bodies, so it must name its own with 'body'");
  if (region_body(scene, region) == scene->bodies.count) {
    Suggestion suggestion = {.wrong = s->body};
    for (size_t b = 0; b < scene->bodies.count; b++)
      suggestion_offer(&suggestion, scene->bodies.items[b].name);
    return error_set(err, "there is no body '%s'%s", s->body, suggestion_hint(&suggestion));
  }
  const int given = !isnan(s->near[0]) + !isnan(s->near[1]) + !isnan(s->near[2]);
  if (given < 3 && (given || !isnan(s->within)))
    return error_set(err, "it needs a whole point, as in 'near: [0, 0, 1]'");
  return 0;
}

int scene_check(const Scene *scene, const char **culprit, Error *err) {
  for (size_t i = 0; i < scene->obstacles.count; i++) {
    const SceneItem *item = &scene->obstacles.items[i];
    const ObstacleKeys *keys = item->values;
    *culprit = item->key;
    if (keys->shape == OBSTACLE_PLANE && !(norm(vec3_load(keys->normal)) > 0))
      return error_set(err, "obstacle '%s': its normal has no direction", item->name);
  }
  for (size_t i = 0; i < scene->regions.count; i++) {
    const SceneItem *item = &scene->regions.items[i];
    *culprit = item->key;
    if (check_region(scene, item, err))
      return error_prefix(err, "region '%s'", item->name);
  }
  return 0;
}
