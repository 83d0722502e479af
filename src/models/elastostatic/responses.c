// Solves once for a unit value of each load, so that a case is only a sum of those responses.
#include "models/elastostatic/responses.h"

#include "base/cache.h"
#include "models/elastostatic/rounding.h"

typedef struct {
  size_t count;
  size_t *amounts; // the indices of those that are not zero
  double **responses;
} Units;

// A driven gradient adds to a displacement, and the two may cancel at their peaks alone.
static bool may_be_loaded(const ElasticSetup *s, size_t amount) {
  if (s->amounts[amount] != 0 || !s->is_driven || amount < FIRST_REGION_AMOUNT)
    return s->amounts[amount] != 0;
  const size_t axis = (amount - FIRST_REGION_AMOUNT) % REGION_AMOUNTS;
  return axis < 3 && norm(vec3_load(s->amounts + amount - axis + AMOUNT_GRADIENT + 3 * axis)) > 0;
}

static void *build(const void *structure, Arena *arena, double *bytes, Error *err) {
  const Structure *st = structure;
  const ElasticSetup *s = &st->setup;
  Units *units = ARENA_NEW(arena, Units, 1);
  *units = (Units){.amounts = ARENA_NEW(arena, size_t, s->namounts),
                   .responses = ARENA_NEW(arena, double *, s->namounts)};
  for (size_t i = 0; i < s->namounts; i++)
    if (may_be_loaded(s, i))
      units->amounts[units->count++] = i;
  *bytes = 8 * (double)(units->count * st->restraints->length);

  SCOPED Arena scratch = {0};
  for (size_t first = 0; first < units->count; first += SPARSE_BATCH, arena_reset(&scratch)) {
    ElasticLoad loads[SPARSE_BATCH];
    size_t count = 0;
    for (; count < SPARSE_BATCH && first + count < units->count; count++) {
      double *unit = ARENA_NEW(&scratch, double, s->namounts);
      unit[units->amounts[first + count]] = 1;
      loads[count] = load_create(s, unit, &scratch);
      units->responses[first + count] = ARENA_NEW(arena, double, st->restraints->length);
    }
    if (!restraints_respond(st, count, loads, units->responses + first)) {
      error_write(err, "%s", rounding_objection);
      return NULL;
    }
  }
  return units;
}

static uint64_t key_of(const Structure *st) {
  const ElasticSetup *s = &st->setup;
  uint64_t key = st->restraints->key;
  for (const ElasticRegion *region = s->regions; region < s->regions + s->scene->regions.count;
       region++) {
    key = hash_bytes(key, region->holds, sizeof region->holds);
    key = hash_bytes(key, region->nodes, s->body->nnodes);
    key = hash_bytes(key, region->faces, s->body->mesh.ntriangles);
  }
  if (s->cell_weights)
    key = hash_bytes(key, s->cell_weights, s->body->ncells * sizeof *s->cell_weights);
  for (size_t i = 0; i < s->namounts; i++)
    key = key_with(key, may_be_loaded(s, i));
  return key;
}

int response_to_loads(const Structure *st, const double *amounts, double *response, Error *err) {
  const Units *units =
      cache_get(LEVEL_RESPONSES, (CacheRecipe){key_of(st), .build = build, .context = st}, err);
  if (!units)
    return -1;
  memset(response, 0, st->restraints->length * sizeof *response);
  for (size_t k = 0; k < units->count; k++)
    dense_add(st->restraints->length, amounts[units->amounts[k]], units->responses[k], response);
  return 0;
}
