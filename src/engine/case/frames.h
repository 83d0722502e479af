// The geometry of a case, as its record holds it: the bodies, and then the obstacles.
#pragma once

#include "engine/case/attempt.h"
#include "engine/journal/field.h"
#include "study/study.h"

// Appends the fields of the frames.
void frames_declare(const Study *study, Fields *fields, Arena *arena);

// Writes their values, in that order.
void frames_write(const Study *study, const Attempt *attempt, const Frame *frame, double *out);
