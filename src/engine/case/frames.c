#include "engine/case/frames.h"

#include "engine/case/scenery.h"

#include <math.h>
#include <string.h>

static void declare(Fields *fields, Field field, Arena *arena) {
  *ARENA_PUSH(arena, fields->items, fields->count) = field;
}

static void declare_bodies(const Model *model, Fields *fields, Arena *arena) {
  declare(fields,
          (Field){"node_position", "m", "Positions of the surface's nodes", .extent = PER_NODE},
          arena);
  if (model->place_relaxed_nodes)
    declare(fields,
            (Field){"node_relaxed_position", "m", "Positions of the nodes in the stress-free shape",
                    .extent = PER_NODE},
            arena);
  for (const NodeField *f = model->node_fields; f && f->name; f++)
    declare(fields,
            (Field){f->name, f->units, f->doc,
                    .extent = f->shape == VECTOR ? PER_NODE : PER_NODE_SCALAR},
            arena);
  declare(fields,
          (Field){"triangle", "1", "Nodes of the surface's triangles, from 0", VALUE_INTEGER,
                  .extent = PER_TRIANGLE},
          arena);
  if (!model->date_triangles)
    return;
  declare(fields,
          (Field){"cell_start", "s", "Time from which the triangle exists", .extent = PER_CELL},
          arena);
  declare(fields,
          (Field){"cell_end", "s", "Time from which the triangle is gone; infinite if it stays",
                  .extent = PER_CELL},
          arena);
}

void frames_declare(const Study *study, Fields *fields, Arena *arena) {
  declare_bodies(study->model, fields, arena);
  scenery_declare(study, fields, arena);
}

// These return the end of what they wrote.
static double *fill(double *out, const double *end, double value) {
  while (out < end)
    *out++ = value;
  return out;
}

static double *write_placed(const Problem *p, const Solution *solution,
                            void (*place)(void *, double, const double *, double *), size_t nnodes,
                            double *out) {
  const double *end = out + p->ntimes * 3 * nnodes;
  for (size_t k = 0; k < solution->ntimes_reached; k++, out += 3 * nnodes)
    place(p->self, p->times[k], solution->states + k * p->layout.nstate, out);
  return fill(out, end, NAN);
}

static double *write_snapshots(const Problem *p, const Solution *solution, size_t which,
                               Shape shape, size_t nnodes, double *out) {
  fill(out, out + p->ntimes * shape * nnodes, NAN);
  for (size_t k = 0; k < solution->ntimes_reached; k++) {
    const Snapshot *snapshot = &solution->snapshots[k];
    memcpy(out + k * shape * nnodes, snapshot->values[which],
           shape * snapshot->nnodes * sizeof *out);
  }
  return out + p->ntimes * shape * nnodes;
}

void frames_write(const Study *study, const Attempt *attempt, const Frame *frame, double *out) {
  const Problem *problem = &attempt->problem;
  const Solution *solution = &attempt->solution;
  const Model *model = problem->model;
  out = model->count_nodes
            ? write_snapshots(problem, solution, 0, VECTOR, frame->nnodes, out)
            : write_placed(problem, solution, model->place_nodes, frame->nnodes, out);
  if (model->place_relaxed_nodes)
    out = write_placed(problem, solution, model->place_relaxed_nodes, frame->nnodes, out);
  for (size_t f = 0; f < count_node_fields(model); f++)
    out =
        write_snapshots(problem, solution, 1 + f, model->node_fields[f].shape, frame->nnodes, out);
  for (size_t t = 0; t < frame->ntriangles; t++)
    for (int corner = 0; corner < 3; corner++)
      *out++ = frame->triangles[t][corner];
  if (model->date_triangles) {
    double *ends = fill(out, out + frame->ntriangles, 0);
    fill(ends, ends + frame->ntriangles, INFINITY);
    model->date_triangles(problem->self, out, ends);
    out = ends + frame->ntriangles;
  }
  scenery_write(study, attempt->params, out);
}
