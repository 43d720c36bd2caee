/* Datatypes, and the procedures that count or pack by them. */
#include "comm/attribute.h"
#include "java/jni/view.h"
#include "layout/construct.h"
#include "layout/pack.h"
#include "layout/status.h"

static struct plait_datatype *begin_on_type(struct java_call *call, JNIEnv *env, int handle,
                                            const char *argument)
{
    java_begin(call, env, JAVA_RUNNING);
    return java_find(call, handle, PLAIT_KIND_DATATYPE, argument);
}

JAVA_NATIVE(jint, typeRegular, jint procedure, jlong count, jlong first, jlong second, jint handle)
{
    struct java_call call;
    struct plait_datatype *old = begin_on_type(&call, env, handle, "oldtype"), *made = NULL;
    switch (procedure) {
    case mpi_Native_TYPE_CONTIGUOUS:
        JAVA_RUN(&call, "MPI_Type_contiguous", plait_datatype_contiguous(count, old, &made, false));
        break;
    case mpi_Native_TYPE_VECTOR:
        JAVA_RUN(&call, "MPI_Type_vector",
                 plait_datatype_vector(count, first, second, old, &made, false));
        break;
    case mpi_Native_TYPE_CREATE_HVECTOR:
        JAVA_RUN(&call, "MPI_Type_create_hvector",
                 plait_datatype_create_hvector(count, first, second, old, &made, false));
        break;
    case mpi_Native_TYPE_CREATE_RESIZED:
        JAVA_RUN(&call, "MPI_Type_create_resized",
                 plait_datatype_create_resized(old, first, second, &made, false));
        break;
    default:
        JAVA_RUN(&call, "MPI_Type_dup", plait_datatype_dup_with_attributes(old, &made));
    }
    return java_end(&call, JAVA_HANDLE(made, PLAIT_DATATYPE_NULL));
}

/* The first two arrays hold 64-bit numbers. Only a struct has more than one of `handles`. */
JAVA_NATIVE(jint, typeIndexed, jint procedure, jintArray blocklengths, jintArray offsets,
            jintArray handles)
{
    struct java_call call;
    java_begin(&call, env, JAVA_RUNNING);
    int count = java_length(env, blocklengths) / 2;
    struct plait_ints lengths = {plait_java_ints(&call, blocklengths), sizeof(int64_t)};
    struct plait_ints places = {plait_java_ints(&call, offsets), sizeof(int64_t)};
    int *types = plait_java_ints(&call, handles);
    struct plait_datatype *old = NULL, *made = NULL;
    if (types && procedure != mpi_Native_TYPE_CREATE_STRUCT)
        old = java_find(&call, types[0], PLAIT_KIND_DATATYPE, "oldtype");

    if (procedure == mpi_Native_TYPE_INDEXED)
        JAVA_RUN(&call, "MPI_Type_indexed",
                 plait_datatype_indexed(count, lengths, places, old, &made, false));
    else if (procedure == mpi_Native_TYPE_CREATE_HINDEXED)
        JAVA_RUN(&call, "MPI_Type_create_hindexed",
                 plait_datatype_create_hindexed(count, lengths, places, old, &made, false));
    else
        JAVA_RUN(&call, "MPI_Type_create_struct",
                 plait_datatype_create_struct(count, lengths, places, plait_ints_of(types), &made,
                                              false));
    return java_end(&call, JAVA_HANDLE(made, PLAIT_DATATYPE_NULL));
}

/* The columns of `shape` are the sizes, the subsizes and the starts. */
JAVA_NATIVE(jint, typeSubarray, jintArray shape, jint order, jint handle)
{
    struct java_call call;
    struct plait_datatype *old = begin_on_type(&call, env, handle, "oldtype"), *made = NULL;
    int *sizes = plait_java_ints(&call, shape);
    ptrdiff_t count = java_length(env, shape) / 3;
    JAVA_RUN(&call, "MPI_Type_create_subarray",
             plait_datatype_create_subarray(
                 (int)count, plait_ints_of(sizes), plait_ints_of(sizes + count),
                 plait_ints_of(sizes + 2 * count), order, old, &made, false));
    return java_end(&call, JAVA_HANDLE(made, PLAIT_DATATYPE_NULL));
}

