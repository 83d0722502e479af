// Assembles the boundary elements, and recovers stresses and energy from their solution.
#include "models/elastostatic/bem.h"

#include "base/cache.h"
#include "models/elastostatic/kelvin.h"

// A thread fills the rows of so many nodes at once, so that it writes runs of each column.
enum { NODES_PER_BLOCK = 32 };

typedef struct {
  const ElasticBody *body;
  double nu;
  double *H, *G;
} Assembly;

INLINE void add_block(double *matrix, size_t n, size_t row, size_t column, Mat3 block) {
  for (size_t j = 0; j < 3; j++)
    for (size_t i = 0; i < 3; i++)
      matrix[(3 * column + j) * n + 3 * row + i] += block.row[i][j];
}

// A translation causes no traction, which gives the diagonal of H: the free term and the principal
// value together.
KERNEL static void assemble_rows(void *assembly, size_t first, size_t count) {
  const Assembly *all = assembly;
  const ElasticBody *body = all->body;
  double *H = all->H, *G = all->G;
  Mat3 diagonals[NODES_PER_BLOCK] = {0};
  for (size_t t = 0; t < body->surface.ntriangles; t++)
    for (size_t i = 0; i < count; i++) {
      Influence influence;
      kelvin_integrate(body, all->nu, body->mesh.vertices[first + i], t, &influence);
      for (int k = 0; k < 3; k++) {
        const size_t corner = (size_t)body->surface.triangles[t][k];
        add_block(G, body->ndofs, first + i, corner,
                  scaled(1 / body->node_areas[corner], influence.U[k]));
      }
      for (int a = 0; a < TRI6_NODES; a++) {
        const size_t node = (size_t)facet_face(body, t)->nodes[a];
        if (node == first + i)
          continue;
        add_block(H, body->ndofs, first + i, node, influence.T[a]);
        diagonals[i] = sub(diagonals[i], influence.T[a]);
      }
    }
  for (size_t i = 0; i < count; i++)
    add_block(H, body->ndofs, first + i, first + i, diagonals[i]);
}

// Fresh pages cost least if they are first written, and each by one thread.
static void clear_columns(void *assembly, size_t first, size_t count) {
  const Assembly *all = assembly;
  const size_t n = all->body->ndofs;
  memset(all->H + first * n, 0, count * n * sizeof *all->H);
  memset(all->G + first * n, 0, count * n * sizeof *all->G);
}

void bem_assemble(const ElasticBody *body, double nu, double *H, double *G) {
  Assembly all = {body, nu, H, G};
  cache_spread(body->ndofs, 256, clear_columns, &all);
  cache_spread(body->nnodes, NODES_PER_BLOCK, assemble_rows, &all);
}

typedef struct {
  const ElasticBody *body;
  double nu;
  const ElasticLoad *load;
  size_t count, *loaded; // The facets that bear a load.
  double *sums;
} SurfaceLoading;

static void load_rows(void *loading, size_t first, size_t count) {
  const SurfaceLoading *l = loading;
  for (size_t v = first; v < first + count; v++) {
    Vec3 sum = vec3_load(l->sums + 3 * v);
    for (const size_t *t = l->loaded; t < l->loaded + l->count; t++) {
      const Mat3 tractions = l->load->tractions[*t];
      Influence influence;
      kelvin_integrate(l->body, l->nu, l->body->mesh.vertices[v], *t, &influence);
      sum += apply(influence.weight, l->load->weight);
      for (int k = 0; k < 3; k++)
        sum += apply(influence.U[k], tractions.row[k]);
    }
    vec3_store(sum, l->sums + 3 * v);
  }
}

void bem_add_load(const ElasticBody *body, double nu, const ElasticLoad *load, double *sums) {
  SCOPED Arena scratch = {0};
  SurfaceLoading l = {body, nu, load, 0, ARENA_NEW(&scratch, size_t, body->surface.ntriangles),
                      sums};
  for (size_t t = 0; t < body->surface.ntriangles; t++)
    if (load->has_weight || ddot(load->tractions[t], load->tractions[t]) > 0)
      l.loaded[l.count++] = t;
  cache_spread(body->nnodes, NODES_PER_BLOCK, load_rows, &l);
}

// The strain within the surface and the traction on it determine the stress.
INLINE Mat3 surface_stress(const BemState *s, const ElasticFace *face, Vec3 L, Vec3 traction) {
  Vec3 x[TRI6_NODES], u[TRI6_NODES];
  face_values(face, *s->body->mesh.vertices, x);
  face_values(face, s->u, u);
  const Vec3 n = tri6_normal(x, L) / norm(tri6_normal(x, L));
  const Mat3 flat = sub(isotropic(1), outer(n, n));
  const Mat3 gradient =
      mul_tn(mat3(tri6_tangent(u, L, 1), tri6_tangent(u, L, 2), vec3(0, 0, 0)),
             transpose(inverse(mat3(tri6_tangent(x, L, 1), tri6_tangent(x, L, 2), n))));
  // This is 2 G times the strain in the plane.
  const Mat3 shear = scaled(1 / (1 + s->nu), sym(mul(flat, gradient)));
  const double normal = dot(traction, n);
  const Mat3 within = add(shear, scaled(s->nu / (1 - s->nu) * (trace(shear) + normal), flat));
  return add(within, add(outer(traction - normal * n, n), outer(n, traction)));
}

