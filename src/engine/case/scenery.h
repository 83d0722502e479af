// The obstacles of a scene, as the frames of a case hold them. No model has a part in this.
#pragma once

#include "engine/journal/field.h"
#include "study/study.h"

// All their variables and dimensions have names that start with this.
#define SCENERY_PREFIX "scene_obstacle"

// The corners of all the triangles of the obstacles that are meshes.
size_t scenery_count_vertices(const Study *study);

// Appends the fields, if the study gives a scene.
void scenery_declare(const Study *study, Fields *fields, Arena *arena);

// Writes their values, in that order, for the case that has these parameters.
void scenery_write(const Study *study, const void *params, double *out);
