// Places the planes of nodes and the refined zones of a built-in shape. A plane of nodes that must
// lie at a given place is called a knot.
#include "physics/scene/fitting.h"

#include "physics/scene/forecast.h"

#include <stdlib.h>

// The resolution of a shape that has a focus but no resolution.
enum { FORMER_RESOLUTION = 8 };
enum { MOST_WALL_RESOLUTION = 32 };
// The widest cell in the wall of a sphere, in units of sqrt(radius x thickness).
#define WIDEST_WALL_CELL 0.9
#define LONGEST_CELL 6.0 // A cell is at most so many times as long as it is thick.
// That rule may raise the number of cubes by this factor at most.
#define MOST_CUBES 5.5
// A sliding patch gets larger cells if its track is longer than so many of its radii.
#define LONGEST_TRACK 10.0
// The least radius of a refined patch, as a share of the body's size. It is larger in dynamics,
// since explicit steps shrink with the cells.
#define LEAST_STATIC_RADIUS 5e-5
#define LEAST_MOVING_RADIUS 4e-3
#define LEAST_SQUEEZE 0.1 // A knot that moves leaves this share of the space on either side of it.

// A place along one axis at which a plane of nodes is wanted. It is NaN if none is.
typedef struct {
  double at;
  double room, margin; // The least distances from another knot and from a face, in cells.
} PlaneWish;

// A body in one case. The wishes of two cases of one study correspond one to one.
typedef struct {
  VolumeShape shape;
  bool is_automatic, has_regions;
  const ContactForecast *contacts;
  size_t ncontacts;
  PlaneWish *wishes[3];
  size_t nwishes[3];
  double radii[MAX_KNOTS]; // Of a sphere: where its materials begin and end, rising.
  size_t nradii;
} BodyNeeds;

static void wish(BodyNeeds *needs, int axis, PlaneWish plane, Arena *arena) {
  *ARENA_PUSH(arena, needs->wishes[axis], needs->nwishes[axis]) = plane;
}

// A bound that lies just inside a face is only meant to select that face, unless it ends a
// material.
static void wish_for_region(BodyNeeds *needs, const Selector *s, bool has_material,
                            const Vec3 *center, Arena *arena) {
  for (int axis = 0; axis < 3; axis++) {
    for (int end = 0; end < 2; end++) {
      const double at = s->box[end][axis] - (*center)[axis];
      wish(needs, axis, has_material ? (PlaneWish){at, 1e-3, 1e-3} : (PlaneWish){at, 0.15, 0.45},
           arena);
    }
    wish(needs, axis, (PlaneWish){s->near[axis] - (*center)[axis], 0.25, 0.25}, arena);
  }
}

static void add_radius(BodyNeeds *needs, double radius) {
  size_t k = 0;
  while (k < needs->nradii && needs->radii[k] < radius)
    k++;
  memmove(needs->radii + k + 1, needs->radii + k, (needs->nradii++ - k) * sizeof radius);
  needs->radii[k] = radius;
}

// A material that lies within a distance of a sphere's centre ends on a shell of nodes.
static void wish_for_core(BodyNeeds *needs, const Selector *s, const BodyOutline *outline) {
  const VolumeShape *shape = &needs->shape;
  const double slack = 1e-9 * shape->radius;
  bool fits = needs->nradii < MAX_KNOTS && s->within < shape->radius &&
              s->within > (shape->shape == VOLUME_SPHERE ? 0 : shape->inner_radius) &&
              norm(vec3_load(s->near) - outline_center(outline)) < slack;
  for (size_t k = 0; k < needs->nradii; k++)
    fits &= fabs(s->within - needs->radii[k]) > slack;
  if (fits)
    add_radius(needs, s->within);
}

// The edge of a cell for which a box holds so many, with two or more across each side.
static double cell_for(const double edges[3], double cubes) {
  const double longest = fmax(fmax(edges[0], edges[1]), edges[2]),
               shortest = fmin(fmin(edges[0], edges[1]), edges[2]),
               volume = edges[0] * edges[1] * edges[2];
  return fmin(
      fmax(fmax(cbrt(volume / cubes), sqrt(2 * volume / shortest / cubes)), 4 * longest / cubes),
      longest / 2);
}