KERNEL void bem_stresses(const BemState *s, Mat3 *stresses) {
  const ElasticBody *body = s->body;
  memset(stresses, 0, body->nnodes * sizeof *stresses);
  for (size_t t = 0; t < body->surface.ntriangles; t++)
    for (int k = 0; k < 3; k++) {
      const int node = body->surface.triangles[t][k];
      const Mat3 stress = surface_stress(s, facet_face(body, t), facet_corners(body, t).row[k],
                                         s->tractions[t].row[k]);
      stresses[node] = add(stresses[node],
                           scaled(body->facets[t].hat_areas[k] / body->node_areas[node], stress));
    }
}

KERNEL double bem_roughness(const BemState *s, const Mat3 *means) {
  const ElasticBody *body = s->body;
  const Elasticity m = elasticity_of(1, s->nu);
  double rough = 0, whole = 0;
  for (size_t t = 0; t < body->surface.ntriangles; t++)
    for (int k = 0; k < 3; k++) {
      const Mat3 mean = means[body->surface.triangles[t][k]],
                 own = surface_stress(s, facet_face(body, t), facet_corners(body, t).row[k],
                                      s->tractions[t].row[k]);
      rough += body->facets[t].hat_areas[k] * stress_energy(m, sub(own, mean));
      whole += body->facets[t].hat_areas[k] * stress_energy(m, mean);
    }
  return rough > 0 ? rough / (rough + whole) : 0;
}

// Somigliana's identity, for the displacement relative to that of a node, which keeps more digits.
// False outside the body, where T integrates to 0 rather than to -I.
static bool displace_within(const BemState *s, const double x[3], size_t node, Vec3 *u) {
  const Vec3 origin = vec3_load(s->u + 3 * node);
  double enclosed = 0;
  *u = vec3(0, 0, 0);
  for (size_t t = 0; t < s->body->surface.ntriangles; t++) {
    Influence influence;
    kelvin_integrate(s->body, s->nu, x, t, &influence);
    *u += apply(influence.weight, s->weight);
    for (int k = 0; k < 3; k++)
      *u += apply(influence.U[k], s->tractions[t].row[k]);
    for (int a = 0; a < TRI6_NODES; a++) {
      *u -= apply(influence.T[a], vec_at(s->u, facet_face(s->body, t)->nodes[a]) - origin);
      enclosed -= trace(influence.T[a]) / 3;
    }
  }
  return fabs(enclosed - 1) < 0.01;
}

// Under Hertz's pressure the peak lies half a radius deep, and is broad. The gradient comes from
// central differences.
double bem_stress_beneath(const BemState *s, const NodeSector *sector, double radius) {
  static const double depths[] = {0.3, 0.5, 0.8};
  double greatest = 0;
  for (size_t d = 0; d < sizeof depths / sizeof *depths; d++) {
    const double depth = depths[d] * radius, step = depth / 16;
    const Vec3 centre = body_vertex(s->body, sector->node) - depth * sector->normal;
    Mat3 gradient = isotropic(0);
    for (size_t i = 0; i < 6; i++) {
      const Vec3 direction = (i < 3 ? 1.0 : -1.0) * dof_direction(i);
      double x[3];
      Vec3 u;
      vec3_store(centre + step * direction, x);
      if (!displace_within(s, x, sector->node, &u))
        return greatest;
      gradient = add(gradient, outer(u, direction / (2 * step)));
    }
    greatest = greater(greatest, j2_equivalent_stress(hooke(elasticity_of(1, s->nu), gradient)));
  }
  return greatest;
}

// The work of the weight b comes from Betti's theorem, with the state of a bar that hangs along b:
//
//   stress = -(b.x) b b / b.b,   v = -((1 + nu) (b.x)^2 / (2 b.b) + nu x.x / 2) b + nu (b.x) x
//   INT b.u dV = INT b.v dV + INT (t.v - u.stress.n) dA
KERNEL double bem_energy(const BemState *s) {
  const ElasticBody *body = s->body;
  const Vec3 b = s->weight;
  const double nu = s->nu, bb = dot(b, b), along = dot(b, apply(body->moments.second, b));
  double work = -(1 - nu) / 2 * along - nu / 2 * bb * trace(body->moments.second);
  for (size_t t = 0; t < body->surface.ntriangles; t++) {
    Vec3 nodes[TRI6_NODES], moved[TRI6_NODES];
    face_values(facet_face(body, t), *body->mesh.vertices, nodes);
    face_values(facet_face(body, t), s->u, moved);
    for (int p = 0; p < TRI6_POINTS; p++) {
      const Vec3 L = apply_t(facet_corners(body, t), tri6_point(p)),
                 area = tri6_weight(p) / FACETS_PER_FACE * tri6_normal(nodes, L);
      const Vec3 x = tri6_interpolate(nodes, L) - body->moments.centroid,
                 u = tri6_interpolate(moved, L);
      const double depth = bb > 0 ? dot(b, x) / bb : 0;
      const Vec3 v = nu * dot(b, x) * x - ((1 + nu) * depth * dot(b, x) + nu * dot(x, x)) / 2 * b;
      work += norm(area) * dot(apply_t(s->tractions[t], tri6_point(p)), u + v) +
              depth * dot(b, u) * dot(b, area);
    }
  }
  return work / 2;
}
