/* labels.h: labels.S, the names of a state's values 0, 1, 2 and so on. */
#pragma once

#include "agents/model/kind.h"

/* Reads every kind's labels, once all states are declared. Each label becomes a name in every kind,
   since one kind reads and sets the states of another. */
bool labels_read_all(ModelBuilder *builder, const Kinds *kinds);
