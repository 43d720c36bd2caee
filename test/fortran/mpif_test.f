! test: ranks=2 sources=assertions.f90
! mpif.h in fixed form, with the procedures that only old programs call.
      program mpif_test
      use assertions
      implicit none
      include 'mpif.h'
      integer me, ierr, total(1), status(MPI_STATUS_SIZE), got(1)
      integer mine(1), requests(1), counts(2), displs(2), types(2)
      integer both(2)

      call MPI_INIT(ierr)
      call MPI_COMM_RANK(MPI_COMM_WORLD, me, ierr)
      call check(.not. MPI_SUBARRAYS_SUPPORTED, 'no descriptors')
      call check(MPI_WTIME() .le. PMPI_WTIME(), 'functions')
      call MPI_SIZEOF(1d0, got(1), ierr)
      call MPI_SIZEOF(status, total(1), ierr)
      call check(got(1) .eq. 8 .and. total(1) .eq. 4, 'MPI_SIZEOF')
      call MPI_SIZEOF(reshape([(1d0, 2d0)], [1, 1, 1]), got(1), ierr)
      call check(got(1) .eq. 16, 'MPI_SIZEOF of rank 3')
      mine(1) = me + 1
      call MPI_ISEND(mine, 1, MPI_INTEGER, 1 - me, 3, MPI_COMM_WORLD,
     &     requests(1), ierr)
      call MPI_RECV(got, 1, MPI_INTEGER, MPI_ANY_SOURCE, MPI_ANY_TAG,
     &     MPI_COMM_WORLD, status, ierr)
      call MPI_WAITALL(1, requests, MPI_STATUSES_IGNORE, ierr)
      call check(got(1) .eq. 2 - me .and. status(MPI_TAG) .eq. 3, 'p2p')
      call check(all(MPI_STATUSES_IGNORE .eq. 0), 'sentinel untouched')
      total(1) = me + 1
      call MPI_ALLREDUCE(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM,
     &     MPI_COMM_WORLD, ierr)
      call check(total(1) .eq. 3, 'MPI_IN_PLACE')

! In place, the arrays for sending are not read.
      counts = 1
      displs = (/ 0, 4 /)
      types = MPI_INTEGER
      both = 10 * me + (/ 0, 1 /)
      call MPI_ALLTOALLW(MPI_IN_PLACE, got, got, got, both, counts,
     &     displs, types, MPI_COMM_WORLD, ierr)
      call check(all(both .eq. (/ 0, 10 /) + me), 'MPI_ALLTOALLW')

      call old_datatypes()
      call old_attributes()
      call MPI_FINALIZE(ierr)
      end

      subroutine old_datatypes()
      use assertions
      implicit none
      include 'mpif.h'
      integer a(8), at(2), types(2), lengths(2), new, n(3), ierr
      call MPI_ADDRESS(a(3), at(1), ierr)
      call MPI_ADDRESS(a(1), at(2), ierr)
      at = at - at(1)
      types = MPI_INTEGER
      lengths = (/ 3, 1 /)
      call MPI_TYPE_STRUCT(2, lengths, at, types, new, ierr)
      call MPI_TYPE_LB(new, n(1), ierr)
      call MPI_TYPE_UB(new, n(2), ierr)
      call MPI_TYPE_EXTENT(new, n(3), ierr)
      call check(all(n .eq. (/ -8, 12, 20 /)), 'MPI_TYPE_STRUCT')
      call MPI_TYPE_FREE(new, ierr)
      call MPI_TYPE_HVECTOR(2, 1, -16, MPI_INTEGER, new, ierr)
      call MPI_TYPE_LB(new, n(1), ierr)
      call check(n(1) .eq. -16, 'MPI_TYPE_HVECTOR')
      call MPI_TYPE_FREE(new, ierr)
      end

      subroutine old_attributes()
      use assertions
      implicit none
      include 'mpif.h'
      external add_state
      integer keys(2), copy, values(2), ierr
      logical found
      call MPI_KEYVAL_CREATE(add_state, MPI_NULL_DELETE_FN, keys(1),
     &     100, ierr)
      call MPI_ATTR_PUT(MPI_COMM_SELF, keys(1), -7, ierr)
      call MPI_KEYVAL_CREATE(MPI_DUP_FN, MPI_NULL_DELETE_FN, keys(2),
     &     0, ierr)
      call MPI_ATTR_PUT(MPI_COMM_SELF, keys(2), -8, ierr)
      call MPI_COMM_DUP(MPI_COMM_SELF, copy, ierr)
      call MPI_ATTR_GET(copy, keys(2), values(2), found, ierr)
      call MPI_ATTR_GET(copy, keys(1), values(1), found, ierr)
      call check(found .and. all(values .eq. (/ 93, -8 /)), 'copies')
      call MPI_COMM_FREE(copy, ierr)
      end

      subroutine add_state(comm, key, state, in, out, flag, ierr)
      implicit none
      include 'mpif.h'
      integer comm, key, state, in, out, ierr
      logical flag
      out = in + state
      flag = comm .eq. MPI_COMM_SELF .and. key .ne. MPI_KEYVAL_INVALID
      ierr = MPI_SUCCESS
      end
