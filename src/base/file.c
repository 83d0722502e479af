#include "base/file.h"

#include "base/hash.h"
#include "base/number.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { MOST_LINKS = 40 }; // In a chain, as in Linux.

// Reads to the end without trusting the size on record, since a pipe has none.
static int read_all(int fd, size_t max_size, Arena *arena, Bytes *bytes, Error *err) {
  struct stat info;
  if (fstat(fd, &info))
    return error_set(err, "%s", strerror(errno));
  size_t capacity = (size_t)info.st_size + 1;
  *bytes = (Bytes){0};
  for (; capacity <= max_size + 1; capacity = 2 * capacity + 4096) {
    char *data = arena_alloc(arena, capacity + 1, 1);
    if (bytes->data)
      memcpy(data, bytes->data, bytes->size);
    bytes->data = data;
    while (bytes->size < capacity) {
      ssize_t got = read(fd, data + bytes->size, capacity - bytes->size);
      if (got == 0)
        return 0;
      if (got < 0)
        return error_set(err, "%s", strerror(errno));
      bytes->size += (size_t)got;
    }
  }
  return error_set(err, "it is larger than the limit of %s", bytes_text((double)max_size).text);
}

int file_read(const char *path, size_t max_size, Arena *arena, Bytes *bytes, Error *err) {
  if (strcmp(path, "/dev/stdin") == 0) // A socket, as some shells give, cannot be opened by name.
    return read_all(STDIN_FILENO, max_size, arena, bytes, err);
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return error_set(err, "%s", strerror(errno));
  int status = read_all(fd, max_size, arena, bytes, err);
  close(fd);
  return status;
}

int file_load(const char *path, size_t max_size, Arena *arena, Bytes *bytes, Error *err) {
  return file_read(path, max_size, arena, bytes, err) ? error_prefix(err, "cannot read '%s'", path)
                                                      : 0;
}

bool file_exists(const char *path) {
  return access(path, F_OK) == 0;
}

bool file_is_plain(const char *path, bool may_be_empty) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode) && (may_be_empty || status.st_size);
}

uint64_t file_unique_tag(void) {
  char host[256] = "";
  gethostname(host, sizeof host - 1);
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return hash_bytes(hash_text(hash_random(0, (uint64_t)getpid()), host), &now, sizeof now);
}

char *file_temporary_name(const char *stem, const char *extension, Arena *arena) {
  return arena_printf(arena, "%s.%016" PRIx64 "%s" TEMPORARY_SUFFIX, stem, file_unique_tag(),
                      extension);
}

uint64_t file_stamp(const char *path) {
  struct stat info;
  if (stat(path, &info))
    return 0;
  return hash_bytes(hash_random(0, (uint64_t)info.st_size), &info.st_mtim, sizeof info.st_mtim);
}

bool file_is_same(const char *first, const char *second) {
  struct stat a, b;
  return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino;
}

bool file_can_move(const char *from, const char *to) {
  struct stat a, b;
  return stat(from, &a) == 0 && stat(to, &b) == 0 && a.st_dev == b.st_dev;
}

// realpath would fail on a link whose target is yet to be written.
const char *path_through_links(const char *path, Arena *arena) {
  char target[PATH_MAX];
  ssize_t length;
  for (int hops = 0; hops < MOST_LINKS && (length = readlink(path, target, sizeof target)) > 0;
       hops++)
    path = path_join(path_directory(path, arena), arena_text(arena, target, (size_t)length), arena);
  return path;
}

int file_check_writable(const char *path, Error *err) {
  SCOPED Arena scratch = {0};
  struct stat info;
  const bool exists = stat(path, &info) == 0;
  const char *cause = NULL;
  if (!*path_name(path) || (exists && !S_ISREG(info.st_mode)))
    cause = "it is not a plain file";
  else if ((exists ? access(path, W_OK) : errno != ENOENT) ||
           access(path_directory(path_through_links(path, &scratch), &scratch), W_OK | X_OK))
    cause = errno == ENOENT ? "its folder does not exist" : strerror(errno);
  return cause ? error_set(err, "cannot write '%s': %s", path, cause) : 0;
}

static int cannot_write(const char *path, Error *err) {
  return error_set(err, "cannot write '%s': %s", path, strerror(errno));
}

