/* The predefined datatypes: the named ones, and those that stand for Fortran's kinds. */
#include <limits.h>
#include <stdlib.h>

#include "base/error.h"
#include "layout/construct.h"

_Static_assert(sizeof(long) == 8 && sizeof(wchar_t) == 4 && sizeof(long double) == 16,
               "the table of datatypes is for 64-bit Linux");

#define PLAIT_FORMAT_CHAR (CHAR_MIN < 0 ? PLAIT_FORMAT_I8 : PLAIT_FORMAT_U8)

/* Names are arrays, not pointers, so that loading the library relocates nothing here. */
#define BASIC(name, format, family, external_size)                                                 \
    {                                                                                              \
        "MPI_" #name, PLAIT_##name, PLAIT_FORMAT_##format, PLAIT_FAMILY_##family, external_size    \
    }
#define PAIR(name, value, index)                                                                   \
    {                                                                                              \
        "MPI_" #name, PLAIT_##name, PLAIT_##value, PLAIT_##index                                   \
    }

static const struct basic {
    char name[28];
    uint16_t handle;
    uint8_t format, family;
    uint8_t external_size; /* 0 where it is the native size */
} basics[] = {
    BASIC(AINT, I64, C_INTEGER, 0),
    BASIC(COUNT, I64, C_INTEGER, 0),
    BASIC(OFFSET, I64, C_INTEGER, 0),
    BASIC(PACKED, U8, TEXT, 0),
    BASIC(BYTE, U8, BYTE, 0),
    BASIC(CHAR, CHAR, C_INTEGER, 0),
    BASIC(SIGNED_CHAR, I8, C_INTEGER, 0),
    BASIC(UNSIGNED_CHAR, U8, C_INTEGER, 0),
    BASIC(WCHAR, U32, TEXT, 2),
    BASIC(SHORT, I16, C_INTEGER, 0),
    BASIC(INT, I32, C_INTEGER, 0),
    BASIC(LONG, I64, C_INTEGER, 4),
    {"MPI_LONG_LONG_INT", PLAIT_LONG_LONG, PLAIT_FORMAT_I64, PLAIT_FAMILY_C_INTEGER, 0},
    BASIC(UNSIGNED_SHORT, U16, C_INTEGER, 0),
    BASIC(UNSIGNED, U32, C_INTEGER, 0),
    BASIC(UNSIGNED_LONG, U64, C_INTEGER, 4),
    BASIC(UNSIGNED_LONG_LONG, U64, C_INTEGER, 0),
    BASIC(INT8_T, I8, C_INTEGER, 0),
    BASIC(UINT8_T, U8, C_INTEGER, 0),
    BASIC(INT16_T, I16, C_INTEGER, 0),
    BASIC(UINT16_T, U16, C_INTEGER, 0),
    BASIC(INT32_T, I32, C_INTEGER, 0),
    BASIC(UINT32_T, U32, C_INTEGER, 0),
    BASIC(INT64_T, I64, C_INTEGER, 0),
    BASIC(UINT64_T, U64, C_INTEGER, 0),
    BASIC(FLOAT, FLOAT, REAL, 0),
    BASIC(DOUBLE, DOUBLE, REAL, 0),
    BASIC(LONG_DOUBLE, EXTENDED, REAL, 0),
    BASIC(C_BOOL, I8, LOGICAL, 0),
    {"MPI_C_COMPLEX", PLAIT_C_FLOAT_COMPLEX, PLAIT_FORMAT_FLOAT, PLAIT_FAMILY_COMPLEX, 0},
    BASIC(C_DOUBLE_COMPLEX, DOUBLE, COMPLEX, 0),
    BASIC(C_LONG_DOUBLE_COMPLEX, EXTENDED, COMPLEX, 0),
    BASIC(CXX_BOOL, I8, LOGICAL, 0),
    BASIC(CXX_FLOAT_COMPLEX, FLOAT, COMPLEX, 0),
    BASIC(CXX_DOUBLE_COMPLEX, DOUBLE, COMPLEX, 0),
    BASIC(CXX_LONG_DOUBLE_COMPLEX, EXTENDED, COMPLEX, 0),
    BASIC(CHARACTER, U8, TEXT, 0),
    BASIC(LOGICAL, I32, LOGICAL, 0),
    BASIC(INTEGER, I32, INTEGER, 0),
    BASIC(REAL, FLOAT, REAL, 0),
    BASIC(DOUBLE_PRECISION, DOUBLE, REAL, 0),
    BASIC(COMPLEX, FLOAT, COMPLEX, 0),
    BASIC(DOUBLE_COMPLEX, DOUBLE, COMPLEX, 0),
    BASIC(LOGICAL1, I8, LOGICAL, 0),
    BASIC(LOGICAL2, I16, LOGICAL, 0),
    BASIC(LOGICAL4, I32, LOGICAL, 0),
    BASIC(LOGICAL8, I64, LOGICAL, 0),
    BASIC(LOGICAL16, I128, LOGICAL, 0),
    BASIC(INTEGER1, I8, INTEGER, 0),
    BASIC(INTEGER2, I16, INTEGER, 0),
    BASIC(INTEGER4, I32, INTEGER, 0),
    BASIC(INTEGER8, I64, INTEGER, 0),
    BASIC(INTEGER16, I128, INTEGER, 0),
    BASIC(REAL2, HALF, REAL, 0),
    BASIC(REAL4, FLOAT, REAL, 0),
    BASIC(REAL8, DOUBLE, REAL, 0),
    BASIC(REAL16, QUAD, REAL, 0),
    BASIC(COMPLEX4, HALF, COMPLEX, 0),
    BASIC(COMPLEX8, FLOAT, COMPLEX, 0),
    BASIC(COMPLEX16, DOUBLE, COMPLEX, 0),
    BASIC(COMPLEX32, QUAD, COMPLEX, 0),
};

