// Built-in solids. Each is a lattice of cubes, each cut into six tetrahedra round the diagonal that
// points away from the centre, and then bent. Such tetrahedra can be halved again and again without
// getting thinner (Maubach's bisection).
#include "physics/mesh/lattice.h"

#include "base/hash.h"
#include "physics/mesh/builder.h"
#include "physics/mesh/quadratic.h"
#include "physics/mesh/topology.h"

// LAYER is the fourth coordinate of a site.
enum { MAX_TETRAHEDRA = 4000000, LAYER = 3 };
// Beyond the refined zone, cells grow by about this share of their distance from it.
#define OUTER_SLOPE 0.85

// Lattice coordinates, which halving keeps exact. Those in the wall of a sphere are a point on the
// surface of the lattice, and a layer.
typedef Lanes Site;

typedef struct {
  int corners[4];
  int tag; // The edge from corner 0 to this corner is cut next.
} LatticeCell;

typedef struct {
  const LatticePlan *plan;
  const LatticeForm *form;
  int low[4], high[4]; // The least and greatest coordinates.
  MeshBuilder builder;
  Site *sites;
  int *table; // A hash table of the sites. It holds each vertex's number plus 1.
  size_t table_size;
  LatticeCell *cells;
  size_t ncells;
} Lattice;

static double shell_of(const Site *site) {
  return fmax(fmax(fabs((*site)[0]), fabs((*site)[1])), fabs((*site)[2]));
}

// Knots that are mirror images give coordinates that are, to the last bit.
static double coordinate_of(const LatticeKnot *knots, double index) {
  while (knots[1].index < index)
    knots++;
  const double span = knots[1].index - knots[0].index;
  return (knots[1].index - index) / span * knots[0].at +
         (index - knots[0].index) / span * knots[1].at;
}

// Layers thicken in proportion to their radius.
static double radius_of(const LatticeForm *form, double layer) {
  const LatticeKnot *knot = form->knots[0], *last = knot + form->nknots[0] - 1;
  while (knot < last && knot[1].index <= layer)
    knot++;
  return knot == last ? knot->at
                      : knot->at * pow(knot[1].at / knot->at,
                                       (layer - knot->index) / (knot[1].index - knot->index));
}

INLINE Vec3 position_of(const Lattice *l, Site site) {
  const LatticeForm *s = l->form;
  if (l->plan->shape == VOLUME_BOX)
    return vec3(coordinate_of(s->knots[0], site[0]), coordinate_of(s->knots[1], site[1]),
                coordinate_of(s->knots[2], site[2]));
  const double shell = shell_of(&site);
  if (shell == 0)
    return vec3(0, 0, 0);
  const Site angle = M_PI / 4 / shell * site;
  const Vec3 direction = vec3(tan(angle[0]), tan(angle[1]), tan(angle[2]));
  const double radius = radius_of(s, site[LAYER]) * (shell / l->high[0]);
  return apply(rotation(vec3_load(s->turn)), radius / norm(direction) * direction);
}

static int *slot_of(const Lattice *l, const Site *site) {
  uint64_t bits[LANES], hash = 0;
  const Site canonical = *site + 0.0; // no negative zeros
  memcpy(bits, &canonical, sizeof bits);
  for (int k = 0; k < LANES; k++)
    hash = hash_random(hash, bits[k]);
  for (;; hash++) {
    int *slot = &l->table[hash & (l->table_size - 1)];
    if (!*slot)
      return slot;
    const Site apart = l->sites[*slot - 1] - *site;
    if (lanes_sum(apart * apart) == 0)
      return slot;
  }
}

static int vertex_at(Lattice *l, const Site *site) {
  Mesh *mesh = &l->builder.mesh;
  Arena *arena = l->builder.arena;
  if (2 * mesh->nvertices >= l->table_size) {
    l->table_size = l->table_size ? 4 * l->table_size : 1024;
    l->table = ARENA_NEW(arena, int, l->table_size);
    for (size_t v = 0; v < mesh->nvertices; v++)
      *slot_of(l, &l->sites[v]) = (int)v + 1;
  }
  int *slot = slot_of(l, site);
  if (!*slot) {
    l->sites = arena_grow(arena, l->sites, mesh->nvertices, sizeof *l->sites);
    l->sites[mesh->nvertices] = *site;
    vec3_store(position_of(l, *site), *ARENA_PUSH(arena, mesh->vertices, mesh->nvertices));
    *slot = (int)mesh->nvertices;
  }
  return *slot - 1;
}

