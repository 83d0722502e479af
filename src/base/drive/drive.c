// Makes drives, and answers questions about them.
#include "base/drive/internal.h"

#include "base/hash.h"
#include "base/param.h"
#include "base/words.h"

#include <string.h>

// The parts of a DriveState, in the order of their bits.
static const struct {
  const char *name;
  Shape shape;
} parts[] = {
    {"position", VECTOR}, {"velocity", VECTOR}, {"rotation", MATRIX}, {"angular_velocity", VECTOR}};

int drive_state_index(const char *name) {
  int index = 0;
  for (size_t p = 0; p < sizeof parts / sizeof *parts; p++)
    for (int c = 0; c < (int)parts[p].shape; c++, index++)
      if (starts_with(name, parts[p].name) &&
          strcmp(name + strlen(parts[p].name), shape_suffix(parts[p].shape, c)) == 0)
        return index;
  return -1;
}

static unsigned sense_of(size_t index) {
  unsigned part = 0;
  for (; index >= parts[part].shape; part++)
    index -= parts[part].shape;
  return 1U << part;
}

// `is_needed` has the marks of the lower orders, and gets those of this one.
static TapeProgram compile(const Drive *d, int order, bool *is_needed) {
  const Tape *tape = &d->tape;
  for (int c = 0; c < d->ncomponents; c++)
    is_needed[d->results[order][c]] = true;
  for (Term term = tape->count - 1; term > 0; term--) {
    const TapeOperation *o = &tape->terms[term];
    const int noperands = o->kind == TERM_SELECT                           ? 3
                          : o->kind < TERM_ADD                             ? 0
                          : o->kind < TERM_SQUARE || o->kind == TERM_POWER ? 2
                                                                           : 1;
    for (int k = 0; is_needed[term] && o->follows && k < noperands; k++)
      is_needed[o->in[k]] = true;
  }
  TapeProgram program = {.constants.items = ARENA_NEW(tape->arena, Term, (size_t)tape->count),
                         .steps.items = ARENA_NEW(tape->arena, Term, (size_t)tape->count)};
  for (Term term = 0; term < tape->count; term++) {
    Terms *list = tape->terms[term].follows ? &program.steps : &program.constants;
    if (is_needed[term])
      list->items[list->count++] = term;
  }
  return program;
}

static void take_stock(Drive *d) {
  const Terms steps = d->programs[0].steps;
  d->guards.items = ARENA_NEW(d->tape.arena, Term, (size_t)steps.count);
  d->is_bare = true;
  for (const Term *term = steps.items; term < steps.items + steps.count; term++) {
    const TapeOperation *o = &d->tape.terms[*term];
    d->is_bare &= o->kind == TERM_CURVE;
    d->senses |= o->kind == TERM_STATE ? sense_of(o->index) : 0;
    d->has_pieces |= o->kind == TERM_SWITCH || (o->kind == TERM_CURVE && d->kind == DRIVEN_MOTION);
    if (o->kind == TERM_SWITCH && o->follows & FOLLOWS_MOTION)
      d->guards.items[d->guards.count++] = *term;
  }
  d->signature = hash_bytes(HASH_START, d->results, sizeof d->results);
  for (const TapeOperation *o = d->tape.terms; o < d->tape.terms + d->tape.count; o++) {
    const uint64_t traits[] = {o->kind,  (uint64_t)o->in[0], (uint64_t)o->in[1], (uint64_t)o->in[2],
                               o->index, (uintptr_t)o->curve};
    d->signature = hash_bytes(d->signature, traits, sizeof traits);
  }
}

Drive *drive_create(Tape tape, const Term *components, Shape shape, DriveKind kind, size_t body) {
  Arena *arena = tape.arena;
  Drive *d = ARENA_NEW(arena, Drive, 1);
  *d = (Drive){tape, kind, body, (int)shape, .norders = kind == DRIVEN_MOTION ? CURVE_ORDERS : 1};
  for (int order = 0; order < d->norders; order++)
    for (int c = 0; c < d->ncomponents; c++)
      d->results[order][c] = order ? tape_rate(&d->tape, d->results[order - 1][c]) : components[c];
  for (Term term = 0; term < tape.count; term++) // The rate of an angle sets the steps.
    if (d->tape.terms[term].kind == TERM_SIN)
      tape_rate(&d->tape, d->tape.terms[term].in[0]);
  const size_t count = (size_t)d->tape.count;
  d->values = ARENA_NEW(arena, double, count);
  d->counts = ARENA_NEW(arena, bool, count);
  for (int order = 0; order < d->norders; order++)
    d->programs[order] = compile(d, order, d->counts);
  take_stock(d);
  d->margins = ARENA_NEW(arena, double, (size_t)d->guards.count);
  d->trends = ARENA_NEW(arena, MarginTrend, (size_t)d->guards.count);
  drive_leave(d);
  return d;
}

void drive_name(Drive *d, int component, const char *name) {
  d->names[component] = name;
}

unsigned drive_senses(const Drive *d) {
  return d ? d->senses : 0;
}

double drive_last_time(const Drive *d) {
  return d->last_time;
}

size_t drive_body(const Drive *d) {
  return d->body;
}

bool drive_is_motion(const Drive *d) {
  return d->kind == DRIVEN_MOTION;
}

bool drive_varies(const Drive *d, int component) {
  return d && d->tape.terms[d->results[0][component]].follows;
}

const char *drive_suspect(const Drive *d, int component) {
  if (component >= d->ncomponents)
    return NULL;
  bool is_suspect[d->tape.count];
  for (Term term = 0; term < d->tape.count; term++) {
    const TapeOperation *o = &d->tape.terms[term];
    const Term last = o->in[o->kind == TERM_DIVIDE];
    is_suspect[term] = (o->kind == TERM_DIVIDE || o->kind == TERM_POWER || o->kind == TERM_EXP ||
                        o->kind == TERM_LOG || o->kind == TERM_SQRT || o->kind == TERM_ASIN) &&
                       (o->kind == TERM_POWER ? o : &d->tape.terms[last])->follows & FOLLOWS_MOTION;
    for (int k = 0; term && k < 3; k++)
      is_suspect[term] |= is_suspect[o->in[k]];
  }
  return is_suspect[d->results[0][component]] ? d->names[component] : NULL;
}

DriveBounds drive_bounds(const Drive *d) {
  return d ? d->bounds : (DriveBounds){0};
}

void drive_range(const Drive *d, int component, double *least, double *greatest) {
  if (!d)
    return;
  *least = d->ranges[0][component].low;
  *greatest = d->ranges[0][component].high;
}

Interval drive_values_met(const Drive *d, int component) {
  return d->met[component];
}

void drive_peak(const Drive *d, double *value) {
  for (int c = 0; d && c < d->ncomponents; c++)
    value[c] = -d->met[c].low > d->met[c].high ? d->met[c].low : d->met[c].high;
}
