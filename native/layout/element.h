/* What a predefined datatype holds: how its values are stored, and which operations they allow. */
#ifndef PLAIT_LAYOUT_ELEMENT_H
#define PLAIT_LAYOUT_ELEMENT_H

#include <float.h>
#include <stdint.h>

#if LDBL_MANT_DIG == 113
typedef long double plait_quad;
#else
typedef __float128 plait_quad;
#endif

/* Fortran's REAL*2 can be sent anywhere, but is reduced only where C has the type too. */
#ifdef __FLT16_MAX__
#define PLAIT_HAVE_HALF 1
#endif

/* Zeroes the bytes that a long double leaves unused, so that equal results have equal bits. */
#if __has_builtin(__builtin_clear_padding)
#define plait_clear_padding(pointer) __builtin_clear_padding(pointer)
#else
#define plait_clear_padding(pointer) ((void)(pointer))
#endif

enum plait_format {
    PLAIT_FORMAT_I8,
    PLAIT_FORMAT_I16,
    PLAIT_FORMAT_I32,
    PLAIT_FORMAT_I64,
    PLAIT_FORMAT_I128,
    PLAIT_FORMAT_U8,
    PLAIT_FORMAT_U16,
    PLAIT_FORMAT_U32,
    PLAIT_FORMAT_U64,
    PLAIT_FORMAT_HALF,
    PLAIT_FORMAT_FLOAT,
    PLAIT_FORMAT_DOUBLE,
    PLAIT_FORMAT_EXTENDED, /* long double */
    PLAIT_FORMAT_QUAD,
};

/* The standard's groups of datatypes for reductions, as bits. */
enum plait_family {
    PLAIT_FAMILY_TEXT = 0, /* takes no predefined operation */
    PLAIT_FAMILY_C_INTEGER = 1,
    PLAIT_FAMILY_INTEGER = 2, /* Fortran's */
    PLAIT_FAMILY_REAL = 4,
    PLAIT_FAMILY_COMPLEX = 8, /* two values of the format */
    PLAIT_FAMILY_LOGICAL = 16,
    PLAIT_FAMILY_BYTE = 32,
    PLAIT_FAMILY_PAIR = 64, /* a value of the format, and an index */
};

#endif