// The cube that reaches from `low` along three axes, and those of its mirror images that fit.
static void add_cubes(Lattice *l, const Site *low, const int axes[3]) {
  static const int orders[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2},
                                   {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  Site reversed = {0};
  for (int k = 0; l->plan->alternates && k < 3; k++)
    reversed[k] = fmod((*low)[k], 2);
  for (int image = 0; image < 8; image++) {
    const Site signs = {image & 1 ? -1 : 1, image & 2 ? -1 : 1, image & 4 ? -1 : 1, 1};
    bool fits = true;
    for (int k = 0; k < 3; k++)
      fits &= (*low)[axes[k]] < (signs[axes[k]] < 0 ? -l->low[axes[k]] : l->high[axes[k]]);
    for (int o = 0; fits && o < 6; o++) {
      LatticeCell cell = {.tag = 3};
      Site site = *low + reversed;
      for (int k = 0; k < 4; k++) {
        const Site mirrored = signs * site;
        cell.corners[k] = vertex_at(l, &mirrored);
        const int axis = axes[orders[o][k % 3]];
        site[axis] += 1 - 2 * reversed[axis];
      }
      *ARENA_PUSH(l->builder.arena, l->cells, l->ncells) = cell;
    }
  }
}

static int reach_of(const Lattice *l, int axis) {
  return l->high[axis] > -l->low[axis] ? l->high[axis] : -l->low[axis];
}

static void add_block(Lattice *l, const Site *origin, const int axes[3]) {
  for (int i = 0; i < reach_of(l, axes[0]); i++)
    for (int j = 0; j < reach_of(l, axes[1]); j++)
      for (int k = 0; k < reach_of(l, axes[2]); k++) {
        Site low = *origin;
        low[axes[0]] = i;
        low[axes[1]] = j;
        low[axes[2]] = k;
        add_cubes(l, &low, axes);
      }
}

// False if it would be too large.
static bool lay_out(Lattice *l) {
  const LatticePlan *p = l->plan;
  const double half = p->half;
  const bool is_box = p->shape == VOLUME_BOX, is_hollow = p->shape == VOLUME_HOLLOW_SPHERE;
  double count = 6 * (!is_hollow + 3 * p->layers / half);
  for (int k = 0; k < 3; k++) {
    l->low[k] = is_box ? (int)p->cut.knots[k][0].index : -p->half;
    l->high[k] = is_box ? (int)p->cut.knots[k][p->cut.nknots[k] - 1].index : p->half;
    count *= l->high[k] - l->low[k];
  }
  l->high[LAYER] = p->layers;
  if (count > MAX_TETRAHEDRA)
    return false;
  if (!is_hollow)
    add_block(l, &(Site){0}, (const int[]){0, 1, 2});
  for (int face = 0; !is_box && face < 3; face++)
    add_block(l, &(Site){half, half, half, 0},
              (const int[]){(face + 1) % 3, (face + 2) % 3, LAYER});
  return true;
}

// The signed volume of the cube that six such cells would fill.
static double cube_volume(const Lattice *l, const LatticeCell *cell) {
  return det(mesh_edges(&l->builder.mesh, cell->corners));
}

// `reach` is the distance from the cell's centre to its farthest corner, so that a long, flat cell
// which holds the focus is always near it.
static bool is_too_large(const LatticeFocus *f, const Vec3 *center, double size, double reach) {
  const Vec3 track = vec3_load(f->to) - vec3_load(f->from), offset = *center - vec3_load(f->from);
  const double along = dot(track, track) > 0 ? dot(offset, track) / dot(track, track) : 0;
  const double distance = norm(offset - fmin(fmax(along, 0), 1) * track);
  const double wanted = f->slope * fmin(fmax(distance, f->least), f->most);
  return (1 - wanted / size) * reach >
         OUTER_SLOPE * fmax(distance - f->most, 0) + 3e-7 * reach; // Rounding must keep symmetry.
}

// A cell must be cut if it is too large, or if a neighbour has cut one of its edges.
static bool must_be_cut(const Lattice *l, const LatticeCell *cell) {
  Vec3 center = {0};
  for (int a = 0; a < 4; a++) {
    center += vec3_load(l->builder.mesh.vertices[cell->corners[a]]) / 4;
    for (int b = 0; b < a; b++) {
      const Site middle = (l->sites[cell->corners[a]] + l->sites[cell->corners[b]]) / 2;
      if (*slot_of(l, &middle))
        return true;
    }
  }
  double reach = 0;
  for (int a = 0; a < 4; a++)
    reach = fmax(reach, norm(vec3_load(l->builder.mesh.vertices[cell->corners[a]]) - center));
  const double size = cbrt(fabs(cube_volume(l, cell)));
  for (int f = 0; f < l->plan->nfoci; f++)
    if (is_too_large(&l->plan->foci[f], &center, size, reach))
      return true;
  return false;
}

static void cut(Lattice *l, size_t index) {
  const LatticeCell whole = l->cells[index];
  const Site middle = (l->sites[whole.corners[0]] + l->sites[whole.corners[whole.tag]]) / 2;
  LatticeCell first = whole;
  first.corners[whole.tag] = vertex_at(l, &middle);
  first.tag = whole.tag > 1 ? whole.tag - 1 : 3;
  LatticeCell second = first;
  memcpy(second.corners, whole.corners + 1, (size_t)whole.tag * sizeof *whole.corners);
  l->cells[index] = first;
  *ARENA_PUSH(l->builder.arena, l->cells, l->ncells) = second;
}

// False if it gets too large.
static bool refine(Lattice *l) {
  for (size_t before = 0; l->plan->nfoci && before < l->ncells;) {
    before = l->ncells;
    for (size_t i = 0; i < l->ncells; i++)
      for (; must_be_cut(l, &l->cells[i]); cut(l, i))
        if (l->ncells > MAX_TETRAHEDRA)
          return false;
  }
  return true;
}

// The vertices at which a coordinate has this value. With `axis` -1, any of the first three.
static void add_group(Lattice *l, const char *name, int axis, double value) {
  Mesh *mesh = &l->builder.mesh;
  MeshGroup *group = ARENA_PUSH(l->builder.arena, mesh->groups, mesh->ngroups);
  group->name = name;
  for (size_t v = 0; v < mesh->nvertices; v++) {
    if ((axis < 0 ? shell_of(&l->sites[v]) : l->sites[v][axis]) == value)
      *ARENA_PUSH(l->builder.arena, group->vertices, group->nvertices) = (int)v;
  }
}

static void add_groups(Lattice *l) {
  static const struct {
    const char *name;
    int axis, side;
  } sides[] = {{"back", 1, 1},  {"bottom", 2, -1}, {"front", 1, -1},
               {"left", 0, -1}, {"right", 0, 1},   {"top", 2, 1}};
  if (l->plan->shape == VOLUME_BOX) {
    for (int i = 0; i < 6; i++)
      add_group(l, sides[i].name, sides[i].axis,
                (sides[i].side < 0 ? l->low : l->high)[sides[i].axis]);
  } else if (!l->plan->layers) {
    add_group(l, "outer", -1, l->high[0]);
  } else {
    if (l->plan->shape == VOLUME_HOLLOW_SPHERE)
      add_group(l, "inner", LAYER, 0);
    add_group(l, "outer", LAYER, l->high[LAYER]);
  }
}

// A sphere's edges follow its surface. Those in a wall all curve, since it may be
// thinner than their bulges.
static void curve_edges(Lattice *l, const LatticeCell *cell) {
  Mesh *mesh = &l->builder.mesh;
  for (int e = 0; e < 6; e++) {
    const int a = cell->corners[tet10_end(4 + e, 0)], b = cell->corners[tet10_end(4 + e, 1)];
    const Site middle = (l->sites[a] + l->sites[b]) / 2;
    if (shell_of(&middle) < l->high[0])
      continue;
    const Vec3 bulge =
        position_of(l, middle) - (vec3_load(mesh->vertices[a]) + vec3_load(mesh->vertices[b])) / 2;
    *ARENA_PUSH(l->builder.arena, mesh->curved_edges, mesh->ncurved_edges) =
        (CurvedEdge){{a, b}, {bulge[0], bulge[1], bulge[2]}};
  }
}

static int build(Lattice *l, Arena *arena, Mesh *mesh, Error *err) {
  if (!lay_out(l) || !refine(l))
    return error_set(err, "the mesh would have more than %d tetrahedra; lower the resolution",
                     MAX_TETRAHEDRA);
  add_groups(l);
  l->form = &l->plan->placed;
  for (size_t v = 0; v < l->builder.mesh.nvertices; v++)
    vec3_store(position_of(l, l->sites[v]), l->builder.mesh.vertices[v]);
  IntList *list = &l->builder.solids[CELL_TETRAHEDRON];
  *list = (IntList){ARENA_NEW(l->builder.arena, int, 4 * l->ncells), 4 * l->ncells};
  for (size_t i = 0; i < l->ncells; i++) {
    LatticeCell *cell = &l->cells[i];
    if (cube_volume(l, cell) < 0)
      indices_swap(&cell->corners[0], &cell->corners[1]);
    memcpy(list->items + 4 * i, cell->corners, sizeof cell->corners);
    if (l->plan->shape != VOLUME_BOX)
      curve_edges(l, cell);
  }
  if (builder_finish(&l->builder, arena, mesh, err))
    return -1;
  return mesh->ninverted || mesh->ntetrahedra != l->ncells
             ? error_set(err, "the shape is too thin for its cells; raise the resolution")
             : 0;
}

int lattice_create(const LatticePlan *plan, Arena *arena, Mesh *mesh, Error *err) {
  SCOPED Arena scratch = {0};
  Lattice lattice = {plan, &plan->cut, .builder = {.arena = &scratch}};
  return build(&lattice, arena, mesh, err);
}

int volume_create(const VolumeShape *shape, Arena *arena, Mesh *mesh, Error *err) {
  const LatticePlan plan = lattice_plan(shape, shape->resolution ? shape->resolution : 4);
  return lattice_create(&plan, arena, mesh, err);
}
