! Ranks, steps, masks, empty ranges and nests.
program indices
  implicit none
  integer :: a(-3:20), b(5, 6, 7, 3), want(5, 6, 7, 3), triangle(40, 40), i, j, k, l, step, none
  integer(8) :: big
  integer(1) :: small(100)
  integer(16) :: huge_step, multiples(20)

  a = 0
  step = -3
  do concurrent (i = 20:-3:step)
    a(i) = i
  end do
  do i = -3, 20
    if (a(i) /= merge(i, 0, mod(20 - i, 3) == 0)) error stop 1
  end do

  b = -1
  want = -1
  do concurrent (i = 1:5, j = 6:1:-2, k = 2:7:2, l = 1:3, i /= j)
    b(i, j, k, l) = i + 10*j + 100*k + 1000*l
  end do
  do l = 1, 3; do k = 2, 7, 2; do j = 6, 1, -2; do i = 1, 5
    if (i /= j) want(i, j, k, l) = i + 10*j + 100*k + 1000*l
  end do; end do; end do; end do
  if (any(b /= want)) error stop 2

  none = 0
  do concurrent (i = 1:5, j = 1:none)
    b(i, j, 1, 1) = 99
  end do
  if (any(b /= want)) error stop 3

  triangle = 0
  do concurrent (j = 1:40)
    do concurrent (i = 1:j)
      triangle(i, j) = 1
    end do
  end do
  do concurrent (j = 1:40)
    do concurrent (i = 1:size(triangle, 1))
      triangle(i, j) = triangle(i, j)*2
    end do
  end do
  if (sum(triangle) /= 40*41) error stop 4

  do concurrent (big = 10_8**12 + 1:10_8**12 + 100)
    small(big - 10_8**12) = int(mod(big, 7_8), 1)
  end do
  do i = 1, 100
    if (small(i) /= mod(10_8**12 + i, 7_8)) error stop 5
  end do

  huge_step = 2_16**70 + 3
  do concurrent (i = 1:20)
    multiples(i) = step*i*huge_step
  end do
  if (multiples(5) /= -15*huge_step) error stop 6
  print '(a)', 'PASS'
end program
