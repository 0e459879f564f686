! Flang gives both loops the recipe of the first.
program max_then_min
  real :: a(1000), lo, hi
  a = [(real(i), i = 1, 1000)]
  lo = huge(lo)
  hi = -huge(hi)
  do concurrent (i = 1:1000) reduce(max:hi)
    hi = max(hi, a(i))
  end do
  do concurrent (i = 1:1000) reduce(min:lo)
    lo = min(lo, a(i))
  end do
  if (lo /= 1 .or. hi /= 1000) error stop 1
  print '(a)', 'PASS'
end program