static double automatic_cell(const double edges[3], double cubes) {
  const double thickness = fmin(fmin(edges[0], edges[1]), edges[2]) / 2;
  return fmax(fmin(cell_for(edges, cubes), LONGEST_CELL * thickness),
              cell_for(edges, MOST_CUBES * cubes));
}

// A support keeps the cells next to it from thinning. That stiffens a plate in proportion to their
// length, so a short one goes there. Explicit steps would shrink if it were shorter than thick.
static void wish_for_support(BodyNeeds *needs, const char *group, const SceneOutliner *outliner,
                             Arena *arena) {
  static const char *const sides[] = {"left", "front", "bottom", "right", "back", "top"};
  const double *edges = needs->shape.edges, cell = automatic_cell(edges, outliner->cubes);
  const double length = fmin(fmax(fmin(fmin(edges[0], edges[1]), edges[2]) / 2, cell / 16),
                             outliner->is_static ? cell / 4 : INFINITY);
  for (int i = 0; group && needs->shape.shape == VOLUME_BOX && i < 6; i++)
    if (strcmp(group, sides[i]) == 0) {
      const double at = (i < 3 ? -1 : 1) * (edges[i % 3] / 2 - length);
      const bool helps = edges[i % 3] > 7 * cell && length < cell / 2;
      wish(needs, i % 3, (PlaneWish){at, 0.2, helps ? 0 : INFINITY}, arena);
    }
}

// The wishes come in the order of their importance: materials, contacts and other regions.
static BodyNeeds needs_of(const Scene *scene, size_t body, const SceneOutliner *outliner,
                          double last_time, Arena *arena) {
  const BodyOutline outline = outliner->body(scene, body);
  BodyNeeds needs = {outline.shape, !outline.shape.resolution && !(outline.shape.focus_radius > 0),
                     .contacts = NULL};
  if (needs.is_automatic) {
    needs.contacts = forecast_contacts(scene, body, outliner, last_time, arena);
    needs.ncontacts = scene->obstacles.count + scene->bodies.count;
  }
  add_radius(&needs, outline.shape.radius);
  if (outline.shape.shape == VOLUME_HOLLOW_SPHERE)
    add_radius(&needs, outline.shape.inner_radius);
  const Vec3 center = norm(outline.rotation) > 0 ? lanes_all(NAN) : outline_center(&outline);
  for (int pass = 0; pass < 1 + needs.is_automatic; pass++) {
    for (size_t i = 0; pass && i < 3 * needs.ncontacts; i++) {
      const ContactForecast *contact = &needs.contacts[i / 3];
      wish(&needs, (int)(i % 3),
           (PlaneWish){contact->most > 0 ? contact->to[i % 3] : NAN, 0.25, 0.25}, arena);
    }
    for (size_t r = 0; r < scene->regions.count; r++) {
      const SceneItem *item = &scene->regions.items[r];
      if (region_body(scene, item) != body)
        continue;
      needs.has_regions = true;
      const RegionOutline region = outliner->region(item->values);
      if (region.has_material != pass)
        wish_for_region(&needs, item->values, !pass, &center, arena);
      if (!pass && region.has_material)
        wish_for_core(&needs, item->values, &outline);
      if (pass && region.is_held && !outliner->box_cell)
        wish_for_support(&needs, ((const Selector *)item->values)->group, outliner, arena);
    }
  }
  return needs;
}

typedef struct {
  double at, moved; // In the reference and in the case. The second is NaN if it merely follows.
} MovingKnot;

static int compare_knots(const void *first, const void *second) {
  const MovingKnot *a = first, *b = second;
  return (a->at > b->at) - (a->at < b->at);
}

