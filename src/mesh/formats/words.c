#include "mesh/formats/words.h"

#include "base/number.h"

#include <string.h>

char *words_next(char **cursor) {
  char *word = *cursor + strspn(*cursor, " \t");
  if (!*word)
    return NULL;
  char *end = word + strcspn(word, " \t");
  *cursor = *end ? end + 1 : end;
  *end = 0;
  return word;
}

bool words_parse_real(char *word, double *value) {
  char *comma = strchr(word, ',');
  if (comma && comma[1] && !strchr(word, '.')) // exporters that follow the user's locale
    *comma = '.';
  return number_parse(word, value);
}

int words_read_vertex(MeshBuilder *builder, char **cursor, Error *err) {
  double point[3];
  for (int i = 0; i < 3; i++) {
    char *word = words_next(cursor);
    if (!word)
      return error_set(err, "a vertex needs three coordinates");
    if (!words_parse_real(word, &point[i]))
      return error_set(err, "'%.40s' is not a number", word);
  }
  return builder_add_vertex(builder, point, err);
}
