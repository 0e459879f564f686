! Two ranks share a rod. Each computes its interior while its halo is on the way, and the arrays
! have no attribute that says so.
program halo
  implicit none
  include 'mpif.h'
  integer, parameter :: n = 12, rows = 8, steps = 9
  real(8), allocatable :: u(:, :), v(:, :)
  real(8) :: whole(rows, 0:2*n + 1)
  integer :: rank, other, edge, ghost, requests(2), statuses(MPI_STATUS_SIZE, 2), code, step, i, j
  logical :: is_done

  call MPI_Init(code)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, code)
  other = 1 - rank
  edge = merge(n, 1, rank == 0)
  ghost = merge(n + 1, 0, rank == 0)
  whole = reshape([(mod(7*i, 11), i = 1, size(whole))], shape(whole))
  allocate(u(rows, 0:n + 1), v(rows, 0:n + 1))
  u(:, :) = whole(:, rank*n:rank*n + n + 1)
  u(:, ghost) = -99

  do step = 1, steps
    call MPI_Irecv(u(1, ghost), rows, MPI_DOUBLE_PRECISION, other, step, MPI_COMM_WORLD, requests(1), code)
    call MPI_Isend(u(1, edge), rows, MPI_DOUBLE_PRECISION, other, step, MPI_COMM_WORLD, requests(2), code)
    do concurrent (j = 1:n, i = 1:rows, j /= edge)
      v(i, j) = (u(i, j - 1) + u(i, j + 1))/2
    end do
    ! This writes the array that the receive writes.
    do concurrent (j = 3:n - 2, i = 1:rows)
      u(i, j) = v(i, j)
    end do
    call MPI_Test(requests(1), is_done, statuses, code)
    call MPI_Waitall(2, requests, statuses, code)
    do concurrent (i = 1:rows)
      v(i, edge) = (u(i, edge - 1) + u(i, edge + 1))/2
    end do
    u(:, 1:n) = v(:, 1:n)
    whole(:, 1:2*n) = (whole(:, 0:2*n - 1) + whole(:, 2:))/2
  end do
  if (any(u(:, 1:n) /= whole(:, rank*n + 1:rank*n + n))) error stop 1
  print '(a)', 'PASS'
  call MPI_Finalize(code)
end program
