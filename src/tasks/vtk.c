#include "tasks/vtk.h"

#include "base/file.h"
#include "base/number.h"

#include <math.h>

enum { VTK_TRIANGLE = 5 };
#define XML_START "<?xml version=\"1.0\"?>\n<VTKFile type=\"%s\" version=\"0.1\">\n<%s>\n"

// Of one case, without the padding.
typedef struct {
  const double *times;
  size_t ntimes;
  double *nodes, *relaxed; // [ntimes][stride]; `relaxed` may be NULL
  size_t nnodes, stride;
  double *corners;
  size_t ntriangles;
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
  *f = (Frames){0};
  if (result_read_times(result, arena, &f->times, &f->ntimes, err) ||
      read_whole(result, "node_position", number, arena, &f->nodes, err) ||
      read_whole(result, "node_relaxed_position", number, arena, &f->relaxed, err) ||
      read_whole(result, "triangle", number, arena, &f->corners, err))
    return -1;
  f->stride = result_find(result, "node_position")->width / f->ntimes;
  while (f->nodes && 3 * f->nnodes < f->stride && !isnan(f->nodes[3 * f->nnodes]))
    f->nnodes++;
  while (f->corners && 3 * f->ntriangles < result_find(result, "triangle")->width &&
         f->corners[3 * f->ntriangles] >= 0)
    f->ntriangles++;
  return 0;
}

static void write_triples(FILE *out, const char *attributes, const double *values, size_t count) {
  fprintf(out, "<DataArray %s format=\"ascii\">\n", attributes);
  for (size_t i = 0; i < 3 * count; i++)
    fprintf(out, "%.17g%c", values[i], i % 3 == 2 ? '\n' : ' ');
  fputs("</DataArray>\n", out);
}

static void write_frame(FILE *out, const Frames *f, size_t k) {
  fprintf(out, XML_START "<Piece NumberOfPoints=\"%zu\" NumberOfCells=\"%zu\">\n<Points>\n",
          "UnstructuredGrid", "UnstructuredGrid", f->nnodes, f->ntriangles);
  write_triples(out, "type=\"Float64\" NumberOfComponents=\"3\"", f->nodes + k * f->stride,
                f->nnodes);
  fputs("</Points>\n<PointData>\n", out);
  if (f->relaxed)
    write_triples(out, "type=\"Float64\" NumberOfComponents=\"3\" Name=\"node_relaxed_position\"",
                  f->relaxed + k * f->stride, f->nnodes);
  fputs("</PointData>\n<Cells>\n", out);
  write_triples(out, "type=\"Int32\" Name=\"connectivity\"", f->corners, f->ntriangles);
  fputs("<DataArray type=\"Int32\" Name=\"offsets\" format=\"ascii\">\n", out);
  for (size_t t = 1; t <= f->ntriangles; t++)
    fprintf(out, "%zu\n", 3 * t);
  fputs("</DataArray>\n<DataArray type=\"UInt8\" Name=\"types\" format=\"ascii\">\n", out);
  for (size_t t = 0; t < f->ntriangles; t++)
    fprintf(out, "%d\n", VTK_TRIANGLE);
  fputs("</DataArray>\n</Cells>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n", out);
}

static int write_files(const Frames *f, size_t number, const char *directory, Arena *arena,
                       Error *err) {
  const char *folder = arena_printf(arena, "%s/case%zu", directory, number);
  if (directory_create(directory, err) || directory_create(folder, err))
    return -1;
  const char *list_path = arena_printf(arena, "%s.pvd", folder);
  FILE *list = file_create(list_path, err);
  if (!list)
    return -1;
  fprintf(list, XML_START, "Collection", "Collection");
  int status = 0;
  // A failed case has frames up to its failure.
  for (size_t k = 0; !status && k < f->ntimes && f->nodes && !isnan(f->nodes[k * f->stride]); k++) {
    const char *name = arena_printf(arena, "case%zu/frame%06zu.vtu", number, k),
               *path = path_join(directory, name, arena);
    FILE *out = file_create(path, err);
    if (out)
      write_frame(out, f, k);
    status = out ? file_finish(out, path, 0, err) : -1;
    fprintf(list, "<DataSet timestep=\"%s\" file=\"%s\"/>\n", number_text(f->times[k]).text, name);
  }
  fputs("</Collection>\n</VTKFile>\n", list);
  return file_finish(list, list_path, status, err);
}

int vtk_write_case(const Result *result, size_t number, const char *directory, Error *err) {
  Arena arena = {0};
  Frames frames;
  int status = read_frames(result, number, &arena, &frames, err)
                   ? -1
                   : write_files(&frames, number, directory, &arena, err);
  arena_free(&arena);
  return status;
}
