/* job.c: detects an MPI launcher from the environment, and only then loads the MPI module. */
#include "io/files/module.h"
#include "io/util/list.h"
#include "sim/api/handle.h"
#include "sim/api/internal.h"
#include "solvers/runtime/parallel/mpi.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

/* How many processes the launcher says that it has started; 1 without one. */
static long count_launched(void) {
    static const char *const SIZE_VARIABLES[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE",
                                                 "SLURM_STEP_NUM_TASKS"};
    const char *setting = getenv("WAFT_RANKS");
    if (setting && strcasecmp(setting, "no") == 0) return 1;
    for (size_t i = 0; i < COUNT_OF(SIZE_VARIABLES); i++) {
        const char *count = getenv(SIZE_VARIABLES[i]);
        if (count) return strtol(count, NULL, 10);
    }
    return 1;
}

bool waft_job_join(Ranks **out, Diag *diag) {
    long launched = count_launched();
    *out = NULL;
    if (launched <= 1) return true;
    /* Open MPI's plug-ins need its symbols to be global. */
    void *address = module_symbol("libwaft-mpi.so", RTLD_GLOBAL, "waft_mpi_open");
    if (!address)
        return diag_refuse(diag, NOWHERE,
                           "%ld processes were started together, but waft cannot load MPI (%s); "
                           "build it where MPI is installed, or set WAFT_RANKS=no for separate "
                           "runs",
                           launched, dlerror());
    MpiOpenFunction *open = NULL;
    memcpy(&open, &address, sizeof open);
    Ranks *ranks = open();
    if (ranks->count > 1) {
        *out = ranks;
        return true;
    }
    waft_job_leave(ranks);
    return diag_refuse(diag, NOWHERE,
                       "%ld processes were started together, but MPI finds this one alone; use the "
                       "mpirun that waft was built with or srun --mpi=pmix, or set WAFT_RANKS=no "
                       "for separate runs",
                       launched);
}

void waft_job_decompose(Waft *waft, Ranks *ranks) { waft->options.ranks = ranks; }

void waft_job_leave(Ranks *ranks) {
    if (ranks) ranks->transport->close(ranks);
}
