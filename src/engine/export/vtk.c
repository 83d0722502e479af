#include "engine/export/vtk.h"

#include "base/number.h"
#include "base/text/quote.h"
#include "engine/export/obstacles.h"
#include "engine/report/labels.h"

#include <math.h>
#include <string.h>

enum { VTK_TRIANGLE = 5 };
#define XML_START "<?xml version=\"1.0\"?>\n<VTKFile type=\"%s\" version=\"0.1\">\n<%s>\n"

typedef struct {
  const char *name;
  size_t ncomponents;
  double *values; // [ntimes][max_nodes][ncomponents]
} PointData;

// The frames of one case, with the padding that they have in the file.
typedef struct {
  const double *times;
  size_t ntimes, max_nodes, max_triangles;
  double *nodes;
  PointData *fields;
  size_t nfields;
  double *corners, *starts, *ends; // `starts` and `ends` may be NULL.
} Frames;

int vtk_check_frames(const Result *result, Error *err) {
  const ResultVariable *nodes = result_find(result, "node_position"),
                       *triangles = result_find(result, "triangle");
  if (nodes && triangles && nodes->role == ROLE_FRAME && triangles->role == ROLE_FRAME)
    return 0;
  return error_set(err,
                   "'%s' has no frames. Export the file that `gambol replay` writes, or run "
                   "with `frames: true`",
                   result->path);
}

static int read_whole(const Result *result, const char *name, size_t number, Arena *arena,
                      double **values, Error *err) {
  ResultVariable *v = result_find(result, name);
  *values = v ? ARENA_NEW(arena, double, v->width) : NULL;
  return v ? result_read(result, v, number, 1, *values, err) : 0;
}

static int read_frames(const Result *result, size_t number, Arena *arena, Frames *f, Error *err) {
  *f = (Frames){.max_triangles = result_find(result, "triangle")->width / 3};
  if (result_read_times(result, arena, &f->times, &f->ntimes, err) ||
      read_whole(result, "node_position", number, arena, &f->nodes, err) ||
      read_whole(result, "triangle", number, arena, &f->corners, err) ||
      read_whole(result, "cell_start", number, arena, &f->starts, err) ||
      read_whole(result, "cell_end", number, arena, &f->ends, err))
    return -1;
  f->max_nodes = result_find(result, "node_position")->width / f->ntimes / 3;
  for (size_t i = 0; i < result->nvariables; i++) {
    const ResultVariable *v = &result->variables[i];
    if (v->role != ROLE_FRAME || strncmp(v->name, "node_", strlen("node_")) != 0 ||
        strcmp(v->name, "node_position") == 0)
      continue;
    PointData *field = ARENA_PUSH(arena, f->fields, f->nfields);
    *field = (PointData){v->name, v->width / f->ntimes / f->max_nodes, NULL};
    if (read_whole(result, v->name, number, arena, &field->values, err))
      return -1;
  }
  return 0;
}

static size_t count_nodes(const Frames *f, size_t k) {
  size_t count = 0;
  while (f->nodes && count < f->max_nodes && !isnan(f->nodes[3 * (k * f->max_nodes + count)]))
    count++;
  return count;
}

static bool exists(const Frames *f, size_t triangle, size_t k, size_t nnodes) {
  for (const double *corner = f->corners + 3 * triangle; corner < f->corners + 3 * triangle + 3;
       corner++)
    if (*corner < 0 || *corner >= (double)nnodes)
      return false;
  return !(f->starts && f->times[k] < f->starts[triangle]) &&
         !(f->ends && f->times[k] >= f->ends[triangle]);
}

static void write_points(FILE *out, const Frames *f, PointData data, size_t k, size_t nnodes) {
  const size_t n = data.ncomponents;
  fprintf(out, "<DataArray type=\"Float64\" NumberOfComponents=\"%zu\" Name=\"", n);
  quote_xml(out, data.name);
  fputs("\" format=\"ascii\">\n", out);
  for (size_t i = 0; i < n * nnodes; i++)
    fprintf(out, "%.17g%c", data.values[k * f->max_nodes * n + i], i % n == n - 1 ? '\n' : ' ');
  fputs("</DataArray>\n", out);
}

