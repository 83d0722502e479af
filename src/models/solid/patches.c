// How the elements are laid out, and which belong to each node.
#include "models/solid/batch.h"
#include "physics/mesh/boxes.h"
#include "physics/mesh/flatness.h"
#include "physics/mesh/quadratic.h"

enum { PATCH_CELLS = 128 };

// Halves the set across its longest side, until each patch is a compact lump with few nodes.
static void bisect(const Vec3 *centers, int *order, size_t count) {
  if (count <= PATCH_CELLS)
    return;
  const BoundingBox box = box_of_points(centers, order, count);
  box_sort_points(&box, centers, order, count);
  const size_t half = (count + PATCH_CELLS - 1) / PATCH_CELLS / 2 * PATCH_CELLS;
  bisect(centers, order, half);
  bisect(centers, order + half, count - half);
}

// Spare lanes repeat the last cell.
static const int *lane_nodes(const Elements *e, const Patch *patch, size_t offset) {
  const size_t last = patch->ncells - 1;
  return e->stage->cells.all.items[patch->first_cell + (offset < last ? offset : last)].nodes;
}

// Measures the patch's cells where they start, and gives their masses to their nodes.
KERNEL static void add_batches(Elements *e, Patch *patch) {
  Nodes *n = &e->stage->motion.nodes;
  patch->first_batch = e->batches.count;
  for (size_t offset = 0; offset < patch->ncells; offset += LANES) {
    TetBatch *batch = LIST_PUSH(n->arena, e->batches);
    *batch = (TetBatch){.point_bulk = lanes_all(patch->material->viscous_bulk)};
    for (size_t i = 0; i < (size_t)LANES * TET10_NODES; i++)
      batch->nodes[i / LANES][i % LANES] = lane_nodes(e, patch, offset + i % LANES)[i / LANES];
    PointVectors tangents;
    batch_gather(batch, n->start, 1, &tangents);
    const Mask is_used = (Lanes){0, 1, 2, 3} < (double)(patch->ncells - offset);
    for (int p = 0; p < TET10_POINTS; p++) {
      const Lanes determinant = mats_det(point_rows(&tangents, p));
      batch->volumes[p] = lanes_select(is_used, TET10_WEIGHT * determinant, lanes_all(0));
      batch->per_determinants[p] = 1 / determinant;
    }
    const Lanes mass = patch->material->density * points_sum(batch->volumes);
    for (int a = 0; a < TET10_NODES; a++)
      for (int lane = 0; lane < LANES; lane++) {
        const int node = batch->nodes[a][lane];
        n->mass[node] += tet10_mass_share(a) * mass[lane];
        n->impedance[node] = solid_impedance(patch->material);
      }
  }
  patch->end_batch = e->batches.count;
}

void elements_add(Elements *e, int body, int first, const Mesh *mesh,
                  const SolidMaterial *const *cell_materials, int *cells) {
  Cells *all = &e->stage->cells;
  const size_t total = mesh->ntetrahedra;
  SCOPED Arena scratch = {0};
  Vec3 *centers = ARENA_NEW(&scratch, Vec3, total); // Four times each, which keeps their order.
  int *order = ARENA_NEW(&scratch, int, total);
  for (size_t t = 0; t < total; t++) {
    cells[t] = -1;
    for (int k = 0; k < 4; k++)
      centers[t] += vec3_load(mesh->vertices[mesh->tetrahedra[t][k]]);
  }
  for (size_t seed = 0; seed < total; seed++) {
    if (cells[seed] >= 0)
      continue;
    size_t count = 0;
    for (size_t t = seed; t < total; t++)
      if (cell_materials[t] == cell_materials[seed])
        order[count++] = (int)t;
    bisect(centers, order, count);
    for (size_t start = 0; start < count; start += PATCH_CELLS) {
      Patch *patch = LIST_PUSH(all->arena, e->patches);
      *patch = (Patch){cell_materials[seed], body, all->all.count,
                       .ncells = count - start < PATCH_CELLS ? count - start : PATCH_CELLS};
      for (const int *t = order + start; t < order + start + patch->ncells; t++) {
        int nodes[TET10_NODES];
        quadratic_nodes(mesh, (size_t)*t, nodes);
        cells[*t] = (int)all->all.count;
        cells_add(all, nodes, TET10_NODES, first);
      }
      add_batches(e, patch);
    }
  }
}

