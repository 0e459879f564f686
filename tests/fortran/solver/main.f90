! A Jacobi solver whose sweeps are in other files. The argument is the number of steps.
program main
  use sweeps
  implicit none
  integer, parameter :: n = 16
  real(8), allocatable :: u(:, :), v(:, :)
  real(8) :: want(0:n + 1, 0:n + 1), change
  character(8) :: word
  integer :: steps, step, clock

  call get_command_argument(1, word)
  read (word, *) steps
  allocate(u(0:n + 1, 0:n + 1), source=0d0)
  allocate(source(n, n), source=1d0)
  u(0, :) = 5
  v = u
  want = u
  weight = 0.25
  do step = 1, steps
    call sweep(u, v, change)
    u = v
    call system_clock(clock)
    write (word, '(f8.3)') change
  end do
  do step = 1, steps
    want(1:n, 1:n) = (want(:n - 1, 1:n) + want(2:, 1:n) + want(1:n, :n - 1) + want(1:n, 2:))/4 + 1
  end do
  if (maxval(abs(u - want)) > 1e-10) error stop 1
  print '(a)', 'PASS'
end program
