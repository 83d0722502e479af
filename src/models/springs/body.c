// Builds the masses, springs and cells of one body, from a built-in grid or from a mesh.
#include "models/springs/body.h"

#include "physics/mesh/topology.h"

#include <stdlib.h>

// By default, a sheet's shear_stiffness is this share of its spring_stiffness.
#define SHEAR_SHARE 0.1
#define BENDING_SHARE 0.01 // The same for its bending_stiffness.
#define GOLDEN 0.6180339887498949
// A length or mass below this share of the body's counts as zero.
#define NEGLIGIBLE 1e-12

typedef struct {
  SpringsParams *p;
  int index, first;
  Network *network;
  Cells *cells;
  Arena *scratch;
  Mesh *mesh;   // with the vertices at rest
  double *mass; // of its nodes
} Builder;

static void add_spring(const Builder *b, int from, int to, double stiffness, bool is_edge) {
  const SpringsParams *p = b->p;
  const int low = from < to ? from : to, high = from + to - low;
  const double rest = norm(vec3_load(b->mesh->vertices[from]) - vec3_load(b->mesh->vertices[to]));
  // Multiples of the golden ratio spread evenly, and need no seed.
  const double turn = GOLDEN * ((double)b->mesh->nvertices * low + high);
  const double strength = 1 + p->strength_scatter * (2 * (turn - floor(turn)) - 1);
  const double longest = rest * (1 + strength * given_or(p->breaking_strain, INFINITY));
  const double shortest = rest * fmax(1 - strength * given_or(p->crushing_strain, INFINITY), 0);
  if (is_edge || (stiffness > 0 && rest > 0))
    *LIST_PUSH(b->network->nodes->arena, b->network->springs) =
        (Spring){b->first + low,
                 b->first + high,
                 b->index,
                 is_edge,
                 .rest = rest,
                 .stiffness = stiffness,
                 .longest = longest * longest,
                 .shortest = shortest * shortest};
}

// A built-in shape. Node (i, j, k) has the number (i counts[1] + j) counts[2] + k.
typedef struct {
  int ndimensions, counts[3];
} NodeGrid;

static NodeGrid grid_of(const SpringsParams *p) {
  NodeGrid grid = {p->shape == SPRINGS_BOX ? 3 : p->shape == SPRINGS_SHEET ? 2 : 1, {1, 1, 1}};
  memcpy(grid.counts, p->node_count, (size_t)grid.ndimensions * sizeof(int));
  return grid;
}

static int grid_index(const NodeGrid *grid, int node, int axis) {
  for (int later = 2; later > axis; later--)
    node /= grid->counts[later];
  return node % grid->counts[axis];
}

// -1 if that leaves the grid.
static int grid_neighbour(const NodeGrid *grid, int node, const int step[3]) {
  int number = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int index = grid_index(grid, node, axis) + step[axis];
    if (index < 0 || index >= grid->counts[axis])
      return -1;
    number = number * grid->counts[axis] + index;
  }
  return number;
}

static void add_grid_springs(const Builder *b, const NodeGrid *grid, int node) {
  static const int steps[][3] = {{1, 0, 0},  {0, 1, 0}, {0, 0, 1},  {1, 1, 0},
                                 {1, 0, 1},  {0, 1, 1}, {1, -1, 0}, {1, 0, -1},
                                 {0, 1, -1}, {2, 0, 0}, {0, 2, 0}};
  enum { DIAGONALS = 3, BRACES = 6, SKIPS = 9, ALL = 11 };
  for (int s = 0; s < (grid->ndimensions == 3 ? SKIPS : ALL); s++) {
    const int other = grid_neighbour(grid, node, steps[s]);
    const double stiffness = s < DIAGONALS ? b->p->spring_stiffness
                             : s < SKIPS   ? b->p->shear_stiffness
                                           : b->p->bending_stiffness;
    if (other >= 0)
      add_spring(b, node, other, stiffness, s < BRACES);
  }
}

// Each cell is a walk along the axes, in one of their orders, from this node to the opposite one.
static void add_grid_cells(const Builder *b, const NodeGrid *grid, int node) {
  static const int orders[][3] = {{0, 1, 2}, {1, 0, 2}, {1, 2, 0}, {2, 1, 0}, {2, 0, 1}, {0, 2, 1}};
  const int n = grid->ndimensions;
  for (int o = 0; o < (n == 3 ? 6 : n); o++) {
    int corners[4] = {node}, step[3] = {0};
    for (int k = 0; k < n; k++) {
      step[orders[o][k]] = 1;
      if ((corners[k + 1] = grid_neighbour(grid, node, step)) < 0)
        return;
    }
    if (o % 2) // odd orders are left-handed
      indices_swap(&corners[n - 1], &corners[n]);
    cells_add(b->cells, corners, n + 1, b->first);
  }
}

