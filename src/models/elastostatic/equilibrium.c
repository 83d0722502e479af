// Finds the equilibrium at a load factor: the response to the loads, plus that to contact.
#include "models/elastostatic/equilibrium.h"

#include "models/elastostatic/responses.h"

static Equilibrium unsolved(const Structure *st, StaticLoading *loading) {
  const ElasticSetup *s = &st->setup;
  return (Equilibrium){NAN, loading,
                       .response = ARENA_NEW(st->arena, double, st->restraints->length),
                       .contact.touches = ARENA_NEW(st->arena, NodalContact,
                                                    s->body->nnodes * s->scene->obstacles.count)};
}

// It has the setup's own amounts. Gives NULL after an error.
static StaticLoading *loading_create(const Structure *st, Error *err) {
  const ElasticSetup *s = &st->setup;
  StaticLoading *l = ARENA_NEW(st->arena, StaticLoading, 1);
  l->amounts = ARENA_NEW(st->arena, double, s->namounts);
  l->response = ARENA_NEW(st->arena, double, st->restraints->length);
  memcpy(l->amounts, s->amounts, s->namounts * sizeof *l->amounts);
  if (response_to_loads(st, l->amounts, l->response, err))
    return NULL;
  l->load = load_create(s, l->amounts, st->arena);
  if (s->scene->obstacles.count)
    l->resultant = load_resultant(s, &l->load);
  return l;
}

// The loading keeps its memory, since a history may ask for very many.
static Objection loading_renew(const Structure *st, StaticLoading *l, double t) {
  const ElasticSetup *s = &st->setup;
  Error err;
  setup_amounts_at(s, t, l->amounts);
  if (response_to_loads(st, l->amounts, l->response, &err))
    return arena_printf(st->arena, "%s", err.text);
  load_renew(s, l->amounts, &l->load);
  l->resultant = load_resultant(s, &l->load);
  return NULL;
}

void statics_create(Statics *c, const ElasticParams *params, Arena *arena) {
  Structure *st = &c->structure;
  const ElasticSetup *s = &st->setup;
  const char *culprit;
  Error err;
  StaticLoading *first, *second;
  st->arena = arena;
  if (setup_create(&st->setup, params, arena, &culprit, &err) ||
      !(st->op = operator_get(s, &err)) || !(st->restraints = restraints_get(st, &err)) ||
      !(first = loading_create(st, &err)) ||
      !(second = s->is_driven ? loading_create(st, &err) : first)) {
    c->objection = arena_printf(arena, "%s", err.text);
    return;
  }
  c->last = unsolved(st, first);
  if (s->scene->obstacles.count || s->is_driven)
    c->other = unsolved(st, second);
  if (!s->scene->obstacles.count)
    return;
  c->hardest = ARENA_NEW(arena, PeakContact, s->scene->obstacles.count);
  st->columns = columns_create(s->body, arena);
}

static void note_hardest(Statics *c, const Equilibrium *e) {
  for (size_t obstacle = 0; obstacle < c->structure.setup.scene->obstacles.count; obstacle++) {
    double force = 0;
    for (size_t i = 0; i < e->contact.ntouches; i++)
      force += e->contact.touches[i].obstacle == obstacle ? e->contact.touches[i].force : 0;
    if (force > c->hardest[obstacle].force)
      c->hardest[obstacle] = (PeakContact){e->t, force};
  }
}

Equilibrium *statics_solve(Statics *c, double t, double *factor) {
  Structure *st = &c->structure;
  const bool is_linear = !st->setup.scene->obstacles.count && !st->setup.is_driven;
  Equilibrium *e = is_linear || t == c->last_time ? &c->last : &c->other;
  *factor = is_linear ? t : 1;
  t = is_linear ? 1 : t;
  if (e->t == t)
    return e;
  e->t = t;
  e->known = 0;
  e->has_interior = e->has_stress = false;
  e->share = st->setup.is_driven ? 1 : t;
  e->objection = st->setup.is_driven ? loading_renew(st, e->loading, t) : NULL;
  for (size_t i = 0; i < st->restraints->length; i++)
    e->response[i] = e->share * e->loading->response[i];
  if (e->objection || !st->setup.scene->obstacles.count)
    return e;
  e->objection =
      elastic_contact_solve(st, t, e->share, &e->loading->resultant, e->response, &e->contact);
  note_hardest(c, e);
  return e;
}
