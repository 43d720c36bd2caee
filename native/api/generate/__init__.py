"""Makes the C and Fortran faces from the tables in native/api."""