static size_t choose_knots(const BodyNeeds *reference, const BodyNeeds *own, int axis, double cell,
                           MovingKnot knots[MAX_KNOTS]) {
  const double half = reference->shape.edges[axis] / 2, own_half = own->shape.edges[axis] / 2;
  size_t count = 0;
  knots[count++] = (MovingKnot){-half, -own_half};
  knots[count++] = (MovingKnot){half, own_half};
  for (size_t w = 0; w <= reference->nwishes[axis] && count < MAX_KNOTS; w++) {
    const bool is_middle = w == reference->nwishes[axis];
    const PlaneWish plane = is_middle ? (PlaneWish){0, 0.25, 0} : reference->wishes[axis][w];
    bool fits = fabs(plane.at) < half - plane.margin * cell;
    for (size_t k = 2; k < count; k++)
      fits &= fabs(plane.at - knots[k].at) >= plane.room * cell;
    if (fits)
      knots[count++] = (MovingKnot){
          plane.at, !is_middle && w < own->nwishes[axis] ? own->wishes[axis][w].at : NAN};
  }
  qsort(knots, count, sizeof *knots, compare_knots);
  return count;
}

// Knots keep their order, however far the case is from the reference.
static void move_knots(MovingKnot *knots, size_t count) {
  const MovingKnot last = knots[count - 1];
  const double least = LEAST_SQUEEZE * last.moved / last.at;
  for (size_t k = 1; k + 1 < count; k++) {
    const MovingKnot before = knots[k - 1], *after = &knots[k];
    while (isnan(after->moved))
      after++;
    const double share = (after->at - knots[k].at) / (after->at - before.at);
    const double shift =
        share * (before.moved - before.at) + (1 - share) * (after->moved - after->at);
    knots[k].moved = fmin(fmax(given_or(knots[k].moved, knots[k].at + shift),
                               before.moved + least * (knots[k].at - before.at)),
                          last.moved - least * (last.at - knots[k].at));
  }
}

static void lay_out_axis(const BodyNeeds *reference, const BodyNeeds *own, int axis, double cell,
                         LatticePlan *plan) {
  MovingKnot knots[MAX_KNOTS];
  const size_t count = choose_knots(reference, own, axis, cell, knots);
  move_knots(knots, count);
  LatticeKnot *cut = plan->cut.knots[axis], *placed = plan->placed.knots[axis];
  size_t middle = 0;
  for (size_t k = 0; k < count; k++) {
    cut[k].index =
        k ? cut[k - 1].index + fmax(1, round((knots[k].at - knots[k - 1].at) / cell)) : 0;
    if (fabs(knots[k].at) < fabs(knots[middle].at))
      middle = k;
  }
  const double origin = cut[middle].index;
  for (size_t k = 0; k < count; k++) {
    cut[k] = (LatticeKnot){cut[k].index - origin, knots[k].at};
    placed[k] = (LatticeKnot){cut[k].index, knots[k].moved};
  }
  plan->cut.nknots[axis] = plan->placed.nknots[axis] = count;
}

// Cells are cut by their volume, so the flat ones of a sphere's coat would stay too wide by this.
static double coat_widening(const LatticePlan *plan) {
  if (plan->shape != VOLUME_SPHERE || !plan->layers)
    return 1;
  const LatticeKnot *inner = &plan->cut.knots[0][plan->cut.nknots[0] - 2], *outer = inner + 1;
  const double thickness = log(outer->at / inner->at) / (outer->index - inner->index);
  return cbrt(fmax(M_PI / 4 / plan->half / thickness, 1));
}

