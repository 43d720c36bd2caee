/* Lets the engine call a C program's functions, and keep its attribute values. */
#include "api/adapters.h"

#include <stdlib.h>

struct operation {
    MPI_User_function *narrow;
    MPI_User_function_c *wide;
};

static void call_operation(void *state, void *in, void *inout, int64_t count,
                           struct plait_datatype *type)
{
    const struct operation *operation = state;
    MPI_Datatype datatype = (MPI_Datatype)(intptr_t)type->object.index;
    if (operation->wide)
        operation->wide(in, inout, &(MPI_Count){count}, &datatype);
    else
        operation->narrow(in, inout, &(int){(int)count}, &datatype);
}

static int create_operation(struct operation operation, int commute, struct plait_op **op)
{
    if (!operation.narrow && !operation.wide)
        return plait_face_refuse_null("user_fn");
    void *state = plait_face_keep(&operation, sizeof operation);
    if (!state)
        return PLAIT_ERR_NO_MEM;
    struct plait_op_callback callback = {call_operation, state, free};
    return plait_face_kept(state, plait_op_create(&callback, commute, op));
}

int plait_c_op_create(MPI_User_function *user_fn, int commute, struct plait_op **op)
{
    return create_operation((struct operation){.narrow = user_fn}, commute, op);
}

int plait_c_op_create_c(MPI_User_function_c *user_fn, int commute, struct plait_op **op)
{
    return create_operation((struct operation){.wide = user_fn}, commute, op);
}

static void call_errhandler(void *state, int handle, int *code)
{
    MPI_Comm comm = (MPI_Comm)(intptr_t)handle;
    ((MPI_Comm_errhandler_function *)state)(&comm, code);
}

int plait_c_comm_create_errhandler(MPI_Comm_errhandler_function *comm_errhandler_fn,
                                   struct plait_errhandler **errhandler)
{
    if (!comm_errhandler_fn)
        return plait_face_refuse_null("comm_errhandler_fn");
    struct plait_errhandler_callback callback = {call_errhandler, (void *)comm_errhandler_fn, NULL};
    return plait_comm_create_errhandler(&callback, errhandler);
}

struct generalized {
    MPI_Grequest_query_function *query;
    MPI_Grequest_free_function *free;
    MPI_Grequest_cancel_function *cancel;
    void *extra_state;
};

static int query_generalized(void *state, struct plait_status *status)
{
    const struct generalized *request = state;
    return request->query ? request->query(request->extra_state, (MPI_Status *)status) : PLAIT_OK;
}

static int free_generalized(void *state)
{
    const struct generalized *request = state;
    return request->free ? request->free(request->extra_state) : PLAIT_OK;
}

static int cancel_generalized(void *state, int complete)
{
    const struct generalized *request = state;
    return request->cancel ? request->cancel(request->extra_state, complete) : PLAIT_OK;
}

int plait_c_grequest_start(MPI_Grequest_query_function *query_fn,
                           MPI_Grequest_free_function *free_fn,
                           MPI_Grequest_cancel_function *cancel_fn, void *extra_state, int *request)
{
    struct generalized functions = {query_fn, free_fn, cancel_fn, extra_state};
    void *state = plait_face_keep(&functions, sizeof functions);
    if (!state)
        return PLAIT_ERR_NO_MEM;
    struct plait_generalized_callbacks callbacks = {query_generalized, free_generalized,
                                                    cancel_generalized, state, free};
    return plait_face_kept(state, plait_generalized_start(&callbacks, request));
}

/* Either the communicator's pair of functions is set, or the datatype's. */
struct key {
    MPI_Comm_copy_attr_function *copy_comm;
    MPI_Comm_delete_attr_function *delete_comm;
    MPI_Type_copy_attr_function *copy_type;
    MPI_Type_delete_attr_function *delete_type;
    void *extra_state;
};