// Turns the spans' counts into their starts, and empties them to be filled.
static void lay_out(IndexRange *spans, size_t count) {
  int first = 0;
  for (size_t i = 0; i < count; i++) {
    spans[i].first = first;
    first += spans[i].count;
    spans[i].count = 0;
  }
}

static void append(IndexRange *span, int *items, size_t item) {
  items[span->first + span->count++] = (int)item;
}

// Allocates the back stresses too, if `back` is not NULL.
KERNEL static BatchHistory *history_at_rest(const Elements *e, BatchBackStresses **back) {
  const Nodes *n = &e->stage->motion.nodes;
  BatchHistory *history = ARENA_NEW(n->arena, BatchHistory, e->batches.count);
  if (back)
    *back = ARENA_NEW(n->arena, BatchBackStresses, e->batches.count);
  for (size_t k = 0; k < e->batches.count; k++) {
    PointVectors tangents;
    batch_gather(&e->batches.items[k], n->start, 1, &tangents);
    for (int p = 0; p < TET10_POINTS; p++) {
      const Mats duals = point_deformation(&e->batches.items[k], &tangents, p).duals;
      history[k].points[p] = finite_j2_at_rest(duals);
      if (back)
        (*back)[k].points[p].rest_duals = duals;
    }
  }
  return history;
}

void elements_allocate(Elements *e) {
  const Nodes *n = &e->stage->motion.nodes;
  const Cell *cells = e->stage->cells.all.items;
  const size_t ncells = e->stage->cells.all.count, nentries = TET10_NODES * ncells;
  bool yields = false, is_kinematic = false;
  e->patch_of = ARENA_NEW(n->arena, int, ncells);
  for (const Patch *p = e->patches.items; p < e->patches.items + e->patches.count; p++) {
    yields |= !isinf(p->material->law.yield_stress);
    is_kinematic |= p->material->law.kinematic_hardening > 0;
    for (size_t i = 0; i < p->ncells; i++)
      e->patch_of[p->first_cell + i] = (int)(p - e->patches.items);
  }
  e->committed = history_at_rest(e, is_kinematic ? &e->committed_back : NULL);
  e->trial = yields ? history_at_rest(e, is_kinematic ? &e->trial_back : NULL) : e->committed;
  e->stresses = ARENA_NEW(n->arena, BatchStresses, e->batches.count);
  e->slots_of = ARENA_NEW(n->arena, int, nentries);
  e->cells_of = ARENA_NEW(n->arena, int, nentries);
  e->slot_spans = ARENA_NEW(n->arena, IndexRange, n->capacity);
  e->stars = ARENA_NEW(n->arena, IndexRange, n->capacity);
  for (size_t i = 0; i < nentries; i++)
    e->stars[cells[i / TET10_NODES].nodes[i % TET10_NODES]].count++;
  lay_out(e->stars, n->count);
  for (size_t i = 0; i < nentries; i++)
    append(&e->stars[cells[i / TET10_NODES].nodes[i % TET10_NODES]], e->cells_of, i / TET10_NODES);
}

void elements_share_bulk(Elements *e, int first, const Mesh *mesh, const int *cells) {
  const Nodes *n = &e->stage->motion.nodes;
  SCOPED Arena scratch = {0};
  bool *is_clamped = ARENA_NEW(&scratch, bool, mesh->nvertices);
  for (int v = first; v < first + (int)mesh->nvertices; v++)
    is_clamped[v - first] = n->leader[v] != v || norm(n->freedom[v]) == 0;
  const double *limits = flatness_point_bulks(mesh, is_clamped, &scratch);
  for (size_t t = 0; t < mesh->ntetrahedra; t++) {
    const SolidMaterial *material = elements_material(e, cells[t]);
    const CellPlace at = elements_place(e, cells[t]);
    TetBatch *batch = &e->batches.items[at.batch];
    batch->point_bulk[at.lane] = fmin(material->bulk, limits[t] * material->shear);
  }
}

