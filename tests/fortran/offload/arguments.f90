! Every kind of array argument, module and COMMON variables, and internal procedures.
module settings
  implicit none
  real :: gain = 2
  real, allocatable :: weights(:)
  integer, parameter :: primes(6) = [2, 3, 5, 7, 11, 13]
contains
  elemental real function weighted(x, i)
    real, intent(in) :: x
    integer, intent(in) :: i
    real :: offsets(3), bias
    common /shifts/ bias, offsets
    weighted = gain*x*weights(i) + primes(mod(i, 6) + 1) + offsets(mod(i, 3) + 1) + bias
  end function

  subroutine scale_shape(a, factor, extra)
    real, intent(inout) :: a(0:, :)
    real, intent(in), optional :: factor, extra(:)
    integer :: i, j
    do concurrent (i = 0:ubound(a, 1), j = 1:size(a, 2))
      if (present(factor)) a(i, j) = a(i, j)*factor
      if (present(extra)) a(i, j) = a(i, j) + extra(j)
    end do
  end subroutine

  subroutine add_explicit(a, n, m)
    integer, intent(in) :: n, m
    real, intent(inout) :: a(n, m)
    real :: automatic(m)
    integer :: i, j
    do concurrent (j = 1:m)
      automatic(j) = j
    end do
    do concurrent (j = 1:m, i = 1:n)
      a(i, j) = a(i, j) + automatic(j)
    end do
  end subroutine

  function squares(n)
    integer, intent(in) :: n
    real :: squares(n)
    integer :: i
    do concurrent (i = 1:n)
      squares(i) = i*i
    end do
  end function
end module

program arguments
  use settings
  implicit none
  integer, parameter :: n = 24
  real :: a(n, n), want(n, n), v(n), offsets(3), bias, hosted(n), shift
  complex(8) :: z(n)
  common /shifts/ bias, offsets
  integer :: i, j

  a = reshape([(i, i = 1, n*n)], [n, n])
  want = a
  call scale_shape(a(n:1:-3, 2::2), 2.0)
  call scale_shape(a(:, 1:1), extra=[5.0])
  call add_explicit(a(1, 3), n, 20)
  call add_explicit(a(2:n:2, :), n/2, n)
  want(n:1:-3, 2::2) = 2*want(n:1:-3, 2::2)
  want(:, 1) = want(:, 1) + 5
  do j = 1, n
    if (j >= 3 .and. j <= 22) want(:, j) = want(:, j) + j - 2
    want(2:n:2, j) = want(2:n:2, j) + j
  end do
  if (any(a /= want)) error stop 1

  weights = squares(n)
  offsets = [10, 20, 30]
  do j = 1, 2
    gain = j
    bias = 100*j
    weights(3) = -j
    do concurrent (i = 1:n)
      v(i) = weighted(0.5, i)
    end do
    do i = 1, n
      if (v(i) /= weighted(0.5, i)) error stop 2
    end do
  end do
  if (v(4) /= 16 + 11 + 20 + 200) error stop 3

  hosted = v
  shift = 3
  do concurrent (i = 1:n)
    z(i) = cmplx(mirrored(i), 1, 8)*(0, 2)/(1, 1) + conjg(cmplx(i, i, 8))**2
  end do
  do i = 1, n
    if (abs(z(i) - cmplx(v(n + 1 - i) + 3, 1, 8)*(1, 1) + cmplx(0, 2*i*i, 8)) > 1e-9) error stop 4
  end do

  ! Columns and rows of one array may overlap as far as Flang knows.
  want = a
  do concurrent (j = 1:n/2)
    a(2:, j) = a(:n - 1, j)
    a(:n - 1, j + n/2) = a(2:, j + n/2)
    v(j) = norm2(a(1:2, j)*0 + [3, 4])
  end do
  if (any(a(2:, :n/2) /= want(:n - 1, :n/2)) .or. any(v(:n/2) /= 5)) error stop 5
  if (any(a(:n - 1, n/2 + 1:) /= want(2:, n/2 + 1:))) error stop 6
  print '(a)', 'PASS'
contains
  pure real function mirrored(k)
    integer, intent(in) :: k
    mirrored = hosted(n + 1 - k) + shift
  end function
end program
