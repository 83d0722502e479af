#include "base/usercode/image.h"

#include <dlfcn.h>
#include <fenv.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// To load a library costs as much as a short case. So a plain one stays, and gets its data back
// from a copy: one that has no constructors, no data per thread, and brings no other library along.
enum { MAX_COPIED_BYTES = 1 << 16 };

static struct {
  const Library *library;
  int file; // The file in memory that holds its content.
  char file_name[32];
  const char *name; // The name that it was opened by.
  void *handle;

  char *data; // Its writable data, or NULL unless it is a plain library.
  size_t size;
  char copy[MAX_COPIED_BYTES];
} image;

static int count_library(UNUSED struct dl_phdr_info *info, UNUSED size_t size, void *count) {
  ++*(int *)count;
  return 0;
}

static int count_libraries(void) {
  int count = 0;
  dl_iterate_phdr(count_library, &count);
  return count;
}

static bool has_constructors(const ElfW(Dyn) * entry) {
  for (; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_INIT_ARRAYSZ &&
        entry->d_un.d_val > sizeof(void *)) // The compiler always adds one.
      return true;
  return false;
}

// The writable segment, less its start, which is read-only once relocated.
static int find_data(struct dl_phdr_info *info, UNUSED size_t size, void *map) {
  if (info->dlpi_addr != ((const struct link_map *)map)->l_addr)
    return 0;
  size_t start = 0, end = 0, obstacles = 0;
  for (const ElfW(Phdr) *p = info->dlpi_phdr; p < info->dlpi_phdr + info->dlpi_phnum; p++) {
    const bool is_writable = p->p_type == PT_LOAD && p->p_flags & PF_W;
    obstacles += p->p_type == PT_TLS || (is_writable && end);
    if (is_writable)
      end = p->p_vaddr + p->p_memsz;
    const size_t from = is_writable                 ? p->p_vaddr
                        : p->p_type == PT_GNU_RELRO ? p->p_vaddr + p->p_memsz
                                                    : 0;
    start = from > start ? from : start;
  }
  if (!obstacles && start <= end && end - start <= MAX_COPIED_BYTES) {
    image.data = (char *)(info->dlpi_addr + start); // NOLINT(performance-no-int-to-ptr)
    image.size = end - start;
  }
  return 1;
}

static void copy_if_plain(int libraries_before) {
  struct link_map *map;
  if (count_libraries() == libraries_before + 1 &&
      dlinfo(image.handle, RTLD_DI_LINKMAP, &map) == 0 && !has_constructors(map->l_ld))
    dl_iterate_phdr(find_data, map);
  if (image.data)
    memcpy(image.copy, image.data, image.size);
}

static bool unload(void) {
  if (!image.handle)
    return true;
  dlclose(image.handle);
  image.handle = image.data = NULL;
  return !dlopen(image.name, RTLD_NOW | RTLD_NOLOAD);
}

bool image_forget(void) {
  if (!image.data)
    return unload();
  memcpy(image.data, image.copy, image.size);
  return true;
}

// To seed rand() takes over a microsecond, so its state comes from a copy too.
static void restart_random_numbers(void) {
  static int32_t in_use[32], fresh[32], aside[32];
  if (!fresh[1]) {
    initstate(1, (char *)fresh, sizeof fresh);
    initstate(1, (char *)aside, sizeof aside);
  }
  setstate((char *)aside); // it writes to the state that it leaves
  setstate(memcpy(in_use, fresh, sizeof fresh));
  srand48(0);
}

// The loader prefers the names that it already knows, so a library's own `gamma` or `error` would
// silently become the C library's. What gambol compiles is linked with -Bsymbolic against that. A
// built library gets RTLD_DEEPBIND instead, which the address sanitizer does not allow.
static int binding_of(UNUSED const Library *library) {
#ifdef __SANITIZE_ADDRESS__
  return 0;
#else
  // Such a library sees the C library's `environ`, which the program's own copy has left empty.
  *(char ***)dlsym(RTLD_NEXT, "environ") = environ;
  return library->path ? RTLD_DEEPBIND : 0;
#endif
}

void *image_open(const Library *library, Error *err) {
  restart_random_numbers();
  if (image.library != library) {
    if (unload() && image.library) // else it keeps its file's name
      close(image.file);
    image.library = library;
    image.file = memfd_create("routine", MFD_CLOEXEC);
    (void)!write(image.file, library->content.data, library->content.size);
    snprintf(image.file_name, sizeof image.file_name, "/proc/self/fd/%d", image.file);
  }
  image_forget();
  if (image.handle)
    return image.handle;
  const int libraries = count_libraries(), mode = RTLD_NOW | binding_of(library);
  image.handle = dlopen(image.name = image.file_name, mode);
  if (!image.handle && library->path)
    image.handle = dlopen(image.name = library->path, mode);
  if (!image.handle) {
    const char *cause = strstr(dlerror(), ": ");
    error_write(err, "it cannot be loaded%s", cause ? cause : "");
    return NULL;
  }
  copy_if_plain(libraries);
  fesetenv(FE_DFL_ENV); // a library built with fast maths changes it as it loads
  return image.handle;
}
