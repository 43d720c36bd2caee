! test: ranks=2 sources=assertions.f90 over=shm,tcp
! What windows, files, sessions and spawns need of Fortran: callbacks, addresses, arrays of strings.
! The hosts of a bed leave no slot free for the children.
module services
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use assertions
  implicit none
  integer(MPI_ADDRESS_KIND), parameter :: wide = 2_MPI_ADDRESS_KIND**40
  integer(MPI_ADDRESS_KIND) :: deleted = 0
  integer :: heard = MPI_SUCCESS, me
  type(MPI_Win) :: win
contains
  subroutine on_window(window, code)
    type(MPI_Win) :: window
    integer :: code
    if (window == win) heard = code
  end subroutine

  subroutine on_file(file, code)
    type(MPI_File) :: file
    integer :: code
    if (file == MPI_FILE_NULL) heard = code
  end subroutine

  subroutine note_deletion(window, keyval, value, extra_state, ierror)
    type(MPI_Win) :: window
    integer :: keyval, ierror
    integer(MPI_ADDRESS_KIND) :: value, extra_state
    if (window == win .and. keyval /= MPI_KEYVAL_INVALID) deleted = value + extra_state
    ierror = MPI_SUCCESS
  end subroutine

  subroutine windows()
    type(c_ptr) :: base
    type(MPI_Errhandler) :: handler
    integer(MPI_ADDRESS_KIND) :: value
    integer, pointer :: cells(:)
    integer :: keyval, ierror
    logical :: found
    call MPI_Win_allocate(16_MPI_ADDRESS_KIND, 4_MPI_ADDRESS_KIND, MPI_INFO_NULL, MPI_COMM_WORLD, base, win)
    call c_f_pointer(base, cells, [4])
    call MPI_Win_get_attr(win, MPI_WIN_BASE, value, found)
    call check(found .and. value == transfer(base, value), 'MPI_WIN_BASE')
    call MPI_Win_get_attr(win, MPI_WIN_DISP_UNIT, value, found)
    call check(found .and. value == 4, 'MPI_WIN_DISP_UNIT')
    call MPI_Win_create_errhandler(on_window, handler)
    call MPI_Win_set_errhandler(win, handler)
    call MPI_Errhandler_free(handler)
    call MPI_Win_fence(0, win)
    call MPI_Put(cells(::2), 3, MPI_INTEGER, me, 0_MPI_ADDRESS_KIND, 3, MPI_INTEGER, win, ierror)
    call check(ierror == MPI_ERR_BUFFER .and. heard == ierror, 'a count beyond the section')
    call MPI_Win_fence(MPI_MODE_NOSUCCEED, win)
    call MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, note_deletion, keyval, wide)
    call MPI_Win_set_attr(win, keyval, wide)
    call MPI_Win_free_keyval(keyval)
    call MPI_Win_free(win)
    call check(deleted == 2 * wide, 'deleting a window''s attribute')
  end subroutine

  subroutine four_bytes(datatype, extent, extra_state, ierror)
    type(MPI_Datatype) :: datatype
    integer(MPI_ADDRESS_KIND) :: extent, extra_state
    integer :: ierror
    extent = 4
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER .and. extra_state == wide)
  end subroutine

  subroutine negate(userbuf, datatype, count, filebuf, position, extra_state, ierror)
    type(c_ptr), value :: userbuf, filebuf
    type(MPI_Datatype) :: datatype
    integer :: count, ierror
    integer(MPI_OFFSET_KIND) :: position
    integer(MPI_ADDRESS_KIND) :: extra_state
    integer, pointer :: given(:), stored(:)
    call c_f_pointer(userbuf, given, [position + count])
    call c_f_pointer(filebuf, stored, [count])
    stored = -given(position + 1:)
    ierror = merge(MPI_SUCCESS, MPI_ERR_TYPE, datatype == MPI_INTEGER .and. extra_state == wide)
  end subroutine

  subroutine files()
    type(MPI_File) :: file
    type(MPI_Errhandler) :: handler
    type(MPI_Datatype) :: etype, filetype
    character(MPI_MAX_DATAREP_STRING) :: name
    integer(MPI_OFFSET_KIND) :: start
    integer :: values(6), ierror
    call MPI_File_create_errhandler(on_file, handler)
    call MPI_File_set_errhandler(MPI_FILE_NULL, handler)
    call MPI_Errhandler_free(handler)
    call MPI_File_delete('absent', MPI_INFO_NULL, ierror)
    call check(heard == MPI_ERR_NO_SUCH_FILE, 'the handler of MPI_FILE_NULL')
    call MPI_Register_datarep('negated ', MPI_CONVERSION_FN_NULL, negate, four_bytes, wide)
    call MPI_File_open(MPI_COMM_WORLD, ' scratch ', MPI_MODE_CREATE + MPI_MODE_RDWR + MPI_MODE_DELETE_ON_CLOSE, &
                       MPI_INFO_NULL, file)
    call MPI_File_set_view(file, 12_MPI_OFFSET_KIND * me, MPI_INTEGER, MPI_INTEGER, 'negated', MPI_INFO_NULL)
    call MPI_File_get_view(file, start, etype, filetype, name)
    call check(start == 12 * me .and. etype == MPI_INTEGER .and. name == 'negated', 'the view')
    values = [1, 2, 3, 4, 5, 6]
    call MPI_File_write(file, values(::2), 3, MPI_INTEGER, MPI_STATUS_IGNORE)
    call MPI_File_read_at(file, 0_MPI_OFFSET_KIND, values(6:2:-2), 3, MPI_INTEGER, MPI_STATUS_IGNORE)
    call check(all(values == [1, -5, 3, -3, 5, -1]), 'a representation')
    call MPI_File_close(file)
  end subroutine

  subroutine sessions()
    type(MPI_Session) :: session
    character(40) :: name
    integer :: length
    call MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, session)
    length = 0
    name = 'unchanged'
    call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, name)
    call check(name == 'unchanged', 'asking for the length of a name')
    call MPI_Session_get_nth_pset(session, MPI_INFO_NULL, 0, length, name)
    call check(name(:6) == 'mpi://' .and. len_trim(name) == length, 'the name of a process set')
    call MPI_Session_finalize(session)
  end subroutine

  ! Each child sends its arguments, joined, to rank 0.
  subroutine expect(children, arguments)
    type(MPI_Comm), intent(inout) :: children
    character(*), intent(in) :: arguments(:)
    character(40) :: got
    integer :: i
    do i = 1, merge(size(arguments), 0, me == 0)
      call MPI_Recv(got, len(got), MPI_CHARACTER, i - 1, 0, children, MPI_STATUS_IGNORE)
      call check(got == arguments(i), 'the arguments ' // got)
    end do
    call MPI_Comm_disconnect(children)
  end subroutine

  subroutine spawns()
    character(1000) :: program
    character(6) :: words(2, 3)
    type(MPI_Comm) :: children
    integer :: codes(2)
    call get_command_argument(0, program)
    ! Only the root's arrays have an end.
    words = 'junk'
    if (me == 0) words = reshape(['  a b ', 'c     ', 'd     ', '      ', '      ', 'unread'], [2, 3])
    call MPI_Comm_spawn_multiple(merge(2, huge(0), me == 0), [program, program], words, [1, 1], &
                                 [MPI_INFO_NULL, MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, codes)
    call check(all(codes == MPI_SUCCESS), 'the codes')
    call expect(children, ['/a b/d', '/c    '])
    call MPI_Comm_spawn(program, words(2, :), 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE)
    call expect(children, ['/c'])
    call MPI_Comm_spawn(program, MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, MPI_COMM_WORLD, children, MPI_ERRCODES_IGNORE)
    call expect(children, [' '])
    call MPI_Comm_spawn_multiple(1, [program], MPI_ARGVS_NULL, [1], [MPI_INFO_NULL], 0, MPI_COMM_WORLD, children, &
                                 MPI_ERRCODES_IGNORE)
    call expect(children, [' '])
  end subroutine

  subroutine be_a_child(parent)
    type(MPI_Comm), intent(inout) :: parent
    character(40) :: joined, word
    integer :: i
    joined = ''
    do i = 1, command_argument_count()
      call get_command_argument(i, word)
      joined = trim(joined) // '/' // trim(word)
    end do
    call MPI_Send(joined, len(joined), MPI_CHARACTER, 0, 0, parent)
    call MPI_Comm_disconnect(parent)
  end subroutine
end module

program services_test
  use services
  implicit none
  type(MPI_Comm) :: parent

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, me)
  call MPI_Comm_get_parent(parent)
  if (parent == MPI_COMM_NULL) then
    call windows()
    call files()
    call sessions()
    call spawns()
  else
    call be_a_child(parent)
  end if
  call MPI_Finalize()
end program