void elements_arrange(Elements *e) {
  const Nodes *n = &e->stage->motion.nodes;
  SCOPED Arena scratch = {0};
  size_t *latest = ARENA_NEW(&scratch, size_t, n->count); // The slot of each node, from 1.
  int *owners = ARENA_NEW(&scratch, int, TET10_NODES * e->stage->cells.all.count);
  size_t nslots = e->slot_materials.count = 0;
  memset(e->slot_spans, 0, n->count * sizeof *e->slot_spans);
  for (Patch *p = e->patches.items; p < e->patches.items + e->patches.count; p++) {
    p->first_slot = nslots;
    for (size_t i = 0; i < LANES * lanes_needed(p->ncells); i++) {
      TetBatch *batch = &e->batches.items[p->first_batch + i / LANES];
      const int *nodes = lane_nodes(e, p, i);
      for (int a = 0; a < TET10_NODES; a++) {
        if (latest[nodes[a]] <= p->first_slot) {
          owners[nslots] = nodes[a];
          // NOLINTNEXTLINE(bugprone-sizeof-expression): the list holds pointers.
          *LIST_PUSH(n->arena, e->slot_materials) = p->material;
          latest[nodes[a]] = ++nslots;
          e->slot_spans[nodes[a]].count++;
        }
        batch->nodes[a][i % LANES] = nodes[a];
        batch->slots[a][i % LANES] = (int)latest[nodes[a]] - 1;
      }
    }
    p->nslots = nslots - p->first_slot;
  }
  lay_out(e->slot_spans, n->count);
  for (size_t slot = 0; slot < nslots; slot++)
    append(&e->slot_spans[owners[slot]], e->slots_of, slot);
  LIST_RESERVE(n->arena, e->forces, nslots);
  for (size_t i = 0; i < sizeof e->spare / sizeof *e->spare; i++)
    LIST_RESERVE(n->arena, e->spare[i], nslots);
  e->observed.count = 0;
  e->committed_time = NAN;
}

CellSide elements_find_face(const Elements *e, const Face *face) {
  for (const int *c = e->cells_of + e->stars[face->corners[0]].first;; c++) {
    const Cell *cell = &e->stage->cells.all.items[*c];
    const int second = cell_corner_of(cell, face->corners[1]),
              third = cell_corner_of(cell, face->corners[2]);
    if (second >= 0 && third >= 0)
      return (CellSide){*c, 6 - cell_corner_of(cell, face->corners[0]) - second - third};
  }
}

void elements_press(Elements *e, const Face *face, double pressure, const Drive *drive) {
  const CellSide at = elements_find_face(e, face);
  if (!e->pressures)
    e->pressures = ARENA_NEW(e->stage->cells.arena, Lanes, e->stage->cells.all.count);
  drive_peak(drive, &pressure);
  *LIST_PUSH(e->stage->cells.arena, e->presses) = (FacePressure){at.cell, at.side, pressure, drive};
  e->has_driven_pressures |= drive != NULL;
  e->pressures[at.cell][at.side] += pressure;
}

typedef struct {
  Elements *elements;
  void (*work)(Elements *, Patch *, const void *context);
  const void *context;
} PatchWork;

static void work_on_share(void *context, const Share *share) {
  const PatchWork *task = context;
  Elements *e = task->elements;
  const size_t count = e->patches.count, nshares = e->stage->motion.nodes.nshares;
  for (size_t p = count * share->index / nshares; p < count * (share->index + 1) / nshares; p++)
    task->work(e, &e->patches.items[p], task->context);
}

void elements_each(Elements *e, void (*work)(Elements *, Patch *, const void *context),
                   const void *context) {
  nodes_each(&e->stage->motion.nodes, work_on_share, &(PatchWork){e, work, context});
}