static const struct pair {
    char name[24];
    uint16_t handle, value, index;
} pairs[] = {
    PAIR(FLOAT_INT, FLOAT, INT),      PAIR(DOUBLE_INT, DOUBLE, INT),
    PAIR(LONG_INT, LONG, INT),        PAIR(2INT, INT, INT),
    PAIR(SHORT_INT, SHORT, INT),      PAIR(LONG_DOUBLE_INT, LONG_DOUBLE, INT),
    PAIR(2REAL, REAL, REAL),          PAIR(2DOUBLE_PRECISION, DOUBLE_PRECISION, DOUBLE_PRECISION),
    PAIR(2INTEGER, INTEGER, INTEGER),
};

static const uint8_t format_sizes[] = {
    [PLAIT_FORMAT_I8] = 1,        [PLAIT_FORMAT_I16] = 2,   [PLAIT_FORMAT_I32] = 4,
    [PLAIT_FORMAT_I64] = 8,       [PLAIT_FORMAT_I128] = 16, [PLAIT_FORMAT_U8] = 1,
    [PLAIT_FORMAT_U16] = 2,       [PLAIT_FORMAT_U32] = 4,   [PLAIT_FORMAT_U64] = 8,
    [PLAIT_FORMAT_HALF] = 2,      [PLAIT_FORMAT_FLOAT] = 4, [PLAIT_FORMAT_DOUBLE] = 8,
    [PLAIT_FORMAT_EXTENDED] = 16, [PLAIT_FORMAT_QUAD] = 16,
};

static struct plait_datatype basic_types[plait_countof(basics)];

static struct pair_type {
    struct plait_datatype type;
    struct plait_part parts[2];
    struct plait_node node; /* used where padding parts the value from the index */
    struct plait_field fields[2];
} pair_types[plait_countof(pairs)];

static void describe_basic(struct plait_datatype *type, enum plait_format format,
                           enum plait_family family)
{
    int alignment = format_sizes[format];
    int size = family == PLAIT_FAMILY_COMPLEX ? 2 * alignment : alignment;
    *type = (struct plait_datatype){.size = size,
                                    .committed = true,
                                    .dense = true,
                                    .alignment = alignment,
                                    .extent = size,
                                    .true_extent = size,
                                    .shape.size = size,
                                    .elements = 1,
                                    .external_size = size,
                                    .element = type,
                                    .operand = type,
                                    .format = format,
                                    .family = family,
                                    .combiner = PLAIT_COMBINER_NAMED};
}

