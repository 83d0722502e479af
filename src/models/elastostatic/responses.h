// The response to a case's loads, as a sum of responses to unit amounts, which cases share.
#pragma once

#include "models/elastostatic/restraints.h"

// Fills in the response to these amounts, without contact.
int response_to_loads(const Structure *structure, const double *amounts, double *response,
                      Error *err);