static int copy_attribute(void *state, int handle, int keyval, intptr_t in, intptr_t *out,
                          int *flag)
{
    const struct key *key = state;
    void *copy = NULL;
    int error = key->copy_comm ? key->copy_comm((MPI_Comm)(intptr_t)handle, keyval,
                                                key->extra_state, (void *)in, (void *)&copy, flag)
                               : key->copy_type((MPI_Datatype)(intptr_t)handle, keyval,
                                                key->extra_state, (void *)in, (void *)&copy, flag);
    *out = (intptr_t)copy;
    return error;
}

static int delete_attribute(void *state, int handle, int keyval, intptr_t value)
{
    const struct key *key = state;
    if (key->delete_comm)
        return key->delete_comm((MPI_Comm)(intptr_t)handle, keyval, (void *)value,
                                key->extra_state);
    return key->delete_type((MPI_Datatype)(intptr_t)handle, keyval, (void *)value,
                            key->extra_state);
}

static int create_key(struct key key, int (*create)(const struct plait_keyval_callbacks *, int *),
                      int *keyval)
{
    void *state = plait_face_keep(&key, sizeof key);
    if (!state)
        return PLAIT_ERR_NO_MEM;
    struct plait_keyval_callbacks callbacks = {
        .state = state, .destroy = free, .form = PLAIT_ATTRIBUTE_POINTER};
    if (key.copy_comm == MPI_COMM_DUP_FN || key.copy_type == MPI_TYPE_DUP_FN)
        callbacks.copy = plait_keyval_dup_fn;
    else if (key.copy_comm || key.copy_type)
        callbacks.copy = copy_attribute;
    if (key.delete_comm || key.delete_type)
        callbacks.delete = delete_attribute;
    return plait_face_kept(state, create(&callbacks, keyval));
}

int plait_c_comm_create_keyval(MPI_Comm_copy_attr_function *comm_copy_attr_fn,
                               MPI_Comm_delete_attr_function *comm_delete_attr_fn, int *comm_keyval,
                               void *extra_state)
{
    struct key key = {comm_copy_attr_fn, comm_delete_attr_fn, NULL, NULL, extra_state};
    return create_key(key, plait_comm_create_keyval, comm_keyval);
}

int plait_c_type_create_keyval(MPI_Type_copy_attr_function *type_copy_attr_fn,
                               MPI_Type_delete_attr_function *type_delete_attr_fn, int *type_keyval,
                               void *extra_state)
{
    struct key key = {NULL, NULL, type_copy_attr_fn, type_delete_attr_fn, extra_state};
    return create_key(key, plait_datatype_create_keyval, type_keyval);
}

int plait_c_comm_set_attr(struct plait_comm *comm, int comm_keyval, void *attribute_val)
{
    return plait_comm_set_attr(comm, comm_keyval, (intptr_t)attribute_val, PLAIT_ATTRIBUTE_POINTER);
}

int plait_c_type_set_attr(struct plait_datatype *datatype, int type_keyval, void *attribute_val)
{
    return plait_datatype_set_attr(datatype, type_keyval, (intptr_t)attribute_val,
                                   PLAIT_ATTRIBUTE_POINTER);
}

int plait_c_comm_get_attr(struct plait_comm *comm, int comm_keyval, void *attribute_val, int *flag)
{
    return plait_comm_get_attr(comm, comm_keyval, attribute_val, flag, PLAIT_ATTRIBUTE_POINTER);
}

int plait_c_type_get_attr(struct plait_datatype *datatype, int type_keyval, void *attribute_val,
                          int *flag)
{
    return plait_datatype_get_attr(datatype, type_keyval, attribute_val, flag,
                                   PLAIT_ATTRIBUTE_POINTER);
}

/* The old names differ from the new only in Fortran. */

int plait_c_keyval_create(MPI_Copy_function *copy_fn, MPI_Delete_function *delete_fn, int *keyval,
                          void *extra_state)
{
    return plait_c_comm_create_keyval(copy_fn, delete_fn, keyval, extra_state);
}

int plait_c_attr_put(struct plait_comm *comm, int keyval, void *attribute_val)
{
    return plait_c_comm_set_attr(comm, keyval, attribute_val);
}

int plait_c_attr_get(struct plait_comm *comm, int keyval, void *attribute_val, int *flag)
{
    return plait_c_comm_get_attr(comm, keyval, attribute_val, flag);
}