static void add_grid_groups(const Builder *b, const NodeGrid *grid) {
  static const char *const names[] = {"left", "right", "front", "back", "bottom", "top"};
  const int nsides = 2 * grid->ndimensions;
  MeshGroup *groups = b->mesh->groups = ARENA_NEW(b->scratch, MeshGroup, (size_t)nsides + 1);
  MeshGroup *rim = &groups[nsides];
  b->mesh->ngroups = (size_t)nsides + 1;
  rim->name = "rim";
  for (int side = 0; side < nsides; side++) {
    groups[side].name = names[side];
    for (int v = 0; v < (int)b->mesh->nvertices; v++)
      if (grid_index(grid, v, side / 2) == (side % 2 ? grid->counts[side / 2] - 1 : 0)) {
        *ARENA_PUSH(b->scratch, groups[side].vertices, groups[side].nvertices) = v;
        *ARENA_PUSH(b->scratch, rim->vertices, rim->nvertices) = v;
      }
  }
}

static void add_grid(const Builder *b) {
  const SpringsParams *p = b->p;
  const NodeGrid grid = grid_of(p);
  const int count = (int)b->mesh->nvertices;
  double volume = 1;
  for (int axis = 0; axis < 3; axis++)
    volume *= axis < grid.ndimensions ? p->edges[axis] : p->thickness;
  for (int v = 0; v < count; v++) {
    double *x = b->mesh->vertices[v];
    for (int axis = 0; axis < grid.ndimensions; axis++)
      x[axis] =
          p->edges[axis] * ((double)grid_index(&grid, v, axis) / (grid.counts[axis] - 1) - 0.5);
    x[2] += p->ripple_height * sin(dot(vec3_load(p->ripple_wavenumber), vec3_load(x)));
    b->mass[v] = p->density * volume / count;
  }
  for (int v = 0; v < count; v++) {
    add_grid_springs(b, &grid, v);
    add_grid_cells(b, &grid, v);
  }
  add_grid_groups(b, &grid);
}

typedef struct {
  int low, high, opposite;
} Hinge;

static int compare_hinges(const void *first, const void *second) {
  const Hinge *a = first, *b = second;
  return a->low != b->low     ? a->low - b->low
         : a->high != b->high ? a->high - b->high
                              : a->opposite - b->opposite;
}

static void add_hinges(const Builder *b, const Mesh *file) {
  const size_t count = 3 * file->ntriangles;
  Hinge *hinges = ARENA_NEW(b->scratch, Hinge, count);
  for (size_t h = 0; h < count; h++) {
    const int *k = file->triangles[h / 3], from = k[h % 3], to = k[(h + 1) % 3];
    hinges[h] = (Hinge){from < to ? from : to, from < to ? to : from, k[(h + 2) % 3]};
  }
  qsort(hinges, count, sizeof *hinges, compare_hinges);
  for (const Hinge *h = hinges; h + 1 < hinges + count; h++)
    if (h[0].low == h[1].low && h[0].high == h[1].high)
      add_spring(b, h[0].opposite, h[1].opposite, b->p->bending_stiffness, false);
}

static void add_mesh(const Builder *b) {
  const Mesh *file = b->p->mesh;
  const int size = file->ntetrahedra ? 4 : 3;
  for (size_t v = 0; v < file->nvertices; v++)
    vec3_store(b->p->mesh_scale * vec3_load(file->vertices[v]), b->mesh->vertices[v]);
  b->mesh->groups = file->groups;
  b->mesh->ngroups = file->ngroups;
  for (size_t c = 0; c < (size == 4 ? file->ntetrahedra : file->ntriangles); c++) {
    const int *corners = size == 4 ? file->tetrahedra[c] : file->triangles[c];
    Vec3 sides[4];
    for (int k = 1; k < size; k++)
      sides[k] =
          vec3_load(b->mesh->vertices[corners[k]]) - vec3_load(b->mesh->vertices[corners[0]]);
    const Vec3 normal = cross(sides[1], sides[2]);
    const double volume =
        size == 4 ? fabs(dot(normal, sides[3])) / 6 : b->p->thickness * norm(normal) / 2;
    cells_add(b->cells, corners, size, b->first);
    for (int k = 0; k < size; k++) {
      b->mass[corners[k]] += b->p->density * volume / size;
      for (int j = 0; j < k; j++)
        add_spring(b, corners[j], corners[k], b->p->spring_stiffness, true);
    }
  }
  if (size == 3)
    add_hinges(b, file);
}

