// The cases of a calibration: a point of the unknowns in, the counterparts of the measurements out.
#pragma once

#include "run/runner.h"
#include "study/calibration.h"

// The setups that make one record. With a model each is a portion; formulas are all one.
typedef struct {
  const Setup *setups;
  size_t nsetups;
  size_t first, count; // of their measurements
} Portion;

size_t count_portions(const Study *study);
Portion portion_of(const Study *study, size_t number);

// What a record is found by: the last of its keys. `varied` has the calibration's varied settings.
uint64_t response_key(const Study *study, size_t portion, const double *varied, bool is_tight);

typedef struct Station Station;

typedef struct {
  const Study *study;
  uint64_t run_id;
  uint32_t legend;
  Arena *arena;
  Station *stations; // per experiment
  Arena scratch;     // of the latest record
} Responder;

Responder responder_create(const Study *study, uint64_t run_id, Arena *arena);
void responder_free(Responder *responder);

// These two take a portion through. The first gives the runner that will solve it, if a model is to
// be solved. The record holds COMMON_FIELDS and, if it is ok, a value per measurement. It is valid
// until the next portion, and NULL if the case was interrupted.
Runner *responder_begin(Responder *responder, size_t portion, const double *varied, bool is_tight);
const Record *responder_solve(Responder *responder, size_t portion, const double *varied,
                              bool is_tight);
