/** The part of MPJ Express's buffer layer that a program needs to call {@code Comm.Pack}. */
package mpjbuf;
