/* store.h: what an Ini keeps behind its sections. */
#pragma once

#include "io/ini/scan.h"

struct IniStore {
    IniStatements statements; /* all that the file held, whatever has been removed since */
    LIST(char *) strings;     /* those of additions */
};
