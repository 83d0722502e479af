// The manifest describes the study whose cases the journals hold. It is replaced whole when the
// study grows.
#pragma once

#include "engine/journal/parts.h"

#include <stdint.h>

#define SET_ASIDE_SUFFIX ".manifest"

typedef struct {
  int format; // The format that it was read in, or 0 if it is new.
  uint64_t run_id;
  size_t generation; // How many times the run has been begun afresh.
  uint64_t model_revision;
  uint64_t replaces;     // The stamp of an older result that --fresh allows the gather to replace.
  const char *directory; // The absolute path of the study's folder.
  const char *inputs;    // The hashes of the study's input files.
  const char *legends;   // A line for each legend that the records may have.
  const char *study;     // The resolved study.
  const char *table;     // The text of its table, or "".
  const char *data;      // The measurements of a calibration, or "".
  const char *model;     // The description of a user's own model, or "".
  // The vertices of the obstacles in the frames. They are counted here, since a gather reads no
  // mesh.
  size_t scenery_vertices;
} Manifest;

typedef enum {
  MANIFEST_FOUND,
  MANIFEST_MISSING,
  MANIFEST_DAMAGED,
  MANIFEST_UNREADABLE
} ManifestState;

// `err` explains every state but the first. A manifest of a later format is unreadable.
ManifestState manifest_read(const Parts *parts, Arena *arena, Manifest *manifest, Error *err);
int manifest_write(const Parts *parts, const Manifest *manifest, Error *err);

// Keeps a copy of the manifest of a generation that is no longer the present one.
int manifest_set_aside(const Parts *parts, const Manifest *manifest, Error *err);
ManifestState manifest_read_file(const char *path, Arena *arena, Manifest *manifest, Error *err);
