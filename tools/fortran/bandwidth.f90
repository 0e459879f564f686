! Prints the gigabytes a second of the device's own copy, and of triad as a DO CONCURRENT loop.
program bandwidth
  use iso_fortran_env, only: int64, real64
  implicit none
  integer, parameter :: n = 2**25, repeats = 20, rounds = 3
  real(real64), allocatable :: a(:), b(:), c(:)
  real(real64) :: copy, triad, start
  integer :: round, k, i

  allocate(a(n), b(n), c(n))
  do concurrent (i = 1:n)
    a(i) = 0
    b(i) = 1
    c(i) = 2
  end do
  copy = 0
  triad = 0
  do round = 1, rounds
    start = seconds_after(c(1))
    do k = 1, repeats
      a = b  ! A whole allocatable array goes through the driver's copy.
    end do
    copy = max(copy, 2*8d-9*n*repeats/(seconds_after(a(1)) - start))
    start = seconds_after(c(1))
    do k = 1, repeats
      do concurrent (i = 1:n)
        a(i) = b(i) + 0.5*c(i)
      end do
    end do
    triad = max(triad, 3*8d-9*n*repeats/(seconds_after(a(1)) - start))
  end do
  if (a(n) /= 2) error stop 1
  print *, copy, triad
contains
  ! Fetching an element waits for the device.
  real(real64) function seconds_after(element)
    real(real64), intent(in) :: element
    integer(int64) :: count, rate
    if (element < 0) error stop 2
    call system_clock(count, rate)
    seconds_after = real(count, real64)/rate
  end function
end program
