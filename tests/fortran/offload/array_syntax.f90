! Array syntax between kernels runs where its data is. The argument is the number of steps.
program array_syntax
  implicit none
  integer, parameter :: n = 20
  real(8), allocatable, target :: u(:, :), v(:, :), spare(:, :)
  real(8), pointer :: p(:, :), q(:, :)
  real(8) :: fixed(n, n), want(n, n), change, total
  character(8) :: word
  integer :: steps, step, i, j, hot

  steps = 3
  call get_command_argument(1, word)
  if (word /= '') read (word, *) steps
  allocate(u(n, n), v(n, n))
  u = 0
  want = 0
  fixed = 1
  do step = 1, steps
    do concurrent (j = 1:n, i = 1:n)
      v(i, j) = u(i, j)/2 + mod(i*j, 5)
    end do
    change = maxval(abs(u - v))
    total = sum(v) + minval(v) + dot_product(v(:, 1), v(2, :)) + sum(v, mask=v > 1)
    hot = count(v > 2)
    if (any(v < 0) .or. .not. all(v < 99)) error stop 1
    if (any(sum(v*0 + 1, dim=1) /= n)) error stop 4
    u = v
    u = u + fixed
    u(2:n, :) = u(1:n - 1, :)
    u(1, :) = 0
    where (u > 4) u = u - 1
    forall (i = 1:n, j = n:1:-1) u(i, j) = u(j, i)
    fixed = u/8
    u = transpose(u)
    p => u(1:n:2, :)
    q => v(2:n:2, :)
    p = q
    spare = u
    call move_alloc(spare, u)
    call halve_through_temporary(u)
    call check_step
  end do
  if (any(abs(u - want) > 1e-12)) error stop 2
  print '(a)', 'PASS'
contains
  subroutine halve_through_temporary(a)
    real(8), intent(inout) :: a(:, :)
    real(8), allocatable :: half(:, :)
    allocate(half, mold=a)
    do concurrent (j = 1:n, i = 1:n)
      half(i, j) = a(i, j)/2
    end do
    a = half
  end subroutine

  ! The same, element by element.
  subroutine check_step
    real(8), save :: w(n, n), added(n, n) = 1
    real(8) :: most, sums
    integer :: k, l
    most = 0
    sums = 0
    do l = 1, n
      do k = 1, n
        w(k, l) = want(k, l)/2 + mod(k*l, 5)
        most = max(most, abs(w(k, l) - want(k, l)))
        sums = sums + merge(2, 1, w(k, l) > 1)*w(k, l)
      end do
    end do
    sums = sums + minval(w) + dot_product(w(:, 1), w(2, :))
    if (abs(most - change) > 1e-12 .or. abs(sums - total) > 1e-9 .or. hot /= count(w > 2)) error stop 3
    want = eoshift(w + added, -1)
    want = merge(want - 1, want, want > 4)
    added = transpose(want)/8
    want(1:n:2, :) = w(2:n:2, :)
    want = want/2
  end subroutine
end program
