#include "engine/journal/index.h"

#include "base/file.h"
#include "base/hash.h"

#include <stdlib.h>
#include <sys/resource.h>

// Reading through a gap this wide is cheaper than asking again.
enum { LONGEST_READ = 1 << 18, WIDEST_GAP = 1 << 12, TYPICAL_RECORD = 1 << 10 };
enum { SPARE_DESCRIPTORS = 512 }; // So many are left for the rest of the program.

typedef struct {
  Locate *locate;
  Visit *on_success;
  void *context;
  Arena *scratch;
} Scan;

static void take(Index *index, Scan *scan, const Record *stored, size_t journal, size_t offset) {
  size_t slot;
  const Record *record = decode(&index->decoder, stored, scan->scratch);
  index->nrecords++;
  index->nformer_checks += stored->kind == RECORD_FORMER_CHECK;
  if (!record || !scan->locate(scan->context, record, &slot))
    return;
  const bool is_verified = record->kind == RECORD_VERIFIED;
  if (is_success(index_status(index, slot))) {
    if (!is_verified || index->slots[slot].is_verified)
      return;
    index->nsuperseded++;
  }
  index->slots[slot] = (Location){(journal + 1) & 0x3fffff, offset / 8 & 0x1fffffffff,
                                  record->status & 15U, is_verified};
  int attempts = index->attempts[slot] + record->attempts;
  index->attempts[slot] = (uint8_t)(attempts < UINT8_MAX ? attempts : UINT8_MAX);
  if (scan->on_success && is_success(record->status))
    scan->on_success(scan->context, slot, record);
}

// Past a damaged record, the next intact one is found by its magic number and checksum. Damage at
// the very end is not counted: that is how a kill, or a run still writing, leaves a journal.
static int scan_journal(Index *index, Scan *scan, size_t journal, Error *err) {
  const char *path = index->journals.paths[journal];
  JournalReader reader;
  if (journal_reader_open(&reader, path, index->decoder.run_id, err))
    return -1;
  index->stamp = hash_random(hash_text(index->stamp, path_name(path)), reader.file_size);
  for (size_t offset = 0, expected = 0; offset < reader.file_size && !reader.error;) {
    const Record *record = journal_read(&reader, offset, LONGEST_READ);
    if (!record) {
      offset += 8;
      continue;
    }
    index->damaged_bytes += offset - expected;
    take(index, scan, record, journal, offset);
    expected = offset += record->size;
  }
  return journal_reader_close(&reader, path, err);
}

int index_build(Index *index, Listing journals, Decoder decoder, size_t nslots, Locate *locate,
                Visit *on_success, void *context, Arena *arena, Error *err) {
  *index = (Index){.journals = journals,
                   .readers = ARENA_NEW(arena, JournalReader, journals.count),
                   .decoder = decoder,
                   .slots = ARENA_NEW(arena, Location, nslots),
                   .attempts = ARENA_NEW(arena, uint8_t, nslots)};
  for (size_t journal = 0; journal < journals.count; journal++)
    index->readers[journal].fd = -1;
  SCOPED Arena scratch = {0};
  for (size_t journal = 0; journal < journals.count; journal++)
    if (scan_journal(index, &(Scan){locate, on_success, context, &scratch}, journal, err))
      return -1;
  return 0;
}

void index_close(const Index *index) {
  Error unused; // The visits have reported any error.
  for (size_t journal = 0; index->readers && journal < index->journals.count; journal++)
    if (index->readers[journal].fd >= 0)
      journal_reader_close(&index->readers[journal], "", &unused);
}

// A new descriptor is the lowest that is free, so it tells how many are in use. The soft limit is
// raised only when they run short, since users' commands inherit it.
static bool can_stay_open(int fd) {
  struct rlimit limit;
  const rlim_t needed = (rlim_t)fd + SPARE_DESCRIPTORS;
  if (getrlimit(RLIMIT_NOFILE, &limit) || needed > limit.rlim_max)
    return false;
  return needed <= limit.rlim_cur ||
         setrlimit(RLIMIT_NOFILE, &(struct rlimit){needed, limit.rlim_max}) == 0;
}

typedef struct {
  Location at;
  size_t slot;
} Wanted;

static size_t offset_of(const Wanted *wanted) {
  return 8 * (size_t)wanted->at.offset;
}

static int by_location(const void *first, const void *second) {
  const Wanted *a = first, *b = second;
  if (a->at.journal != b->at.journal)
    return a->at.journal < b->at.journal ? -1 : 1;
  return (offset_of(a) > offset_of(b)) - (offset_of(a) < offset_of(b));
}

static int visit_journal(const Index *index, const Wanted *wanted, const Wanted *end, Visit *visit,
                         void *context, Error *err) {
  const char *path = index->journals.paths[wanted->at.journal - 1];
  JournalReader *reader = &index->readers[wanted->at.journal - 1];
  const bool was_open = reader->fd >= 0;
  if (!was_open && journal_reader_open(reader, path, index->decoder.run_id, err))
    return -1;
  SCOPED Arena scratch = {0};
  // `last` ends a run of records that lie close together.
  for (const Wanted *last = wanted; wanted < end; wanted++) {
    last = last < wanted ? wanted : last;
    while (last + 1 < end && offset_of(last + 1) - offset_of(last) <= WIDEST_GAP &&
           offset_of(last + 1) - offset_of(wanted) <= LONGEST_READ)
      last++;
    const Record *record = journal_read(reader, offset_of(wanted),
                                        offset_of(last) - offset_of(wanted) + TYPICAL_RECORD);
    if (!record || !(record = decode(&index->decoder, record, &scratch)))
      break;
    visit(context, wanted->slot, record);
  }
  const bool stays_open = was_open || can_stay_open(reader->fd);
  if ((stays_open ? journal_reader_rest : journal_reader_close)(reader, path, err))
    return -1;
  return wanted < end ? error_set(err, "'%s' changed while it was read", path) : 0;
}

// Takes `count` slots: those in the list or, if it is NULL, those from `first` on.
static int visit_all(const Index *index, const size_t *slots, size_t first, size_t count,
                     bool failures_only, Visit *visit, void *context, Error *err) {
  SCOPED Arena scratch = {0};
  Wanted *wanted = NULL;
  size_t nwanted = 0;
  for (size_t i = 0; i < count; i++) {
    const size_t slot = slots ? slots[i] : first + i;
    const Location at = index->slots[slot];
    if (at.journal && !(failures_only && is_success((unsigned)at.status)))
      *ARENA_PUSH(&scratch, wanted, nwanted) = (Wanted){at, slot};
  }
  size_t nsorted = 1;
  while (nsorted < nwanted && by_location(&wanted[nsorted - 1], &wanted[nsorted]) < 0)
    nsorted++;
  if (nsorted < nwanted)
    qsort(wanted, nwanted, sizeof *wanted, by_location);
  int status = 0;
  for (size_t start = 0, end = 0; !status && start < nwanted; start = end) {
    while (end < nwanted && wanted[end].at.journal == wanted[start].at.journal)
      end++;
    status = visit_journal(index, wanted + start, wanted + end, visit, context, err);
  }
  return status;
}

int index_visit_some(const Index *index, const size_t *slots, size_t count, Visit *visit,
                     void *context, Error *err) {
  return visit_all(index, slots, 0, count, false, visit, context, err);
}

int index_visit(const Index *index, size_t first, size_t count, bool failures_only, Visit *visit,
                void *context, Error *err) {
  return visit_all(index, NULL, first, count, failures_only, visit, context, err);
}
