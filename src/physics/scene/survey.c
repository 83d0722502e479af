// Estimates the error of each cell from a solution, and marks the cells that are to be refined.
//
// The strain of a finite element jumps between cells by about as much as it is wrong (Zienkiewicz
// and Zhu, 1987). That is blind to a narrow peak, so the cells round the peaks are marked as well.
#include "physics/scene/survey.h"

#include "physics/linalg/compare.h"
#include "physics/mesh/facets.h"
#include "physics/mesh/quadratic.h"

// Cells are marked until they hold this share of the error. The rest are left whole.
#define ENOUGH 0.97
#define NEAR_PEAK 0.85       // A corner with this share of the peak may hold it on a finer mesh.
#define ROUNDED_STRAIN 1e-10 // Positions that only move rigidly show up to this.
#define SMOOTH 1e-3          // Jumps below this share of the peak stress leave nothing to refine.

// Finer cells flatten further, and may need ten times the steps. So few of them can be afforded.
#define FLAT_STRAIN 0.8  // The norm of Green's strain, at half the thickness and the same volume.
#define FLAT_GROWTH 0.25 // A body with such cells gains at most this share of cells.

enum { MOST_PEAKS = 8, RANKS_PER_OCTAVE = 16 };

BodySurvey survey_of_body(const Mesh *placed, const double *moduli, Arena *arena) {
  double *own = ARENA_NEW(arena, double, placed->ntetrahedra);
  for (size_t t = 0; t < placed->ntetrahedra; t++)
    own[t] = moduli ? moduli[t] : 1;
  return (BodySurvey){mesh_scaled(placed, 1, arena), own,
                      ARENA_NEW(arena, double, placed->ntetrahedra),
                      .stress = ARENA_NEW(arena, double, placed->nvertices)};
}

// The modulus times the strain stands in for the stress, whatever the material's law.
KERNEL static void find_stresses(const BodySurvey *s, size_t t, const double *field, size_t stride,
                                 bool are_displacements, Mat3 corners[4]) {
  int nodes[TET10_NODES];
  Vec3 at_rest[TET10_NODES], values[TET10_NODES], X[TET10_POINTS][3], x[TET10_POINTS][3];
  quadratic_nodes(&s->mesh, t, nodes);
  for (int a = 0; a < TET10_NODES; a++) {
    at_rest[a] = vec3_load(s->mesh.vertices[nodes[a]]);
    values[a] = vec3_load(field + (size_t)nodes[a] * stride);
  }
  tet10_tangents(at_rest, X);
  tet10_tangents(values, x);
  memset(corners, 0, 4 * sizeof *corners);
  for (int p = 0; p < TET10_POINTS; p++) {
    const Mat3 G = mul(inverse(mat3(X[p][0], X[p][1], X[p][2])), mat3(x[p][0], x[p][1], x[p][2]));
    Mat3 strain = are_displacements ? sym(G) : scaled(0.5, sub(mul_nt(G, G), isotropic(1)));
    if (!are_displacements && ddot(strain, strain) < ROUNDED_STRAIN * ROUNDED_STRAIN)
      strain = isotropic(0);
    for (int k = 0; k < 4; k++)
      corners[k] = add(corners[k], scaled(s->moduli[t] * tet10_extrapolation(k, p), strain));
  }
}

// Of a field that is linear over a tetrahedron.
INLINE double mean_square(const Mat3 corners[4]) {
  const Mat3 sum = add(add(corners[0], corners[1]), add(corners[2], corners[3]));
  double squares = ddot(sum, sum);
  for (int k = 0; k < 4; k++)
    squares += ddot(corners[k], corners[k]);
  return squares / 20;
}

// Times the square of a stress, this is the cell's energy, but for a factor.
INLINE double weight_of(const BodySurvey *s, size_t t) {
  return fabs(det(mesh_edges(&s->mesh, s->mesh.tetrahedra[t]))) / s->moduli[t];
}

