/* gdal_esri.c: reads ESRI's .prj files and shapefiles. */
#include "io/geo/module/gdal_files.h"
#include "io/geo/module/gdal_session.h"
#include "io/geo/module/proj_guard.h"

#include <cpl_string.h>
#include <math.h>
#include <ogr_srs_api.h>

static bool read_prj(FileCrs *out, const char *text, Diag *diag) {
    GdalSession session;
    gdal_session_begin(&session);
    /* GDAL joins the lines of WKT, so a word may be split between two. */
    char **lines = CSLTokenizeString2(text, "\n", CSLT_STRIPLEADSPACES), *joined = CPLStrdup(text);
    char *end = joined;
    for (char **line = lines; *line; line++) end = stpcpy(end, *line);
    OGRSpatialReferenceH system = OSRNewSpatialReference(NULL);
    bool ok = proj_guard_definition(joined, diag);
    /* The first reads WKT of any kind, and the second ArcInfo's older lines of keys and values. */
    if (ok && OSRImportFromWkt(system, &(char *){joined}) != OGRERR_NONE &&
        (OSRImportFromESRI(system, lines) != OGRERR_NONE || OSRIsLocal(system)))
        ok = diag_refuse(diag, NOWHERE,
                         "the .prj file beside it holds no projection that GDAL knows");
    ok = ok && gdal_session_export_crs(out, system, diag);
    OSRDestroySpatialReference(system);
    CPLFree(joined);
    CSLDestroy(lines);
    gdal_session_end(&session);
    return ok;
}

static bool add_geometry(Shapes *shapes, OGRGeometryH geometry, RingKind kind) {
    OGRwkbGeometryType type = wkbFlatten(OGR_G_GetGeometryType(geometry));
    if (type == wkbPoint || type == wkbLineString) {
        bool ok = shapes_add_ring(shapes, kind);
        for (int i = 0, count = OGR_G_GetPointCount(geometry); ok && i < count; i++)
            ok = shapes_add_vertex(shapes,
                                   (Vertex){OGR_G_GetX(geometry, i), OGR_G_GetY(geometry, i)});
        return ok;
    }
    bool is_polygon = type == wkbPolygon || type == wkbTriangle;
    for (int i = 0; i < OGR_G_GetGeometryCount(geometry); i++) {
        if (is_polygon) kind = i ? RING_HOLE : RING_SHELL;
        if (!add_geometry(shapes, OGR_G_GetGeometryRef(geometry, i), kind)) return false;
    }
    return true;
}

static bool has_field(OGRFeatureH feature, int field) {
    return field >= 0 && OGR_F_IsFieldSetAndNotNull(feature, field);
}

static bool add_feature(Shapes *shapes, OGRFeatureH feature, int field, int name_field) {
    double number = NAN;
    const char *text = NULL, *name = NULL;
    if (has_field(feature, field)) {
        OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field));
        if (type == OFTInteger || type == OFTInteger64 || type == OFTReal)
            number = OGR_F_GetFieldAsDouble(feature, field);
        else text = OGR_F_GetFieldAsString(feature, field);
    }
    /* The text of any other type of field would overwrite the last. */
    if (has_field(feature, name_field) &&
        OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, name_field)) == OFTString)
        name = OGR_F_GetFieldAsString(feature, name_field);
    OGRGeometryH geometry = OGR_F_GetGeometryRef(feature);
    return shapes_add_feature(shapes, number, text, name) &&
           (!geometry || add_geometry(shapes, geometry, RING_NO_AREA));
}

static bool read_layer(Shapes *shapes, OGRLayerH layer, const char *property) {
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
    int field = property ? OGR_FD_GetFieldIndex(fields, property) : -1;
    int name_field = OGR_FD_GetFieldIndex(fields, "name");
    shapes->has_property = field >= 0;
    bool ok = true;
    for (int i = 0; ok && i < OGR_FD_GetFieldCount(fields); i++)
        ok = shapes_note_property(shapes, OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, i)));
    for (OGRFeatureH feature; ok && (feature = OGR_L_GetNextFeature(layer));) {
        ok = add_feature(shapes, feature, field, name_field);
        OGR_F_Destroy(feature);
    }
    return ok;
}

static bool read_shapefile(Shapes *out, Shapefile file, const char *property, Diag *diag) {
    const GdalFile files[] = {{".shp", .descriptor = file.shp},
                              {".shx", .descriptor = file.shx},
                              {".dbf", .descriptor = file.dbf},
                              {".cpg", .descriptor = file.cpg}};
    GdalSession session;
    gdal_session_begin(&session);
    gdal_files_show(files, COUNT_OF(files));
    GDALDatasetH dataset = gdal_session_open(GDAL_FILES_STEM ".shp", "ESRI Shapefile");
    OGRLayerH layer = dataset ? GDALDatasetGetLayer(dataset, 0) : NULL;
    bool ok = !layer || read_layer(out, layer, property) || diag_no_memory(diag);
    if (ok && (!layer || *session.error)) ok = gdal_session_refuse(&session, diag);
    if (dataset) GDALClose(dataset);
    gdal_session_end(&session);
    return ok;
}

const EsriFunctions waft_geo_esri = {read_prj, read_shapefile};
