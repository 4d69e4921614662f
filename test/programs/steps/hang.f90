! Each rank waits for a message that the other never sends.
program hang
  use mpi
  implicit none
  integer :: rank, error, requests(2), buffers(2), i

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  do i = 1, 2
    call MPI_Irecv(buffers(i), 1, MPI_INTEGER, 1 - rank, 10 * i + rank, MPI_COMM_WORLD, requests(i), error)
  end do
  call MPI_Barrier(MPI_COMM_WORLD, error)
  open (10, file='hung')
  close (10)
  call MPI_Wait(requests(2), MPI_STATUS_IGNORE, error)
end program
