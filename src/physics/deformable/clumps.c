// Divides bodies into clumps, and factors and solves the coarse system of their rigid motions.
#include "physics/deformable/clumps.h"

enum { MODES = 6, HELD = -1 };
// A body of n nodes gets this times sqrt(n) clumps. The factor then costs only a few iterations.
#define DENSITY 0.75
// A pivot below this share of its diagonal entry counts as zero, as for a line of nodes that turns
// about itself.
#define SINGULAR 1e-11

// The matrix of a jump in rigid motion between two clumps; or, with itself, of a clump's own
// motion. All of a body turn about one point.
typedef struct {
  int other;
  Mat3 linear, mixed, angular; // the rows of `mixed` are forces, its columns turns
} Link;

typedef struct {
  size_t first, end; // of its members
  LIST(Link) links;  // to itself and earlier clumps
} Clump;

typedef struct {
  size_t first;    // its first column that is not zero
  double *entries; // from there to the diagonal
} SkylineRow;

struct Clumps {
  const Nodes *nodes;
  LIST(Clump) all;
  Indices members;
  int *owner, *pivot; // per node, its clump; per body, a node
  Vec3 *arms;         // per member

  // The lower half of the matrix and then of its Cholesky factor, whose diagonal is inverted.
  LIST(double) entries, unknowns;
  LIST(SkylineRow) rows;
};

// Cuts the longest side into slabs, so many that the parts come out about as wide as long. Clumps
// that touch then have near numbers, which keeps the rows short.
static void divide(Clumps *c, size_t first, size_t end, double parts) {
  int *members = c->members.items;
  const Vec3 *start = c->nodes->start;
  if (parts < 1.5 || end - first < 4) {
    *LIST_PUSH(c->nodes->arena, c->all) = (Clump){first, end, {0}};
    for (size_t m = first; m < end; m++)
      c->owner[members[m]] = (int)c->all.count - 1;
    return;
  }
  const BoundingBox box = box_of_points(start, members + first, end - first);
  const Vec3 sides = box.high - box.low;
  const int axis = box_sort_points(&box, start, members + first, end - first);
  const double a = sides[axis] / sides[(axis + 1) % 3], b = sides[axis] / sides[(axis + 2) % 3];
  const double wanted = fmin(fmin(parts, sqrt(parts * fmin(a, b))), cbrt(parts * a * b));
  const size_t slabs = (size_t)fmin(fmax(round(wanted), 2), (double)(end - first));
  for (size_t s = 0; s < slabs; s++)
    divide(c, first + (end - first) * s / slabs, first + (end - first) * (s + 1) / slabs,
           parts / (double)slabs);
}

// Nodes that are tied to others are left out, like those that are held or are split off later.
static void divide_bodies(Clumps *c) {
  const Nodes *n = c->nodes;
  for (size_t i = 0; i < n->capacity; i++)
    c->owner[i] =
        i < n->count && n->inverse_mass[i] > 0 && lanes_sum(n->freedom[i]) == 3 ? 0 : HELD;
  for (size_t f = 0; f < n->followers.count; f++)
    c->owner[n->leader[n->followers.items[f].node]] = HELD;
  for (int body = 0; body < (int)n->nbodies; body++) {
    const size_t first = c->members.count;
    for (size_t i = 0; i < n->count; i++)
      if (n->body[i] == body && c->owner[i] != HELD)
        c->pivot[body] = *LIST_PUSH(n->arena, c->members) = (int)i;
    if (c->members.count > first)
      divide(c, first, c->members.count, DENSITY * sqrt((double)(c->members.count - first)));
  }
}

INLINE Vec3 arm(const Clumps *c, int node) {
  return c->nodes->now[node].x - c->nodes->now[c->pivot[c->nodes->body[node]]].x;
}

INLINE Link *link_of(Clumps *c, int a, int b) {
  Clump *later = &c->all.items[a > b ? a : b];
  const int other = a == HELD ? b : b == HELD || a < b ? a : b;
  for (size_t k = 0; k < later->links.count; k++)
    if (later->links.items[k].other == other)
      return &later->links.items[k];
  Link *link = LIST_PUSH(c->nodes->arena, later->links);
  *link = (Link){.other = other};
  return link;
}

