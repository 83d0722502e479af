// Cases are run on a sphere, along each axis and in random directions. A mode that matters cuts it.
#include "methods/subset/modes.h"

#include "physics/linalg/dense.h"
#include "physics/linalg/svd.h"

#include <math.h>

enum { FEWEST_PROBES = 32, POINTS_PER_PROBE = 20, MOST_RAYS = 8, RAY_POINTS = 24 };
#define RADIUS_WITHOUT_HITS 6.0
#define SAME_MODE 0.7 // Two directions whose cosine is above this belong to one mode.
// A ray shows a hidden mode if less than this share of the known hits lie along it, or if a plane
// across it would hold so many times their probability. So it does if chance alone led a few chains
// there: usually about one in 200 points of the first level is the ancestor of a hit.
#define FEWEST_ALONG 0.02
#define MOST_EXCESS 10
#define FEWEST_ANCESTORS 1e-3

double measure_kinship(const size_t *ancestors, const bool *is_counted, size_t size,
                       double *share) {
  SCOPED Arena scratch = {0};
  double *counts = ARENA_NEW(&scratch, double, size), total = 0;
  for (size_t i = 0; i < size; i++) {
    counts[ancestors[i]] += is_counted[i];
    total += is_counted[i];
  }
  *share = total / (double)size;
  return total ? inner_product(counts, counts, size) / (total * total) : 1;
}

double modes_radius(double probability) {
  return probability > 0 ? -normal_quantile(probability / 10) : RADIUS_WITHOUT_HITS;
}

static void place_probes(size_t d, uint64_t stream, double radius, size_t count, double *points) {
  for (size_t i = 0; i < count; i++) {
    double *z = points + i * d;
    for (size_t j = 0; j < d; j++)
      z[j] = i >= 2 * d ? draw_normal(stream, i * d + j) : i / 2 != j ? 0 : i % 2 ? -1 : 1;
    const double length = sqrt(inner_product(z, z, d));
    for (size_t j = 0; j < d; j++)
      z[j] *= radius / length;
  }
}

// If the hits descend from too few ancestors, this puts a probe at their centre.
static void probe_lucky_hits(const RareEvent *event, const KnownRegions *known, double *probe) {
  SCOPED Arena scratch = {0};
  const size_t d = event->ninputs;
  const double size = (double)event->size;
  bool *is_hit = ARENA_NEW(&scratch, bool, event->size);
  double share;
  for (size_t i = 0; i < event->size; i++)
    is_hit[i] = known->margins[i] > 0;
  if (1 / measure_kinship(known->ancestors, is_hit, event->size, &share) >=
          FEWEST_ANCESTORS * size ||
      !share)
    return;
  memset(probe, 0, d * sizeof *probe);
  for (size_t i = 0; i < event->size; i++)
    dense_add(d, is_hit[i] / (share * size), known->points + i * d, probe);
}

static bool is_near_any(const double *z, const HiddenMode *modes, size_t count, size_t d) {
  for (size_t m = 0; m < count; m++)
    if (inner_product(z, modes[m].direction, d) > SAME_MODE * sqrt(inner_product(z, z, d)))
      return true;
  return false;
}

static bool is_hidden(const RareEvent *event, const KnownRegions *known, HiddenMode ray) {
  SCOPED Arena scratch = {0};
  const size_t d = event->ninputs;
  bool *is_along = ARENA_NEW(&scratch, bool, event->size);
  double hits = 0, along;
  for (size_t i = 0; i < event->size; i++) {
    hits += known->margins[i] > 0;
    is_along[i] = known->margins[i] > 0 &&
                  inner_product(known->points + i * d, ray.direction, d) > 0.8 * ray.distance;
  }
  const double nancestors = 1 / measure_kinship(known->ancestors, is_along, event->size, &along);
  const double size = (double)event->size, share = hits ? along * size / hits : 0;
  return share < FEWEST_ALONG || nancestors < FEWEST_ANCESTORS * size * share ||
         normal_cdf(-ray.distance) > MOST_EXCESS * known->probability * share;
}

// Shortens the ray to where it first enters the event.
static bool trace(const RareEvent *event, HiddenMode *ray, Arena *scratch) {
  const size_t d = event->ninputs;
  double *points = ARENA_NEW(scratch, double, RAY_POINTS *d), margins[RAY_POINTS];
  double distances[RAY_POINTS];
  for (size_t i = 0; i < RAY_POINTS; i++) {
    distances[i] = ray->distance * (1 - 0.6 * (double)(i + 1) / RAY_POINTS);
    for (size_t j = 0; j < d; j++)
      points[i * d + j] = distances[i] * ray->direction[j];
  }
  if (!event->run(event->context, points, RAY_POINTS, margins))
    return false;
  for (size_t i = 0; i < RAY_POINTS; i++)
    ray->distance = margins[i] > 0 ? distances[i] : ray->distance;
  return true;
}

bool modes_find(const RareEvent *event, uint64_t stream, KnownRegions *known, Arena *arena) {
  SCOPED Arena scratch = {0};
  const size_t d = event->ninputs,
               count = 2 * d + (d > 1 ? FEWEST_PROBES + event->size / POINTS_PER_PROBE : 1);
  double *points = ARENA_NEW(&scratch, double, count *d);
  double *margins = ARENA_NEW(&scratch, double, count);
  place_probes(d, stream, modes_radius(known->probability), count, points);
  probe_lucky_hits(event, known, points + (count - 1) * d);
  if (!event->run(event->context, points, count, margins))
    return false;
  HiddenMode rays[MOST_RAYS];
  for (size_t nrays = 0; nrays < MOST_RAYS; nrays++) {
    size_t deepest = count;
    for (size_t i = 0; i < count; i++)
      if (margins[i] > (deepest < count ? margins[deepest] : 0) &&
          !is_near_any(points + i * d, rays, nrays, d) &&
          !is_near_any(points + i * d, known->modes, known->nmodes, d))
        deepest = i;
    if (deepest == count)
      break;
    double *direction = ARENA_NEW(arena, double, d);
    const double radius = sqrt(inner_product(points + deepest * d, points + deepest * d, d));
    for (size_t j = 0; j < d; j++)
      direction[j] = points[deepest * d + j] / radius;
    rays[nrays] = (HiddenMode){direction, radius};
    if (!trace(event, &rays[nrays], &scratch))
      return false;
    if (is_hidden(event, known, rays[nrays]))
      *ARENA_PUSH(arena, known->modes, known->nmodes) = rays[nrays];
  }
  return true;
}
