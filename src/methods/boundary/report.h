// The report of a search for a boundary: how common the event is, and what could have been missed.
#pragma once

#include "engine/report/summary.h"

#define EVENT_ATTRIBUTE "event" // The attribute of the result that holds the condition.

// Adds the table `boundaries`.
Summarise boundary_summarise;
