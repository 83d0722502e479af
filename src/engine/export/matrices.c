#include "engine/export/matrices.h"

#include "base/number.h"
#include "study/cases.h"

#include <stdlib.h>

typedef struct {
  size_t row, column, order;
  double value;
} Entry;

// It holds the lower triangle alone.
typedef struct {
  Arena *arena;
  Entry *entries;
  size_t count, size;
} Matrix;

int matrices_prepare(const Study *study, size_t number, Arena *arena, void **self, Error *err) {
  if (!study->model->list_matrix)
    return error_set(err, "model '%s' has no matrices to write", study->model->name);
  Binding binding = binding_create(study, arena);
  double *values = ARENA_NEW(arena, double, study->nvaried);
  case_values(study, number, values);
  if (binding_set(&binding, study, values, &(const char *){NULL}, err))
    return error_prefix(err, "case %zu", number);
  *self = study->model->create(binding.params, binding.options.rtol, arena,
                               ARENA_NEW(arena, Layout, 1));
  return 0;
}

static void collect(void *matrix, size_t row, size_t column, double value) {
  Matrix *m = matrix;
  const Entry entry = {row, column, m->count, value};
  m->size = row < m->size ? m->size : row + 1;
  if (column <= row && value != 0)
    *ARENA_PUSH(m->arena, m->entries, m->count) = entry;
}

static int compare_entries(const void *first, const void *second) {
  const Entry *a = first, *b = second;
  if (a->column != b->column)
    return a->column < b->column ? -1 : 1;
  if (a->row != b->row)
    return a->row < b->row ? -1 : 1;
  return a->order < b->order ? -1 : 1;
}

static void add_up(Matrix *m) {
  size_t count = 0;
  if (!m->entries)
    return;
  qsort(m->entries, m->count, sizeof *m->entries, compare_entries);
  for (const Entry *e = m->entries; e < m->entries + m->count; e++)
    if (count && e->row == m->entries[count - 1].row && e->column == m->entries[count - 1].column)
      m->entries[count - 1].value += e->value;
    else
      m->entries[count++] = *e;
  m->count = count;
}

static int write_matrix(const Matrix *m, ExportFolder *folder, const char *name, Error *err) {
  FILE *file = export_file_begin(folder, name, err);
  if (!file)
    return -1;
  fprintf(file,
          "%%%%MatrixMarket matrix coordinate real symmetric\n"
          "%% SI units; rows 3i + 1 to 3i + 3 are x, y and z of node i\n%zu %zu %zu\n",
          m->size, m->size, m->count);
  for (size_t i = 0; i < m->count; i++)
    fprintf(file, "%zu %zu %s\n", m->entries[i].row + 1, m->entries[i].column + 1,
            number_text(m->entries[i].value).text);
  return export_file_end(folder, file, 0, err);
}

int matrices_write(const Model *model, void *self, ExportFolder *folder, Error *err) {
  static const char *const names[NMATRICES] = {"mass.mtx", "damping.mtx", "stiffness.mtx"};
  for (MatrixKind kind = MATRIX_MASS; kind < NMATRICES; kind++) {
    SCOPED Arena scratch = {0};
    Matrix matrix = {.arena = &scratch};
    model->list_matrix(self, kind, collect, &matrix);
    add_up(&matrix);
    if (write_matrix(&matrix, folder, names[kind], err))
      return -1;
  }
  return 0;
}
