! Loops whose speed depends on knowing that arrays behind descriptors do not overlap.
module kernels
  implicit none
  type :: particles
    real, allocatable :: x(:), v(:)
    real :: dt
  end type
  real, allocatable :: weights(:)
  real :: gain = 0.5
contains
  subroutine smooth(to, from)
    real, contiguous, intent(out) :: to(:, :)
    real, contiguous, intent(in) :: from(:, :)
    integer :: i, j
    to = from
    do j = 2, size(from, 2) - 1
      do i = 2, size(from, 1) - 1
        to(i, j) = gain*weights(i)*(from(i - 1, j) + from(i + 1, j) + from(i, j - 1) + from(i, j + 1))
      end do
    end do
  end subroutine
  subroutine multiply(c, a, b)
    real :: c(:, :), a(:, :), b(:, :)
    integer :: i, j, k
    do j = 1, size(c, 2)
      do i = 1, size(c, 1)
        c(i, j) = 0
        do k = 1, size(a, 2)
          c(i, j) = c(i, j) + a(i, k)*b(k, j)
        end do
      end do
    end do
  end subroutine
  subroutine drift(p)
    type(particles) :: p
    integer :: i
    do i = 1, size(p%x)
      p%x(i) = p%x(i) + p%dt*p%v(i)
    end do
  end subroutine
  subroutine accumulate(sums, values, bins)
    real, pointer :: sums(:)
    real :: values(:)
    integer :: bins(:), i
    do i = 1, size(values)
      sums(bins(i)) = sums(bins(i)) + gain*values(i)
    end do
  end subroutine
end module

program run_kernels
  use kernels
  implicit none
  integer, parameter :: n = 200
  real, allocatable :: a(:, :), b(:, :), c(:, :)
  real, pointer :: sums(:)
  type(particles) :: p
  integer :: i, bins(n*10)

  allocate (a(n, n), b(n, n), c(n, n), weights(n), sums(10), p%x(n*10), p%v(n*10))
  a = 1
  weights = 0.5
  do i = 1, 2000
    call smooth(b, a)
    call smooth(a, b)
  end do
  do i = 1, 20
    call multiply(c, a, b)
  end do
  p%x = 0
  p%v = 1
  p%dt = 0.5
  do i = 1, 200000
    call drift(p)
  end do
  sums = 0
  bins = [(mod(i, 10) + 1, i = 1, size(bins))]
  do i = 1, 50000
    call accumulate(sums, p%v, bins)
  end do
  if (any(c /= n) .or. any(p%x /= 100000) .or. any(sums /= 5000000)) stop 1
end program
