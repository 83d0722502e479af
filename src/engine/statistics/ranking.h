// Reports the sensitivity indices of a result file, as rankings of the parameters.
#pragma once

#include "engine/report/summary.h"

// The rows in a block of a Saltelli design.
size_t ranking_block_rows(const Result *result);

// Adds the table `indices`, with a row for each output and each value of the lists.
Summarise ranking_summarise;