static void write_frame(FILE *out, const Frames *f, size_t k) {
  const size_t nnodes = count_nodes(f, k);
  size_t ntriangles = 0;
  for (size_t t = 0; t < f->max_triangles; t++)
    ntriangles += exists(f, t, k, nnodes);
  fprintf(out, XML_START "<Piece NumberOfPoints=\"%zu\" NumberOfCells=\"%zu\">\n<Points>\n",
          "UnstructuredGrid", "UnstructuredGrid", nnodes, ntriangles);
  write_points(out, f, (PointData){"Points", 3, f->nodes}, k, nnodes);
  fputs("</Points>\n<PointData>\n", out);
  for (size_t i = 0; i < f->nfields; i++)
    write_points(out, f, f->fields[i], k, nnodes);
  fputs(
      "</PointData>\n<Cells>\n<DataArray type=\"Int32\" Name=\"connectivity\" format=\"ascii\">\n",
      out);
  for (size_t t = 0; t < f->max_triangles; t++)
    if (exists(f, t, k, nnodes))
      fprintf(out, "%.0f %.0f %.0f\n", f->corners[3 * t], f->corners[3 * t + 1],
              f->corners[3 * t + 2]);
  fputs("</DataArray>\n", out);
  fputs("<DataArray type=\"Int32\" Name=\"offsets\" format=\"ascii\">\n", out);
  for (size_t t = 1; t <= ntriangles; t++)
    fprintf(out, "%zu\n", 3 * t);
  fputs("</DataArray>\n<DataArray type=\"UInt8\" Name=\"types\" format=\"ascii\">\n", out);
  for (size_t t = 0; t < ntriangles; t++)
    fprintf(out, "%d\n", VTK_TRIANGLE);
  fputs("</DataArray>\n</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n", out);
}

static const char *frame_name(const char *stem, size_t k, Arena *arena) {
  return arena_printf(arena, "%s/frame%06zu.vtu", stem, k);
}

static int write_file(const Frames *f, size_t k, const char *name, ExportFolder *folder,
                      Error *err) {
  FILE *out = export_file_begin(folder, name, err);
  if (!out)
    return -1;
  write_frame(out, f, k);
  return export_file_end(folder, out, 0, err);
}

static int write_list(const char *stem, const double *times, size_t count, ExportFolder *folder,
                      Arena *arena, Error *err) {
  FILE *list = export_file_begin(folder, arena_printf(arena, "%s.pvd", stem), err);
  if (!list)
    return -1;
  fprintf(list, XML_START, "Collection", "Collection");
  for (size_t k = 0; k < count; k++)
    fprintf(list, "<DataSet timestep=\"%s\" file=\"%s\"/>\n", number_text(times[k]).text,
            frame_name(stem, k, arena));
  fputs("</Collection>\n</VTKFile>\n", list);
  return export_file_end(folder, list, 0, err);
}

// The obstacles have a list of their own, so that ParaView can make them translucent.
static int write_obstacles(const ObstacleSurfaces *s, const char *stem, const double *times,
                           size_t count, ExportFolder *folder, Arena *arena, Error *err) {
  const Frames now = {.ntimes = 1,
                      .max_nodes = s->nvertices,
                      .max_triangles = s->nvertices / 3,
                      .nodes = ARENA_NEW(arena, double, 3 * s->nvertices),
                      .fields = &(PointData){"obstacle", 1, s->owners},
                      .nfields = 1,
                      .corners = ARENA_NEW(arena, double, s->nvertices)};
  for (size_t v = 0; v < s->nvertices; v++)
    now.corners[v] = (double)v;
  for (size_t k = 0; k < count; k++) {
    obstacle_surfaces_place(s, k, now.nodes);
    if (write_file(&now, 0, frame_name(stem, k, arena), folder, err))
      return -1;
  }
  return write_list(stem, times, count, folder, arena, err);
}

int vtk_write_case(const Result *result, size_t row, ExportFolder *folder, Error *err) {
  SCOPED Arena arena = {0};
  Frames f;
  ObstacleSurfaces obstacles;
  size_t number, count = 0;
  if (case_in_row(result, row, &number, err) || read_frames(result, row, &arena, &f, err) ||
      obstacle_surfaces_read(result, row, f.nodes, f.ntimes, f.max_nodes, &arena, &obstacles, err))
    return -1;
  const char *stem = arena_printf(&arena, "case%zu", number);
  // A failed case has frames up to its failure.
  for (; count < f.ntimes && count_nodes(&f, count); count++)
    if (write_file(&f, count, frame_name(stem, count, &arena), folder, err))
      return -1;
  if (obstacles.nvertices && write_obstacles(&obstacles, arena_printf(&arena, "%s-obstacles", stem),
                                             f.times, count, folder, &arena, err))
    return -1;
  return write_list(stem, f.times, count, folder, &arena, err);
}
