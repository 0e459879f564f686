! Each form of the atomic construct.
program atomics
  implicit none
  integer, parameter :: n = 700
  integer :: next, slot, order(n), bits, seen, last, i
  integer(8) :: largest
  real :: sums(4), product
  real(8) :: lowest, halved

  next = 0; bits = 0; largest = 0; sums = 0; product = 1; lowest = 0; last = 0; halved = 2d0**10
  do concurrent (i = 1:n) local(slot, seen)
    !$omp atomic capture
    next = next + 1
    slot = next
    !$omp end atomic
    order(slot) = i
    !$omp atomic
    sums(mod(i, 4) + 1) = sums(mod(i, 4) + 1) - 0.5
    !$omp atomic update seq_cst
    largest = max(largest, int(i, 8))
    !$omp atomic
    lowest = min(lowest, -1d0*i)
    !$omp atomic
    bits = ior(bits, i)
    if (i <= 10) then
      !$omp atomic
      product = product*2
      !$omp atomic
      halved = halved/2
    end if
    !$omp atomic write
    last = 42
    !$omp atomic read
    seen = last
    if (seen /= 42) error stop 1
  end do
  if (next /= n .or. sum(order) /= n*(n + 1)/2 .or. sum(order**2) /= n*(n + 1)*(2*n + 1)/6) error stop 2
  if (any(sums /= -n/8.0) .or. largest /= n .or. lowest /= -n .or. bits /= 1023) error stop 3
  if (product /= 1024 .or. halved /= 1 .or. last /= 42) error stop 4
  print '(a)', 'PASS'
end program