/* Lays the pair out as C lays out a struct of the two. */
static void describe_pair(struct pair_type *pair, struct plait_datatype *value,
                          struct plait_datatype *index)
{
    struct plait_datatype *type = &pair->type;
    int64_t widest = value->size > index->size ? value->size : index->size;
    pair->parts[0] = (struct plait_part){value, 1};
    pair->parts[1] = (struct plait_part){index, 1};
    *type = (struct plait_datatype){.size = value->size + index->size,
                                    .alignment = (int)widest,
                                    .extent = 2 * widest,
                                    .true_extent = widest + index->size,
                                    .shape.size = value->size + index->size,
                                    .parts = pair->parts,
                                    .part_count = 2,
                                    .format = value->format,
                                    .family = PLAIT_FAMILY_PAIR,
                                    .combiner = PLAIT_COMBINER_NAMED};
    if (value->size < widest) {
        pair->fields[0] = (struct plait_field){{0, value->size, NULL}, 0};
        pair->fields[1] = (struct plait_field){{widest, index->size, NULL}, value->size};
        pair->node = (struct plait_node){.kind = PLAIT_NODE_STRUCT,
                                         .references = 1,
                                         .count = 2,
                                         .runs = 2,
                                         .fields = pair->fields};
        type->shape.node = &pair->node;
    }
    plait_datatype_sum_parts(type);
    type->operand = type;
    plait_datatype_commit(&type);
}

__attribute__((constructor)) static void predefine_datatypes(void)
{
    for (size_t i = 0; i < plait_countof(basics); i++) {
        struct plait_datatype *type = &basic_types[i];
        describe_basic(type, basics[i].format, basics[i].family);
        if (basics[i].external_size)
            type->external_size = basics[i].external_size;
        type->name = basics[i].name;
        plait_object_predefine(&type->object, PLAIT_KIND_DATATYPE, basics[i].handle);
    }
    for (size_t i = 0; i < plait_countof(pairs); i++) {
        struct plait_datatype *type = &pair_types[i].type;
        describe_pair(&pair_types[i], plait_datatype_find(pairs[i].value),
                      plait_datatype_find(pairs[i].index));
        type->name = pairs[i].name;
        plait_object_predefine(&type->object, PLAIT_KIND_DATATYPE, pairs[i].handle);
    }
}

int plait_datatype_get_value_index(struct plait_datatype *value_type,
                                   struct plait_datatype *index_type,
                                   struct plait_datatype **pair_type)
{
    *pair_type = NULL;
    for (size_t i = 0; i < plait_countof(pairs); i++)
        if (pairs[i].value == value_type->object.index &&
            pairs[i].index == index_type->object.index)
            *pair_type = &pair_types[i].type;
    return PLAIT_OK;
}

int plait_datatype_match_size(int typeclass, int size, struct plait_datatype **datatype)
{
    static const struct {
        int typeclass;
        char sizes[20];
        uint16_t handles[5];
    } classes[] = {
        {PLAIT_TYPECLASS_INTEGER,
         "1, 2, 4, 8 or 16",
         {PLAIT_INTEGER1, PLAIT_INTEGER2, PLAIT_INTEGER4, PLAIT_INTEGER8, PLAIT_INTEGER16}},
        {PLAIT_TYPECLASS_REAL,
         "2, 4, 8 or 16",
         {PLAIT_REAL2, PLAIT_REAL4, PLAIT_REAL8, PLAIT_REAL16}},
        {PLAIT_TYPECLASS_COMPLEX,
         "4, 8, 16 or 32",
         {PLAIT_COMPLEX4, PLAIT_COMPLEX8, PLAIT_COMPLEX16, PLAIT_COMPLEX32}},
    };
    for (size_t i = 0; i < plait_countof(classes); i++) {
        if (classes[i].typeclass != typeclass)
            continue;
        for (size_t k = 0; k < plait_countof(classes[i].handles); k++) {
            struct plait_datatype *type = plait_datatype_find(classes[i].handles[k]);
            if (type && type->size == size) {
                *datatype = type;
                return PLAIT_OK;
            }
        }
        return plait_fail(PLAIT_ERR_ARG, "size is %d; in this typeclass it must be %s", size,
                          classes[i].sizes);
    }
    return plait_fail(PLAIT_ERR_ARG,
                      "typeclass is %d; it must be MPI_TYPECLASS_INTEGER, MPI_TYPECLASS_REAL or "
                      "MPI_TYPECLASS_COMPLEX",
                      typeclass);
}