/* The columns of `shape` are the sizes, the distributions, their arguments and the grid. */
JAVA_NATIVE(jint, typeDarray, jint size, jint rank, jintArray shape, jint order, jint handle)
{
    struct java_call call;
    struct plait_datatype *old = begin_on_type(&call, env, handle, "oldtype"), *made = NULL;
    int *sizes = plait_java_ints(&call, shape);
    ptrdiff_t count = java_length(env, shape) / 4;
    JAVA_RUN(&call, "MPI_Type_create_darray",
             plait_datatype_create_darray(size, rank, (int)count, plait_ints_of(sizes),
                                          sizes + count, sizes + 2 * count, sizes + 3 * count,
                                          order, old, &made, false));
    return java_end(&call, JAVA_HANDLE(made, PLAIT_DATATYPE_NULL));
}

JAVA_NATIVE(jlong, typeQuery, jint procedure, jint handle)
{
    struct java_call call;
    struct plait_datatype *type = begin_on_type(&call, env, handle, "datatype");
    int64_t lb = 0, result = PLAIT_DATATYPE_NULL;
    switch (procedure) {
    case mpi_Native_TYPE_COMMIT:
        JAVA_RUN(&call, "MPI_Type_commit", plait_datatype_commit(&type));
        break;
    case mpi_Native_TYPE_FREE:
        JAVA_RUN(&call, "MPI_Type_free", plait_datatype_free_with_attributes(&type));
        break;
    case mpi_Native_TYPE_SIZE:
        JAVA_RUN(&call, "MPI_Type_size", plait_datatype_size(type, &result));
        break;
    case mpi_Native_TYPE_LB:
    case mpi_Native_TYPE_EXTENT:
        JAVA_RUN(&call, "MPI_Type_get_extent", plait_datatype_get_extent(type, &lb, &result));
        break;
    default:
        JAVA_RUN(&call, "MPI_Type_get_true_extent",
                 plait_datatype_get_true_extent(type, &lb, &result));
    }
    java_end(&call, 0);
    return procedure == mpi_Native_TYPE_LB || procedure == mpi_Native_TYPE_TRUE_LB ? lb : result;
}

/* From a status's bytes to a count, or the other way. */
JAVA_NATIVE(jlong, statusCount, jint procedure, jlong value, jint handle)
{
    struct java_call call;
    struct plait_datatype *type = begin_on_type(&call, env, handle, "datatype");
    struct plait_status status = {0};
    int64_t count = 0;
    plait_status_set_bytes(&status, value);
    if (procedure == mpi_Native_GET_COUNT)
        JAVA_RUN(&call, "MPI_Get_count", plait_status_get_count(&status, type, &count));
    else if (procedure == mpi_Native_GET_ELEMENTS)
        JAVA_RUN(&call, "MPI_Get_elements", plait_status_get_elements(&status, type, &count));
    else
        JAVA_RUN(&call, "MPI_Status_set_elements", plait_status_set_elements(&status, type, value));
    java_end(&call, 0);
    return procedure == mpi_Native_SET_ELEMENTS ? plait_status_bytes(&status) : count;
}

JAVA_NATIVE(jint, pack, jboolean unpack, jobject items_view, jobject packed_view, jint start,
            jint comm)
{
    struct java_call call;
    struct java_view items, packed;
    int64_t position = start;
    java_begin(&call, env, JAVA_RUNNING);
    if (comm != mpi_Native_NO_COMM)
        java_use_comm(&call, comm);
    plait_java_view_read(&call, &items, items_view, (struct java_use){true, !unpack, 1});
    plait_java_view_read(&call, &packed, packed_view, (struct java_use){.blocking = true});
    packed.view.count = packed.place.length;
    if (unpack)
        JAVA_RUN(&call, "MPI_Unpack", plait_unpack(&packed.view, &position, &items.view));
    else
        JAVA_RUN(&call, "MPI_Pack", plait_pack(&items.view, &packed.view, &position));
    java_view_close(&call, &items, unpack && !call.error ? position - start : 0);
    java_view_close(&call, &packed, 0);
    return java_end(&call, (int)position);
}

JAVA_NATIVE(jint, packSize, jlong count, jint handle, jint comm)
{
    struct java_call call;
    java_begin_on(&call, env, JAVA_RUNNING, comm);
    struct plait_datatype *type = java_find(&call, handle, PLAIT_KIND_DATATYPE, "datatype");
    int64_t size = 0;
    JAVA_RUN(&call, "MPI_Pack_size", plait_pack_size(count, type, &size));
    if (size > INT32_MAX)
        call.error = plait_fail(PLAIT_ERR_VALUE_TOO_LARGE,
                                "the size is %lld bytes; an array holds at most %d",
                                (long long)size, INT32_MAX);
    return java_end(&call, (int)size);
}