int directory_create(const char *path, Error *err) {
  return (mkdir(path, 0777) && errno != EEXIST) || access(path, W_OK | X_OK)
             ? cannot_write(path, err)
             : 0;
}

// What is mounted within is left alone.
static bool clear_at(int parent, const char *name) {
  struct stat inner, outer;
  if (parent != AT_FDCWD &&
      (fstatat(parent, name, &inner, 0) || fstat(parent, &outer) || inner.st_dev != outer.st_dev))
    return false;
  const int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  DIR *folder = fd < 0 ? NULL : fdopendir(fd);
  if (!folder)
    return false;
  bool is_empty = true;
  for (const struct dirent *entry; (entry = readdir(folder));) {
    const char *own = entry->d_name;
    if (strcmp(own, ".") == 0 || strcmp(own, "..") == 0)
      continue;
    fchmod(fd, S_IRWXU);
    is_empty &=
        unlinkat(fd, own, 0) == 0 || (clear_at(fd, own) && unlinkat(fd, own, AT_REMOVEDIR) == 0);
  }
  closedir(folder);
  return is_empty;
}

bool directory_clear(const char *path) {
  return clear_at(AT_FDCWD, path);
}

void directory_remove(const char *path) {
  directory_clear(path);
  rmdir(path);
}

const char *directory_for_scratch(void) {
  const char *chosen = getenv("TMPDIR");
  return chosen && *chosen ? chosen : "/tmp";
}

FILE *file_create(const char *path, Error *err) {
  FILE *file = fopen(path, "we");
  if (!file)
    cannot_write(path, err);
  return file;
}

int file_finish(FILE *file, const char *path, int status, Error *err) {
  const int failed = ferror(file);
  return (fclose(file) || failed) && !status ? cannot_write(path, err) : status;
}

int file_write(const char *path, const void *data, size_t size, Error *err) {
  FILE *file = file_create(path, err);
  if (!file)
    return -1;
  fwrite(data, 1, size, file);
  return file_finish(file, path, 0, err);
}

int file_copy(const char *from, const char *to, Error *err) {
  FILE *out = file_create(to, err);
  if (!out)
    return -1;
  const int in = open(from, O_RDONLY | O_CLOEXEC);
  ssize_t sent;
  while ((sent = sendfile(fileno(out), in, NULL, INT_MAX)) > 0)
    continue;
  const int status = file_finish(out, to, sent ? cannot_write(to, err) : 0, err);
  close(in);
  if (status)
    unlink(to);
  return status;
}

static int flush(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return -1;
  int status = fsync(fd);
  return close(fd) || status ? -1 : 0;
}

// If the group cannot be kept, another group must not get its rights.
static void copy_permissions(const char *from, const char *to) {
  struct stat old;
  if (stat(from, &old) == 0)
    chmod(to, old.st_mode & (chown(to, (uid_t)-1, old.st_gid) ? 0707 : 0777));
}

int file_commit(const char *temporary, const char *path, Error *err) {
  SCOPED Arena scratch = {0};
  const char *target = path_through_links(path, &scratch);
  copy_permissions(target, temporary);
  const int status = flush(temporary) || rename(temporary, target) ? cannot_write(path, err) : 0;
  if (status)
    unlink(temporary);
  else
    flush(path_directory(target, &scratch)); // not every file system can flush a folder
  return status;
}

char *path_join(const char *directory, const char *path, Arena *arena) {
  if (path[0] == '/' || strcmp(directory, ".") == 0)
    return arena_printf(arena, "%s", path);
  return arena_printf(arena, "%s/%s", directory, path);
}

char *path_directory(const char *path, Arena *arena) {
  const char *slash = strrchr(path, '/');
  if (!slash)
    return arena_printf(arena, ".");
  return arena_text(arena, path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_absolute(const char *path, Arena *arena) {
  char here[PATH_MAX];
  if (!getcwd(here, sizeof here))
    return arena_printf(arena, "%s", path);
  return strcmp(path, ".") == 0 ? arena_printf(arena, "%s", here) : path_join(here, path, arena);
}

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

char *path_stem(const char *path, Arena *arena) {
  const char *name = path_name(path), *dot = strrchr(name, '.');
  return arena_text(arena, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
}
