// The values of one case, checked and stored where the model and the solver read them.
#pragma once

#include "base/drive/schedule.h"
#include "study/study.h"

typedef struct Binding {
  void *params;
  SolverOptions options;
  double *values; // of every setting
  void **items;   // the values of each item of the scene
  Scene *scene;   // Within the parameters; NULL if the model takes none.
  Drives drives;
  struct DriveMount *mounts; // Where the drives are stored.
  size_t nmounts;
  // In a fit or a derivative: the same case, but with each setting's `reference` where it has one.
  struct Binding *reference;
  bool is_cursory; // leaves out the model's costly checks
} Binding;

// With the fixed values. The study's inputs must be loaded.
Binding binding_create(const Study *study, Arena *arena);
// Adds the varied values of a case, and checks the whole. On failure *culprit is a setting's name.
int binding_set(Binding *binding, const Study *study, const double *values, const char **culprit,
                Error *err);
