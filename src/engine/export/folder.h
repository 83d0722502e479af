// The files of an export. They appear together or not at all, and replace nothing.
//
// Each is written as a draft in a hidden folder. A file that exists with the same content is no
// obstacle, so an export can be repeated.
#pragma once

#include "base/file.h"

typedef struct {
  const char *path;
  Arena *arena;
  const char *drafts; // The hidden folder; NULL until the first file is begun.
  const char **targets;
  size_t count;
  bool is_new;      // Whether the folder was made for this export.
  bool is_occupied; // Whether the export failed because another file is in the way.
} ExportFolder;

// One file at a time. The name may begin with one subfolder.
FILE *export_file_begin(ExportFolder *folder, const char *name, Error *err);
// Closes the file, and fails as file_finish does.
int export_file_end(ExportFolder *folder, FILE *file, int status, Error *err);

// Puts the files in place if `status` is 0, and otherwise discards them.
int export_folder_finish(ExportFolder *folder, int status, Error *err);