INLINE void link_add(Link *link, const SymMat3 *block, Vec3 r) {
  const Mat3 A = sym_matrix(block);
  const Mat3 B = mat3(cross(r, A.row[0]), cross(r, A.row[1]), cross(r, A.row[2]));
  link->linear = add(link->linear, A);
  link->mixed = add(link->mixed, B);
  link->angular = add(link->angular, mul(hat(r), B));
}

// A tie resists a jump at its middle, and by its tension the turning of either half.
KERNEL void clumps_tie(Clumps *c, int a, int b, double along, double across) {
  const int owners[] = {c->owner[a], c->owner[b]};
  const Vec3 span = c->nodes->now[b].x - c->nodes->now[a].x;
  const double square = dot(span, span);
  if (owners[0] != owners[1] && square > 0) {
    SymMat3 block = {0};
    sym_add_outer(&block, along / square, span, across);
    link_add(link_of(c, owners[0], owners[1]), &block, arm(c, a) + 0.5 * span);
  }
  for (int end = 0; across > 0 && end < 2; end++) {
    if (owners[end] == HELD || (end && owners[0] == owners[1]))
      continue;
    Link *own = link_of(c, owners[end], owners[end]);
    const double share = owners[0] == owners[1] ? across : across / 2;
    own->angular = add(own->angular, scaled(share, sub(isotropic(square), outer(span, span))));
  }
}

static void add_block(const Clumps *c, size_t a, size_t b, double sign, const Link *link) {
  for (size_t i = 0; i < MODES; i++) {
    const SkylineRow row = c->rows.items[MODES * a + i];
    for (size_t j = 0; j < (a == b ? i + 1 : MODES); j++)
      row.entries[MODES * b + j - row.first] +=
          sign * (i < 3   ? (j < 3 ? link->linear : link->mixed).row[i][j % 3]
                  : j < 3 ? link->mixed.row[j][i - 3]
                          : link->angular.row[i - 3][j - 3]);
  }
}

static void assemble(Clumps *c) {
  Arena *arena = c->nodes->arena;
  const size_t count = c->rows.count = MODES * c->all.count;
  SkylineRow *rows = LIST_RESERVE(arena, c->rows, count);
  size_t total = 0;
  for (size_t i = 0; i < count; i++) {
    const Clump *clump = &c->all.items[i / MODES];
    rows[i].first = i;
    for (size_t k = 0; k < clump->links.count; k++)
      if (MODES * (size_t)clump->links.items[k].other < rows[i].first)
        rows[i].first = MODES * (size_t)clump->links.items[k].other;
    total += i + 1 - rows[i].first;
  }
  LIST_RESERVE(arena, c->unknowns, count);
  double *entries = memset(LIST_RESERVE(arena, c->entries, total + 1), 0, total * sizeof(double));
  for (size_t i = 0; i < count; entries += i + 1 - rows[i].first, i++)
    rows[i].entries = entries;
  for (size_t a = 0; a < c->all.count; a++)
    for (size_t k = 0; k < c->all.items[a].links.count; k++) {
      const Link *link = &c->all.items[a].links.items[k];
      const size_t b = (size_t)link->other;
      add_block(c, a, a, 1, link);
      if (a != b) {
        add_block(c, b, b, 1, link);
        add_block(c, a, b, -1, link);
      }
    }
}

INLINE double product_of(const double *x, const double *y, size_t count) {
  Lanes sums[2] = {0};
  size_t i = 0;
  for (const size_t stride = 2 * (size_t)LANES; i + stride <= count; i += stride)
    for (size_t k = 0; k < 2; k++)
      sums[k] += *(const Lanes *)(x + i + k * LANES) * *(const Lanes *)(y + i + k * LANES);
  double sum = lanes_sum(sums[0] + sums[1]);
  for (; i < count; i++)
    sum += x[i] * y[i];
  return sum;
}