double body_size(const SpringsParams *p) {
  if (p->shape == SPRINGS_MESH)
    return p->mesh_scale * mesh_longest_side(p->mesh);
  double size = 0;
  for (int axis = 0; axis < grid_of(p).ndimensions; axis++)
    size = fmax(size, p->edges[axis]);
  return size;
}

static int refuse_at(const Builder *b, const char *what, const double *x, int line, Error *err) {
  const double scale = b->p->shape == SPRINGS_MESH ? b->p->mesh_scale : 1;
  char where[48] = "";
  if (line)
    snprintf(where, sizeof where, ", on line %d", line);
  return error_set(err, "it has %s at (%.6g, %.6g, %.6g) of its %s%s", what, x[0] / scale,
                   x[1] / scale, x[2] / scale, b->p->shape == SPRINGS_MESH ? "mesh" : "shape",
                   where);
}

static int line_of(const Builder *b, int vertex) {
  const Mesh *file = b->p->shape == SPRINGS_MESH ? b->p->mesh : NULL;
  for (size_t i = 0; file && file->lines && i < 3 * file->ntriangles; i++)
    if (file->triangles[i / 3][i % 3] == vertex)
      return file->lines[i / 3];
  return 0;
}

static int check_body(const Builder *b, size_t first_spring, double mass, Error *err) {
  const Mesh *file = b->p->shape == SPRINGS_MESH ? b->p->mesh : NULL;
  const double size = body_size(b->p);
  if (file && file->collapse.is_found) {
    double x[3];
    vec3_store(b->p->mesh_scale * vec3_load(file->collapse.at), x);
    return refuse_at(b, "an edge of zero length", x, file->collapse.line, err);
  }
  for (size_t s = first_spring; s < b->network->springs.count; s++) {
    const Spring *spring = &b->network->springs.items[s];
    const int v = spring->a - b->first;
    if (!(spring->rest > NEGLIGIBLE * size && isfinite(spring->rest)))
      return refuse_at(b, "an edge of zero length", b->mesh->vertices[v], line_of(b, v), err);
  }
  for (int v = 0; v < (int)b->mesh->nvertices; v++)
    if (!(b->mass[v] > NEGLIGIBLE * mass / (double)b->mesh->nvertices && isfinite(1 / b->mass[v])))
      return refuse_at(b, "a node without mass, whose cells are flat,", b->mesh->vertices[v],
                       line_of(b, v), err);
  return 0;
}

int body_add(MeshStage *stage, int index, int first, Network *network, Arena *scratch, Mesh *placed,
             Error *err) {
  SpringsParams *p = (SpringsParams *)stage->bodies[index];
  const Builder b = {
      p, index, first, network, &stage->cells, scratch, placed, network->nodes->mass + first};
  const size_t count = (size_t)body_count_nodes(p), first_spring = network->springs.count;
  *placed = (Mesh){count, .vertices = arena_alloc(scratch, count, sizeof *placed->vertices)};
  p->shear_stiffness = given_or(p->shear_stiffness,
                                (p->shape == SPRINGS_BOX ? 1 : SHEAR_SHARE) * p->spring_stiffness);
  p->bending_stiffness = given_or(
      p->bending_stiffness, (p->shape == SPRINGS_CHAIN ? 0 : BENDING_SHARE) * p->spring_stiffness);
  (p->shape == SPRINGS_MESH ? add_mesh : add_grid)(&b);
  double mass = 0;
  for (size_t v = 0; v < count; v++)
    mass += b.mass[v];
  if (check_body(&b, first_spring, mass, err))
    return -1;
  p->mass = given_or(p->mass, mass);
  for (size_t v = 0; v < count; v++)
    b.mass[v] *= p->mass / mass;
  Vec3 center = {0};
  for (size_t v = 0; p->shape == SPRINGS_MESH && v < count; v++)
    center += b.mass[v] / p->mass * vec3_load(placed->vertices[v]);
  stage_place(stage, index, (size_t)first, &center, placed);
  return 0;
}