/* A datatype made for one precision and range. It lasts as long as the process. */
static struct kind_type {
    struct plait_datatype type;
    int64_t arguments[2]; /* p and r */
    struct kind_type *next;
} * kind_types;

static int find_kind_type(int combiner, int p, int r, enum plait_format format,
                          enum plait_family family, struct plait_datatype **newtype)
{
    struct kind_type *kind = kind_types;
    while (kind &&
           (kind->type.combiner != combiner || kind->arguments[0] != p || kind->arguments[1] != r))
        kind = kind->next;
    if (!kind) {
        kind = malloc(sizeof *kind);
        if (!kind)
            return plait_fail(PLAIT_ERR_NO_MEM, "no memory for a datatype");
        *kind = (struct kind_type){.arguments = {p, r}, .next = kind_types};
        describe_basic(&kind->type, format, family);
        bool has_precision = family != PLAIT_FAMILY_INTEGER;
        kind->type.combiner = combiner;
        kind->type.arguments = has_precision ? kind->arguments : kind->arguments + 1;
        kind->type.argument_counts[PLAIT_LIST_INTEGERS] = has_precision ? 2 : 1;
        int error = plait_object_register(&kind->type.object, PLAIT_KIND_DATATYPE, NULL);
        if (error) {
            free(kind);
            return error;
        }
        plait_object_give(&kind->type.object);
        kind_types = kind;
    }
    *newtype = &kind->type;
    return PLAIT_OK;
}

/* Chooses as SELECTED_REAL_KIND does. MPI_UNDEFINED is negative, so it asks for nothing. */
static int find_floating_type(int combiner, int p, int r, enum plait_family family,
                              struct plait_datatype **newtype)
{
    static const struct {
        int precision, range;
        enum plait_format format;
    } kinds[] = {{6, 37, PLAIT_FORMAT_FLOAT},
                 {15, 307, PLAIT_FORMAT_DOUBLE},
                 {LDBL_DIG, -LDBL_MIN_10_EXP, PLAIT_FORMAT_EXTENDED},
                 {33, 4931, PLAIT_FORMAT_QUAD}};
    if (p == PLAIT_UNDEFINED && r == PLAIT_UNDEFINED)
        return plait_fail(PLAIT_ERR_ARG, "p and r are both MPI_UNDEFINED; give at least one");
    for (size_t i = 0; i < plait_countof(kinds); i++)
        if (p <= kinds[i].precision && r <= kinds[i].range)
            return find_kind_type(combiner, p, r, kinds[i].format, family, newtype);
    return plait_fail(PLAIT_ERR_ARG, "p is %d and r is %d; no real kind exceeds p = 33 or r = 4931",
                      p, r);
}

int plait_datatype_create_f90_real(int p, int r, struct plait_datatype **newtype)
{
    return find_floating_type(PLAIT_COMBINER_F90_REAL, p, r, PLAIT_FAMILY_REAL, newtype);
}

int plait_datatype_create_f90_complex(int p, int r, struct plait_datatype **newtype)
{
    return find_floating_type(PLAIT_COMBINER_F90_COMPLEX, p, r, PLAIT_FAMILY_COMPLEX, newtype);
}

int plait_datatype_create_f90_integer(int r, struct plait_datatype **newtype)
{
    static const int ranges[] = {[PLAIT_FORMAT_I8] = 2,
                                 [PLAIT_FORMAT_I16] = 4,
                                 [PLAIT_FORMAT_I32] = 9,
                                 [PLAIT_FORMAT_I64] = 18,
                                 [PLAIT_FORMAT_I128] = 38};
    for (enum plait_format format = 0; format < plait_countof(ranges); format++)
        if (r <= ranges[format])
            return find_kind_type(PLAIT_COMBINER_F90_INTEGER, 0, r, format, PLAIT_FAMILY_INTEGER,
                                  newtype);
    return plait_fail(PLAIT_ERR_ARG, "r is %d; no integer kind exceeds r = 38", r);
}