// An unknown without a pivot is kept at zero.
KERNEL static void factor(Clumps *c) {
  const SkylineRow *rows = c->rows.items;
  for (size_t i = 0; i < c->rows.count; i++)
    for (size_t j = rows[i].first; j <= i; j++) {
      const size_t from = rows[i].first > rows[j].first ? rows[i].first : rows[j].first;
      double *entry = rows[i].entries + (j - rows[i].first);
      const double rest = *entry - product_of(rows[i].entries + (from - rows[i].first),
                                              rows[j].entries + (from - rows[j].first), j - from);
      *entry = j < i                      ? rest * rows[j].entries[j - rows[j].first]
               : rest > SINGULAR * *entry ? 1 / sqrt(rest)
                                          : 0;
    }
}

KERNEL static void add_nodes(Clumps *c, const SymMat3 *blocks) {
  for (int a = 0; a < (int)c->all.count; a++) {
    Clump *clump = &c->all.items[a];
    clump->links.count = 0;
    Link *own = link_of(c, a, a);
    for (size_t m = clump->first; m < clump->end; m++)
      link_add(own, &blocks[c->members.items[m]], arm(c, c->members.items[m]));
  }
}

Clumps *clumps_build(Clumps *c, const Motion *m, double gamma) {
  const Nodes *n = &m->nodes;
  if (!c) {
    c = ARENA_NEW(n->arena, Clumps, 1);
    *c = (Clumps){n, .owner = ARENA_NEW(n->arena, int, n->capacity),
                  .pivot = ARENA_NEW(n->arena, int, n->nbodies),
                  .arms = ARENA_NEW(n->arena, Vec3, n->capacity)};
    divide_bodies(c);
  }
  add_nodes(c, m->blocks);
  m->interior.list_ties(m->interior.self, gamma * gamma, gamma, c);
  assemble(c);
  factor(c);
  return c;
}

KERNEL void clumps_place(Clumps *c) {
  for (size_t m = 0; m < c->members.count; m++)
    c->arms[m] = arm(c, c->members.items[m]);
}

KERNEL static void gather(const Clumps *c, size_t index, const Vec3 *residual) {
  Vec3 force = {0}, torque = {0};
  for (size_t m = c->all.items[index].first; m < c->all.items[index].end; m++) {
    const Vec3 r = residual[c->members.items[m]];
    force += r;
    torque += c->arms[m] * vec3_cycle(r) - vec3_cycle(c->arms[m]) * r;
  }
  vec3_store(force, c->unknowns.items + MODES * index);
  vec3_store(vec3_cycle(torque), c->unknowns.items + MODES * index + 3);
}

KERNEL static void scatter(const Clumps *c, size_t index, Vec3 *guess) {
  const Vec3 linear = vec3_load(c->unknowns.items + MODES * index),
             angular = vec3_load(c->unknowns.items + MODES * index + 3);
  for (size_t m = c->all.items[index].first; m < c->all.items[index].end; m++)
    guess[c->members.items[m]] += linear + cross(angular, c->arms[m]);
}

KERNEL static double substitute(const Clumps *c) {
  const SkylineRow *rows = c->rows.items;
  double *x = c->unknowns.items;
  for (size_t i = 0; i < c->rows.count; i++) {
    const size_t count = i - rows[i].first;
    x[i] = (x[i] - product_of(rows[i].entries, x + rows[i].first, count)) * rows[i].entries[count];
  }
  const double product = product_of(x, x, c->rows.count);
  for (size_t i = c->rows.count; i-- > 0;) {
    const size_t count = i - rows[i].first;
    const double own = x[i] *= rows[i].entries[count];
    for (size_t k = 0; k < count; k++)
      x[rows[i].first + k] -= own * rows[i].entries[k];
  }
  return product;
}

double clumps_correct(Clumps *c, const Vec3 *residual, Vec3 *guess) {
  double product = 0;
#pragma omp parallel if (c->nodes->nshares > 1)
  {
#pragma omp for schedule(static)
    for (size_t a = 0; a < c->all.count; a++)
      gather(c, a, residual);
#pragma omp single
    product = substitute(c);
#pragma omp for schedule(static) nowait
    for (size_t a = 0; a < c->all.count; a++)
      scatter(c, a, guess);
  }
  return product;
}
