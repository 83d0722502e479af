// The files of a run's folder: journals, legends, the manifest, and the notes of cases in flight.
// Checksums are set right, or the fuzzer would get no further.
#include "base/hash.h"
#include "engine/journal/flight.h"
#include "engine/journal/index.h"
#include "engine/journal/manifest.h"
#include "fuzz/fuzz.h"

#include <inttypes.h>

enum { RUN_ID = 7, NSLOTS = 8 };

static void seal_records(Bytes journal) {
  for (size_t at = 0; at + sizeof(Record) <= journal.size; at += 8) {
    Record *record = (Record *)(journal.data + at);
    if (record->magic == RECORD_MAGIC && record->checksum == 0 &&
        record_size(record) <= journal.size - at)
      record_seal(record, RUN_ID);
  }
}

static bool locate(void *context, const Record *record, size_t *slot) {
  (void)context;
  *slot = record->nkeys ? record_keys(record)[record->nkeys - 1] % NSLOTS : 0;
  return record->kind == RECORD_RESULT;
}

static void read_whole(void *hash, size_t slot, const Record *record) {
  EXPECT(slot < NSLOTS && record->size == record_size(record));
  *(uint64_t *)hash = hash_bytes(*(uint64_t *)hash, record, record->size);
}

// The legends come first, and end with a zero byte.
static void try_journal(Bytes input, Arena *arena) {
  const char *legends = take_piece(&input).data;
  input.data = arena_text(arena, input.data, input.size); // aligned
  seal_records(input);
  save("j.journal", input);
  Index index;
  Error err;
  uint64_t hash = HASH_START;
  const Listing journals = {(const char *[]){"j.journal"}, 1};
  const Fields fields = {(Field[]){{"b", .extent = PER_IMPACT}, {"c", .extent = PER_CASE}}, 2};
  const Decoder decoder = decoder_create(RUN_ID, fields, 2, legends, arena);
  EXPECT(!index_build(&index, journals, decoder, NSLOTS, locate, read_whole, &hash, arena, &err));
  EXPECT(index.damaged_bytes + index.nrecords * sizeof(Record) <= input.size);
  EXPECT(!index_visit(&index, 0, NSLOTS, false, read_whole, &hash, &err));
}

static void try_manifest(Bytes input, Arena *arena) {
  enum { HASH_LINE = 17 };
  char *text = memcpy(ARENA_NEW(arena, char, input.size + HASH_LINE + 1), input.data, input.size);
  sprintf(text + input.size, "%016" PRIx64 "\n", hash_bytes(HASH_START, text, input.size));
  save("manifest", (Bytes){text, input.size + HASH_LINE});
  Manifest m;
  Error err;
  if (manifest_read(&(Parts){".", .lock_fd = -1}, arena, &m, &err) == MANIFEST_FOUND)
    EXPECT(strlen(m.directory) + strlen(m.inputs) + strlen(m.study) + strlen(m.table) +
               strlen(m.data) <
           input.size);
}

static bool identify(UNUSED void *context, const uint64_t *keys, size_t nkeys, uint64_t *id) {
  *id = keys[nkeys - 1] % NSLOTS;
  return true;
}

static void try_flights(Bytes input, Arena *arena) {
  save("j.flight", input);
  EXPECT(setbacks_read(&(Parts){".", .lock_fd = -1}, identify, NULL, arena).count <= NSLOTS);
}

static void try_input(Bytes input, Arena *arena) {
  static void (*const readers[])(Bytes, Arena *) = {try_journal, try_manifest, try_flights};
  const size_t choice = take_choice(&input, sizeof readers / sizeof *readers);
  readers[choice](input, arena);
}
