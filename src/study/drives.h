// The settings that follow time: their histories, and the drives that a case makes of them.
#pragma once

#include "study/binding.h"

// Reads the history of this setting, and of the other components if they all name the same file.
void drives_load_history(const Study *study, Setting *setting, Arena *arena, Diagnostics *log);

// Once the binding has its scene.
void drives_create(Binding *binding, const Study *study, Arena *arena);
// Once its other values are in place: sets the drives up for the case, and stores them.
int drives_bind(Binding *binding, const Study *study, const char **culprit, Error *err);