KERNEL void survey_look(BodySurvey *s, const double *field, size_t stride, bool are_displacements) {
  SCOPED Arena scratch = {0};
  const Mesh *mesh = &s->mesh;
  Mat3 *own = ARENA_NEW(&scratch, Mat3, 4 * mesh->ntetrahedra);
  Mat3 *sums = ARENA_NEW(&scratch, Mat3, mesh->nvertices);
  int *counts = ARENA_NEW(&scratch, int, mesh->nvertices);
  for (size_t t = 0; t < mesh->ntetrahedra; t++) {
    find_stresses(s, t, field, stride, are_displacements, own + 4 * t);
    for (size_t k = 0; k < 4; k++) {
      const int v = mesh->tetrahedra[t][k];
      sums[v] = add(sums[v], own[4 * t + k]);
      counts[v]++;
    }
  }
  double rough = 0, whole = 0;
  for (size_t t = 0; t < mesh->ntetrahedra; t++) {
    Mat3 stresses[4], jumps[4];
    for (size_t k = 0; k < 4; k++) {
      const int v = mesh->tetrahedra[t][k];
      const Mat3 mean = scaled(1.0 / counts[v], sums[v]);
      jumps[k] = sub(stresses[k] = own[4 * t + k], mean);
      s->stress[v] = fmax(s->stress[v], sqrt(ddot(mean, mean)));
    }
    const double weight = weight_of(s, t);
    s->roughness[t] = fmax(s->roughness[t], weight * mean_square(jumps));
    s->has_flattened |=
        !are_displacements && sqrt(mean_square(stresses)) > FLAT_STRAIN * s->moduli[t];
    rough += weight * mean_square(jumps);
    whole += weight * mean_square(stresses);
  }
  if (whole > s->energy) {
    s->energy = whole;
    s->energy_error = rough / (rough + whole);
  }
}

// By falling value. The values are rounded, so that loads in proportion give the same order even
// where symmetry makes ties, and their cases can share a finer mesh.
static KeyedIndex *ranked(const double *values, const bool *among, size_t count, Arena *arena) {
  double greatest = 0;
  for (size_t i = 0; i < count; i++)
    greatest = fmax(greatest, among && !among[i] ? 0 : values[i]);
  KeyedIndex *order = ARENA_NEW(arena, KeyedIndex, count);
  for (size_t i = 0; i < count; i++)
    order[i] = (KeyedIndex){(among && !among[i]) || !(values[i] > 1e-12 * greatest)
                                ? INFINITY
                                : round(RANKS_PER_OCTAVE * log2(greatest / values[i])),
                            (int)i};
  qsort(order, count, sizeof *order, compare_keyed);
  return order;
}

static double value_of(KeyedIndex ranked_value) {
  return exp2(-ranked_value.key / RANKS_PER_OCTAVE);
}

// Flags the cells that have any of these nodes; and the corners of those cells, unless that is
// NULL.
static void mark_around(const Mesh *mesh, const bool *nodes, bool *cells, bool *corners) {
  for (size_t t = 0; t < mesh->ntetrahedra; t++) {
    int own[TET10_NODES];
    quadratic_nodes(mesh, t, own);
    bool touches = false;
    for (int a = 0; a < TET10_NODES; a++)
      touches |= nodes[own[a]];
    cells[t] |= touches;
    for (int k = 0; touches && corners && k < 4; k++)
      corners[own[k]] = true;
  }
}

// The cells that are cut only to fit are badly shaped, so the highest peak gets a second ring. A
// region with no corner has no stress here, and stands for its own peak.
static void mark_peaks(const BodySurvey *s, const bool *region, bool *marked) {
  SCOPED Arena scratch = {0};
  const Mesh *mesh = &s->mesh;
  const KeyedIndex *order = ranked(s->stress, region, mesh->nvertices, &scratch);
  bool *is_highest = ARENA_NEW(&scratch, bool, mesh->nvertices);
  bool *is_near = ARENA_NEW(&scratch, bool, mesh->nvertices);
  size_t highest = (size_t)order->index;
  while (region && isinf(order->key) && highest + 1 < mesh->nvertices && !region[highest])
    highest++;
  is_highest[highest] = true;
  for (size_t i = 0; i < MOST_PEAKS && i < mesh->nvertices; i++)
    is_near[order[i].index] = value_of(order[i]) >= NEAR_PEAK;
  mark_around(mesh, is_highest, marked, is_near);
  if (!s->has_flattened)
    mark_around(mesh, is_near, marked, NULL);
}

