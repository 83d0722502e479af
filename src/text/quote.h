// Text written so that another program reads it back unchanged.
#pragma once

#include <stdio.h>

void quote_json(FILE *out, const char *text);    // valid YAML too
void quote_csv(FILE *out, const char *text);     // only where it needs quotes
void quote_shell(FILE *out, const char *text);   // likewise
void quote_json_number(FILE *out, double value); // null unless it is finite
