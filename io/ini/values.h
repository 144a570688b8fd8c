/* values.h: the second pass over an .ini file, in which iniparser reads the values. */
#pragma once

#include "io/ini/scan.h"

/* Replaces each entry's value as it is written with what it says. */
bool ini_read_values(IniStatements *statements, Diag *diag);