double survey_peak_fall(const BodySurvey *coarse, const BodySurvey *fine, const SceneItem *region) {
  SCOPED Arena scratch = {0};
  bool *among = region ? ARENA_NEW(&scratch, bool, coarse->mesh.nvertices) : NULL;
  if (region && region_select(region, &coarse->mesh, among, &(Error){""}))
    return 0;
  const KeyedIndex peak = *ranked(coarse->stress, among, coarse->mesh.nvertices, &scratch);
  if (isinf(peak.key))
    return 0;
  const Vec3 place = vec3_load(coarse->mesh.vertices[peak.index]);
  double nearest = INFINITY, stress = 0;
  for (size_t v = 0; v < fine->mesh.nvertices; v++) {
    const double distance = norm(vec3_load(fine->mesh.vertices[v]) - place);
    if (fine->stress[v] > 0 && distance < nearest) {
      nearest = distance;
      stress = fine->stress[v];
    }
  }
  return fmax(1 - stress / coarse->stress[peak.index], 0);
}

// An even strain is exact on any cells, but not if their facets stand for a round face.
bool survey_is_exact(const BodySurvey *s) {
  double peak = 0;
  for (size_t v = 0; v < s->mesh.nvertices; v++)
    peak = fmax(peak, s->stress[v]);
  for (size_t t = 0; t < s->mesh.ntetrahedra; t++)
    if (sqrt(s->roughness[t] / weight_of(s, t)) > SMOOTH * peak)
      return false;
  SCOPED Arena scratch = {0};
  Mesh rounded = s->mesh;
  mesh_round_facets(&rounded, NULL, &scratch);
  return !rounded.ncurved_edges;
}

// The first `count` cells of the order, and those of the peaks.
static void mark_first(const KeyedIndex *order, size_t count, const bool *peaks, size_t ncells,
                       bool *marked) {
  for (size_t i = 0; i < ncells; i++)
    marked[order[i].index] = i < count || peaks[order[i].index];
}

SurveyMarks survey_mark(const BodySurvey *s, const Scene *scene, size_t body, double growth,
                        Arena *arena) {
  SCOPED Arena scratch = {0};
  const size_t ncells = s->mesh.ntetrahedra;
  bool *marked = ARENA_NEW(arena, bool, ncells), *peaks = ARENA_NEW(&scratch, bool, ncells);
  const KeyedIndex *order = ranked(s->roughness, NULL, ncells, &scratch);
  double total = 0;
  for (size_t i = 0; i < ncells; i++)
    total += value_of(order[i]);
  if (total == 0)
    return (SurveyMarks){marked, ncells, 0};
  mark_peaks(s, NULL, peaks);
  bool *region = ARENA_NEW(&scratch, bool, s->mesh.nvertices);
  for (size_t r = 0; r < scene->regions.count; r++)
    if (region_body(scene, &scene->regions.items[r]) == body &&
        !region_select(&scene->regions.items[r], &s->mesh, region, &(Error){""}))
      mark_peaks(s, region, peaks);
  growth = s->has_flattened ? fmin(growth, FLAT_GROWTH) : growth;
  size_t count = 0, nfiner;
  for (double sum = 0; 7 * (double)count < growth * (double)ncells && sum < ENOUGH * total;)
    sum += value_of(order[count++]);
  for (;; count = 4 * count / 5) {
    mark_first(order, count, peaks, ncells, marked);
    nfiner = quadratic_count_refined(&s->mesh, marked);
    if (!count || (double)nfiner <= (1 + growth) * (double)ncells)
      break;
  }
  double sum = 0;
  for (size_t i = 0; i < ncells; i++)
    sum += marked[order[i].index] ? value_of(order[i]) : 0;
  return (SurveyMarks){marked, nfiner, sum / total};
}
