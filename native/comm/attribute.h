/* Values that a program caches on communicators, datatypes and windows. */
#ifndef PLAIT_COMM_ATTRIBUTE_H
#define PLAIT_COMM_ATTRIBUTE_H

#include <stdint.h>

#include "comm/errhandler.h"
#include "layout/datatype.h"

/* How a caller sees values. One that was set as an integer reaches C as a pointer to it. */
enum plait_attribute_form {
    PLAIT_ATTRIBUTE_POINTER, /* C's void * */
    PLAIT_ATTRIBUTE_ADDRESS, /* Fortran's INTEGER(KIND=MPI_ADDRESS_KIND) */
    PLAIT_ATTRIBUTE_INTEGER, /* Fortran's default INTEGER */
};

/* `handle` is the owner, and values are in the key's `form`. A result other
 * than 0 fails the procedure with that code. */
struct plait_keyval_callbacks {
    int (*copy)(void *state, int handle, int keyval, intptr_t in, intptr_t *out, int *flag);
    int (*delete)(void *state, int handle, int keyval, intptr_t value); /* may be NULL */
    void *state;
    void (*destroy)(void *state); /* may be NULL; not called if creating the key fails */
    enum plait_attribute_form form;
};

/* The `copy` of MPI_COMM_DUP_FN and its relatives. That of MPI_COMM_NULL_COPY_FN is NULL. */
int plait_keyval_dup_fn(void *state, int handle, int keyval, intptr_t in, intptr_t *out, int *flag);

/* These also serve MPI_Keyval_create, MPI_Attr_put and the other old names. */
int plait_comm_create_keyval(const struct plait_keyval_callbacks *callbacks, int *comm_keyval);
int plait_comm_free_keyval(int *comm_keyval);
int plait_comm_set_attr(struct plait_comm *comm, int comm_keyval, intptr_t attribute_val,
                        enum plait_attribute_form form);
int plait_comm_get_attr(struct plait_comm *comm, int comm_keyval, intptr_t *attribute_val,
                        int *flag, enum plait_attribute_form form);
int plait_comm_delete_attr(struct plait_comm *comm, int comm_keyval);

int plait_datatype_create_keyval(const struct plait_keyval_callbacks *callbacks, int *type_keyval);
int plait_datatype_free_keyval(int *type_keyval);
int plait_datatype_set_attr(struct plait_datatype *datatype, int type_keyval,
                            intptr_t attribute_val, enum plait_attribute_form form);
int plait_datatype_get_attr(struct plait_datatype *datatype, int type_keyval,
                            intptr_t *attribute_val, int *flag, enum plait_attribute_form form);
int plait_datatype_delete_attr(struct plait_datatype *datatype, int type_keyval);

/* How a window starts. */
struct plait_attribute_window {
    struct plait_errhandler_owner head;
    struct plait_attribute *attributes;
};

#define PLAIT_ATTRIBUTE_ASSERT_PLACE(type)                                                         \
    _Static_assert(offsetof(struct type, attributes) ==                                            \
                       offsetof(struct plait_attribute_window, attributes),                        \
                   "attributes must follow errhandler")

int plait_win_create_keyval(const struct plait_keyval_callbacks *callbacks, int *win_keyval);
int plait_win_free_keyval(int *win_keyval);
int plait_win_set_attr(struct plait_win *win, int win_keyval, intptr_t attribute_val,
                       enum plait_attribute_form form);
int plait_win_get_attr(struct plait_win *win, int win_keyval, intptr_t *attribute_val, int *flag,
                       enum plait_attribute_form form);
int plait_win_delete_attr(struct plait_win *win, int win_keyval);

/* Gives a new window MPI_WIN_BASE and the rest. plait_attribute_delete_all frees them. */
int plait_win_predefine_attributes(struct plait_win *win, void *base, int64_t size,
                                   int64_t disp_unit, int flavor, int model);

/* MPI_Type_dup and MPI_Type_free: the layout's functions, and the attributes' callbacks. */
int plait_datatype_dup_with_attributes(struct plait_datatype *oldtype,
                                       struct plait_datatype **newtype);
int plait_datatype_free_with_attributes(struct plait_datatype **datatype);

/* Sets what a predefined key such as MPI_TAG_UB gives, on every communicator. */
void plait_attribute_predefine(int keyval, int value);

/* Runs the copy callbacks of `owner`'s list, oldest first. On a fault `to` is left empty. */
int plait_attribute_copy_all(const struct plait_object *owner, struct plait_attribute **from,
                             const struct plait_object *heir, struct plait_attribute **to);

/* Runs the delete callbacks, newest first, and stops at one that fails. */
int plait_attribute_delete_all(const struct plait_object *owner, struct plait_attribute **list);

/* The same, for every predefined datatype. */
int plait_attribute_clear_predefined_datatypes(void);

#endif
