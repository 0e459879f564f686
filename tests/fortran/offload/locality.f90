! LOCAL, LOCAL_INIT, BLOCK, and variables with no locality specifier.
program locality
  implicit none
  type :: pair
    real :: first, second
  end type
  integer, parameter :: n = 500
  real :: a(n), b(n), row(3), work(4), table(200), edges(2), t
  real, target :: aimed(n)
  real, pointer :: p
  type(pair) :: both
  integer :: i, j, seed, found, grid(0:30, 30)
  logical :: is_seen

  seed = 10
  t = -1
  row = [1, 2, 3]
  do concurrent (i = 1:n) local(t, work) local_init(seed, row)
    seed = seed + i
    row(mod(i, 3) + 1) = 0
    work = i
    t = sum(row) + work(2)
    block
      real :: halves(2)
      halves = t/2
      a(i) = seed + sum(halves)
    end block
  end do
  if (seed /= 10 .or. t /= -1 .or. any(row /= [1, 2, 3])) error stop 1
  if (any(a /= [(10 + 2*i + 5 - mod(i, 3), i = 1, n)])) error stop 2

  ! Each iteration defines these before it uses them.
  do concurrent (i = 1:n)
    t = 2*i
    do j = 1, 4
      work(j) = t + j
    end do
    do j = 1, 200
      table(j) = i + j
    end do
    both = pair(work(mod(i, 4) + 1), table(mod(i, 200) + 1))
    call swap(both, row)
    b(i) = both%first - both%second + row(2)
  end do
  if (any(b /= [(i + mod(i, 200) - 2*i - mod(i, 4) + 2*i + mod(i, 4) + 1, i = 1, n)])) error stop 3

  ! One iteration alone defines these, so they keep its values.
  found = 0
  is_seen = .false.
  edges = 0
  do concurrent (i = 1:n)
    if (a(i) == a(123)) found = i
    if (i > 400) is_seen = .true.
    if (i == 1) edges(1) = a(i)
    if (i == n) edges(2) = a(i)
  end do
  if (found /= 123 .or. .not. is_seen .or. any(edges /= [a(1), a(n)])) error stop 4

  grid = 1
  do concurrent (j = 1:30, i = 1:30)
    if (i == 1) grid(0, j) = grid(1, j) + j
  end do
  if (any(grid(0, :) /= [(1 + j, j = 1, 30)])) error stop 5

  do concurrent (i = 1:n) local(p)
    p => aimed(i)
    p = i
  end do
  if (sum(aimed) /= n*(n + 1)/2) error stop 6

  call columns(7)
  if (any(b /= [(2*7*i + 7*8, i = 1, n)])) error stop 7
  print '(a)', 'PASS'
contains
  ! Arrays whose size is known only at run time, but is the same in each iteration.
  subroutine columns(m)
    integer, intent(in) :: m
    real :: column(m)
    do concurrent (i = 1:n) local(column, j)
      do j = 1, m
        column(j) = i + j
      end do
      b(i) = sum(doubled(column))
    end do
  end subroutine

  pure function doubled(x) result(y)
    real, intent(in) :: x(:)
    real :: y(size(x)), reversed(size(x))
    reversed = x(size(x):1:-1)
    y = x + reversed
  end function

  pure subroutine swap(two, copy)
    type(pair), intent(inout) :: two
    real, intent(out) :: copy(3)
    two = pair(two%second, two%first)
    copy = two%second
  end subroutine
end program
