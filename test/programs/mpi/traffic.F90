! The sentinels, statuses and indices of each Fortran binding, on two ranks.
program traffic
#if defined(F08)
  use mpi_f08
#elif defined(MODULE)
  use mpi
#endif
  implicit none
#if defined(F08)
  type(MPI_Request) :: requests(4)
  type(MPI_Comm) :: reversed
  type(MPI_Status) :: status
#else
#if !defined(MODULE)
  include 'mpif.h'
#endif
  integer :: requests(4), reversed, status(MPI_STATUS_SIZE)
#endif
  integer :: rank, error, i, which, done, indices(4), length, provided
  integer :: sent(100), counts(2), places(2), junk(2)
  integer, volatile :: got(200)
  character(len=MPI_MAX_OBJECT_NAME) :: name

  call MPI_Init_thread(MPI_THREAD_FUNNELED, provided, error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed, error)
  call MPI_Comm_set_name(reversed, 'backwards', error)
  call MPI_Comm_get_name(reversed, name, length, error)
  sent = rank

  ! To the other rank, each time: 12 bytes, and then 20 and 28.
  call MPI_Sendrecv(sent, 3, MPI_INTEGER, rank, 0, got, 100, MPI_INTEGER, MPI_ANY_SOURCE, 0, &
                    reversed, MPI_STATUS_IGNORE, error)
  call post()
  call MPI_Waitall(4, requests, MPI_STATUSES_IGNORE, error)
  call post()
  do i = 1, 4
    call MPI_Waitany(4, requests, which, status, error)
  end do
  call post()
  i = 0
  do while (i < 4)
    call MPI_Waitsome(4, requests, done, indices, MPI_STATUSES_IGNORE, error)
    i = i + done
  end do

  counts = [2 + rank, 3 + rank]
  places = [0, 50]
  junk = 40
  call MPI_Alltoallv(MPI_IN_PLACE, junk, junk, MPI_REAL8, got, counts, places, MPI_INTEGER, &
                     MPI_COMM_WORLD, error)
  if (rank == 0 .and. MPI_Wtime() >= 0 .and. MPI_Wtick() < 1) print '(a)', name(1:length)
  call MPI_Finalize(error)
contains
  subroutine post()
    call MPI_Irecv(got, 100, MPI_INTEGER, rank, 1, reversed, requests(1), error)
    call MPI_Isend(sent, 5, MPI_INTEGER, rank, 1, reversed, requests(2), error)
    call MPI_Isend(sent, 7, MPI_INTEGER, rank, 2, reversed, requests(3), error)
    call MPI_Irecv(got(101:), 100, MPI_INTEGER, rank, 2, reversed, requests(4), error)
  end subroutine
end program