// Radii go in steps of the root of 2, so that most cases of a sweep share a mesh with others.
static void add_foci(const BodyNeeds *needs, const SceneOutliner *outliner, LatticePlan *plan) {
  const VolumeShape *s = &needs->shape;
  const double size = s->shape == VOLUME_BOX ? norm(vec3_load(s->edges)) : 2 * s->radius;
  const double floor = size * (outliner->is_static ? LEAST_STATIC_RADIUS : LEAST_MOVING_RADIUS);
  for (size_t i = 0; i < needs->ncontacts && plan->nfoci < MAX_FOCI; i++) {
    const ContactForecast *c = &needs->contacts[i];
    if (!(c->most > 0))
      continue;
    const double least = fmax(fmax(c->least, floor), norm(c->to - c->from) / LONGEST_TRACK);
    LatticeFocus *focus = &plan->foci[plan->nfoci++];
    *focus = (LatticeFocus){.least = size * exp2(round(2 * log2(least / size)) / 2),
                            .most = size * exp2(round(2 * log2(fmax(c->most, least) / size)) / 2),
                            .slope = 1 / (outliner->cells_per_radius * coat_widening(plan))};
    vec3_store(c->from, focus->from);
    vec3_store(c->to, focus->to);
  }
}

// A sphere turns with its first patch, unless regions rely on where its nodes lie.
static void turn_sphere(const BodyNeeds *reference, const BodyNeeds *own, LatticePlan *plan) {
  size_t i = 0;
  while (i < reference->ncontacts && !(reference->contacts[i].most > 0))
    i++;
  if (reference->has_regions || i >= reference->ncontacts || i >= own->ncontacts)
    return;
  const Vec3 from = reference->contacts[i].to, to = own->contacts[i].to, axis = cross(from, to);
  if (norm(axis) > 0)
    vec3_store(atan2(norm(axis), dot(from, to)) / norm(axis) * axis, plan->placed.turn);
}

// Under a contact, a wall bends over the root of its radius times its thickness. Cells that are
// much wider would also bulge through each other when they are cut.
static int resolution_of(const BodyNeeds *needs, const SceneOutliner *outliner) {
  if (needs->shape.resolution)
    return needs->shape.resolution;
  double resolution = needs->is_automatic ? round(cbrt(outliner->cubes)) : FORMER_RESOLUTION;
  bool is_cut = !needs->is_automatic;
  for (size_t i = 0; i < needs->ncontacts; i++)
    is_cut |= needs->contacts[i].most > 0;
  for (size_t k = 1;
       is_cut && needs->shape.shape != VOLUME_BOX && !outliner->box_cell && k < needs->nradii; k++)
    resolution =
        fmax(resolution,
             fmin(M_PI / 2 / (WIDEST_WALL_CELL * sqrt(log(needs->radii[k] / needs->radii[k - 1]))),
                  MOST_WALL_RESOLUTION));
  return (int)ceil(resolution);
}

LatticePlan lattice_fit(const Scene *scene, const Scene *reference_scene, size_t body,
                        const SceneOutliner *outliner, double last_time) {
  SCOPED Arena scratch = {0};
  const BodyNeeds own = needs_of(scene, body, outliner, last_time, &scratch);
  const BodyNeeds reference = reference_scene == scene
                                  ? own
                                  : needs_of(reference_scene, body, outliner, last_time, &scratch);
  const VolumeShape *s = &reference.shape;
  const int resolution = resolution_of(&reference, outliner);
  LatticePlan plan = lattice_plan(s, resolution);
  if (s->shape != VOLUME_BOX)
    lattice_set_radii(&plan, reference.nradii == own.nradii ? reference.radii : own.radii,
                      own.nradii);
  add_foci(&reference, outliner, &plan);
  if (s->shape != VOLUME_BOX) {
    for (size_t k = 0; k < own.nradii; k++)
      plan.placed.knots[0][k].at = own.radii[k];
    turn_sphere(&reference, &own, &plan);
    return plan;
  }
  const double longest = fmax(fmax(s->edges[0], s->edges[1]), s->edges[2]);
  const double cell = !reference.is_automatic ? longest / (2 * ceil(resolution / 2.0))
                      : outliner->box_cell    ? outliner->box_cell(s->edges)
                                              : automatic_cell(s->edges, outliner->cubes);
  plan.alternates = cell > fmin(fmin(s->edges[0], s->edges[1]), s->edges[2]);
  for (int axis = 0; axis < 3; axis++)
    lay_out_axis(&reference, &own, axis, cell, &plan);
  return plan;
}
