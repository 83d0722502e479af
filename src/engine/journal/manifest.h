// What the journals of a run are the cases of. It is replaced whole when the study grows.
#pragma once

#include "engine/journal/parts.h"

#include <stdint.h>

#define SET_ASIDE_SUFFIX ".manifest"

typedef struct {
  int format; // That it was read in; 0 if it is new.
  uint64_t run_id;
  size_t generation; // How many times the run has been begun afresh.
  uint64_t model_revision;
  uint64_t replaces;       // the stamp of an older result that --fresh allows the gather to replace
  const char *directory;   // of the study, absolute
  const char *inputs;      // hashes of its input files
  const char *legends;     // a line for each that its records may have
  const char *study;       // resolved
  const char *table;       // the text of its table, or ""
  const char *data;        // the measurements of a calibration, or ""
  const char *model;       // the description of a plug-in or command, or ""
  size_t scenery_vertices; // Those of the obstacles in its frames, since a gather reads no mesh.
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
