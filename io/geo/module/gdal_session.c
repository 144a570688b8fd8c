/* gdal_session.c: registers the few drivers that waft uses, and sets GDAL's options. */
#include "io/geo/module/gdal_session.h"

#include "io/geo/module/gdal_files.h"

#include <cpl_conv.h>
#include <cpl_string.h>
#include <gdal_frmts.h>
#include <math.h>
#include <ogr_srs_api.h>
#include <pthread.h>
#include <string.h>

void RegisterOGRShape(void); /* declared only in a C++ header */

/* The options that could change a result, or make GDAL write or start threads. A thread's options
   win over the environment and over configuration files. */
static const char *const OPTIONS[] = {"GDAL_DISABLE_READDIR_ON_OPEN=TRUE",
                                      "GDAL_ERROR_ON_LIBJPEG_WARNING=TRUE",
                                      "GDAL_GEOREF_SOURCES=PAM,INTERNAL,WORLDFILE",
                                      "GDAL_NUM_THREADS=1",
                                      "GDAL_PAM_ENABLED=YES",
                                      "GRIB_NORMALIZE_UNITS=NO",
                                      "GTIFF_DIRECT_IO=NO",
                                      "GTIFF_FORCE_RGBA=NO",
                                      "GTIFF_HONOUR_NEGATIVE_SCALEY=NO",
                                      "GTIFF_IGNORE_READ_ERRORS=NO",
                                      "GTIFF_LINEAR_UNITS=DEFAULT",
                                      "GTIFF_POINT_GEO_IGNORE=NO",
                                      "GTIFF_REPORT_COMPD_CS=NO",
                                      "GTIFF_SRS_SOURCE=",
                                      "GTIFF_VIRTUAL_MEM_IO=NO",
                                      "OGR_ORGANIZE_POLYGONS=DEFAULT",
                                      "SHAPE_RESTORE_SHX=NO",
                                      NULL};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void set_up(void) {
    GDALRegister_GTiff();
    GDALRegister_GRIB();
    GDALRegister_JP2OpenJPEG();
    GDALRegister_PNG();
    RegisterOGRShape();
    gdal_files_install();
}

static void keep_error(CPLErr level, CPLErrorNum number, const char *message) {
    (void)number;
    GdalSession *session = CPLGetErrorHandlerUserData();
    if (level < CE_Failure || *session->error) return;
    /* The virtual file's name would mean nothing to the user. */
    const char *name = strstr(message, "file."), *after = name ? strpbrk(name, ":,") : NULL;
    if (after) message = after + 1 + strspn(after + 1, " ");
    snprintf(session->error, sizeof session->error, "%.*s", (int)strcspn(message, "\n"), message);
}

void gdal_session_begin(GdalSession *session) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_mutex_lock(&mutex);
    *session = (GdalSession){.outer_options = CPLGetThreadLocalConfigOptions()};
    CPLPushErrorHandlerEx(keep_error, session);
    CPLSetThreadLocalConfigOptions(OPTIONS);
    pthread_once(&once, set_up);
}

void gdal_session_end(GdalSession *session) {
    gdal_files_show(NULL, 0);
    CPLSetThreadLocalConfigOptions((const char *const *)session->outer_options);
    CSLDestroy(session->outer_options);
    CPLPopErrorHandler();
    CPLErrorReset();
    pthread_mutex_unlock(&mutex);
}

bool gdal_session_refuse(const GdalSession *session, Diag *diag) {
    diag_refuse(diag, NOWHERE, "the file is damaged or cut short");
    return *session->error && diag_append(diag, " (GDAL: %s)", session->error);
}

GDALDatasetH gdal_session_open(const char *path, const char *driver) {
    return GDALOpenEx(path, GDAL_OF_READONLY | GDAL_OF_INTERNAL, (const char *[]){driver, NULL},
                      NULL, NULL);
}

bool gdal_session_export_crs(FileCrs *out, OGRSpatialReferenceH system, Diag *diag) {
    *out = (FileCrs){0};
    if (!system) return true;
    if (!OSRIsGeographic(system)) out->unit = OSRGetLinearUnits(system, NULL);
    if (!OSRIsGeographic(system) && !OSRIsProjected(system)) return true;
    out->is_geographic = OSRIsGeographic(system) && !OSRIsDerivedGeographic(system) &&
                         OSRGetPrimeMeridian(system, NULL) == 0 &&
                         fabs(OSRGetAngularUnits(system, NULL) * 180 / M_PI - 1) < 1e-9;
    char *wkt = NULL;
    OSRExportToWktEx(system, &wkt, (const char *[]){"FORMAT=WKT2_2018", "MULTILINE=NO", NULL});
    out->wkt = wkt ? strdup(wkt) : NULL;
    CPLFree(wkt);
    return out->wkt || diag_no_memory(diag);
}
