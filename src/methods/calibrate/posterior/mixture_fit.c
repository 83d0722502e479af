// Expectation maximisation for a mixture of normal distributions, seeded by k-means++ (Arthur and
// Vassilvitskii, 2007).
#include "methods/calibrate/posterior/mixture_fit.h"

#include "methods/random.h"
#include "physics/linalg/svd.h"

enum {
  STEPS = 10,
  SPARE_POINTS = 20,
  SPARE_POINTS_IF_FINE = 5,
  MOST_PARTS = 16,
  MOST_PARTS_IF_FINE = 128,
  FEWEST_POINTS = 2
};

// Measures one component, to which each point gives the weight in `shares`. Its lengths are left as
// variances, from the least to the greatest.
static void measure_part(const WeightedPoints *w, const double *shares, Ellipsoid *e,
                         Arena *scratch) {
  const size_t d = w->d;
  double *covariance = ARENA_NEW(scratch, double, d *d), *axes = ARENA_NEW(scratch, double, d *d);
  double *variances = ARENA_NEW(scratch, double, d);
  memset(e->centre, 0, d * sizeof *e->centre);
  for (size_t i = 0; i < w->count; i++)
    for (size_t j = 0; shares[i] > 0 && j < d; j++)
      e->centre[j] += shares[i] / e->weight * w->points[i * d + j];
  for (size_t i = 0; i < w->count; i++)
    for (size_t a = 0; shares[i] > 0 && a < d; a++) {
      const double lever = shares[i] / e->weight * (w->points[i * d + a] - e->centre[a]);
      for (size_t b = 0; b < d; b++)
        covariance[a * d + b] += lever * (w->points[i * d + b] - e->centre[b]);
    }
  svd(covariance, d, d, variances, axes);
  for (size_t k = 0; k < d; k++) {
    size_t place = 0;
    for (size_t m = 0; m < d; m++)
      place += variances[m] < variances[k] || (variances[m] == variances[k] && m < k);
    e->lengths[place] = variances[k];
    memcpy(e->axes + place * d, axes + k * d, d * sizeof *axes);
  }
}

// Each part gets one more point with the mean variances of all, so that none can collapse. Those
// lie along its own axes, since the parts of a curved ridge are thin in different directions.
static void maximise(const WeightedPoints *w, const double *shares, Mixture *m) {
  const size_t d = w->d, count = m->count;
  SCOPED Arena scratch = {0};
  double *pooled = ARENA_NEW(&scratch, double, d), total = 0;
  m->count = 0;
  for (size_t k = 0; k < count; k++) {
    Ellipsoid e = m->parts[k];
    e.weight = 0;
    for (size_t i = 0; i < w->count; i++)
      e.weight += shares[k * w->count + i];
    if (e.weight * w->effective < FEWEST_POINTS && count > 1)
      continue;
    measure_part(w, shares + k * w->count, &e, &scratch);
    for (size_t j = 0; j < d; j++)
      pooled[j] += e.weight * e.lengths[j];
    m->parts[m->count++] = e;
    total += e.weight;
  }
  for (Ellipsoid *e = m->parts; e < m->parts + m->count; e++) {
    const double points = e->weight * w->effective, least = fmax(1e-24 * pooled[d - 1], 1e-60);
    for (size_t j = 0; j < d; j++)
      e->lengths[j] =
          sqrt(fmax((points * e->lengths[j] + pooled[j] / total) / (points + 1), least));
    e->weight /= total;
  }
}

static void expect(const WeightedPoints *w, const Mixture *m, double *shares) {
  double peaks[MOST_PARTS_IF_FINE], own[MOST_PARTS_IF_FINE];
  for (size_t k = 0; k < m->count; k++)
    peaks[k] = log(m->parts[k].weight) - ellipsoid_log_volume(&m->parts[k], w->d);
  for (size_t i = 0; i < w->count; i++) {
    double highest = -INFINITY, total = 0;
    for (size_t k = 0; k < m->count; k++) {
      own[k] = peaks[k] - ellipsoid_distance(&m->parts[k], w->d, w->points + i * w->d) / 2;
      highest = fmax(highest, own[k]);
    }
    for (size_t k = 0; k < m->count; k++)
      total += own[k] = own[k] > highest - 20 ? exp(own[k] - highest) : 0;
    for (size_t k = 0; k < m->count; k++)
      shares[k * w->count + i] = w->weights[i] * own[k] / total;
  }
}

// Gives each point to the nearest of so many seeds, as measured by the ellipsoid of them all. A
// seed is chosen in proportion to the square of its distance from the earlier ones.
static void seed_parts(const WeightedPoints *w, Ellipsoid whole, size_t count, uint64_t key,
                       double *shares, Arena *scratch) {
  RandomStream stream = {key, 0};
  double *distances = ARENA_NEW(scratch, double, w->count), total = 1;
  size_t *owners = ARENA_NEW(scratch, size_t, w->count);
  whole.centre = ARENA_NEW(scratch, double, w->d);
  for (size_t k = 0; k < count; k++) {
    double choice = stream_unit(&stream) * total;
    size_t seed = 0;
    while (seed + 1 < w->count && (choice -= w->weights[seed] * (k ? distances[seed] : 1)) > 0)
      seed++;
    memcpy(whole.centre, w->points + seed * w->d, w->d * sizeof(double));
    total = 0;
    for (size_t i = 0; i < w->count; i++) {
      const double distance = ellipsoid_distance(&whole, w->d, w->points + i * w->d);
      if (!k || distance < distances[i]) {
        distances[i] = distance;
        owners[i] = k;
      }
      total += w->weights[i] * distances[i];
    }
  }
  for (size_t i = 0; i < w->count; i++)
    shares[owners[i] * w->count + i] = w->weights[i];
}

static Ellipsoid new_ellipsoid(size_t d, Arena *arena) {
  return (Ellipsoid){0, ARENA_NEW(arena, double, d), ARENA_NEW(arena, double, d *d),
                     ARENA_NEW(arena, double, d)};
}

Ellipsoid ellipsoid_fit(const WeightedPoints *w, Arena *arena) {
  Ellipsoid whole = new_ellipsoid(w->d, arena);
  maximise(w, w->weights, &(Mixture){w->d, 1, .parts = &whole});
  return whole;
}

Mixture mixture_fit(const WeightedPoints *w, bool is_fine, uint64_t key, Arena *arena) {
  const size_t d = w->d;
  const double numbers = (double)(d * (d + 3)) / 2; // So many numbers describe a component.
  const double affordable =
      w->effective / (numbers + (is_fine ? SPARE_POINTS_IF_FINE : SPARE_POINTS));
  const size_t count = (size_t)fmin(fmax(affordable, 1), is_fine ? MOST_PARTS_IF_FINE : MOST_PARTS);
  Mixture m = {d, count, .parts = ARENA_NEW(arena, Ellipsoid, count)};
  for (size_t k = 0; k < count; k++)
    m.parts[k] = k ? new_ellipsoid(d, arena) : ellipsoid_fit(w, arena);
  if (count == 1)
    return m;
  SCOPED Arena scratch = {0};
  double *shares = ARENA_NEW(&scratch, double, count * w->count);
  seed_parts(w, m.parts[0], count, key, shares, &scratch);
  maximise(w, shares, &m);
  for (int step = 0; step < STEPS; step++) {
    expect(w, &m, shares);
    maximise(w, shares, &m);
  }
  return m;
}
