// A first line with the format's version; then for each entry a line "name length", that many bytes
// and a line end; and last a line with a hash of all before it. Those two lines are the same in all
// formats. A missing entry is empty and an unknown one is ignored, so entries can be added.
#include "engine/journal/manifest.h"

#include "base/file.h"
#include "base/hash.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

enum { FORMAT = 2, HASH_LINE = 17 };
#define HEADING "gambol run, format "

typedef struct {
  FILE *file;
  uint64_t hash;
} Writer;

static void put(Writer *writer, const char *text) {
  fputs(text, writer->file);
  writer->hash = hash_bytes(writer->hash, text, strlen(text));
}

static void put_entry(Writer *writer, const char *name, const char *text, Arena *arena) {
  put(writer, arena_printf(arena, "%s %zu\n", name, strlen(text)));
  put(writer, text);
  put(writer, "\n");
}

static int write_file(const char *path, const Manifest *m, Arena *arena) {
  Writer w = {fopen(path, "wx"), HASH_START};
  if (!w.file)
    return -1;
  put(&w, arena_printf(arena, HEADING "%d\n", m->format ? m->format : FORMAT));
  put_entry(&w, "id", arena_printf(arena, "%" PRIx64, m->run_id), arena);
  put_entry(&w, "generation", arena_printf(arena, "%zu", m->generation), arena);
  put_entry(&w, "revision", arena_printf(arena, "%" PRIx64, m->model_revision), arena);
  put_entry(&w, "replaces", arena_printf(arena, "%" PRIx64, m->replaces), arena);
  put_entry(&w, "directory", m->directory, arena);
  put_entry(&w, "inputs", m->inputs, arena);
  put_entry(&w, "legends", m->legends, arena);
  put_entry(&w, "study", m->study, arena);
  put_entry(&w, "table", m->table, arena);
  put_entry(&w, "data", m->data, arena);
  put_entry(&w, "model", m->model, arena);
  put_entry(&w, "vertices", arena_printf(arena, "%zu", m->scenery_vertices), arena);
  fprintf(w.file, "%016" PRIx64 "\n", w.hash);
  int failed = ferror(w.file);
  return fclose(w.file) || failed ? -1 : 0;
}

static int write_as(const Parts *parts, const char *name, const Manifest *manifest, Error *err) {
  SCOPED Arena scratch = {0};
  const char *path = path_join(parts->directory, name, &scratch);
  const char *temporary = file_temporary_name(path, "", &scratch);
  if (write_file(temporary, manifest, &scratch) == 0)
    return file_commit(temporary, path, err);
  error_write(err, "cannot write '%s': %s", path, strerror(errno));
  unlink(temporary);
  return -1;
}

int manifest_write(const Parts *parts, const Manifest *manifest, Error *err) {
  return write_as(parts, "manifest", manifest, err);
}

int manifest_set_aside(const Parts *parts, const Manifest *manifest, Error *err) {
  SCOPED Arena scratch = {0};
  const char *mark = parts_mark(&(Parts){.generation = manifest->generation}, &scratch);
  return write_as(parts, arena_printf(&scratch, "aside%s" SET_ASIDE_SUFFIX, mark), manifest, err);
}

typedef struct {
  const char *name, *text;
} Entry;

// Cuts out the entry at `at`. Gives where the next one starts, or NULL if this one is malformed.
static char *take_entry(char *at, const char *end, Entry *entry) {
  char *space = memchr(at, ' ', (size_t)(end - at)), *text = NULL;
  const size_t length = space ? strtoull(space + 1, &text, 10) : 0;
  if (!text || end - text < 2 || length > (size_t)(end - text - 2))
    return NULL;
  *space = text[1 + length] = 0;
  *entry = (Entry){at, text + 1};
  return text + length + 2;
}

static const char *find_entry(const Entry *entries, size_t count, const char *name) {
  for (size_t i = 0; i < count; i++)
    if (strcmp(entries[i].name, name) == 0)
      return entries[i].text;
  return "";
}

static ManifestState parse(Bytes bytes, Arena *arena, Manifest *m) {
  if (bytes.size < strlen(HEADING) + HASH_LINE ||
      strncmp(bytes.data, HEADING, strlen(HEADING)) != 0)
    return MANIFEST_DAMAGED;
  char *end = bytes.data + bytes.size - HASH_LINE, *cursor;
  if (strtoull(end, NULL, 16) != hash_bytes(HASH_START, bytes.data, bytes.size - HASH_LINE))
    return MANIFEST_DAMAGED;
  const long format = strtol(bytes.data + strlen(HEADING), &cursor, 10);
  if (format > FORMAT)
    return MANIFEST_UNREADABLE;
  Entry *entries = NULL;
  size_t count = 0;
  for (cursor++; cursor && cursor < end;)
    cursor = take_entry(cursor, end, ARENA_PUSH(arena, entries, count));
  if (!cursor)
    return MANIFEST_DAMAGED;
  *m = (Manifest){.format = (int)format,
                  .run_id = strtoull(find_entry(entries, count, "id"), NULL, 16),
                  .generation = strtoull(find_entry(entries, count, "generation"), NULL, 10),
                  .model_revision = strtoull(find_entry(entries, count, "revision"), NULL, 16),
                  .replaces = strtoull(find_entry(entries, count, "replaces"), NULL, 16),
                  .directory = find_entry(entries, count, "directory"),
                  .inputs = find_entry(entries, count, "inputs"),
                  .legends = find_entry(entries, count, "legends"),
                  .study = find_entry(entries, count, "study"),
                  .table = find_entry(entries, count, "table"),
                  .data = find_entry(entries, count, "data"),
                  .model = find_entry(entries, count, "model"),
                  .scenery_vertices = strtoull(find_entry(entries, count, "vertices"), NULL, 10)};
  return MANIFEST_FOUND;
}

ManifestState manifest_read_file(const char *path, Arena *arena, Manifest *manifest, Error *err) {
  Bytes bytes;
  if (file_load(path, UINT32_MAX, arena, &bytes, err))
    return file_exists(path) ? MANIFEST_UNREADABLE : MANIFEST_MISSING;
  ManifestState state = parse(bytes, arena, manifest);
  error_write(err, "'%s' %s", path,
              state == MANIFEST_DAMAGED ? "is damaged" : "needs a newer gambol");
  return state;
}

ManifestState manifest_read(const Parts *parts, Arena *arena, Manifest *manifest, Error *err) {
  return manifest_read_file(path_join(parts->directory, "manifest", arena), arena, manifest, err);
}
