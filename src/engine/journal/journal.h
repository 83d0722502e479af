// Append-only files of records. Each process writes a new one of its own and never reopens it.
#pragma once

#include "base/arena.h"
#include "engine/journal/record.h"

#define JOURNAL_SUFFIX ".journal"

typedef struct {
  const char *path; // It is NULL until the file is created.
  int fd;
} Journal;

// The name starts with the time, so that names sort in order of creation, and ends with `label`.
int journal_create(Journal *journal, const char *directory, const char *label, Arena *arena,
                   Error *err);
// One unbuffered write, so a kill loses nothing that is finished. Threads may call it at once, and
// so may a signal handler. Returns 0 or an errno.
int journal_append(const Journal *journal, const Record *record);
// The same for several records, which then cost one system call.
enum { MOST_APPENDED = 16 };
int journal_append_all(const Journal *journal, const Record *const *records, size_t count);
// Both flush to the disk, and return 0 or an errno.
int journal_sync(const Journal *journal);
int journal_close(Journal *journal);

typedef struct {
  int fd;
  uint64_t run_id;
  size_t file_size;
  int error; // An errno, once a read has failed.

  Arena arena;
  char *buffer;
  size_t capacity, start, length;
} JournalReader;

int journal_reader_open(JournalReader *reader, const char *path, uint64_t run_id, Error *err);
// The intact record at this offset, or NULL. Valid until the next call. If it has to read, it takes
// in at least `ahead` bytes.
const Record *journal_read(JournalReader *reader, size_t offset, size_t ahead);
// Both free the buffer, and fail if a read did. A reader that rests stays open, and may read again.
int journal_reader_rest(JournalReader *reader, const char *path, Error *err);
int journal_reader_close(JournalReader *reader, const char *path, Error *err);
